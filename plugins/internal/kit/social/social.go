// Package social finds, likes and publishes posts.
package social

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/plugins/appkit"
	"github.com/tapgate/tapgate/plugins/internal/kit"
)

// Default rate limits, for a like and for what others can read.
var (
	Reacting   = core.RateLimit{Limit: 30, Per: time.Hour}
	Publishing = core.RateLimit{Limit: 10, Per: time.Hour}
)

// Post is the parameters that name a post in a social app. It can be embedded.
type Post struct {
	User  string `json:"user" jsonschema:"the author's user name, which the screen must show" range:"1 200"`
	Link  string `json:"link,omitempty" jsonschema:"the post's link or id" range:"0 500"`
	Words string `json:"words,omitempty" jsonschema:"part of the post's text; needed without a link" range:"0 500"`
}

// Target is the post that an action is about.
type Target struct {
	// ID is empty if the post is named by its words alone.
	User, ID, Words string
	// Label is how the operator reads it.
	Label string
}

// Target checks the parameters. id is the one in the link.
func (p Post) Target(app, id string, hosts ...string) (Target, error) {
	user, err := kit.Handle(p.User, hosts...)
	label := strings.TrimSpace("@" + user + "'s post " + id)
	switch {
	case err != nil:
	case p.Link != "" && id == "":
		err = core.Errorf(core.Invalid, "%s is not a link to a post on %s", appkit.Quote(p.Link), hosts[0])
	case kit.Fold(p.Words) != "":
		label += " that says " + appkit.Quote(p.Words)
	case id == "":
		err = core.Errorf(core.Invalid, "say which post: give link, or words from its text")
	}
	return Target{user, id, p.Words, label + " on " + app}, err
}

// Reaching says, of a plan, which account its parameter names.
func Reaching(p appkit.Plan, param, user string) appkit.Plan {
	p.To, p.Resolved = "@"+user, map[string][]string{param: {strings.ToLower(user)}}
	return p
}

// MayUndo warns of a switch whose state the app is not known to report.
const MayUndo = "The app may not show whether this is liked already. If it is, the tap takes the like back."

// IsOn reports whether a switch is on: by its state, or by saying one of the given English words.
func IsOn(s *appkit.Session, n *screen.Node, words ...string) bool {
	if n == nil {
		return false
	}
	for part := range n.All() {
		if part.Selected || part.Checked || kit.Says(s.Tree(), part, words...) {
			return true
		}
	}
	return false
}

// TurnOn presses a switch unless it is on, since a second tap would undo the
// first. find is asked on each look, and on is as for [IsOn]. It reports whether it tapped.
func TurnOn(s *appkit.Session, find func() (*screen.Node, error), on ...string) bool {
	state := func(want bool) func() (*screen.Node, error) {
		return func() (*screen.Node, error) {
			node, err := find()
			if err == nil && (node == nil || IsOn(s, node, on...) != want) {
				err = fmt.Errorf("the button reads %s", appkit.Quote(kit.Words(node)))
			}
			return node, err
		}
	}
	s.Await(found(find))
	if s.Holding(found(state(true))) {
		return false
	}
	s.PressIn(state(false), found(state(true)))
	return true
}

// Where returns a finder of a control, on a screen where the checks hold.
func Where(s *appkit.Session, control appkit.Locator, checks ...appkit.Check) func() (*screen.Node, error) {
	return func() (*screen.Node, error) {
		if err := appkit.All(checks...)(s); err != nil {
			return nil, err
		}
		return s.Find(control)
	}
}

func found(find func() (*screen.Node, error)) appkit.Check {
	return func(*appkit.Session) error { _, err := find(); return err }
}

// Turned is the result of [TurnOn]: Turned(true, "Liked", label).
func Turned(tapped bool, done, what string) (core.Result, error) {
	if tapped {
		return appkit.Say("%s %s.", done, what)
	}
	return appkit.Say("%s %s earlier, so nothing was tapped.", done, what)
}

// Publish types a line, presses the button if the checks hold, and waits for
// the line to leave the field and show on the screen once more than it did.
func Publish(s *appkit.Session, field, button appkit.Locator, text string, checks ...appkit.Check) {
	var before int
	note := func(*appkit.Session) error { before = kit.Mentioned(s.Tree(), text); return nil }
	s.Type(field, text)
	s.Press(button, appkit.All(appkit.All(checks...), appkit.Holds(field, text), note), func(*appkit.Session) error {
		if kit.Mentioned(s.Tree(), text) <= before || s.Holding(appkit.Holds(field, text)) {
			return errors.New("the text has not appeared")
		}
		return nil
	})
}

// Titled holds when something on the screen has just those words, as the bar above a search's results does.
func Titled(text string) appkit.Check {
	return func(s *appkit.Session) error {
		if !slices.ContainsFunc(s.Tree().Texts(), func(words string) bool { return kit.SameName(words, text) }) {
			return fmt.Errorf("%s is %w", appkit.Quote(text), screen.ErrNotFound)
		}
		return nil
	}
}

// Within returns a finder of a control in the one row that match accepts.
func Within(s *appkit.Session, l appkit.List, what string, match func(appkit.Item) bool, control appkit.Locator) func() (*screen.Node, error) {
	return func() (*screen.Node, error) {
		row, err := s.Match(l, what, match)
		if err != nil {
			return nil, err
		}
		return s.In(row, control)
	}
}

// First is [appkit.Session.Seek] for a list in which the first of several matches will do.
func First(s *appkit.Session, l appkit.List, what string, match func(appkit.Item) bool) appkit.Item {
	return s.Seek(l, what, func(it appkit.Item) bool {
		items := l.Items(s.Tree())
		return match(it) && items[slices.IndexFunc(items, match)].Node == it.Node
	})
}
