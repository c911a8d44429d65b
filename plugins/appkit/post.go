package appkit

import (
	"errors"
	"fmt"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
)

// Post is the parameters that name a post in a social app. It can be embedded.
type Post struct {
	User  string `json:"user" jsonschema:"the author's user name, which the screen must show" range:"1 200"`
	Link  string `json:"link,omitempty" jsonschema:"the post's link or id" range:"0 500"`
	Words string `json:"words,omitempty" jsonschema:"part of the post's text; needed without a link" range:"0 500"`
}

// Describe checks the parameters, and returns the author and how the operator
// reads the post. id is the one in the link.
func (p Post) Describe(id string, hosts ...string) (user, label string, err error) {
	if user, err = Handle(p.User, hosts...); err != nil {
		return "", "", err
	}
	label = "@" + user + "'s post"
	if id != "" {
		label += " " + id
	}
	switch {
	case p.Link != "" && id == "":
		err = core.Errorf(core.Invalid, "%s is not a link to a post on %s", Quote(p.Link), hosts[0])
	case fold(p.Words) != "":
		label += " that says " + Quote(p.Words)
	case id == "":
		err = core.Errorf(core.Invalid, "say which post: give link, or words from its text")
	}
	return user, label, err
}

// MayUndo warns of a switch whose state the app is not known to report.
const MayUndo = "The app may not show whether this is liked already. If it is, the tap takes the like back."

// IsOn reports whether a switch is on: by its state, or by saying one of the given English words.
func (s *Session) IsOn(n *screen.Node, words ...string) bool {
	if n == nil {
		return false
	}
	for part := range n.All() {
		if part.Selected || part.Checked || s.Says(part, words...) {
			return true
		}
	}
	return false
}

// TurnOn presses a switch unless it is on, since a second tap would undo the
// first. find is asked on each look, and on is as for [Session.IsOn]. It reports whether it tapped.
func (s *Session) TurnOn(find func() (*screen.Node, error), on ...string) bool {
	state := func(want bool) func() (*screen.Node, error) {
		return func() (*screen.Node, error) {
			node, err := find()
			if err == nil && (node == nil || s.IsOn(node, on...) != want) {
				err = fmt.Errorf("the button reads %s", Quote(Words(node)))
			}
			return node, err
		}
	}
	if s.Await(found(find)); s.Holding(found(state(true))) {
		return false
	}
	s.PressIn(state(false), found(state(true)))
	return true
}

// Where returns a finder of a control, on a screen where the checks hold.
func (s *Session) Where(control Locator, checks ...Check) func() (*screen.Node, error) {
	return func() (*screen.Node, error) {
		if err := All(checks...)(s); err != nil {
			return nil, err
		}
		return s.Find(control)
	}
}

func found(find func() (*screen.Node, error)) Check {
	return func(*Session) error { _, err := find(); return err }
}

// Turned is the result of [Session.TurnOn]: Turned(true, "Liked", label).
func Turned(tapped bool, done, what string) (core.Result, error) {
	if tapped {
		return Say("%s %s.", done, what)
	}
	return Say("%s %s earlier, so nothing was tapped.", done, what)
}

// Publish types a line, presses the button if the checks hold, and waits for
// the line to leave the field and show on the screen once more than it did.
func (s *Session) Publish(field, button Locator, text string, checks ...Check) {
	var before int
	note := func(*Session) error { before = s.mentions(text); return nil }
	s.Type(field, text)
	s.Press(button, All(All(checks...), Holds(field, text), note), func(*Session) error {
		if s.mentions(text) <= before || s.Holding(Holds(field, text)) {
			return errors.New("the text has not appeared")
		}
		return nil
	})
}
