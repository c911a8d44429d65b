package snapshots_test

import (
	"strings"
	"testing"
	"testing/synctest"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/internal/fleet"
	"github.com/tapgate/tapgate/core/internal/observe"
	"github.com/tapgate/tapgate/core/internal/secrets"
	"github.com/tapgate/tapgate/core/internal/snapshots"
	"github.com/tapgate/tapgate/core/internal/storetest"
	"github.com/tapgate/tapgate/internal/core/config"
)

func TestWhichScreensAreKept(t *testing.T) { synctest.Test(t, whichScreensAreKept) }

func whichScreensAreKept(t *testing.T) {
	s := storetest.Open(t)
	storetest.Add(t, s, core.Request{ID: "r", State: core.Running}, "")
	tree, err := screen.Parse([]byte(`<hierarchy><node package="shop" text="hunter2!" bounds="[0,0][9,9]"/></hierarchy>`))
	if err != nil {
		t.Fatal(err)
	}
	seen := observe.ScreenOf(core.Snapshot{Tree: tree, JPEG: []byte("picture")})
	f := fleet.New(fleet.Options{Config: config.Default, ADB: adb.NewClient(adb.Options{Dial: sim.NewServer().Dial}), Records: s, Changed: func() {}}) // it never runs, so the phone is away
	keep := func(run snapshots.Run, mayRead bool, hidden secrets.Values) *core.Screens {
		k := snapshots.Keeper{
			Store: s, Phones: observe.NewPhones(f, s, nil, config.Default), Request: "r", Device: "phone",
			Hidden: hidden, MayRead: func(*observe.Screen) bool { return mayRead },
		}
		if stored := k.AfterRun(t.Context(), run); stored != nil {
			return stored.Later
		}
		return nil
	}
	commit := snapshots.Run{State: core.Succeeded, UsesScreen: true, Ran: true, Committed: true, CommittedOn: seen, LastSeen: seen}
	act := snapshots.Run{State: core.Succeeded, UsesScreen: true, Ran: true, LastSeen: seen}

	if kept := keep(commit, true, nil); kept == nil || kept.Before.JPEG == nil || kept.After != nil {
		t.Errorf("a commit whose phone has gone keeps only the screen before: got %+v", kept)
	}
	if kept := keep(snapshots.Run{State: core.Failed, LastSeen: seen}, true, nil); kept == nil || kept.After == nil {
		t.Errorf("a read that failed keeps what it saw: got %+v", kept)
	}
	if kept := keep(act, true, nil); kept != nil {
		t.Errorf("an act that succeeded keeps nothing: got %+v", kept)
	}
	if kept := keep(commit, false, nil); kept != nil {
		t.Errorf("a denied screen is not kept: got %+v", kept)
	}
	if kept := keep(commit, true, secrets.ToType("hunter2!", nil)); kept.Before.JPEG != nil || strings.Contains(kept.Before.Tree.Describe(), "hunter2") {
		t.Errorf("a hidden value is masked, and its picture goes: got %+v", kept.Before)
	}
}
