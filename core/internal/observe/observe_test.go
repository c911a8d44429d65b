package observe_test

import (
	"errors"
	"sync"
	"testing"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/internal/fleet"
	"github.com/tapgate/tapgate/core/internal/observe"
	"github.com/tapgate/tapgate/core/internal/secrets"
	"github.com/tapgate/tapgate/core/internal/session"
	"github.com/tapgate/tapgate/core/internal/storetest"
	"github.com/tapgate/tapgate/internal/core/config"
)

func plugIn(t *testing.T) (*sim.Phone, *observe.Phone) {
	t.Helper()
	s, phone := storetest.Open(t), sim.NewPhone(sim.Pixel8())
	server := sim.NewServer(phone)
	f := fleet.New(fleet.Options{Config: config.Default, ADB: adb.NewClient(adb.Options{Dial: server.Dial}), Records: s, Changed: func() {}})
	var running sync.WaitGroup
	running.Go(func() { f.Run(t.Context()) })
	t.Cleanup(func() {
		running.Wait()
		_ = server.Close()
	})
	vault, err := secrets.Open(t.Context(), t.TempDir(), "seed", s)
	if err != nil {
		t.Fatal(err)
	}
	ph, err := observe.NewPhones(f, s, vault, config.Default).Find(t.Context(), "")
	if err != nil {
		t.Fatal(err)
	}
	return phone, ph
}

func see(t *testing.T, ph *observe.Phone) *observe.Screen {
	t.Helper()
	s, err := ph.See(t.Context(), observe.NewTree)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestAScreenHoldsUntilSomeoneChangesThePhone(t *testing.T) {
	phone, ph := plugIn(t)
	ann, bob := session.Caller{Peer: door.Peer{Name: "ann"}}, session.Caller{Peer: door.Peer{Name: "bob"}}
	seen := see(t, ph)
	if !ph.Current(seen) || ph.Current(observe.ScreenOf(*seen.Snapshot())) {
		t.Fatal("a screen that was just read is current, and a stored one is not")
	}
	ph.Changing(bob)
	if ph.Current(seen) {
		t.Error("it is current although a change has begun")
	}
	if err := ph.ChangedByOthers(ann, seen.View(), see(t, ph)); err != nil {
		t.Errorf("bob's input changed nothing, but got %v", err)
	}
	if err := phone.Open("com.android.settings"); err != nil {
		t.Fatal(err)
	}
	now := see(t, ph)
	if err := ph.ChangedByOthers(ann, seen.View(), now); !errors.Is(err, core.ErrStale) {
		t.Errorf("bob has changed ann's screen, but got %v", err)
	}
	if err := ph.ChangedByOthers(bob, seen.View(), now); err != nil {
		t.Errorf("bob made this screen, but got %v", err)
	}
}

func TestOutsideTheExecutorAPhoneCanOnlyBeRead(t *testing.T) {
	phone, ph := plugIn(t)
	if _, err := ph.Device().State(t.Context()); err != nil {
		t.Fatal(err)
	}
	err := adb.Stock(ph.Device()).Send(t.Context(), adb.Input{Kind: adb.Key, Key: "home"})
	if !errors.Is(err, core.Forbidden) || len(phone.Inputs()) > 0 {
		t.Errorf("got %v, and the phone got %v", err, phone.Inputs())
	}
}
