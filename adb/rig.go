package adb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"time"

	"github.com/tapgate/tapgate/adb/screen"
)

// Camera takes a picture of the whole display.
type Camera interface {
	Capture(ctx context.Context) (image.Image, error)
}

// Rig reads one phone's screen and sends it input. It never repeats an input,
// and gives [ErrCutOff] when it cannot tell whether one arrived.
type Rig struct {
	Device *Device
	// Camera can be replaced before the first call.
	Camera
	helped bool // it uses the helper where that is installed
}

// Stock returns a rig that needs nothing installed on the phone. It cannot
// judge an input, so to a guard on d each one is a Commit.
func Stock(d *Device) *Rig { return &Rig{Device: d, Camera: stockCamera{d}} }

const (
	defaultSwipe     = 300 * time.Millisecond
	defaultLongPress = 800 * time.Millisecond
	longestGesture   = time.Minute
	wakeTimeout      = 5 * time.Second
)

// Check reports whether in could be sent: that its text can be typed, its key
// is known, its app can be launched. It changes nothing, and does not look at
// the screen.
func (r *Rig) Check(ctx context.Context, in Input) error {
	if err := in.validate(); err != nil {
		return err
	}
	switch in.Kind {
	case Type:
		return r.CanType(ctx, in.Text)
	case Launch:
		_, err := r.Device.findLauncher(ctx, in.App)
		return err
	default:
		return nil
	}
}

// Send sends in, once. Typed text is read back; see [ErrMismatch].
func (r *Rig) Send(ctx context.Context, in Input) error {
	if err := in.validate(); err != nil {
		return err
	}
	if in.Kind == Type {
		return r.typeText(ctx, in.Text, in.Clear)
	}
	defer r.Device.phone.focus.Store(nil)
	switch in.Kind {
	case Tap:
		line := fmt.Sprintf("input tap %d %d", in.At.X, in.At.Y)
		if in.Double { // the two overlap, since one alone can take longer than Android allows between the taps
			line += " & sleep 0.15; " + line + "; wait"
		}
		return r.input(ctx, line, 0)
	case LongPress:
		return r.swipe(ctx, in.At, in.At, cmp.Or(in.Duration, defaultLongPress))
	case Swipe:
		return r.swipe(ctx, in.At, in.To, cmp.Or(in.Duration, defaultSwipe))
	case Key:
		key, _ := ParseKey(in.Key) // validated
		return r.press(ctx, key)
	case Launch:
		return r.Device.launch(ctx, in.App)
	default:
		return r.Device.startActivity(ctx, *in.Intent)
	}
}

// Wake turns the screen on and waits until it is. It does not unlock the phone.
func (r *Rig) Wake(ctx context.Context) error {
	if err := r.press(ctx, keyWakeUp); err != nil {
		return err
	}
	awake, err := await(ctx, wakeTimeout, func() (bool, error) {
		state, err := r.Device.State(ctx)
		return state.Awake, err
	})
	if err == nil && !awake {
		return errors.New("the phone did not wake; ask the person to turn its screen on")
	}
	return err
}

func (r *Rig) swipe(ctx context.Context, from, to screen.Point, lasts time.Duration) error {
	return r.input(ctx, fmt.Sprintf("input swipe %d %d %d %d %d", from.X, from.Y, to.X, to.Y, max(1, lasts.Milliseconds())), lasts)
}

func (r *Rig) press(ctx context.Context, key Keycode) error {
	return r.input(ctx, fmt.Sprintf("input keyevent %d", key), 0)
}

func (r *Rig) input(ctx context.Context, line string, lasts time.Duration) error {
	return r.Device.do(ctx, commits("Send %s", line), func(ctx context.Context) error {
		_, err := r.Device.checked(ctx, job{line: line, changes: true, timeout: callTimeout + lasts})
		return err
	})
}

// ProbeInput reports whether the phone accepts input from adb, which some
// vendors forbid. It sends key code 0, which nothing answers to.
func (d *Device) ProbeInput(ctx context.Context) error {
	return d.do(ctx, reads("Check that the phone accepts input"), func(ctx context.Context) error {
		if _, err := d.ask(ctx, "input", "keyevent", "0"); err != nil {
			return fmt.Errorf("the phone does not accept input: %w", err)
		}
		return nil
	})
}
