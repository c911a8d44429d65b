package calibration

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"reflect"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/internal/registry"
)

// maxBacks is how often Back is pressed in search of an app's first screen.
const maxBacks = 8

// walker moves between a plugin's screens. It has only the phone of its call,
// so each move is judged and journalled, and the gate refuses any that commits.
type walker struct {
	viewer
	before adb.State // as the walk found the phone

	// moves are those made since the first screen. Unless onTrack, a move failed or none has been tried.
	moves   []core.Move
	onTrack bool
	// tapDidNothing says that the last move was a tap after which the screen read as before.
	tapDidNothing bool
	blocked       []blockedRoute
}

// errTyping stops a whole walk, since a link too could replace what the person is writing.
var errTyping = errors.New("a field is being typed in, and leaving might lose its text; close the keyboard, and check again")

// blockedRoute is one that failed, and is not tried a second time.
type blockedRoute struct {
	via []core.Move
	why error
}

func (b blockedRoute) stops(via []core.Move) bool {
	switch {
	case errors.Is(b.why, errTyping):
		return true
	case len(b.via) == 0: // the first screen was not reached, which a link does not need
		return startsAtHome(via)
	}
	return isPrefix(b.via, via)
}

func newWalker(ctx context.Context, call *core.Call, plugin registry.Walked) (w *walker, err error) {
	w = &walker{viewer: viewer{call: call, plugin: plugin, look: &adb.Observation{}}}
	if w.before, err = call.Phone.Device().State(ctx); err != nil {
		return nil, err
	}
	installed, err := call.Phone.Device().Packages(ctx)
	i := slices.IndexFunc(plugin.TargetApps, func(app string) bool { return slices.Contains(installed, app) })
	switch {
	case err != nil:
		return nil, err
	case len(plugin.TargetApps) == 0:
		return nil, core.Errorf(core.Invalid, "%s names no app to open", plugin.Name)
	case i < 0:
		return nil, core.Errorf(core.Unavailable, "%s is not installed", plugin.TargetApps[0])
	case w.before.Locked:
		return nil, core.Errorf(core.Unavailable, "the phone is locked; unlock it, and check again")
	}
	w.app = plugin.TargetApps[i]
	if w.before.App == w.app && w.before.Keyboard && w.read(ctx) == nil && w.typing() {
		w.blocked = []blockedRoute{{why: errTyping}}
	}
	return w, nil
}

func sameRoute(a, b []core.Move) bool {
	return slices.EqualFunc(a, b, func(a, b core.Move) bool { return reflect.DeepEqual(a, b) })
}

func isPrefix(start, route []core.Move) bool {
	return len(start) <= len(route) && sameRoute(start, route[:len(start)])
}

// shownOn lists the locators at the end of a route: those that must be there, and all that may.
func shownOn(screens []core.Screen, via []core.Move) (required, all []string) {
	for _, s := range screens {
		if !sameRoute(s.Via, via) {
			continue
		}
		all = append(all, s.Shows...)
		if s.Needs == "" {
			required = append(required, s.Shows...)
		}
	}
	return required, all
}

func isTap(m core.Move) bool { return m.Tap != "" || len(m.Pick) > 0 }

func startsAtHome(via []core.Move) bool { return len(via) == 0 || isTap(via[0]) }

// visit follows a route, from where the walk stands if that lies on it.
func (w *walker) visit(ctx context.Context, via []core.Move) (err error) {
	for _, blocked := range w.blocked {
		if blocked.stops(via) {
			return blocked.why
		}
	}
	if !w.onTrack || !isPrefix(w.moves, via) {
		w.backOut(ctx)
		if startsAtHome(via) {
			err = w.home(ctx)
		}
	}
	reached := len(w.moves)
	for err == nil && reached < len(via) {
		reached++
		err = w.move(ctx, via[reached-1])
	}
	w.onTrack = err == nil
	if err != nil {
		w.blocked = append(w.blocked, blockedRoute{via[:reached], err})
	}
	return err
}

// home opens the app, which resumes wherever it was left, and goes back to its first screen.
func (w *walker) home(ctx context.Context) error {
	if err := w.launch(ctx); err != nil {
		return err
	}
	if required, all := shownOn(w.plugin.Screens, nil); len(required) == 0 && len(all) > 0 && !slices.ContainsFunc(w.plugin.Screens, reachedByTap) {
		return nil // what it may show is wherever the person left it
	}
	for range maxBacks {
		if w.atHome(ctx) {
			return nil
		}
		if err := w.needsPerson(); err != nil {
			return err
		}
		if w.typing() {
			return errTyping
		}
		if err := w.do(ctx, core.Key("back")); err != nil {
			return err
		}
		if w.read(ctx) != nil || w.look.State.App != w.app { // it has closed, and so opens at its start
			return w.launch(ctx)
		}
	}
	return fmt.Errorf("going back %d times did not lead to its first screen", maxBacks)
}

func reachedByTap(s core.Screen) bool { return len(s.Via) > 0 && isTap(s.Via[0]) }

func (w *walker) launch(ctx context.Context) error {
	if err := w.do(ctx, core.Launch(w.app)); err != nil {
		return err
	}
	return w.await(ctx, func() bool { return true })
}

// atHome goes by most of the first screen's locators, since one may be missing or show elsewhere too.
func (w *walker) atHome(ctx context.Context) bool {
	required, _ := shownOn(w.plugin.Screens, nil)
	shown := slices.DeleteFunc(slices.Clone(required), func(name string) bool { _, err := w.locate(ctx, name); return err != nil })
	return 2*len(shown) > len(required)
}

func (w *walker) move(ctx context.Context, m core.Move) (err error) {
	w.tapDidNothing = false
	switch {
	case isTap(m):
		err = w.tap(ctx, m)
	case m.Open != nil && fillsDraft(*m.Open):
		err = errors.New("the link on the way would fill in a draft")
	case m.Open != nil:
		intent := *m.Open
		intent.Package = cmp.Or(intent.App(), w.app)
		if intent.Action == "" && intent.Data != "" {
			intent.Action = "android.intent.action.VIEW"
		}
		err = w.do(ctx, core.Start(intent))
	default:
		err = w.call.Phone.Device().ShowPanel(ctx, m.Panel)
	}
	if err == nil {
		w.moves = append(w.moves, m)
	}
	return err
}

// fillsDraft knows the names under which links and intents carry a message.
func fillsDraft(intent adb.Intent) bool {
	_, rawQuery, _ := strings.Cut(strings.ToLower(intent.Data), "?")
	query, _ := url.ParseQuery(rawQuery) // the gate refuses a malformed link
	return len(intent.Extras) > 0 || slices.ContainsFunc([]string{"text", "body", "message", "subject"}, func(key string) bool { return query.Get(key) != "" })
}

func (w *walker) tap(ctx context.Context, m core.Move) error {
	if w.locator(m.Tap).Commits {
		return fmt.Errorf("the way to it is through %s, which commits", m.Tap)
	}
	var on core.Aim
	var node *screen.Node
	var miss error
	err := w.await(ctx, func() bool {
		on, node, miss = w.target(ctx, m)
		return miss == nil
	})
	if err == nil && miss != nil {
		err = cmp.Or(w.needsPerson(), miss)
	}
	if err != nil {
		return err
	}
	before := w.look.Tree.Texts()
	if err := w.do(ctx, core.Tap(on)); err != nil {
		return err
	}
	if node != nil && node.Selected { // the tab that is open
		return nil
	}
	_ = w.await(ctx, func() bool { // what follows reports a screen that cannot be read
		w.tapDidNothing = slices.Equal(before, w.look.Tree.Texts())
		return !w.tapDidNothing
	})
	return nil
}

// backOut closes what the walk has opened. Whatever is left, the next visit goes back from.
func (w *walker) backOut(ctx context.Context) {
	moves := w.moves
	w.moves, w.onTrack, w.tapDidNothing = nil, false, false
	for _, m := range slices.Backward(moves) {
		if m.Panel != "" {
			_ = w.call.Phone.Device().ShowPanel(ctx, adb.PanelClosed)
			return
		}
		if w.read(ctx) != nil || w.notInApp() != nil || w.atHome(ctx) {
			return
		}
		if w.look.State.Keyboard {
			_ = w.do(ctx, core.Key("back"))
		}
		_ = w.do(ctx, core.Key("back"))
	}
}

// restoreApp brings back the app that was in front before, which may be the launcher.
func (w *walker) restoreApp(ctx context.Context) {
	w.backOut(ctx)
	for _, in := range []core.Input{core.Key("home"), core.Launch(w.before.App)} {
		if now, err := w.call.Phone.Device().State(ctx); err != nil || now.App == w.before.App {
			return
		}
		_ = w.do(ctx, in) // the findings stand
	}
}
