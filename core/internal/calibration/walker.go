package calibration

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"reflect"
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
	// deepest is how often Back is pressed in search of an app's first screen.
	deepest = 8
	// furthest is how many pages a screen is scrolled in search of a locator.
	furthest = 3
)

// walker moves between a plugin's screens. It has only the phone of its call,
// so each move is judged and journalled, and the gate refuses any that commits.
type walker struct {
	call   *core.Call
	plugin registry.Walked
	app    string
	began  adb.State
	look   *adb.Observation

	// made are the moves since the first screen. Unless onTrack, a move failed or none has been tried.
	made    []core.Move
	onTrack bool
	// idleTap says that the last move was a tap after which the screen read as before.
	idleTap bool
	blocked []blockedWay
}

// errTyping stops a whole walk, since a link too could replace what the person is writing.
var errTyping = errors.New("a field is being typed in, and leaving might lose its text; close the keyboard, and check again")

// blockedWay spares a second wait for what did not come.
type blockedWay struct {
	via []core.Move
	why error
}

func newWalker(ctx context.Context, call *core.Call, plugin registry.Walked) (w *walker, err error) {
	w = &walker{call: call, plugin: plugin, look: &adb.Observation{}}
	if w.began, err = call.Phone.Device().State(ctx); err != nil {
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
	case w.began.Locked:
		return nil, core.Errorf(core.Unavailable, "the phone is locked; unlock it, and check again")
	}
	if w.app = plugin.TargetApps[i]; w.began.App == w.app && w.began.Keyboard && w.read(ctx) == nil && w.typing() {
		w.blocked = []blockedWay{{why: errTyping}}
	}
	return w, nil
}

func sameWay(a, b []core.Move) bool {
	return slices.EqualFunc(a, b, func(a, b core.Move) bool { return reflect.DeepEqual(a, b) })
}

func leadsOn(from, to []core.Move) bool { return len(from) <= len(to) && sameWay(from, to[:len(from)]) }

// shownOn lists the locators at the end of a way: those that must be there, and all that may.
func shownOn(screens []core.Screen, via []core.Move) (sure, all []string) {
	for _, s := range screens {
		if !sameWay(s.Via, via) {
			continue
		}
		if all = append(all, s.Shows...); s.Needs == "" {
			sure = append(sure, s.Shows...)
		}
	}
	return sure, all
}

func isTap(m core.Move) bool { return m.Tap != "" || len(m.Pick) > 0 }

func startsAtHome(via []core.Move) bool { return len(via) == 0 || isTap(via[0]) }

// visit follows a way, from where the walk stands if that lies on it.
func (w *walker) visit(ctx context.Context, via []core.Move) (err error) {
	for _, way := range w.blocked {
		if errors.Is(way.why, errTyping) || leadsOn(way.via, via) && (len(way.via) > 0 || startsAtHome(via)) {
			return way.why
		}
	}
	if !w.onTrack || !leadsOn(w.made, via) {
		w.retreat(ctx)
		if startsAtHome(via) {
			err = w.home(ctx)
		}
	}
	reached := len(w.made)
	for err == nil && reached < len(via) {
		reached++
		err = w.move(ctx, via[reached-1])
	}
	if w.onTrack = err == nil; err != nil {
		w.blocked = append(w.blocked, blockedWay{via[:reached], err})
	}
	return err
}

// home opens the app, which resumes wherever it was left, and goes back to its first screen.
func (w *walker) home(ctx context.Context) error {
	if err := w.launch(ctx); err != nil {
		return err
	}
	if sure, all := shownOn(w.plugin.Screens, nil); len(sure) == 0 && len(all) > 0 && !slices.ContainsFunc(w.plugin.Screens, startsWithTap) {
		return nil // what it may show is wherever the person left it
	}
	for range deepest {
		if w.atHome(ctx) {
			return nil
		}
		if err := w.obstacle(); err != nil {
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
	return fmt.Errorf("going back %d times did not lead to its first screen", deepest)
}

// typing reports whether a person is in the middle of writing something.
func (w *walker) typing() bool {
	field := w.look.Tree.Focused()
	return w.look.State.Keyboard && field != nil && field.Text != "" && field.Text != field.Hint
}

func startsWithTap(s core.Screen) bool { return len(s.Via) > 0 && isTap(s.Via[0]) }

func (w *walker) launch(ctx context.Context) error {
	if err := w.do(ctx, core.Launch(w.app)); err != nil {
		return err
	}
	return w.await(ctx, func() bool { return true })
}

// atHome goes by most of the first screen's locators, since one may be missing or show elsewhere too.
func (w *walker) atHome(ctx context.Context) bool {
	sure, _ := shownOn(w.plugin.Screens, nil)
	shown := slices.DeleteFunc(slices.Clone(sure), func(name string) bool { _, err := w.locate(ctx, name); return err != nil })
	return 2*len(shown) > len(sure)
}

func (w *walker) move(ctx context.Context, m core.Move) (err error) {
	switch w.idleTap = false; {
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
		w.made = append(w.made, m)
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
		err = cmp.Or(w.obstacle(), miss)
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
		w.idleTap = slices.Equal(before, w.look.Tree.Texts())
		return !w.idleTap
	})
	return nil
}

func notOnTheWay(locator string) error {
	return fmt.Errorf("the way to it is through %s, which was not found", locator)
}

// target finds what a move taps, on the last look.
func (w *walker) target(ctx context.Context, m core.Move) (core.Aim, *screen.Node, error) {
	var rows []*screen.Node
	if m.Tap != "" {
		spot, err := w.call.Phone.Locate(ctx, w.look, m.Tap)
		if err == nil {
			return core.Aim{Locator: m.Tap}, spot.Node, nil
		}
		if rows = w.repeated(m.Tap, err); len(rows) == 0 {
			return core.Aim{}, nil, notOnTheWay(m.Tap)
		}
	}
	for i := 0; i < len(m.Pick) && len(rows) == 0; i++ {
		rows = w.look.Tree.FindAll(m.Pick[i])
	}
	if len(rows) == 0 {
		return core.Aim{}, nil, fmt.Errorf("there is no row to open: the list is empty, or %s no longer matches", m.Pick[0])
	}
	for _, row := range slices.Backward(rows) {
		if _, reachable := w.look.Tree.Aim(row); reachable && !w.isUnread(row) {
			return core.Aim{Node: row}, row, nil
		}
	}
	return core.Aim{}, nil, errors.New("every row in sight is unread, and opening one would mark it read")
}

var unread = regexp.MustCompile(`(?i)\bunread\b|\d new messages?\b`)

// isUnread goes by what the app says of a row, in any language that it has strings for.
func (w *walker) isUnread(n *screen.Node) bool {
	for part := range cmp.Or(n.Row(), n).All() {
		for phrase := range strings.SplitSeq(strings.ReplaceAll(part.Description+". "+part.Text, ", ", ". "), ". ") {
			if unread.MatchString(phrase) || phrase != "" && slices.ContainsFunc(w.look.Tree.Translations(phrase), unread.MatchString) {
				return true
			}
		}
	}
	return false
}

// retreat closes what the walk has opened. Whatever is left, the next visit goes back from.
func (w *walker) retreat(ctx context.Context) {
	made := w.made
	w.made, w.onTrack, w.idleTap = nil, false, false
	for _, m := range slices.Backward(made) {
		if m.Panel != "" {
			_ = w.call.Phone.Device().ShowPanel(ctx, adb.PanelClosed)
			return
		}
		if w.read(ctx) != nil || w.unusable() != nil || w.atHome(ctx) {
			return
		}
		if w.look.State.Keyboard {
			_ = w.do(ctx, core.Key("back"))
		}
		_ = w.do(ctx, core.Key("back"))
	}
}

// finish brings back the app that was in front before, which may be the launcher.
func (w *walker) finish(ctx context.Context) {
	w.retreat(ctx)
	for _, in := range []core.Input{core.Key("home"), core.Launch(w.began.App)} {
		if now, err := w.call.Phone.Device().State(ctx); err != nil || now.App == w.began.App {
			return
		}
		_ = w.do(ctx, in) // the findings stand
	}
}

// search is await for what may lie further down. It scrolls back afterwards.
func (w *walker) search(ctx context.Context, done func() bool) error {
	if err := w.await(ctx, done); err != nil {
		return err
	}
	var pages int
	for pages < furthest && !done() && w.scroll(ctx, "down") {
		pages++
	}
	done()
	for range pages {
		w.scroll(ctx, "up")
	}
	return nil
}

// scroll reports whether it showed anything new. A swipe on the keyboard would type.
func (w *walker) scroll(ctx context.Context, direction string) bool {
	before := w.look.Tree
	scrolls := slices.ContainsFunc(slices.Collect(before.All()), func(n *screen.Node) bool { return n.Scrollable })
	return scrolls && !w.look.State.Keyboard && w.obstacle() == nil && w.do(ctx, core.Scroll(direction)) == nil &&
		w.read(ctx) == nil && w.unusable() == nil && !slices.Equal(before.Texts(), w.look.Tree.Texts())
}

// await looks until the app shows a screen on which done holds, at least twice
// and for as long as the plugin's patience. It fails only if the app does not show at all.
func (w *walker) await(ctx context.Context, done func() bool) error {
	deadline := time.Now().Add(w.plugin.Patience)
	for looks := 1; ; looks++ {
		if err := w.read(ctx); err != nil {
			return err
		}
		err := w.unusable()
		if err == nil && done() || looks > 1 && time.Now().After(deadline) {
			return err
		}
		_ = wait.Sleep(ctx, min(lookInterval, w.plugin.Patience)) // the next look reports its end
	}
}

func (w *walker) read(ctx context.Context) error {
	look, err := w.call.Phone.Look(ctx, adb.ObserveOptions{Tree: true})
	if err == nil {
		w.look = look
	}
	return err
}

func (w *walker) do(ctx context.Context, in core.Input) error { return w.call.Phone.Do(ctx, in) }

// unusable says why the last look tells nothing about the app.
func (w *walker) unusable() error {
	switch front := cmp.Or(w.look.Tree.Package(), w.look.State.App); {
	case w.look.State.Locked:
		return errors.New("the phone locked itself")
	case front != w.app:
		return fmt.Errorf("%s came to the front in place of %s", cmp.Or(front, "something else"), w.app)
	case w.look.Tree == nil:
		return errors.New("the screen cannot be read, as when a video is playing")
	}
	return nil
}

// obstacle describes a screen that only a person should deal with.
func (w *walker) obstacle() error {
	for n := range w.look.Tree.All() {
		switch {
		case n.Password:
			return errors.New("the app asks for a password; sign in, and check again")
		case n.ResourceID == "android:id/button1":
			return errors.New("the app shows a dialog; answer it, and check again")
		}
	}
	return nil
}

func (w *walker) locator(name string) core.Locator {
	if i := slices.IndexFunc(w.plugin.Locators, func(l core.Locator) bool { return l.Name == name }); i >= 0 {
		return w.plugin.Locators[i]
	}
	return core.Locator{}
}

// locate finds a locator on the last look, as its plugin would.
func (w *walker) locate(ctx context.Context, name string) (core.Spot, error) {
	spot, err := w.call.Phone.Locate(ctx, w.look, name)
	if len(w.repeated(name, err)) > 0 {
		return spot, nil
	}
	return spot, err
}

// repeated returns the matches that made a locator ambiguous, if it is meant to have many.
func (w *walker) repeated(name string, err error) []*screen.Node {
	several, ok := errors.AsType[*screen.AmbiguousError](err)
	if !ok || !slices.ContainsFunc(w.plugin.Screens, func(s core.Screen) bool { return s.Repeats && slices.Contains(s.Shows, name) }) {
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
