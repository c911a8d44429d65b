package flowplugin

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/internal/base/printable"
)

// Typing is what a flow has typed so far, and where.
type Typing struct {
	entries []entry
	open    bool // more text would join the last entry
}

type entry struct {
	field *screen.Node
	text  string
	uses  []string
}

// Type notes text that goes into a field, which is nil if none has the focus. uses names the parameters in it.
func (t *Typing) Type(field *screen.Node, text string, uses []string) {
	if !t.open {
		t.entries, t.open = append(t.entries, entry{field: field}), true
	}
	last := &t.entries[len(t.entries)-1]
	last.text, last.uses = last.text+text, slices.Concat(last.uses, uses)
}

// Leave notes any other input.
func (t *Typing) Leave() { t.open = false }

// CommitScreen is the screen of a committing step.
type CommitScreen struct {
	Tree *screen.Tree
	// Control is what the step would hit, or nil.
	Control *screen.Node
	Typing  Typing
	// Checked holds, by parameter, the elements that the flow's own checks of it match on this screen.
	Checked map[string][]*screen.Node
}

// Shows returns nil if the screen shows a parameter's value:
//
//   - A field that it was typed into, if still there, holds what was typed and nothing else.
//   - Otherwise the flow has checked it itself, or it is the whole of some element's words.
//     Another row of a list does not count: that is someone else's name, or what someone wrote.
func (s CommitScreen) Shows(name, value string) error {
	if screen.Plain(value) == "" {
		return nil
	}
	if held, err := s.inField(name); held || err != nil || len(s.Checked[name]) > 0 {
		return err
	}
	reads := func(words string) bool { return strings.EqualFold(screen.Plain(words), screen.Plain(value)) }
	for n := range s.Tree.All() {
		if (reads(contents(n)) || reads(n.Description)) && s.bearsOnControl(n) {
			return nil
		}
	}
	return fmt.Errorf("the screen does not show %s, the approved %s", quote(value), name)
}

// inField reports whether a field that the parameter went into is still there, and fails if one holds something else.
func (s CommitScreen) inField(name string) (held bool, err error) {
	for _, e := range s.Typing.entries {
		if !slices.Contains(e.uses, name) {
			continue
		}
		fields := s.fieldsLike(e)
		if len(fields) > 0 && !slices.ContainsFunc(fields, func(n *screen.Node) bool { return e.isIn(n) || slices.Contains(s.Checked[name], n) }) {
			return false, fmt.Errorf("the field for %s holds %s, not %s", name, quote(contents(fields[0])), quote(e.text))
		}
		held = held || len(fields) > 0
	}
	return held, nil
}

// bearsOnControl reports whether n is in sight, and not in another row than the control's.
func (s CommitScreen) bearsOnControl(n *screen.Node) bool {
	if n.Visible().Empty() || n.Editable() && slices.ContainsFunc(s.Typing.entries, func(e entry) bool { return e.isIn(n) }) {
		return false // a field that the flow filled speaks only for what went into it
	}
	return !inOtherRow(s.Tree, n, s.Control)
}

// inOtherRow is false of a title, which often lies in a header that can be tapped, as a card can.
func inOtherRow(tree *screen.Tree, n, control *screen.Node) bool {
	row := n.Row()
	return row != nil && (control == nil || control.Row() != row) && n != tree.Title()
}

// fieldsLike returns the fields that may be the one that e went into.
func (s CommitScreen) fieldsLike(e entry) (fields []*screen.Node) {
	for n := range s.Tree.All() {
		anothers := !e.isIn(n) && slices.ContainsFunc(s.Typing.entries, func(other entry) bool { return other.isIn(n) })
		if n.Editable() && !n.Password && e.mayBe(n) && !anothers {
			fields = append(fields, n)
		}
	}
	return fields
}

// mayBe goes by a field's id or, if it has none, by its kind and its sides, since typing moves a field up and down.
func (e entry) mayBe(n *screen.Node) bool {
	switch was := e.field; {
	case was == nil:
		return true
	case was.ResourceID != "" || n.ResourceID != "":
		return was.ResourceID == n.ResourceID
	default:
		return was.Class == n.Class && was.Bounds.Left == n.Bounds.Left && (was.Hint == n.Hint || was.Hint == "" || n.Hint == "")
	}
}

func (e entry) isIn(n *screen.Node) bool {
	return e.mayBe(n) && strings.TrimSpace(contents(n)) == strings.TrimSpace(e.text)
}

func contents(n *screen.Node) string {
	if n.Password {
		return ""
	}
	return n.Text
}

func quote(text string) string { return printable.Line(fmt.Sprintf("%.200q", text)) }
