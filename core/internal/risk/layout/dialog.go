package layout

import (
	"cmp"
	"slices"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core/internal/risk/view"
	"github.com/tapgate/tapgate/core/internal/risk/words"
)

// dialogOf looks for a part of the screen with little text, that floats, is
// named as a dialog, or puts a question to a button.
func dialogOf(h *Hit, isButton bool) (dialog *Region) {
	const mostTexts = 12
	for a := range h.Node.Ancestors() {
		r := h.Screen.Region(a)
		if r.Texts > mostTexts {
			break
		}
		if h.Screen.IsOverlay(a) || isButton && !r.scrolls && len(r.Fields) == 0 && r.Tells(h.Node, words.IsQuestion) {
			dialog = r
		}
	}
	return dialog
}

// Tells reports whether a statement to target passes test. That is a text in
// sight which is not itself a choice, or one of its default wordings.
func (r *Region) Tells(target *screen.Node, test func(string) bool) bool {
	return r.shows(func(n *screen.Node, text string) bool {
		control := n.Control()
		isChoice := control != nil && !view.Encloses(control, target.Parent)
		// A list item's question, such as a message's snippet, is not put to whoever presses a button nearby.
		if isChoice && (!words.IsQuestion(text) || control.Parent != nil && view.IsList(control.Parent)) {
			return false
		}
		return slices.ContainsFunc(r.readings(n, text), test)
	})
}

// Surroundings returns t's dialog or, if it is in none, its window.
func (t *Target) Surroundings() *Region { return cmp.Or(t.Dialog, t.Window.Region) }

// viewpoint is shared by targets to which the same statements are made.
type viewpoint struct {
	region   *Region
	inDialog bool
	control  *screen.Node // the one around the target
}

// SpokenOf returns the first committing word in the statements of t's [Target.Surroundings], or "".
func (t *Target) SpokenOf() string {
	from := viewpoint{t.Surroundings(), t.Dialog != nil, t.Node.Parent.Control()}
	return t.Screen.spokenOf.Get(from, func() (word string) {
		from.region.Tells(t.Node, func(text string) bool {
			word = words.Parse(text).SpeaksOf(from.inDialog)
			return word != ""
		})
		return word
	})
}
