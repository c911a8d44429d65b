package observe

import (
	"context"
	"fmt"
	"hash/fnv"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/internal/ledger"
	"github.com/tapgate/tapgate/core/internal/session"
)

// Look is the screen that a session's element numbers and scaled points refer to.
type Look struct {
	*Screen
	Scale float64 // of the picture that was sent with it, or 0
}

type storedLook struct {
	Screen core.Snapshot `json:"screen"`
	Scale  float64       `json:"scale"`
}

// LastView returns the screen that a caller last saw or made, which a look from before a restart may stand for.
func (ph *Phone) LastView(ctx context.Context, c session.Caller) (view View, err error) {
	ph.as(c, func(v *viewer) { view = v.view })
	if view.known {
		return view, nil
	}
	shown, err := ph.LastLook(ctx, c)
	if shown == nil {
		return view, err
	}
	return shown.View(), nil
}

// LastLook returns the caller's last look, or nil.
func (ph *Phone) LastLook(ctx context.Context, c session.Caller) (look *Look, err error) {
	ph.as(c, func(v *viewer) { look = v.look })
	if look != nil {
		return look, nil
	}
	stored, found, err := ph.phones.looks.Get(ctx, c.Session()+ph.ID)
	if !found {
		return nil, err
	}
	return &Look{ScreenOf(stored.Screen), stored.Scale}, nil
}

// Show records that a caller was shown a screen, with a picture at that scale unless it is 0.
func (ph *Phone) Show(ctx context.Context, c session.Caller, s *Screen, scale float64) error {
	before, err := ph.LastLook(ctx, c)
	if err != nil {
		return err
	}
	view := s.View()
	if before != nil && s.Tree == nil && s.TreeErr == nil && !GeometryDiffers(before.State, s.State) {
		s = before.Screen // a bare picture leaves the element numbers as they were
	}
	ph.as(c, func(v *viewer) { v.view, v.look = view, &Look{s, scale} })
	if c.IsOperator() { // a console reads the screen again when it reconnects
		return nil
	}
	// With no exact time in it, another look at the same screen needs no write.
	stored := storedLook{Screen: core.Snapshot{State: s.State, Tree: s.Tree, At: s.At.Truncate(time.Minute)}, Scale: scale}
	return ph.phones.looks.Set(ctx, c.Session()+ph.ID, stored, ledger.Now().Add(session.Life).Truncate(time.Hour))
}

// ForgetLook makes the caller look again before it gives numbers or scaled points.
func (ph *Phone) ForgetLook(ctx context.Context, c session.Caller) {
	ph.as(c, func(v *viewer) { v.look = nil })
	_ = ph.phones.looks.Delete(ctx, c.Session()+ph.ID) // at worst, the agent is told once more to look
}

// Repeats counts how many times running a caller has made one proposal on one screen.
func (h *history) Repeats(c session.Caller, proposal string, on *Screen) (times int) {
	h.as(c, func(v *viewer) {
		if on.Tree == nil && v.look != nil && v.look.epoch == on.epoch {
			on = v.look.Screen
		}
	})
	shows := fmt.Sprint(on.epoch) // with no tree, the screen is known to be the same only if nothing was sent
	if on.Tree != nil {
		shows = on.Tree.Describe()
	}
	signature := fnv.New64a()
	_, _ = fmt.Fprint(signature, proposal, shows)
	h.as(c, func(v *viewer) {
		if v.signature != signature.Sum64() {
			v.signature, v.repeats = signature.Sum64(), 0
		}
		v.repeats++
		times = v.repeats
	})
	return times
}
