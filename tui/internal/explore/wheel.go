package explore

import (
	"context"
	"time"

	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/tui/internal/page"
)

const (
	wheelTime  = 30 * time.Second // how long a console that dies keeps agents off
	wheelRenew = 10 * time.Second
)

// wheel holds agents off one phone. It makes one call at a time, so that
// letting go is never overtaken by a renewal.
type wheel struct {
	env          *page.Env
	wanted, held string // phones, by ID
	calling      bool
	renewal      page.Timer
}

func (w *wheel) holds(device string) bool {
	return device != "" && w.held == device && w.wanted == device
}

// hold takes a phone's wheel, and lets go of any other. With no phone, it only lets go.
func (w *wheel) hold(device string) {
	w.wanted = device
	if w.held != w.wanted {
		w.call()
	}
}

func (w *wheel) call() {
	if w.calling {
		return
	}
	w.renewal.Stop()
	ask := door.Wheel{Device: w.wanted, For: wheelTime}
	if w.held != "" && w.held != w.wanted {
		ask = door.Wheel{Device: w.held}
	}
	w.calling = true
	w.env.Go(func(ctx context.Context) func() {
		err := w.env.Operator.Wheel(ctx, ask)
		return func() { w.answered(ask, err) }
	})
}

func (w *wheel) answered(ask door.Wheel, err error) {
	w.calling, w.held = false, ""
	switch {
	case err != nil:
		w.env.Fail(err)
		if ask.For > 0 && w.wanted == ask.Device {
			w.wanted = ""
		}
	case ask.For > 0:
		w.held = ask.Device
		w.env.After(&w.renewal, wheelRenew, w.call)
	}
	w.hold(w.wanted)
}

func (w *wheel) toggle(device string) {
	if w.wanted != "" {
		device = ""
	}
	w.hold(device)
}
