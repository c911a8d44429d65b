package calibration

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/tui/internal/canvas"
	"github.com/tapgate/tapgate/tui/internal/page"
	"github.com/tapgate/tapgate/tui/internal/widget"
)

// restTime is how long after the last touch the phone is read again.
const restTime = 1200 * time.Millisecond

// finger follows the person's touches on the phone itself. They keep the
// picture current or, once asked for, place the crosshair.
type finger struct {
	stop   func()
	reread page.Timer
	// Touches are scaled and turned for the display as it was when watching began.
	size     screen.Size
	rotation int

	asked bool
	moved bool // a touch has reached the app since the look
	seen  time.Time
}

func (sv *surveyor) watchFinger() {
	f, look := &sv.finger, sv.look()
	if !look.At.Equal(f.seen) {
		f.seen, f.moved = look.At, false
	}
	if f.stop != nil && f.size == look.State.Size && f.rotation == look.State.Rotation {
		return
	}
	sv.stopWatchingFinger()
	if !sv.shown || sv.view.Picture == nil || sv.env.State.CannotDecide() != "" {
		return
	}
	f.size, f.rotation = look.State.Size, look.State.Rotation
	operator, device := sv.env.Operator, sv.device.ID
	f.stop = sv.env.Stream(func(ctx context.Context, post func(func())) {
		err := operator.Touches(ctx, device, func(at screen.Point) { post(func() { sv.touched(at) }) })
		post(func() {
			if f.asked {
				sv.env.Fail(fmt.Errorf("touches on the phone cannot be followed: %w", cmp.Or(err, errors.New("getevent ended"))))
			}
			sv.stopWatchingFinger()
		})
	})
}

func (sv *surveyor) stopWatchingFinger() {
	f := &sv.finger
	if f.stop != nil {
		f.stop()
	}
	f.reread.Stop()
	f.stop, f.asked = nil, false
}

func (sv *surveyor) touched(at screen.Point) {
	f := &sv.finger
	f.moved = true
	f.reread.Stop()
	if f.asked {
		f.asked, sv.reading = false, nil // the app has moved on; the look from before the touch is the one that counts
		sv.snap(at)
		return
	}
	sv.env.After(&f.reread, restTime, func() {
		if !sv.choosing() {
			sv.read(nil)
		}
	})
}

// askTouch reads the screen first, since the touch will change it.
func (sv *surveyor) askTouch() {
	ask := func() { sv.read(func() { sv.finger.asked = sv.finger.stop != nil }) }
	selected, _ := sv.locators.Selected()
	if !selected.Commits {
		ask()
		return
	}
	text := widget.Say(canvas.Plain("Your touch reaches the app, and " + shortName(selected) + " is a committing control: it will really do what it does."))
	text.Add()
	text.Add(canvas.Plain("Moving the crosshair here marks it without pressing it."))
	sv.env.Open(&widget.Confirm{Title: "Touch a committing control?", Text: text, Yes: "I will touch it", Color: canvas.Danger, OnYes: ask})
}
