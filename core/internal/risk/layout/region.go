package layout

import (
	"slices"
	"strings"
	"unicode"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core/internal/risk/view"
	"github.com/tapgate/tapgate/core/internal/risk/words"
)

// Region is a view with all that it holds.
type Region struct {
	Node     *screen.Node
	Labelled []*screen.Node // those in sight
	Fields   []*screen.Node // likewise
	Texts    int            // labelled views, in sight or not

	screen  *Screen
	scrolls bool
}

// Region returns what root holds, itself included.
func (s *Screen) Region(root *screen.Node) *Region {
	return s.regions.Get(root, func() *Region {
		r := &Region{Node: root, screen: s}
		for n := range root.All() {
			r.scrolls = r.scrolls || n.Scrollable
			if (n.Editable() || n.Password) && !n.Visible().Empty() {
				r.Fields = append(r.Fields, n)
			}
			if view.IsLabelled(n) {
				r.Texts++
				if !n.Visible().Empty() {
					r.Labelled = append(r.Labelled, n)
				}
			}
		}
		return r
	})
}

func (r *Region) once(name string, work func() bool) bool {
	return r.screen.answers.Get(question{name, r.Node}, work)
}

// shows reports whether some text in sight passes test.
func (r *Region) shows(test func(n *screen.Node, text string) bool) bool {
	return slices.ContainsFunc(r.Labelled, func(n *screen.Node) bool {
		return slices.ContainsFunc(view.Texts(n), func(text string) bool { return test(n, text) })
	})
}

// Says reports whether a short text in sight, or a default wording of one, passes test.
func (r *Region) Says(test func(words.Phrase) bool) bool {
	const longest = 200 // bytes
	return r.shows(func(n *screen.Node, text string) bool {
		return len(text) <= longest && slices.ContainsFunc(r.readings(n, text), func(s string) bool { return test(words.Parse(s)) })
	})
}

// readings returns a text of the region and its default wordings. Of a long
// list, only the first rows are looked up.
func (r *Region) readings(n *screen.Node, text string) []string {
	const few = 30
	if list := view.Scroller(n); list != nil && len(r.Labelled) > few {
		if rows := r.screen.Region(list).Labelled; len(rows) > few && n.Order > rows[few/2].Order {
			return []string{text}
		}
	}
	return r.screen.Words.Readings(n, text)
}

// ShowsPrice counts an amount in a field too.
func (r *Region) ShowsPrice() bool {
	return r.once("price", func() bool {
		return r.shows(func(_ *screen.Node, text string) bool { return words.IsPrice(text) || words.IsCurrencySign(text) }) ||
			slices.ContainsFunc(r.Fields, func(n *screen.Node) bool { return words.IsPrice(n.Text) })
	})
}

// Spends reports whether r shows a price or speaks of paying.
func (r *Region) Spends() bool {
	return r.once("spends", func() bool { return r.ShowsPrice() || r.Says(words.Phrase.Spends) })
}

// AsksForCode reports whether r speaks of a PIN or a code.
func (r *Region) AsksForCode() bool {
	return r.once("code", func() bool {
		return r.Says(func(p words.Phrase) bool { return p.Mentions(words.Code) })
	})
}

// ShowsRightToLeft reports whether some text is in Arabic or Hebrew.
func (r *Region) ShowsRightToLeft() bool {
	isRightToLeft := func(c rune) bool { return c >= 0x590 && unicode.In(c, unicode.Arabic, unicode.Hebrew) }
	return r.once("right to left", func() bool {
		return r.shows(func(_ *screen.Node, text string) bool { return strings.ContainsFunc(text, isRightToLeft) })
	})
}

// HasOwnStrings reports whether the wording comes from the app's table. Only
// then is a text that the table lacks somebody's own.
func (r *Region) HasOwnStrings() bool {
	return r.once("own strings", func() bool {
		return r.shows(func(n *screen.Node, text string) bool {
			return n.Text == text && !view.InList(n) && len(r.screen.Words.Originals(n, text)) > 0
		})
	})
}

// Window is the region of a whole window, with its fields sorted by their use.
type Window struct {
	*Region
	Passwords     []*screen.Node
	SearchBoxes   []*screen.Node
	MessageFields []*screen.Node // all others: their text may be sent to someone
	Composer      *screen.Node   // the field at the foot of a conversation, or nil
	Headings      []string       // the first texts outside lists and controls, with their default wordings
}

func (s *Screen) window(root *screen.Node) *Window {
	const mostHeadings = 3
	return s.windows.Get(root, func() *Window {
		w := &Window{Region: s.Region(root)}
		for _, field := range w.Fields {
			switch {
			case field.Password:
				w.Passwords = append(w.Passwords, field)
			case s.IsSearchBox(field):
				w.SearchBoxes = append(w.SearchBoxes, field)
			default:
				w.MessageFields = append(w.MessageFields, field)
			}
		}
		w.Composer = w.findComposer()
		for _, n := range w.Labelled {
			if len(w.Headings) < mostHeadings && words.HasLetter(n.Text) && n.Control() == nil && !view.InList(n) {
				w.Headings = append(w.Headings, s.Words.Readings(n, n.Text)...)
			}
		}
		return w
	})
}

// findComposer takes a field whose name is not understood if it is the only one,
// and ends the screen or has a button beside it. With the keyboard up, it stands halfway down.
func (w *Window) findComposer() *screen.Node {
	fields, whole := w.MessageFields, w.Node.Bounds
	if len(fields) == 0 || !view.Spans(fields[len(fields)-1], 33) {
		return nil
	}
	last := fields[len(fields)-1]
	isLast, hasButton := true, false
	for n := range w.Node.All() {
		isLast = isLast && (n.Bounds.Top < last.Bounds.Bottom || !n.Tappable())
		hasButton = hasButton || n != last && n.Tappable() && !view.Spans(n, 34) && view.SameLine(n.Bounds, last.Bounds)
	}
	if w.screen.IsMessageField(last) || len(fields) == 1 && (isLast || hasButton) && last.Bounds.Top > whole.Top+whole.Height()/4 {
		return last
	}
	return nil
}
