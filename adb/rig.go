package adb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"strconv"
	"time"

	"github.com/tapgate/tapgate/adb/screen"
)

// TreeReader reads the elements on the screen.
type TreeReader interface {
	ReadTree(ctx context.Context) (*screen.Tree, error)
}

// Camera takes a picture of the whole display.
type Camera interface {
	Capture(ctx context.Context) (image.Image, error)
}

// Toucher sends touches and keys. It never repeats one, and gives [ErrCutOff]
// when it cannot tell whether one arrived.
type Toucher interface {
	Tap(ctx context.Context, at screen.Point) error
	// Swipe from a point to itself is a long press.
	Swipe(ctx context.Context, from, to screen.Point, duration time.Duration) error
	Press(ctx context.Context, key Keycode) error
}

// Typist edits the focused field. Its texts hold no newline or tab. It gives
// [ErrCutOff] when it fails part of the way through.
type Typist interface {
	// CanType changes nothing, and gives [ErrUntypable] if Type could not type text.
	CanType(ctx context.Context, text string) error
	Type(ctx context.Context, text string) error
	// Clear empties a field of at most length characters.
	Clear(ctx context.Context, length int) error
}

// Rig is the eyes and the finger for one phone. Any part can be replaced by a
// faster one before the first call.
type Rig struct {
	Device *Device
	TreeReader
	Camera
	Toucher
	Typist
}

// Stock returns a rig that needs nothing installed on the phone. It cannot
// judge an input, so to a guard on d each one is a Commit.
func Stock(d *Device) *Rig {
	return &Rig{d, stockTreeReader{d}, stockCamera{d}, stockToucher{d}, stockTypist{d: d}}
}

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
		return r.canType(ctx, in.Text)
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
		if in.Double {
			return stockToucher{r.Device}.doubleTap(ctx, in.At)
		}
		return r.Tap(ctx, in.At)
	case LongPress:
		return r.Swipe(ctx, in.At, in.At, cmp.Or(in.Duration, defaultLongPress))
	case Swipe:
		return r.Swipe(ctx, in.At, in.To, cmp.Or(in.Duration, defaultSwipe))
	case Key:
		key, _ := ParseKey(in.Key) // validated
		return r.Press(ctx, key)
	case Launch:
		return r.Device.launch(ctx, in.App)
	default:
		return r.Device.startActivity(ctx, *in.Intent)
	}
}

// Wake turns the screen on and waits until it is. It does not unlock the phone.
func (r *Rig) Wake(ctx context.Context) error {
	if err := r.Press(ctx, keyWakeUp); err != nil {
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

// stockToucher runs the input command.
type stockToucher struct{ d *Device }

func (t stockToucher) Tap(ctx context.Context, at screen.Point) error {
	return t.input(ctx, 0, "tap", at.X, at.Y)
}

// doubleTap overlaps the two commands: one alone can take longer than Android allows between the taps.
func (t stockToucher) doubleTap(ctx context.Context, at screen.Point) error {
	return t.send(ctx, 0, fmt.Sprintf("input tap %d %d & sleep 0.15; input tap %[1]d %[2]d; wait", at.X, at.Y))
}

func (t stockToucher) Swipe(ctx context.Context, from, to screen.Point, duration time.Duration) error {
	return t.input(ctx, duration, "swipe", from.X, from.Y, to.X, to.Y, max(1, int(duration.Milliseconds())))
}

func (t stockToucher) Press(ctx context.Context, key Keycode) error {
	return t.input(ctx, 0, "keyevent", int(key))
}

func (t stockToucher) input(ctx context.Context, lasts time.Duration, verb string, numbers ...int) error {
	line := "input " + verb
	for _, n := range numbers {
		line += " " + strconv.Itoa(n)
	}
	return t.send(ctx, lasts, line)
}

func (t stockToucher) send(ctx context.Context, lasts time.Duration, line string) error {
	return t.d.do(ctx, commits("Send %s", line), func(ctx context.Context) error {
		_, err := t.d.checked(ctx, job{line: line, changes: true, timeout: callTimeout + lasts})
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
