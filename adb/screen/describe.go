package screen

import (
	"fmt"
	"strings"

	"github.com/tapgate/tapgate/internal/base/printable"
)

// Element is something on the screen that can be acted on.
type Element struct {
	Number int    `json:"number"` // from 1
	Node   *Node  `json:"node"`
	Label  string `json:"label"` // may be empty
}

// Elements lists, in the dump's order, every visible node that is clickable,
// long-clickable, checkable, editable or scrollable, labelled or not.
func (t *Tree) Elements() []Element {
	var elements []Element
	for n := range t.All() {
		if !n.Tappable() && !n.Checkable && !n.Scrollable || n.Visible().Empty() {
			continue
		}
		label := n.ownLabel()
		if !n.Scrollable {
			label = n.Label()
		}
		elements = append(elements, Element{Number: len(elements) + 1, Node: n, Label: label})
	}
	return elements
}

// Texts returns all the words on the screen, each on one line, in the order
// in which a screen reader would say them. Passwords are left out.
func (t *Tree) Texts() []string {
	var texts []string
	for n := range t.All() {
		if words := n.ownLabel(); words != "" && !n.echoesParent() && !n.Visible().Empty() {
			texts = append(texts, words)
		}
	}
	return texts
}

func (n *Node) echoesParent() bool {
	for a := range n.Ancestors() {
		if words := a.ownLabel(); words != "" {
			return words == n.ownLabel()
		}
	}
	return false
}

// Describe lists the screen for an agent: a numbered line for each of
// [Tree.Elements], with the remaining text in quotes between them.
//
//	"Team A"
//	[1] EditText "Message" id=entry @470,2250 focused
//	[2] ImageButton "Send" id=send @990,2250
//
// Everything that the phone supplies is quoted and escaped, so it cannot pass
// for another line.
func (t *Tree) Describe() string {
	var b strings.Builder
	elements := t.Elements()
	said := map[*Node]bool{}
	for n := range t.All() {
		if len(elements) > 0 && elements[0].Node == n {
			e := elements[0]
			elements = elements[1:]
			fmt.Fprintf(&b, "[%d] %s%s\n", e.Number, n.summary(e.Label), n.remarks(e.Label))
			e.markSaid(said)
		} else if words := n.ownLabel(); words != "" && !said[n] && !n.echoesParent() && !n.Visible().Empty() {
			b.WriteString(printable.Quote(words) + "\n")
		}
	}
	return b.String()
}

// markSaid notes the parts whose words the element's label already gives.
func (e Element) markSaid(said map[*Node]bool) {
	unsaid := e.Label
	for part := range e.Node.Parts() {
		if words := part.ownLabel(); part != e.Node && strings.Contains(unsaid, words) {
			said[part], unsaid = true, strings.Replace(unsaid, words, "", 1)
		}
	}
}

func (n *Node) summary(label string) string {
	s := quoteUnlessPlain(n.Kind())
	if label != "" {
		s += " " + printable.Quote(label)
	}
	if id := n.LastingID(); id != "" {
		s += " id=" + quoteUnlessPlain(id)
	}
	return s + " @" + n.Visible().Center().String()
}

func (n *Node) remarks(label string) string {
	var s string
	for _, extra := range [...][2]string{{" desc=", n.Description}, {" hint=", n.Hint}} {
		if words := oneLine(extra[1]); !strings.Contains(label, words) {
			s += extra[0] + printable.Quote(words)
		}
	}
	for _, state := range [...]struct {
		holds bool
		word  string
	}{
		{n.Checkable && n.Checked, " checked"}, {n.Checkable && !n.Checked, " unchecked"},
		{n.Selected, " selected"}, {n.Focused, " focused"}, {!n.Enabled, " disabled"}, {n.Password, " password"},
		{n.Scrollable, " scrollable"}, {n.LongClickable && !n.Clickable, " long-press"},
	} {
		if state.holds {
			s += state.word
		}
	}
	return s
}

func quoteUnlessPlain(s string) string {
	if plainValue().MatchString(s) && !printable.Disguised(s) {
		return s
	}
	return printable.Quote(s)
}

func shorten(s string) string {
	if head := firstRunes(s, 60); head != s {
		return head + "…"
	}
	return s
}

func firstRunes(s string, n int) string { return fmt.Sprintf("%.*s", n, s) }
