package runner

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/flow"
	"github.com/tapgate/tapgate/internal/base/wait"
)

const (
	longPress     = 3 * time.Second // as in Maestro
	sidewaysSwipe = 600 * time.Millisecond
)

func (r *run) display() screen.Rect {
	return screen.Rect{Right: r.seen.State.Size.Width, Bottom: r.seen.State.Size.Height}
}

// tap aims a repeated tap at the element that the first one hit, whose words may change with each.
func (r *run) tap(ctx context.Context, s *flow.Step) error {
	in, err := r.aim(ctx, s)
	if s.Command == flow.LongPressOn {
		in.Kind, in.Duration = adb.LongPress, longPress
	}
	in.Double = s.Command == flow.DoubleTapOn
	if err == nil {
		err = r.send(ctx, in)
	}
	if s.Count > 1 && err == nil && in.On.Node != nil {
		in.At, _ = r.seen.Tree.Aim(in.On.Node)
		in.On = core.Aim{}
	}
	for i := 1; i < s.Count && err == nil; i++ {
		if err = wait.Sleep(ctx, s.Duration); err == nil {
			err = r.send(ctx, in)
		}
	}
	return err
}

func (r *run) aim(ctx context.Context, s *flow.Step) (core.Input, error) {
	in := core.Tap(core.Aim{})
	switch {
	case s.Target == nil:
		if err := r.look(ctx, adb.ObserveOptions{}); err != nil {
			return in, err
		}
		in.At = s.Point.In(r.display())
		if in.At == (screen.Point{}) { // the gate takes 0,0 for a target that was left out
			in.At.X = 1
		}
		return in, nil
	case s.Point == nil && reflect.DeepEqual(s.Target, &flow.Selector{Locator: s.Target.Locator}):
		in.On.Locator = s.Target.Locator // a calibrated point may have no element under it
		return in, r.awaitLocator(ctx, s)
	}
	n, err := r.await(ctx, s)
	in.On.Node = n
	if err == nil && s.Point != nil {
		in.At, in.On.Node = s.Point.In(n.Bounds), nil
	}
	return in, err
}

func (r *run) awaitLocator(ctx context.Context, s *flow.Step) (err error) {
	found, stopped := Poll(ctx, r.patience(s.Optional), func() (bool, error) {
		if err := r.look(ctx, adb.ObserveOptions{Tree: true}); err != nil {
			return false, err
		}
		_, err = r.call.Phone.Locate(ctx, r.seen, s.Target.Locator)
		return !errors.Is(err, screen.ErrNotFound), nil
	})
	if !found && stopped == nil {
		return &miss{message: err.Error()}
	}
	return cmp.Or(stopped, err)
}

func (r *run) typeText(ctx context.Context, text string) error {
	if text == "" {
		return nil
	}
	return r.send(ctx, core.Type(text))
}

func (r *run) paste(ctx context.Context) error {
	switch {
	case r.copied == nil:
		return errors.New("no text has been read; put copyTextFrom before pasteText")
	case strings.ContainsAny(*r.copied, "\r\n\t"), strings.Contains(*r.copied, "{{secret:"):
		return errors.New("the text that was read has a line break, a tab or a secret's name, which would not be typed as text")
	}
	return r.typeText(ctx, *r.copied)
}

func (r *run) erase(ctx context.Context, count int) error {
	var field *screen.Node
	err := r.until(ctx, r.patience(true), func() error {
		if field = r.seen.Tree.Focused(); field == nil {
			return &miss{message: "no field has the focus; tap one first"}
		}
		return nil
	})
	if err != nil || count == 0 {
		return err
	}
	length := utf8.RuneCountInString(field.Text)
	if field.Password { // its length is hidden
		length = flow.ErasedByDefault
	}
	if count >= length && field.Editable() {
		return r.send(ctx, core.Input{Input: adb.Input{Kind: adb.Type, Clear: true}})
	}
	for i := 0; i < count && err == nil; i++ {
		err = r.send(ctx, core.Key("del"))
	}
	return err
}

// hideKeyboard presses Back only if the keyboard is there to take it.
func (r *run) hideKeyboard(ctx context.Context) error {
	if err := r.look(ctx, adb.ObserveOptions{}); err != nil || !r.seen.State.Keyboard {
		return err
	}
	if err := r.send(ctx, core.Key("back")); err != nil {
		return err
	}
	hidden, err := Poll(ctx, r.patience(true), func() (bool, error) {
		err := r.look(ctx, adb.ObserveOptions{})
		return err == nil && !r.seen.State.Keyboard, err
	})
	if !hidden && err == nil {
		return &miss{message: "the keyboard still shows; tap some plain text instead"}
	}
	return err
}

// strokes are where Maestro's swipes start and end, in percent of the screen.
var strokes = map[flow.Direction][2]flow.Point{
	flow.Up:    {{X: 50, Y: 50, Percent: true}, {X: 50, Y: 10, Percent: true}},
	flow.Down:  {{X: 50, Y: 20, Percent: true}, {X: 50, Y: 90, Percent: true}},
	flow.Left:  {{X: 90, Y: 50, Percent: true}, {X: 10, Y: 50, Percent: true}},
	flow.Right: {{X: 10, Y: 50, Percent: true}, {X: 90, Y: 50, Percent: true}},
}

var middle = flow.Point{X: 50, Y: 50, Percent: true}

func (r *run) swipe(ctx context.Context, s *flow.Step) error {
	if s.Target != nil {
		n, err := r.await(ctx, s)
		if err != nil {
			return err
		}
		return r.send(ctx, r.stroke(cmp.Or(s.Point, &middle).In(n.Visible()), s.Direction, s.Duration))
	}
	if err := r.look(ctx, adb.ObserveOptions{}); err != nil {
		return err
	}
	if s.To == nil {
		return r.send(ctx, r.stroke(strokes[s.Direction][0].In(r.display()), s.Direction, s.Duration))
	}
	return r.send(ctx, core.Input{Input: adb.Input{Kind: adb.Swipe, At: s.Point.In(r.display()), To: s.To.In(r.display()), Duration: s.Duration}})
}

// stroke goes straight from a point to near the screen's edge.
func (r *run) stroke(from screen.Point, direction flow.Direction, duration time.Duration) core.Input {
	to := strokes[direction][1].In(r.display())
	if direction == flow.Up || direction == flow.Down {
		to.X = from.X
	} else {
		to.Y = from.Y
	}
	return core.Input{Input: adb.Input{Kind: adb.Swipe, At: from, To: to, Duration: duration}}
}

func (r *run) scrollUntil(ctx context.Context, s *flow.Step) error {
	// Time spent on inputs does not count: it is a person's, when a scroll asks.
	left := cmp.Or(s.Timeout, scrollPatience)
	for earlier := (*adb.Observation)(nil); ; earlier = r.seen {
		began := time.Now()
		if err := r.until(ctx, r.patience(false), func() error { return nil }); err != nil {
			return err
		}
		n, err := r.find(ctx, s.Target)
		if err != nil && !missed(err) {
			return err
		}
		left -= time.Since(began)
		ended := earlier != nil && Unmoved(earlier, r.seen)
		over := ended || earlier != nil && left <= 0
		if n != nil && n.Visible().Area()*100 >= n.Bounds.Area()*s.Visibility && (!s.Center || over || r.centered(n, s.Direction)) {
			return nil
		}
		if ended {
			return &miss{s.Target.String() + " did not show, and the list has ended", s.Target}
		} else if over {
			return &miss{s.Target.String() + " did not show in time, and the list goes on; give a longer timeout", s.Target}
		}
		in := core.Scroll(string(s.Direction))
		if against, sideways := map[flow.Direction]flow.Direction{flow.Left: flow.Right, flow.Right: flow.Left}[s.Direction]; sideways {
			in = r.stroke(middle.In(r.display()), against, sidewaysSwipe)
		}
		if err := r.send(ctx, in); err != nil {
			return err
		}
	}
}

// centered reports that an element has come within a fifth of the screen of its middle, or past it.
func (r *run) centered(n *screen.Node, direction flow.Direction) bool {
	at, size := n.Bounds.Center(), r.seen.State.Size
	return map[flow.Direction]bool{
		flow.Down: at.Y < size.Height*7/10, flow.Up: at.Y > size.Height*3/10,
		flow.Right: at.X < size.Width*7/10, flow.Left: at.X > size.Width*3/10,
	}[direction]
}
