package screen

import (
	"iter"
	"slices"
	"strings"
	"unicode"
)

// Node is one view in a UI tree.
//
// Its JSON form leaves out its relatives. To store a node, keep its tree and
// its Order, and get it back with [Tree.Node].
type Node struct {
	Text        string `json:"text,omitempty"`
	Description string `json:"description,omitempty"`
	Hint        string `json:"hint,omitempty"`
	ResourceID  string `json:"resource_id,omitempty"`
	Class       string `json:"class,omitempty"`
	Package     string `json:"package,omitempty"`
	Bounds      Rect   `json:"bounds"`
	Index       int    `json:"index"` // among its parent's views, as the phone counts
	Order       int    `json:"order"` // in [Tree.All], from 0

	Clickable     bool `json:"clickable,omitempty"`
	LongClickable bool `json:"long_clickable,omitempty"`
	Checkable     bool `json:"checkable,omitempty"`
	Checked       bool `json:"checked,omitempty"`
	Enabled       bool `json:"enabled"`
	Focusable     bool `json:"focusable,omitempty"`
	Focused       bool `json:"focused,omitempty"`
	Scrollable    bool `json:"scrollable,omitempty"`
	Selected      bool `json:"selected,omitempty"`
	Password      bool `json:"password,omitempty"`

	Parent   *Node   `json:"-"`
	Children []*Node `json:"-"`

	window       window // of a root
	hidden       bool   // the dump says that the user cannot see it
	drawingOrder int    // among its siblings, from 1; 0 if the dump does not say
}

// ID returns the resource id without its package: "send" for "com.whatsapp:id/send".
func (n *Node) ID() string {
	if _, name, ok := strings.Cut(n.ResourceID, ":id/"); ok {
		return name
	}
	return n.ResourceID
}

// Kind returns the class without its package: "Button" for "android.widget.Button".
func (n *Node) Kind() string { return n.Class[strings.LastIndexAny(n.Class, ".$")+1:] }

// Editable reports whether n is a text field. Dumps have no such attribute,
// so it goes by the class.
func (n *Node) Editable() bool {
	return strings.HasSuffix(n.Class, "EditText") || strings.Contains(n.Class, "AutoComplete")
}

// Tappable reports whether n takes a touch for itself.
func (n *Node) Tappable() bool {
	return n.Clickable || n.LongClickable || n.Editable() || n.Checkable && !n.inClickable()
}

// inClickable tells a switch that only shows its row's state from one that is a control.
func (n *Node) inClickable() bool {
	for a := range n.Ancestors() {
		if a.Clickable {
			return true
		}
	}
	return false
}

// Visible returns the part of n that shows inside its window and the lists
// that hold it. It is empty when nothing of n shows.
func (n *Node) Visible() Rect {
	if n.hidden {
		return Rect{}
	}
	r := n.Bounds.Intersect(n.Bounds)
	for a := range n.Ancestors() {
		if a.Scrollable || a.Parent == nil && !a.Bounds.Empty() {
			r = r.Intersect(a.Bounds)
		}
	}
	return r
}

// Control returns the node that takes a touch on n: n itself or its nearest
// tappable ancestor. It is nil if there is none.
func (n *Node) Control() *Node {
	for n != nil && !n.Tappable() {
		n = n.Parent
	}
	return n
}

// Ancestors yields n's parent, then its parent, up to the root.
func (n *Node) Ancestors() iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		for a := n.Parent; a != nil && yield(a); a = a.Parent {
		}
	}
}

// All yields n and everything in it, parents before children.
func (n *Node) All() iter.Seq[*Node] {
	return func(yield func(*Node) bool) { n.walk(yield, false) }
}

func (n *Node) walk(yield func(*Node) bool, skipTappable bool) bool {
	if !yield(n) {
		return false
	}
	for _, c := range n.Children {
		if skipTappable && c.Tappable() {
			continue
		}
		if !c.walk(yield, skipTappable) {
			return false
		}
	}
	return true
}

// Parts yields n and what belongs to it: its descendants, except those that
// take a touch for themselves.
func (n *Node) Parts() iter.Seq[*Node] {
	return func(yield func(*Node) bool) { n.walk(yield, true) }
}

// Label returns what a person would call n, on one line: its own text,
// description or hint, else those of its parts. A password is never a label.
func (n *Node) Label() string {
	if own := n.ownLabel(); own != "" {
		return own
	}
	var labels []string
	for part := range n.Parts() {
		if l := part.ownLabel(); l != "" && !slices.Contains(labels, l) {
			labels = append(labels, l)
			if len(labels) == maxLabelParts {
				break
			}
		}
	}
	return strings.Join(labels, labelSeparator)
}

const (
	maxLabelParts  = 4
	labelSeparator = " · "
)

func (n *Node) ownLabel() string {
	for _, s := range [...]string{n.shownText(), n.Description, n.Hint} {
		s = oneLine(s)
		if s != "" {
			return s
		}
	}
	return ""
}

// shownText is Text, unless that is a password.
func (n *Node) shownText() string {
	if n.Password {
		return ""
	}
	return n.Text
}

// oneLine turns each run of white space, of any kind, into one space.
func oneLine(s string) string {
	s = strings.TrimSpace(s)
	if !strings.Contains(s, "  ") && !strings.ContainsFunc(s, func(r rune) bool { return r != ' ' && unicode.IsSpace(r) }) {
		return s
	}
	return strings.Join(strings.Fields(s), " ")
}

// Row returns the list item or card that n belongs to, which may be n itself.
// It is nil when n is not in one.
func (n *Node) Row() *Node {
	tallest := n.root().Bounds.Height() / 2 // anything taller is a page
	var card *Node
	for a := n; a.Parent != nil && a.Bounds.Height() <= tallest; a = a.Parent {
		if a.Parent.isList() {
			return a
		}
		if card == nil && a != n && a.Clickable {
			card = a
		}
	}
	return card
}

func (n *Node) isList() bool {
	kind := n.Kind()
	return strings.HasSuffix(kind, "RecyclerView") || strings.HasSuffix(kind, "ListView") || kind == "GridView" ||
		n.Scrollable && len(n.Children) > 1 && kind != "WebView"
}

func (n *Node) root() *Node {
	for n.Parent != nil {
		n = n.Parent
	}
	return n
}
