package view

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"
	"unicode/utf16"
)

// Dialect holds the ways in which dumps differ between phones.
type Dialect struct {
	Clip       image.Rectangle // bounds are cut to this
	Hints      bool            // drawing-order and hint are written
	Surrogates bool            // a character past U+FFFF is written as two references
}

// Hierarchy returns the window as uiautomator's hierarchy element.
func (w *Window) Hierarchy(rotation int, d Dialect) []byte {
	var b bytes.Buffer
	fmt.Fprintf(&b, `<hierarchy rotation="%d">`, rotation)
	w.dump(&b, w.Root, d)
	b.WriteString("</hierarchy>")
	return b.Bytes()
}

func (w *Window) dump(b *bytes.Buffer, n *Node, d Dialect) {
	b.WriteString("<node ")
	if n.Clickable() && !n.Disabled && n.walk(func(n *Node) bool { return n.Shown() == "" && n.Description == "" }) {
		b.WriteString(`NAF="true" `)
	}
	fmt.Fprintf(b, `index="%d" text="%s" resource-id="%s" class="%s" package="%s" content-desc="%s" `,
		n.index, d.Escape(n.Shown()), d.Escape(w.resourceID(n.ID)), n.Class, w.Package, d.Escape(n.Description))
	fmt.Fprintf(b, `checkable="%t" checked="%t" clickable="%t" enabled="%t" focusable="%t" focused="%t" `,
		n.Checkable, n.Checked, n.Clickable(), !n.Disabled, n.Clickable() || n.Kind == List, n.Value != nil && n.Value == w.Focus)
	fmt.Fprintf(b, `scrollable="%t" long-clickable="%t" password="%t" selected="%t" bounds="%s"`,
		n.Scrolls(), n.OnHold != nil || n.Kind == Field, n.Password, n.Selected, Corners(n.Bounds.Intersect(d.Clip)))
	if d.Hints {
		fmt.Fprintf(b, ` drawing-order="%d" hint="%s"`, n.index+1, d.Escape(n.Hint))
	}
	if len(n.Nodes) == 0 {
		b.WriteString(" />")
		return
	}
	b.WriteString(">")
	for _, child := range n.Nodes {
		w.dump(b, child, d)
	}
	b.WriteString("</node>")
}

// resourceID completes a short id; a leading slash marks one without a package.
func (w *Window) resourceID(id string) string {
	if bare, ok := strings.CutPrefix(id, "/"); ok || id == "" || strings.Contains(id, ":id/") {
		return bare
	}
	return w.Package + ":id/" + id
}

// Corners writes a rectangle as Android does: [left,top][right,bottom].
func Corners(r image.Rectangle) string {
	return fmt.Sprintf("[%d,%d][%d,%d]", r.Min.X, r.Min.Y, r.Max.X, r.Max.Y)
}

var entities = map[rune]string{'&': "&amp;", '<': "&lt;", '>': "&gt;", '"': "&quot;", '\n': "&#10;", '\r': "&#13;", '\t': "&#9;"}

// Escape writes text as the value of an attribute.
func (d Dialect) Escape(text string) string {
	var b strings.Builder
	for _, r := range text {
		switch {
		case entities[r] != "":
			b.WriteString(entities[r])
		case r < ' ':
			b.WriteByte('.')
		case r > 0xffff && d.Surrogates:
			high, low := utf16.EncodeRune(r)
			fmt.Fprintf(&b, "&#%d;&#%d;", high, low)
		case r > 0xffff:
			fmt.Fprintf(&b, "&#%d;", r)
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}

type recordedNode struct {
	XMLName     xml.Name
	Rotation    int            `xml:"rotation,attr"`
	Text        string         `xml:"text,attr"`
	Description string         `xml:"content-desc,attr"`
	Package     string         `xml:"package,attr"`
	Bounds      string         `xml:"bounds,attr"`
	Clickable   string         `xml:"clickable,attr"`
	Nodes       []recordedNode `xml:"node"`
}

// Read turns a recorded dump into a window that can be drawn, and returns
// its rotation. The window reacts to nothing.
func Read(dump []byte, density int) (*Window, int, error) {
	var top recordedNode
	if err := xml.Unmarshal(dump, &top); err != nil {
		return nil, 0, fmt.Errorf("not a uiautomator dump: %w", err)
	}
	if len(top.Nodes) == 0 && top.XMLName.Local != "hierarchy" {
		return nil, 0, errors.New("not a uiautomator dump: it has no nodes")
	}
	root := top.node()
	for _, n := range root.Nodes {
		root.Bounds = root.Bounds.Union(n.Bounds)
	}
	root.Frame, root.Fill = root.Bounds, Paper
	w := &Window{Density: density, Root: root}
	if len(top.Nodes) > 0 {
		w.Package = slices.MaxFunc(top.Nodes, func(a, b recordedNode) int { return a.rect().Dy() - b.rect().Dy() }).Package
	}
	for n := range w.All() {
		w.shrinkToFit(n)
	}
	return w, top.Rotation & 3, nil
}

// shrinkToFit makes up for the recorded phone's narrower font.
func (w *Window) shrinkToFit(n *Node) {
	const smallest = 6
	for n.TextSize > smallest && n.Text != "" && w.measure(n.Spec, n.Frame.Dx()).Y > n.Frame.Dy() {
		n.TextSize--
	}
}

func (r recordedNode) rect() (box image.Rectangle) {
	_, _ = fmt.Sscanf(r.Bounds, "[%d,%d][%d,%d]", &box.Min.X, &box.Min.Y, &box.Max.X, &box.Max.Y) // without bounds, nothing is drawn
	return box
}

func (r recordedNode) node() *Node {
	n := &Node{Spec: &Spec{Kind: Label, Text: r.Text, TextSize: 16}, Frame: r.rect(), Bounds: r.rect()}
	if r.Clickable == "true" && len(r.Nodes) == 0 {
		n.Text, n.Fill, n.Radius, n.Center = cmp.Or(r.Text, r.Description), Tint, 8, true
		n.TextSize = 11
	}
	for _, child := range r.Nodes {
		n.Nodes = append(n.Nodes, child.node())
	}
	return n
}
