package runner

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"image/draw"
	"image/png"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/flow"
	"github.com/tapgate/tapgate/internal/base/wait"
)

// Maestro's waits.
const (
	lookupPatience    = 17 * time.Second
	optionalPatience  = 7 * time.Second
	scrollPatience    = 20 * time.Second
	animationPatience = 15 * time.Second
)

// PollInterval is the rest between two checks.
const PollInterval = 250 * time.Millisecond

// Poll checks until the condition holds, fails, or time is up. It gives up
// only on a check that began after the deadline, since a check can take seconds.
func Poll(ctx context.Context, timeout time.Duration, check func() (bool, error)) (bool, error) {
	deadline := time.Now().Add(timeout)
	for {
		last := !time.Now().Before(deadline)
		holds, err := check()
		if holds || err != nil || last {
			return holds, err
		}
		if err := wait.Sleep(ctx, PollInterval); err != nil {
			return false, err
		}
	}
}

// Unmoved reports that two looks differ by no more than a ticking clock.
func Unmoved(before, after *adb.Observation) bool {
	for _, change := range screen.Diff(before.Tree, after.Tree, after.At.Sub(before.At)) {
		if !change.Tick {
			return false
		}
	}
	places := func(t *screen.Tree) (all []screen.Point) {
		for n := range t.All() {
			all = append(all, screen.Point{X: n.Bounds.Left, Y: n.Bounds.Top})
		}
		return all
	}
	return slices.Equal(places(before.Tree), places(after.Tree))
}

// patience for what may well be absent counts from the last input, so that several such checks wait once.
func (r *run) patience(optional bool) time.Duration {
	full := cmp.Or(r.Patience, lookupPatience)
	if optional {
		return min(full, optionalPatience) - time.Since(r.lastInput)
	}
	return full
}

func (r *run) look(ctx context.Context, opts adb.ObserveOptions) (err error) {
	r.seen, err = r.call.Phone.Look(ctx, opts)
	return err
}

// until reads the screen until check finds nothing wrong. A screen with no tree never passes.
func (r *run) until(ctx context.Context, timeout time.Duration, check func() error) error {
	var last error
	_, err := Poll(ctx, timeout, func() (bool, error) {
		if err := r.look(ctx, adb.ObserveOptions{Tree: true}); err != nil {
			return false, err
		}
		if r.seen.Tree == nil {
			last = fmt.Errorf("the screen's elements cannot be read: %w", r.seen.TreeErr)
			return false, nil
		}
		last = check()
		return !missed(last), nil
	})
	return cmp.Or(err, last)
}

// find matches on the screen that was last read. If nothing does, the error is a miss.
func (r *run) find(ctx context.Context, s *flow.Selector) (*screen.Node, error) {
	absent := &miss{s.String() + " is not on the screen", s}
	var broken error
	n := flow.Screen{Tree: r.seen.Tree, Locate: func(locator string) *screen.Node {
		spot, err := r.call.Phone.Locate(ctx, r.seen, locator)
		if errors.Is(err, screen.ErrNotFound) {
			absent.message = err.Error()
		} else if err != nil {
			broken = err
		}
		return spot.Node
	}}.Find(s)
	if n == nil && broken == nil {
		return nil, absent
	}
	return n, broken
}

func (r *run) await(ctx context.Context, s *flow.Step) (n *screen.Node, err error) {
	err = r.until(ctx, r.patience(s.Optional), func() (err error) {
		n, err = r.find(ctx, s.Target)
		return err
	})
	return n, err
}

func (r *run) expect(ctx context.Context, c *flow.Condition, timeout time.Duration) error {
	return r.until(ctx, timeout, func() error {
		if c.Visible != nil {
			if _, err := r.find(ctx, c.Visible); err != nil || c.NotVisible == nil {
				return err
			}
		}
		if _, err := r.find(ctx, c.NotVisible); !missed(err) {
			return cmp.Or[error](err, &miss{c.NotVisible.String() + " is still on the screen", c.NotVisible})
		}
		return nil
	})
}

func (r *run) holds(ctx context.Context, c *flow.Condition) (bool, error) {
	if c == nil || c.Never || *c == (flow.Condition{}) {
		return c == nil || !c.Never, nil
	}
	err := r.expect(ctx, c, r.patience(true))
	if missed(err) {
		return false, nil
	}
	return err == nil, err
}

// rest goes on when the time is up, as Maestro does.
func (r *run) rest(ctx context.Context, timeout time.Duration) error {
	_, err := Poll(ctx, cmp.Or(timeout, animationPatience), func() (bool, error) {
		earlier := r.seen
		err := r.look(ctx, adb.ObserveOptions{Tree: true})
		return err == nil && earlier != nil && earlier.Tree != nil && r.seen.Tree != nil && Unmoved(earlier, r.seen), err
	})
	return err
}

func (r *run) copyText(ctx context.Context, s *flow.Step) error {
	n, err := r.await(ctx, s)
	if err != nil {
		return err
	}
	r.copied = new(cmp.Or(flow.TextOf(n), n.Label()))
	if r.Read == nil {
		r.Read = map[string]string{}
	}
	r.Read[cmp.Or(s.Variable, "text")] = *r.copied
	return nil
}

// maxPictureBytes leaves room in a result for the screen of a failure.
const maxPictureBytes = 10 << 20

func (r *run) screenshot(ctx context.Context, s *flow.Step) (err error) {
	var crop *screen.Node
	if s.Target != nil {
		if crop, err = r.await(ctx, s); err != nil {
			return err
		}
	}
	if err := r.look(ctx, adb.ObserveOptions{Picture: true}); err != nil {
		return err
	}
	picture := r.seen.Picture
	if picture == nil {
		return fmt.Errorf("the phone gave no picture: %w", r.seen.PictureErr)
	}
	if crop != nil {
		area := crop.Visible()
		part := image.NewRGBA(image.Rect(0, 0, area.Width(), area.Height()))
		draw.Draw(part, part.Bounds(), picture, image.Pt(area.Left, area.Top), draw.Src)
		picture = part
	}
	var file bytes.Buffer
	if err := png.Encode(&file, picture); err != nil {
		return err
	}
	if i := slices.Index(r.Pictures, s.Text); i >= 0 {
		r.Pictures, r.Images = slices.Delete(r.Pictures, i, i+1), slices.Delete(r.Images, i, i+1)
	}
	size := r.Carried + file.Len()
	for _, earlier := range r.Images {
		size += len(earlier.Data)
	}
	if size > maxPictureBytes {
		return core.Errorf(core.Limited, "one run's pictures may take %d MB; take fewer, or run fewer flows at once", maxPictureBytes>>20)
	}
	r.Pictures, r.Images = append(r.Pictures, s.Text), append(r.Images, core.Image{MIME: "image/png", Data: file.Bytes()})
	return nil
}

// failure names what on the screen comes nearest to an element that was missed, and keeps that screen.
func (r *run) failure(ctx context.Context, step flow.Outcome, cause error) error {
	step.Status = flow.Failed
	f := &failure{Failure: flow.Failure{Outcome: step}, cause: cause}
	if m, ok := errors.AsType[*miss](cause); ok && m.sought != nil && r.seen != nil {
		var names []string
		for _, n := range (flow.Screen{Tree: r.seen.Tree}).Nearest(m.sought) {
			name := n.Kind() + " " + strconv.Quote(fmt.Sprintf("%.80s", n.Label()))
			if n.ID() != "" {
				name += " (id " + n.ID() + ")"
			}
			names = append(names, name)
		}
		if len(names) > 0 {
			f.cause = fmt.Errorf("%w; the nearest: %s", cause, strings.Join(names, ", "))
		}
	}
	if r.KeepScreen && r.Carried < maxPictureBytes && r.look(ctx, adb.ObserveOptions{Tree: true, Picture: true}) == nil {
		f.Tree = r.seen.Tree.Redacted()
		if r.seen.Reduced != nil {
			small, _ := r.seen.Reduced.Compress(nil) // a failure does without its picture
			f.jpeg = small.JPEG
		}
	}
	return f
}
