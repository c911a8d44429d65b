package screen

import (
	"bytes"
	"encoding/xml"
	"fmt"
)

// attribute ties a name in a dump to the field that holds its value.
type attribute[T any] struct {
	name  string
	value *T
}

func (n *Node) textAttributes() [6]attribute[string] {
	return [...]attribute[string]{
		{"text", &n.Text}, {"resource-id", &n.ResourceID}, {"class", &n.Class},
		{"package", &n.Package}, {"content-desc", &n.Description}, {"hint", &n.Hint},
	}
}

func (n *Node) flagAttributes() [10]attribute[bool] {
	return [...]attribute[bool]{
		{"checkable", &n.Checkable}, {"checked", &n.Checked}, {"clickable", &n.Clickable},
		{"enabled", &n.Enabled}, {"focusable", &n.Focusable}, {"focused", &n.Focused},
		{"scrollable", &n.Scrollable}, {"long-clickable", &n.LongClickable},
		{"password", &n.Password}, {"selected", &n.Selected},
	}
}

func assign[T any](attributes []attribute[T], name string, value T) {
	for _, a := range attributes {
		if a.name == name {
			*a.value = value
			return
		}
	}
}

// XML returns t as "uiautomator dump" would write it. [Parse] reads it back.
func (t *Tree) XML() []byte {
	if t == nil {
		return nil
	}
	var b bytes.Buffer
	fmt.Fprintf(&b, `<?xml version='1.0' encoding='UTF-8' standalone='yes' ?><hierarchy rotation="%d">`, t.Rotation)
	for _, root := range t.Roots {
		root.writeXML(&b)
	}
	b.WriteString("</hierarchy>")
	return b.Bytes()
}

func (n *Node) writeXML(b *bytes.Buffer) {
	fmt.Fprintf(b, `<node index="%d"`, n.Index)
	for _, a := range n.textAttributes() {
		fmt.Fprintf(b, ` %s="`, a.name)
		_ = xml.EscapeText(b, []byte(*a.value)) // a Buffer takes every write
		b.WriteByte('"')
	}
	for _, a := range n.flagAttributes() {
		fmt.Fprintf(b, ` %s="%t"`, a.name, *a.value)
	}
	fmt.Fprintf(b, ` bounds="%s"`, n.Bounds)
	if n.drawingOrder != 0 {
		fmt.Fprintf(b, ` drawing-order="%d"`, n.drawingOrder)
	}
	if n.hidden {
		b.WriteString(` visible-to-user="false"`)
	}
	if len(n.Children) == 0 {
		b.WriteString(" />")
		return
	}
	b.WriteByte('>')
	for _, c := range n.Children {
		c.writeXML(b)
	}
	b.WriteString("</node>")
}

// MarshalText returns [Tree.XML], so that a tree travels in JSON as one string.
func (t *Tree) MarshalText() ([]byte, error) { return t.XML(), nil }

// UnmarshalText is [Parse].
func (t *Tree) UnmarshalText(dump []byte) error {
	parsed, err := Parse(dump)
	if err == nil {
		*t = *parsed
	}
	return err
}
