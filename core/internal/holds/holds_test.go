package holds_test

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/internal/holds"
	"github.com/tapgate/tapgate/core/internal/session"
	"github.com/tapgate/tapgate/core/internal/storetest"
)

func TestWhoIsHeld(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, ctx := storetest.Open(t), t.Context()
		h := holds.New(t.TempDir(), s, s, func() {})
		on := func(channel core.Channel, name string) session.Caller {
			return session.Caller{Peer: door.Peer{Name: name, Channel: channel}}
		}
		ann, bob, operator := on(core.Stdio, "ann"), on(core.Stdio, "bob"), on(core.Console, "kim")
		want := func(when string, c session.Caller, changes, held bool) {
			t.Helper()
			if _, is := errors.AsType[*holds.Hold](h.Check(ctx, c, "phone", changes)); is != held {
				t.Errorf("%s: %s is held: %v", when, c.Name, is)
			}
		}
		if err := h.Lease(ctx, ann, "phone", time.Hour); err != nil {
			t.Fatal(err)
		}
		want("its own lease", ann, true, false)
		want("another's lease", bob, true, true)
		want("a read under another's lease", bob, false, false)
		if err := h.Wheel(ctx, "kim", "phone", time.Minute); err != nil {
			t.Fatal(err)
		}
		want("the wheel", ann, false, true)
		want("the wheel and a lease", operator, true, false)
		time.Sleep(time.Hour)
		want("both have lapsed", bob, true, false)
		_ = s.Close()
		want("the store is away", bob, true, true)
	})
}
