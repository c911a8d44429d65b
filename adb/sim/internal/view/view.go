// Package view lays out what an app describes, and gives the result as a
// uiautomator dump and as shapes to draw.
package view

import (
	"image"
	"image/color"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"
)

// Kind says how a view arranges its children, or what it draws.
type Kind int

// The kinds of view.
const (
	Column Kind = iota
	Row
	List
	Label
	Field
	Switch
)

// Spec describes a view. Lengths are in dp.
type Spec struct {
	Kind                               Kind
	Class, ID, Text, Description, Hint string
	Glyph                              string  // drawn, but not in the dump
	Value                              *string // a field's text, and its identity
	Password, Checkable, Checked       bool
	Disabled, Selected                 bool
	AutoFocus, CursorFirst             bool
	Grow, End, Center, FromEnd, Bold   bool
	Width, Height, PadX, PadY, Gap     int
	TextSize, Radius                   int
	Fill, Ink                          color.RGBA
	OnTap, OnHold, OnEnter, OnFling    func()
	Children                           []*Spec
}

// Shown returns the words that the view displays.
func (s *Spec) Shown() string {
	switch {
	case s.Value == nil:
		return s.Text
	case *s.Value == "":
		return s.Hint
	case s.Password:
		return strings.Repeat("•", utf8.RuneCountInString(*s.Value))
	}
	return *s.Value
}

// Clickable reports whether the view takes a tap.
func (s *Spec) Clickable() bool { return s.OnTap != nil || s.Kind == Field }

// Walk calls visit for s and everything in it.
func (s *Spec) Walk(visit func(*Spec)) {
	visit(s)
	for _, child := range s.Children {
		child.Walk(visit)
	}
}

// Node is a view that has its place on the display.
type Node struct {
	*Spec
	Frame    image.Rectangle // where it lies
	Bounds   image.Rectangle // the part that shows
	Nodes    []*Node         // the children that show
	index    int
	list     int // a list's key in Window.Scroll
	overflow int // how far a list can scroll
}

// Scrolls reports whether n is a list with more rows than show.
func (n *Node) Scrolls() bool { return n.overflow > 0 }

// Window is a tree of nodes that belongs to one package.
type Window struct {
	Package string
	Density int
	Scroll  map[int]int // pixels scrolled, for each list in order; outlives the window
	Focus   *string     // the Value of the focused field
	Root    *Node
	lists   int
}

// All yields the nodes that show, parents first.
func (w *Window) All() iter.Seq[*Node] {
	return func(yield func(*Node) bool) { w.Root.walk(yield) }
}

func (n *Node) walk(yield func(*Node) bool) bool {
	return yield(n) && !slices.ContainsFunc(n.Nodes, func(child *Node) bool { return !child.walk(yield) })
}

// At returns the topmost node under a point that satisfies want, or nil.
func (w *Window) At(at image.Point, want func(*Node) bool) *Node {
	var top *Node
	for n := range w.All() {
		if at.In(n.Bounds) && want(n) {
			top = n
		}
	}
	return top
}

// Drag scrolls the list under a finger that moves down by dy pixels.
func (w *Window) Drag(from image.Point, dy int) {
	list := w.At(from, (*Node).Scrolls)
	if list == nil {
		return
	}
	if list.FromEnd {
		dy = -dy
	}
	w.Scroll[list.list] = min(max(w.Scroll[list.list]-dy, 0), list.overflow)
}
