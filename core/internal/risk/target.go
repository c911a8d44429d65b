package risk

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/tapgate/tapgate/adb/screen"
)

// target is what a finger lands on.
type target struct {
	node     *screen.Node // the control, its part under the finger if it is a whole page, or else the view touched
	tappable bool         // the tree says that something takes the touch
	at       screen.Point
	parts    []*screen.Node // the nodes that say what it is
}

func newTarget(touched *screen.Node, at screen.Point) target {
	t := target{node: cmp.Or(touched.Control(), touched), tappable: touched.Control() != nil, at: at}
	if !t.tappable || isPage(t.node) {
		t.node = partAt(t.node, at)
	}
	t.parts = slices.Collect(t.node.Parts())
	if isPage(t.node) || !t.tappable {
		t.parts = slices.DeleteFunc(t.parts, func(n *screen.Node) bool { return !n.Bounds.Contains(at) || isCanvas(n) })
	}
	if t.node.Checkable && len(t.texts()) == 0 {
		t.parts = append(t.parts, captions(t.node)...)
	}
	return t
}

// isPage reports whether n holds many things, such as a clickable list. Only
// the one under the finger then says what a tap does.
func isPage(n *screen.Node) bool {
	const mostLabels = 8
	labels := 0
	for part := range n.Parts() {
		if len(ownTexts(part)) > 0 {
			labels++
		}
		if labels > mostLabels {
			return true
		}
	}
	return n.Scrollable || isCanvas(n) || isList(n)
}

func isList(n *screen.Node) bool { return classEnds(n, "ListView", "GridView", "RecyclerView") }

func classEnds(n *screen.Node, kinds ...string) bool {
	return slices.ContainsFunc(kinds, func(kind string) bool { return strings.HasSuffix(n.Class, kind) })
}

// partAt returns the row of page at p, else its innermost label there, else page.
func partAt(page *screen.Node, p screen.Point) *screen.Node {
	found := page
	for part := range page.Parts() {
		switch {
		case !part.Bounds.Contains(p):
		case part.Row() == part && !isPage(part):
			return part
		case len(ownTexts(part)) > 0:
			found = part
		}
	}
	return found
}

// isCanvas reports whether n's name says nothing about what is drawn in it.
func isCanvas(n *screen.Node) bool {
	return classEnds(n, "WebView", "SurfaceView", "TextureView") || n.Description == "Web View"
}

// captions returns the text on the same line as a bare switch or check box.
func captions(n *screen.Node) []*screen.Node {
	const levels = 3
	var found []*screen.Node
	for a, up := n.Parent, 0; a != nil && up < levels && found == nil; a, up = a.Parent, up+1 {
		for other := range a.All() {
			if len(ownTexts(other)) > 0 && sameLine(other.Bounds, n.Bounds) {
				found = append(found, other)
			}
		}
	}
	return found
}

func sameLine(a, b screen.Rect) bool { return a.Top < b.Bottom && b.Top < a.Bottom }

// ownTexts leaves out what a field holds, which an agent may have typed.
func ownTexts(n *screen.Node) []string {
	texts := []string{n.Text, n.Description, n.Hint}
	if n.Editable() || n.Password {
		texts = texts[1:]
	}
	return slices.DeleteFunc(texts, func(s string) bool { return strings.TrimSpace(s) == "" || s == "null" })
}

func (t target) texts() []string {
	var texts []string
	for _, part := range t.parts {
		texts = append(texts, ownTexts(part)...)
	}
	return slices.Compact(texts)
}

// dismisses reports whether every label is one such as Cancel or Back.
func (t target) dismisses() bool {
	texts := t.texts()
	return len(texts) > 0 && !slices.ContainsFunc(texts, func(s string) bool { return !newPhrase(s).is(dismiss) })
}

// Words in resource ids.
var (
	// contentIDs mark text that people wrote, which is no command.
	contentIDs = strings.Fields("snippet summary subtitle preview digest subject sender senders body contact username")
	// vagueIDs say nothing about what a control does.
	vagueIDs = strings.Fields(`action area bar bg big bottom box card cell center circle click container content control cta
		custom default end fab fl floating frame group holder ib ic icon image imageview img inner item iv layout left ll
		main mask negative neutral new outer overlay panel parent positive primary right rl root round secondary small start
		target text textview top touch tv view widget wrapper`)
)

func idHas(n *screen.Node, words ...string) bool {
	return slices.ContainsFunc(idPhrase(n.ID()), func(word string) bool { return slices.Contains(words, word) })
}

// command says what committing act the labels call for, or returns "".
func (t target) command() string {
	first := true
	for _, part := range t.parts {
		texts := ownTexts(part)
		if len(texts) == 0 || part != t.node && isContent(part) {
			continue
		}
		short := shortLabel
		if strings.HasSuffix(t.node.Class, "Button") {
			short = buttonLabel
		}
		// Below a row's title stands a description, unless it is as short as a button.
		prominent := first || part.Bounds.Contains(t.at)
		first = false
		for _, clause := range clauseEnd.Split(strings.Join(texts, "\n"), -1) {
			if p := newPhrase(clause); prominent || p.words() <= tersest {
				if e, ok := p.command(short); ok {
					return e.why()
				}
			}
		}
	}
	return ""
}

// isContent reports whether n is a line of a row such as a message's snippet.
func isContent(n *screen.Node) bool {
	return (idHas(n, contentIDs...) || n.ID() == "message_text") && n.Control() != nil && n.Control().Label() != n.Label()
}

// idCommand says what committing act the resource ids name, or returns "".
func (t target) idCommand() string {
	const fewParts = 6
	for _, part := range t.parts {
		if part != t.node && len(t.parts) > fewParts && !part.Bounds.Contains(t.at) {
			continue // one of the many views in a card
		}
		p := idPhrase(cmp.Or(committingIDs[part.ID()], part.ID()))
		namesAView := idHas(part, "tab", "content") || p.has(look) && !idAffix.MatchString(part.ID())
		for m := range builtIn().in(p) {
			if m.meaning.commits() && (!m.noun || !namesAView) {
				return "going by its id, " + m.why()
			}
		}
	}
	return ""
}

// committingIDs are Android's own controls whose ids do not say what they do.
var committingIDs = map[string]string{"dialpad_floating_action_button": "call", "dismiss_text": "clear all"}

// showsPrice tells a button such as "$4.99" or "Get for $4.99" from a product's card.
func (t target) showsPrice() bool {
	all := strings.Join(t.texts(), " ")
	return price.MatchString(all) && newPhrase(all).words() <= shortLabel
}

// identified reports whether a word says what the target is. An icon font's
// glyph or an id such as "btn_right" does not.
func (t target) identified() bool {
	if strings.ContainsFunc(strings.Join(t.texts(), ""), func(r rune) bool { return unicode.In(r, unicode.L, unicode.N) }) {
		return true
	}
	if !t.tappable || isLarge(t.node) {
		return false
	}
	return slices.ContainsFunc(t.parts, func(part *screen.Node) bool {
		return slices.ContainsFunc(idPhrase(part.LastingID()), func(word string) bool {
			return len(word) > 2 && !slices.Contains(vagueIDs, word)
		})
	})
}

func isLarge(n *screen.Node) bool { return 3*n.Bounds.Area() > window(n).Bounds.Area() }

func window(n *screen.Node) *screen.Node {
	for n.Parent != nil {
		n = n.Parent
	}
	return n
}
