package calibration

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/internal/registry"
	"github.com/tapgate/tapgate/internal/base/wait"
)

const (
	lookInterval = 250 * time.Millisecond
	// maxPages is how far a screen is scrolled in search of a locator.
	maxPages = 3
)

// viewer reads the screen that a walk is on, and finds a plugin's locators there.
type viewer struct {
	call   *core.Call
	plugin registry.Walked
	app    string
	look   *adb.Observation // the last one
}

// search is await for what may lie further down. It scrolls back afterwards.
func (v *viewer) search(ctx context.Context, done func() bool) error {
	if err := v.await(ctx, done); err != nil {
		return err
	}
	var pages int
	for pages < maxPages && !done() && v.scroll(ctx, "down") {
		pages++
	}
	done()
	for range pages {
		v.scroll(ctx, "up")
	}
	return nil
}

// scroll reports whether it showed anything new. A swipe on the keyboard would type.
func (v *viewer) scroll(ctx context.Context, direction string) bool {
	before := v.look.Tree
	scrolls := slices.ContainsFunc(slices.Collect(before.All()), func(n *screen.Node) bool { return n.Scrollable })
	if !scrolls || v.look.State.Keyboard || v.needsPerson() != nil {
		return false
	}
	if v.do(ctx, core.Scroll(direction)) != nil || v.read(ctx) != nil {
		return false
	}
	return v.notInApp() == nil && !slices.Equal(before.Texts(), v.look.Tree.Texts())
}

// await looks until the app shows a screen on which done holds, at least twice
// and for as long as the plugin's patience. It fails only if the app does not show at all.
func (v *viewer) await(ctx context.Context, done func() bool) error {
	deadline := time.Now().Add(v.plugin.Patience)
	for looks := 1; ; looks++ {
		if err := v.read(ctx); err != nil {
			return err
		}
		err := v.notInApp()
		if err == nil && done() || looks > 1 && time.Now().After(deadline) {
			return err
		}
		_ = wait.Sleep(ctx, min(lookInterval, v.plugin.Patience)) // the next look reports its end
	}
}

func (v *viewer) read(ctx context.Context) error {
	look, err := v.call.Phone.Look(ctx, adb.ObserveOptions{Tree: true})
	if err == nil {
		v.look = look
	}
	return err
}

func (v *viewer) do(ctx context.Context, in core.Input) error { return v.call.Phone.Do(ctx, in) }

// notInApp says why the last look tells nothing about the app.
func (v *viewer) notInApp() error {
	switch front := cmp.Or(v.look.Tree.Package(), v.look.State.App); {
	case v.look.State.Locked:
		return errors.New("the phone locked itself")
	case front != v.app:
		return fmt.Errorf("%s came to the front in place of %s", cmp.Or(front, "something else"), v.app)
	case v.look.Tree == nil:
		return errors.New("the screen cannot be read, as when a video is playing")
	}
	return nil
}

// needsPerson describes a screen that only a person should deal with.
func (v *viewer) needsPerson() error {
	for n := range v.look.Tree.All() {
		switch {
		case n.Password:
			return errors.New("the app asks for a password; sign in, and check again")
		case n.ResourceID == "android:id/button1":
			return errors.New("the app shows a dialog; answer it, and check again")
		}
	}
	return nil
}

func (v *viewer) locator(name string) core.Locator {
	if i := slices.IndexFunc(v.plugin.Locators, func(l core.Locator) bool { return l.Name == name }); i >= 0 {
		return v.plugin.Locators[i]
	}
	return core.Locator{}
}

// locate finds a locator on the last look, as its plugin would.
func (v *viewer) locate(ctx context.Context, name string) (core.Spot, error) {
	spot, err := v.call.Phone.Locate(ctx, v.look, name)
	if len(v.repeated(name, err)) > 0 {
		return spot, nil
	}
	return spot, err
}

// repeated returns the matches that made a locator ambiguous, if it is meant to have many.
func (v *viewer) repeated(name string, err error) []*screen.Node {
	several, ok := errors.AsType[*screen.AmbiguousError](err)
	if !ok || !slices.ContainsFunc(v.plugin.Screens, func(s core.Screen) bool { return s.Repeats && slices.Contains(s.Shows, name) }) {
		return nil
	}
	return several.Candidates
}

func ambiguity(err error) string {
	if several, ok := errors.AsType[*screen.AmbiguousError](err); ok {
		return fmt.Sprintf("%d controls match", len(several.Candidates))
	}
	return ""
}

// typing reports whether a person is in the middle of writing something.
func (v *viewer) typing() bool {
	field := v.look.Tree.Focused()
	return v.look.State.Keyboard && field != nil && field.Text != "" && field.Text != field.Hint
}

func errRouteLost(locator string) error {
	return fmt.Errorf("the way to it is through %s, which was not found", locator)
}

// target finds what a move taps, on the last look.
func (v *viewer) target(ctx context.Context, m core.Move) (core.Aim, *screen.Node, error) {
	var rows []*screen.Node
	if m.Tap != "" {
		spot, err := v.call.Phone.Locate(ctx, v.look, m.Tap)
		if err == nil {
			return core.Aim{Locator: m.Tap}, spot.Node, nil
		}
		rows = v.repeated(m.Tap, err)
		if len(rows) == 0 {
			return core.Aim{}, nil, errRouteLost(m.Tap)
		}
	}
	for i := 0; i < len(m.Pick) && len(rows) == 0; i++ {
		rows = v.look.Tree.FindAll(m.Pick[i])
	}
	if len(rows) == 0 {
		return core.Aim{}, nil, fmt.Errorf("there is no row to open: the list is empty, or %s no longer matches", m.Pick[0])
	}
	for _, row := range slices.Backward(rows) {
		if _, reachable := v.look.Tree.Aim(row); reachable && !v.isUnread(row) {
			return core.Aim{Node: row}, row, nil
		}
	}
	return core.Aim{}, nil, errors.New("every row in sight is unread, and opening one would mark it read")
}

var unread = regexp.MustCompile(`(?i)\bunread\b|\d new messages?\b`)

// isUnread goes by what the app says of a row, in any language that it has strings for.
func (v *viewer) isUnread(n *screen.Node) bool {
	for part := range cmp.Or(n.Row(), n).All() {
		for phrase := range strings.SplitSeq(strings.ReplaceAll(part.Description+". "+part.Text, ", ", ". "), ". ") {
			if unread.MatchString(phrase) || phrase != "" && slices.ContainsFunc(v.look.Tree.Translations(phrase), unread.MatchString) {
				return true
			}
		}
	}
	return false
}
