package screen

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The ways in which [Parse] fails.
var (
	ErrEmpty     = errors.New("the UI dump is empty")
	ErrTruncated = errors.New("the UI dump is cut short")
	ErrNotXML    = errors.New("not a UI dump")
	ErrTooLarge  = errors.New("the UI dump is too large")
)

// Limits, far above what real screens need.
const (
	MaxDumpBytes  = 16 << 20
	maxNodes      = 20_000
	maxDepth      = 256
	maxCoordinate = 1 << 24
)

var (
	dumpStart     = regexp.MustCompile(`<(hierarchy|displays)[\s>/]`)
	characterRefs = regexp.MustCompile(`(?:&#(?:[0-9]{1,8}|x[0-9a-fA-F]{1,6});)+`)
)

// Parse reads the output of "uiautomator dump", with or without --windows, or
// an Appium page source. It ignores whatever surrounds the XML. Of several
// displays it reads the first.
func Parse(dump []byte) (*Tree, error) {
	if len(dump) > MaxDumpBytes {
		return nil, fmt.Errorf("%w: %d bytes, and the limit is %d", ErrTooLarge, len(dump), MaxDumpBytes)
	}
	text, err := decode(dump)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNotXML, err)
	}
	text = bytes.TrimSpace(text)
	start := dumpStart.FindIndex(text)
	switch {
	case len(text) == 0:
		return nil, ErrEmpty
	case start == nil && bytes.HasPrefix(text, []byte("<?xml")) && bytes.Count(text, []byte(">")) < 2:
		return nil, fmt.Errorf("%w after %d bytes", ErrTruncated, len(dump))
	case start == nil:
		return nil, fmt.Errorf("%w: no <hierarchy> in %d bytes that begin %.80q", ErrNotXML, len(dump), text)
	}
	text = characterRefs.ReplaceAllFunc(text[start[0]:], mendReferences)

	var p parser
	var syntax *xml.SyntaxError
	switch err := p.read(xml.NewDecoder(bytes.NewReader(text))); {
	case errors.Is(err, ErrTooLarge):
		return nil, err
	case errors.Is(err, io.EOF), errors.As(err, &syntax) && strings.Contains(syntax.Msg, "unexpected EOF"):
		return nil, fmt.Errorf("%w after %d bytes", ErrTruncated, len(dump))
	case err != nil:
		return nil, fmt.Errorf("%w: %w", ErrNotXML, err)
	case p.nodes == 0:
		return nil, fmt.Errorf("%w: it holds no view", ErrEmpty)
	}
	return &p.tree, nil
}

func decode(dump []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), dump)
	return text, err
}

// mendReferences rewrites a run of character references so that XML allows
// it. Android writes an emoji as two surrogates, and some tools write &#0;.
func mendReferences(run []byte) []byte {
	var runes []rune
	for ref := range strings.SplitSeq(string(run[2:len(run)-1]), ";&#") {
		base := 10
		if ref[0] == 'x' {
			ref, base = ref[1:], 16
		}
		code, _ := strconv.ParseInt(ref, base, 32) // the pattern admits only numbers that fit
		r, last := rune(code), len(runes)-1
		if last >= 0 && utf16.DecodeRune(runes[last], r) != utf8.RuneError {
			runes[last] = utf16.DecodeRune(runes[last], r)
		} else {
			runes = append(runes, r)
		}
	}
	var mended bytes.Buffer
	_ = xml.EscapeText(&mended, []byte(string(runes))) // a Buffer takes every write
	return mended.Bytes()
}

type parser struct {
	tree Tree
	open *Node // the innermost view that has not ended
	// windows holds the extent and layer of those being read, if the dump gives
	// them. A window lists its child windows before its own views.
	windows []*Node
	nodes   int
}

func (p *parser) read(d *xml.Decoder) error {
	for depth := 0; ; {
		token, err := d.Token()
		if err != nil {
			return err
		}
		switch e := token.(type) {
		case xml.StartElement:
			depth++
			if depth > maxDepth {
				return fmt.Errorf("%w: views are nested more than %d deep", ErrTooLarge, maxDepth)
			}
			if err := p.start(e); err != nil {
				return err
			}
		case xml.EndElement:
			depth--
			if p.open != nil {
				p.open.mendBounds()
				p.open = p.open.Parent
			} else if e.Name.Local == "window" {
				p.windows = p.windows[:len(p.windows)-1]
			} else if depth == 0 || e.Name.Local == "display" && p.nodes > 0 {
				return nil
			}
		}
	}
}

func (p *parser) start(e xml.StartElement) error {
	n, err := newNode(e)
	if err != nil {
		return err
	}
	switch name := e.Name.Local; {
	case p.open != nil:
		n.Parent = p.open
		p.open.Children = append(p.open.Children, n)
	case name == "displays", name == "display":
		return nil
	case name == "window":
		p.windows, n.drawingOrder, n.window = append(p.windows, n), number(e, "layer"), readWindow(e, "")
		return nil
	case name == "hierarchy":
		p.tree.Rotation = number(e, "rotation") & 3
		return nil
	default:
		n.window = readWindow(e, "window-")
		if n.window.listed {
			n.drawingOrder = number(e, "window-layer")
		}
		p.addRoot(n)
	}
	p.open, n.Order = n, p.nodes
	p.nodes++
	if p.nodes > maxNodes {
		return fmt.Errorf("%w: it has more than %d views", ErrTooLarge, maxNodes)
	}
	return nil
}

// mendBounds gives the extent of its content to a window, list or control whose
// own bounds cannot hold it. They would hide, or keep taps from, children that show.
func (n *Node) mendBounds() {
	// Android calls a view with no extent invisible, even if its children show.
	if n.hidden && n.Bounds.Empty() && slices.ContainsFunc(n.Children, func(c *Node) bool { return !c.hidden }) {
		n.hidden = false
	}
	if len(n.Children) == 0 || n.Parent != nil && !n.Scrollable && !n.Clickable && !n.LongClickable {
		return
	}
	window := n.root().Bounds
	if !n.Bounds.Empty() && (window.Empty() || !n.Bounds.Intersect(window).Empty()) {
		return
	}
	if content := n.contentIn(window); !content.Empty() {
		n.Bounds = content
	}
}

// contentIn covers the outermost descendants that show in a window, if that is known.
func (n *Node) contentIn(window Rect) (content Rect) {
	for _, c := range n.Children {
		shown := c.Bounds
		if !window.Empty() {
			shown = shown.Intersect(window)
		}
		if shown.Empty() && !c.Scrollable {
			shown = c.contentIn(window)
		}
		if !c.hidden {
			content = content.union(shown)
		}
	}
	return content
}

func (p *parser) addRoot(n *Node) {
	if len(p.windows) > 0 {
		window := p.windows[len(p.windows)-1]
		n.drawingOrder, n.window = window.drawingOrder, window.window
		// A keyboard's root view can fill the screen while its window takes touches only on the keys.
		if !window.Bounds.Empty() {
			n.Bounds = n.Bounds.Intersect(window.Bounds)
		}
	}
	p.tree.Roots = append(p.tree.Roots, n)
}

func number(e xml.StartElement, name string) int {
	for _, a := range e.Attr {
		if a.Name.Local == name {
			n, _ := strconv.Atoi(a.Value) // these only order and count, so 0 will do
			return n
		}
	}
	return 0
}

func newNode(e xml.StartElement) (*Node, error) {
	n := &Node{Enabled: true, Index: number(e, "index"), drawingOrder: number(e, "drawing-order")}
	if e.Name.Local != "node" {
		n.Class = e.Name.Local // Appium names each element for its class
	}
	texts, flags := n.textAttributes(), n.flagAttributes()
	for _, a := range e.Attr {
		switch a.Name.Local {
		case "bounds":
			var ok bool
			if n.Bounds, ok = parseBounds(a.Value); !ok {
				return nil, fmt.Errorf("bounds %.40q are not [left,top][right,bottom]", a.Value)
			}
		case "visible-to-user", "displayed":
			n.hidden = a.Value == "false"
		default:
			assign(texts[:], a.Name.Local, a.Value)
			assign(flags[:], a.Name.Local, a.Value == "true")
		}
	}
	return n, nil
}

func parseBounds(s string) (Rect, bool) {
	fields := strings.FieldsFunc(s, func(r rune) bool { return strings.ContainsRune("[], ", r) })
	if len(fields) != 4 {
		return Rect{}, s == ""
	}
	var v [4]int
	for i, field := range fields {
		n, err := strconv.Atoi(field)
		if err != nil {
			return Rect{}, false
		}
		v[i] = min(max(n, -maxCoordinate), maxCoordinate)
	}
	return Rect{v[0], v[1], v[2], v[3]}, true
}
