package appkit

import (
	"context"
	"errors"
	"fmt"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/plugins/internal/kit"
)

// Check says what is wrong with the last look, or returns nil.
type Check func(*Session) error

// All holds when each of the checks does.
func All(checks ...Check) Check {
	return func(s *Session) error {
		for _, check := range checks {
			if err := check(s); err != nil {
				return err
			}
		}
		return nil
	}
}

// Shows holds when a locator is on the screen.
func Shows(l Locator) Check {
	return func(s *Session) error { _, err := s.Find(l); return err }
}

// Gone holds when a locator is not on the screen.
func Gone(l Locator) Check {
	return func(s *Session) error {
		if node, err := s.Find(l); node == nil && (err == nil || errors.Is(err, screen.ErrNotFound)) {
			return nil
		}
		return fmt.Errorf("%s is still on the screen", l.purpose)
	}
}

// Reads holds when a locator's words satisfy ok. want names them for the error.
func Reads(l Locator, want string, ok func(words string) bool) Check {
	return func(s *Session) error {
		node, err := s.Find(l)
		if err != nil {
			return err
		}
		var words string
		if node != nil { // a calibrated point gives the control around the words
			for part := range node.All() {
				if words = kit.Words(part); words != "" {
					break
				}
			}
		}
		if !ok(words) {
			return fmt.Errorf("%s reads %s, not %s", l.purpose, Quote(words), want)
		}
		return nil
	}
}

// Named holds when a locator's words are that name, in any case.
func Named(l Locator, name string) Check {
	return Reads(l, Quote(name), func(words string) bool { return kit.SameName(words, name) })
}

// Holds holds when a field has exactly that text in it.
func Holds(field Locator, text string) Check {
	return Reads(field, Quote(text), func(words string) bool { return Tidy(words) == Tidy(text) })
}

// Mentions holds when the text is part of something on the screen, other than a field.
func Mentions(text string) Check {
	return func(s *Session) error {
		if kit.Mentioned(s.Tree(), text) == 0 {
			return fmt.Errorf("%s is %w", Quote(text), screen.ErrNotFound)
		}
		return nil
	}
}

// Holding reports whether a check holds on the last look.
func (s *Session) Holding(check Check) bool { return s.holds(check) == nil }

// Commit spends the approval on the commands in step, which must use its context.
func (s *Session) Commit(step func(context.Context) error) {
	approval := s.approval
	s.approval, s.fresh = nil, false
	if approval == nil {
		s.Fail(errors.New("the action has no approval left for a committing step"))
	}
	if s.Err() == nil {
		s.Fail(step(approval))
	}
}

// CommitInput spends the approval on one input. Follow it with [Session.Confirm].
func (s *Session) CommitInput(in core.Input) {
	s.Commit(func(ctx context.Context) error { return s.Phone.Do(ctx, in) })
}

// Confirm waits for a step's effect where the screen does not show it. Unless
// happened comes to return nil, the outcome is unknown.
func (s *Session) Confirm(happened func() error) {
	if err := s.Poll(happened); err != nil {
		s.Fail(fmt.Errorf("%w: it was tried once, but %s; check before proposing it again", core.ErrUnknown, err.Error()))
	}
}

// Press is the committing tap. It waits for a screen on which ready holds and
// taps the control once. Unless done then comes to hold, the outcome is unknown.
func (s *Session) Press(control Locator, ready, done Check) {
	find := func() (*screen.Node, error) { return s.Find(control) }
	s.press(All(ready, enabled(find)), done, func() (core.Input, error) { return s.TapOn(control) })
}

// PressIn is [Session.Press] for a node, such as a control in a row. find is asked on each look.
func (s *Session) PressIn(find func() (*screen.Node, error), done Check) {
	s.press(enabled(find), done, func() (core.Input, error) {
		node, err := find()
		return core.Tap(core.Aim{Node: node}), err
	})
}

func enabled(find func() (*screen.Node, error)) Check {
	return func(*Session) error {
		node, err := find()
		if node != nil && err == nil && !node.Enabled {
			return fmt.Errorf("the button %s is disabled; look at the screen", Quote(node.Label()))
		}
		return err
	}
}

func (s *Session) press(ready, done Check, aim func() (core.Input, error)) {
	s.Await(ready)
	if s.Err() != nil {
		return
	}
	in, err := aim()
	s.Fail(err)
	s.CommitInput(in)
	if s.Err() != nil {
		return
	}
	err = s.watch(done)
	if err == nil || errors.Is(err, core.ErrFailed) {
		s.Fail(err)
		return
	}
	if obstacle := s.obstacle(); obstacle != nil {
		err = obstacle
	}
	s.Fail(fmt.Errorf("%w: the tap was made once, but %s; look before proposing it again", core.ErrUnknown, err.Error()))
}
