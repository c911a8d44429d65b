package screen

import (
	"regexp"
	"strings"
	"unicode"
)

var titleID = regexp.MustCompile(`(?i)title|name`)

// Title returns the text that heads the screen, such as the name above a chat,
// or nil. It is the first near the top, unless another there has a title's id.
func (t *Tree) Title() *Node {
	whole := t.Bounds()
	bar := Rect{Left: whole.Left, Top: whole.Top, Right: whole.Right, Bottom: whole.Top + whole.Height()/7}
	app := t.Package()
	var first *Node
	for n := range t.All() {
		switch {
		case n.Editable(), n.Package != app, n.Kind() == "Button", n.Visible().Empty(), !bar.Contains(n.Bounds.Center()):
		case len([]rune(n.Text)) < 2 || !strings.ContainsFunc(n.Text, isWordCharacter): // an avatar's initial, or an icon
		case n.Row() != nil && n.Row().Parent.isList():
		case titleID.MatchString(n.ID()):
			return n
		case first == nil:
			first = n
		}
	}
	return first
}

func isWordCharacter(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// Chat returns the title of a screen whose last text field lies under a list,
// as a chat's does, or "".
func (t *Tree) Chat() string {
	var field *Node
	listed := false
	for n := range t.All() {
		if n.Editable() && !n.Visible().Empty() {
			field = n
		}
	}
	if field == nil || field.Password {
		return ""
	}
	for n := range t.All() {
		listed = listed || (n.isList() || n.Scrollable) && n.Bounds.Center().Y < field.Bounds.Top && n.Bounds.Bottom <= field.Bounds.Bottom
	}
	const lowest = 4 // the last quarter
	if title := t.Title(); title != nil && (listed || field.Bounds.Top > t.Bounds().Bottom-t.Bounds().Height()/lowest) {
		return oneLine(title.Text)
	}
	return ""
}
