package notifications

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/plugins/appkit"
	"github.com/tapgate/tapgate/plugins/internal/kit"
	"github.com/tapgate/tapgate/plugins/internal/kit/system"
)

type keyParams struct {
	Key string `json:"key" jsonschema:"the notification's key, as list gives it" range:"1 1000"`
}

// target is the notification that an action is for. The shade shows no keys, so its row is found by its words.
type target struct {
	adb.Notification
	s *appkit.Session
}

func find(s *appkit.Session, key string) (target, error) {
	all := kit.Map(current(s), masked)
	i := slices.IndexFunc(all, func(n adb.Notification) bool { return n.Key == key })
	if i < 0 || len(filter{}.keep(s, all[i:i+1])) == 0 {
		return target{}, core.Errorf(core.NotFound, "no notification has the key %s; it may have gone, so list them again", appkit.Quote(key))
	}
	t := target{all[i], s}
	if strings.TrimSpace(t.Title) == "" || slices.ContainsFunc(all, func(n adb.Notification) bool {
		return n.Key != key && !n.Summary && t.readsAs([]string{n.Title, n.Text})
	}) {
		return t, core.Errorf(core.Conflict, "%s cannot be told from the others in the shade; ask the person", t)
	}
	return t, nil
}

func (t target) String() string {
	return fmt.Sprintf("the notification %s from %s", appkit.Quote(t.Title), t.App)
}

func (t target) plan(summary string, run func() (core.Result, error)) appkit.Plan {
	return appkit.Plan{Summary: summary, Details: []string{"It says " + appkit.Quote(t.Text)}, App: t.App, Run: run}
}

// readsAs reports whether some words are the title and the text. A collapsed row shows only the text's first line.
func (t target) readsAs(words []string) bool {
	firstLine, _, _ := strings.Cut(appkit.Tidy(t.Text), "\n")
	title := slices.IndexFunc(words, func(w string) bool { return kit.SameName(w, t.Title) })
	return title >= 0 && (firstLine == "" || slices.ContainsFunc(words[title+1:], func(w string) bool {
		return kit.SameName(w, t.Text) || kit.SameName(w, firstLine)
	}))
}

// isRow passes over a group's row, which holds those of its members.
func (t target) isRow(it appkit.Item) bool {
	var words []string
	for n := range it.Node.All() {
		if n != it.Node && n.ResourceID == it.Node.ResourceID {
			return false
		}
		words = append(words, n.Text)
	}
	return t.readsAs(words)
}

func (t target) reveal() appkit.Item {
	system.ShowPanel(t.s, adb.PanelNotifications)
	t.s.Await()
	t.s.Rewind(shade)
	return t.s.Seek(shade, t.String(), t.isRow)
}

func unchanged(a, b adb.Notification) bool {
	return a.Key == b.Key && a.Title == b.Title && a.Text == b.Text && slices.Equal(a.Actions, b.Actions)
}

// stillThere is an error while the phone lists a notification that same accepts.
func (t target) stillThere(same func(a, b adb.Notification) bool) error {
	all, err := t.s.Device().Notifications(t.s.Context())
	if slices.ContainsFunc(all, func(n adb.Notification) bool { return same(masked(n), t.Notification) }) {
		return errors.New("the notification is still there")
	}
	return err
}

// opened returns the app in front, once the shade has made way for it.
func (t target) opened() (string, error) {
	state, err := t.s.Device().State(t.s.Context())
	if err == nil && (state.App == systemUI || state.App == "") {
		err = errors.New("nothing has opened")
	}
	return state.App, err
}

func dismiss(s *appkit.Session, p keyParams) (appkit.Plan, error) {
	t, err := find(s, p.Key)
	if err == nil && t.Ongoing {
		err = core.Errorf(core.Invalid, "%s is ongoing, and only its app can remove it", t)
	}
	return t.plan("Dismiss "+t.String(), func() (core.Result, error) {
		row := t.reveal()
		if s.Err() != nil {
			return core.Result{}, s.Err()
		}
		// The swipe starts clear of the screen's edge, where it would mean Back.
		area := row.Node.Visible()
		at := func(percent int) screen.Point {
			return screen.Point{X: area.Left + area.Width()*percent/100, Y: area.Center().Y}
		}
		s.CommitInput(core.Input{Input: adb.Input{Kind: adb.Swipe, At: at(20), To: at(95), Duration: 200 * time.Millisecond}})
		s.Confirm(func() error { return t.stillThere(func(a, b adb.Notification) bool { return a.Key == b.Key }) })
		system.ShowPanel(s, adb.PanelClosed)
		return appkit.Say("Dismissed %s.", t)
	}), err
}

// labelled returns the node of a row that has those words and that ok accepts, or nil.
func labelled(row appkit.Item, words string, ok func(*screen.Node) bool) *screen.Node {
	if row.Node == nil {
		return nil
	}
	for n := range row.Node.All() {
		if kit.SameName(kit.Words(n), words) && !n.Visible().Empty() && ok(n) {
			return n
		}
	}
	return nil
}

func open(s *appkit.Session, p keyParams) (appkit.Plan, error) {
	t, err := find(s, p.Key)
	return t.plan("Open "+t.String(), func() (core.Result, error) {
		// The middle of a row may be one of its buttons.
		title := labelled(t.reveal(), t.Title, func(n *screen.Node) bool { return !isButton(n) })
		if title == nil {
			return core.Result{}, fmt.Errorf("the title of %s is %w", t, screen.ErrNotFound)
		}
		in := core.Tap(core.Aim{})
		in.At = title.Visible().Center()
		s.CommitInput(in)
		var app string
		s.Confirm(func() (err error) { app, err = t.opened(); return err })
		return appkit.Say("Opened %s; %s is in front.", t, app)
	}), err
}

func isButton(n *screen.Node) bool { return strings.HasSuffix(n.Class, "Button") }

type pressParams struct {
	keyParams
	Action string `json:"action" jsonschema:"one of its actions, as list gives them" range:"1 200"`
}

func press(s *appkit.Session, p pressParams) (appkit.Plan, error) {
	t, err := find(s, p.Key)
	if err != nil {
		return appkit.Plan{}, err
	}
	i := slices.IndexFunc(t.Actions, func(label string) bool { return kit.SameName(label, p.Action) })
	if i < 0 {
		has := cmp.Or(strings.Join(kit.Map(t.Actions, appkit.Quote), ", "), "none")
		return appkit.Plan{}, core.Errorf(core.NotFound, "%s has no action %s; it has %s", t, appkit.Quote(p.Action), has)
	}
	what := fmt.Sprintf("%s on %s", appkit.Quote(t.Actions[i]), t)
	plan := t.plan("Press "+what, func() (core.Result, error) {
		if row := t.reveal(); s.Err() == nil && labelled(row, p.Action, isButton) == nil {
			node, err := s.In(row, expand)
			s.Fail(err)
			s.TapNode(node)
		}
		var button *screen.Node
		s.Await(func(s *appkit.Session) error {
			row, err := s.Match(shade, t.String(), t.isRow)
			if button = labelled(row, p.Action, isButton); err == nil && button == nil {
				return fmt.Errorf("the button %s is %w", what, screen.ErrNotFound)
			}
			return err
		})
		s.CommitInput(core.Tap(core.Aim{Node: button}))
		var outcome string
		s.Confirm(func() (err error) { outcome, err = t.reaction(); return err })
		return appkit.Say("Pressed %s; %s.", what, outcome)
	})
	plan.To = t.Title // a button such as Like answers whoever wrote
	return plan, nil
}

// reaction says what came of a button.
func (t target) reaction() (string, error) {
	if app, err := t.opened(); err == nil {
		return app + " is in front", nil
	}
	err := t.stillThere(unchanged)
	if err == nil {
		system.ShowPanel(t.s, adb.PanelClosed)
		return "the notification has changed or gone", nil
	}
	t.s.Look()
	if t.s.Holding(appkit.Shows(replyField)) {
		return "its reply field is open, and nothing was sent", nil
	}
	return "", err
}
