package appkit

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/wait"
	"github.com/tapgate/tapgate/plugins/internal/kit"
)

// Session is one use of an action. Its first failure sticks: later steps do
// nothing, its context ends, and the action reports that failure.
type Session struct {
	*core.Call
	app      *App
	pkg      string
	call     context.Context // outlives a failure
	ctx      context.Context
	stop     context.CancelCauseFunc
	approval context.Context // nil if there is none, or once it is spent
	look     *adb.Observation
	fresh    bool // no input has been sent since look
}

func (a *App) session(ctx context.Context, call *core.Call) *Session {
	s := &Session{Call: call, app: a, call: ctx, look: &adb.Observation{}}
	s.ctx, s.stop = context.WithCancelCause(ctx)
	if len(a.Packages) > 0 {
		s.pkg = a.Packages[0]
	}
	return s
}

// Context is for commands that the session has no method for.
func (s *Session) Context() context.Context { return s.ctx }

// Device is the phone's typed commands. Give one that commits to [Session.Commit].
func (s *Session) Device() *adb.Device { return s.Phone.Device() }

// Title is the name of the app, as a person reads it.
func (s *Session) Title() string { return s.app.Title }

// Package is the build of the app that is in use.
func (s *Session) Package() string { return s.pkg }

// Err returns the first failure.
func (s *Session) Err() error { return context.Cause(s.ctx) }

// Fail ends the session, unless err is nil or it has failed already.
func (s *Session) Fail(err error) {
	if err != nil {
		s.stop(err)
	}
}

func (s *Session) requireInstalled() {
	for _, pkg := range s.app.Packages {
		installed, err := s.Device().Installed(s.ctx, pkg)
		s.Fail(err)
		if installed || err != nil {
			s.pkg = pkg
			return
		}
	}
	if s.pkg != "" {
		s.Fail(core.Errorf(core.Unavailable, "%s (%s) is not installed on this phone; ask the person to install it", s.app.Title, s.pkg))
	}
}

// Tree is the screen at the last look. It is nil if that could not be read.
func (s *Session) Tree() *screen.Tree { return s.look.Tree }

// Look reads the screen.
func (s *Session) Look() {
	if s.Err() != nil {
		return
	}
	look, err := s.Phone.Look(s.ctx, adb.ObserveOptions{Tree: true})
	s.Fail(err)
	if err == nil {
		s.look, s.fresh = look, true
	}
}

// Do sends one input that does not commit.
func (s *Session) Do(in core.Input) {
	s.Exec(func(ctx context.Context) error { return s.Phone.Do(ctx, in) })
}

// Exec runs a command of [Session.Device] that may change the screen, but does not commit.
func (s *Session) Exec(command func(context.Context) error) {
	if s.Err() == nil {
		s.fresh = false
		s.Fail(command(s.ctx))
	}
}

// Restore runs a command even after a failure, to put back what the action
// changed on its way. The action's outcome stands whether or not that works.
func (s *Session) Restore(command func(context.Context) error) { _ = command(s.call) }

// Open sends an intent to the app.
func (s *Session) Open(intent adb.Intent) {
	if intent.App() == "" {
		intent.Package = s.pkg
	}
	s.Do(core.Start(intent))
}

// Home brings the app to the front, and goes back until marker shows.
func (s *Session) Home(marker Locator) {
	const deepest = 8
	s.Do(core.Launch(s.pkg))
	for range deepest {
		s.Look()
		if s.holds(Shows(marker)) == nil || s.obstacle() != nil {
			break
		}
		if s.inFront() {
			s.Do(core.Key("back"))
		} else {
			s.Do(core.Launch(s.pkg))
		}
	}
	s.Await(Shows(marker))
}

// Tap waits for a control and taps it.
func (s *Session) Tap(control Locator) {
	s.Await(Shows(control))
	in, err := s.TapOn(control)
	s.Fail(err)
	s.Do(in)
}

// TapNode taps a node of the last look.
func (s *Session) TapNode(n *screen.Node) {
	if n == nil {
		s.Fail(fmt.Errorf("the control to tap is %w", screen.ErrNotFound))
	}
	s.Do(core.Tap(core.Aim{Node: n}))
}

// Type adds one line of text to a field, unless that is all that it holds already.
func (s *Session) Type(field Locator, text string) { s.fill(field, text, false) }

// Replace empties a field, such as a search box, and types one line of text.
func (s *Session) Replace(field Locator, text string) { s.fill(field, text, true) }

func (s *Session) fill(field Locator, text string, empty bool) {
	s.Fail(kit.Typable(s, text))
	s.Await(Shows(field))
	node, _ := s.Find(field) // Await has reported any miss
	if node == nil || !node.Focused {
		s.Tap(field)
	}
	if kit.Words(node) != text {
		in := core.Type(text)
		in.Clear = empty
		s.Do(in)
	}
}

// Find returns a locator's one node on the last look. It is nil, with no error,
// for a calibrated point that has no control under it.
func (s *Session) Find(l Locator) (*screen.Node, error) {
	if l.name != "" {
		spot, err := s.Phone.Locate(s.ctx, s.look, l.name)
		return spot.Node, err
	}
	if nodes := l.All(s.Tree()); len(nodes) > 0 {
		return nodes[0], nil
	}
	return nil, fmt.Errorf("%s is %w", l.purpose, screen.ErrNotFound)
}

// Text returns the words of a locator on the last look, or "" if it is not there.
func (s *Session) Text(l Locator) string {
	node, _ := s.Find(l)
	return kit.Words(node)
}

// TapOn returns a tap on a control of the last look, unsent.
func (s *Session) TapOn(l Locator) (core.Input, error) {
	if nodes := l.All(s.Tree()); l.across > 0 && len(nodes) == 1 {
		bounds, in := nodes[0].Visible(), core.Tap(core.Aim{})
		in.At = screen.Point{X: bounds.Left + int(float64(bounds.Width())*l.across), Y: bounds.Center().Y}
		return in, nil
	}
	if l.name != "" {
		return core.Tap(core.Aim{Locator: l.name}), nil
	}
	node, err := s.Find(l)
	return core.Tap(core.Aim{Node: node}), err
}

// Reaches is [Session.Await] for what may never come.
func (s *Session) Reaches(checks ...Check) bool { return s.watch(checks...) == nil }

// watch looks until the checks hold. It starts from the last look, if no input has been sent since.
func (s *Session) watch(checks ...Check) error {
	return s.Poll(func() error {
		if !s.fresh {
			s.Look()
		}
		err := s.holds(checks...)
		s.fresh = err == nil
		return err
	})
}

// Await looks until the app is in front and every check holds on one screen.
func (s *Session) Await(checks ...Check) {
	err := s.watch(checks...)
	if obstacle := s.obstacle(); err != nil && obstacle != nil {
		err = obstacle
	}
	if s.app.Account && s.inFront() && s.Err() == nil {
		s.app.signedOut.Store(s.Phone.Info().ID, err != nil && s.showsSignIn())
	}
	s.Fail(err)
}

// Poll calls try until it returns nil, at least twice and for as long as the
// plugin's wait_seconds. It returns the last error, and does not fail the session.
func (s *Session) Poll(try func() error) error {
	const interval = 250 * time.Millisecond
	deadline := time.Now().Add(s.app.wait)
	for tries := 1; s.Err() == nil; tries++ {
		if err := try(); err == nil || tries > 1 && time.Now().After(deadline) {
			return err
		}
		_ = wait.Sleep(s.ctx, min(interval, s.app.wait)) // the next look reports its end
	}
	return s.Err()
}

func (s *Session) holds(checks ...Check) error {
	switch {
	case s.Err() != nil:
		return s.Err()
	case s.Tree() == nil:
		return errors.Join(errors.New("the screen cannot be read"), s.look.TreeErr)
	case !s.inFront():
		return fmt.Errorf("%s is in front, not %s; look at the screen", Quote(s.Tree().Package()), s.app.Title)
	}
	return All(checks...)(s)
}

func (s *Session) inFront() bool {
	return s.look.State.App == s.pkg && (s.Tree() == nil || s.Tree().Package() == s.pkg)
}

// obstacle explains a screen that only a person should deal with.
func (s *Session) obstacle() error {
	switch {
	case !s.inFront():
		return nil
	case s.app.Account && s.showsSignIn():
		return s.app.errSignedOut()
	case len(s.Tree().FindAll(screen.Selector{ResourceID: "android:id/button1"})) > 0:
		return fmt.Errorf("%s shows an unexpected dialog: %s; ask the person to answer it", s.app.Title, Quote(strings.Join(s.Tree().Texts(), " / ")))
	}
	return nil
}

func (s *Session) showsSignIn() bool {
	for n := range s.Tree().All() {
		if n.Password || n.Kind() == "Button" && kit.Says(s.Tree(), n, "sign in", "log in") {
			return true
		}
	}
	return len(s.app.Welcome.All(s.Tree())) > 0
}
