// Package transfer finds, on one phone's screen, the control that a point
// marks on another's, across sizes, densities and languages.
//
// It pairs the controls of the two screens one to one, surest evidence first,
// and says that it is not sure rather than guess. docs/performance.md has its
// measured accuracy.
package transfer

import (
	"errors"
	"fmt"

	"github.com/tapgate/tapgate/adb/screen"
)

// ErrUnsure means that no control of the other screen is clearly the same one.
var ErrUnsure = errors.New("not sure where that is on the other screen")

// Match is where a point went.
type Match struct {
	Point screen.Point `json:"point"`
	Node  *screen.Node `json:"node"`
	// Confidence ranks the evidence, from 0.7 for place alone to 0.99 for an
	// equal id and label. It is not a probability.
	Confidence float64 `json:"confidence"`
}

// Point returns the place in to that does what p does in from. The point
// keeps its position within the control. The only error is [ErrUnsure].
func Point(from, to *screen.Tree, p screen.Point) (Match, error) {
	source := subject(from, p)
	if source == nil {
		return Match{}, fmt.Errorf("%w: the first screen has no control or text at %s", ErrUnsure, p)
	}
	mine, theirs := items(from, source.Tappable()), items(to, source.Tappable())
	if from.Package() != to.Package() && !haveMuchInCommon(mine, theirs) {
		return Match{}, fmt.Errorf("%w: the screens are of different apps, %.100q and %.100q", ErrUnsure, from.Package(), to.Package())
	}
	pair(mine, theirs)
	for _, it := range mine {
		if it.node != source || it.partner == nil {
			continue
		}
		n := it.partner.node
		at, reachable := rescale(p, source.Visible(), n.Visible()), true
		if !n.Visible().Contains(at) || to.Hit(at) != n.Control() {
			at, reachable = to.Aim(n)
		}
		if !reachable {
			return Match{}, fmt.Errorf("%w: other controls cover it there", ErrUnsure)
		}
		return Match{Point: at, Node: n, Confidence: it.confidence}, nil
	}
	return Match{}, fmt.Errorf("%w: nothing there clearly has the id, words or place of %.60q", ErrUnsure, source.Label())
}

// subject returns what p marks: a control or, in a list that takes its rows'
// taps itself and where nothing is clickable, a label.
func subject(tree *screen.Tree, p screen.Point) *screen.Node {
	control, around := tree.Hit(p), tree.Under(p)
	if control != nil {
		row := tree.At(p).Row()
		if row == nil || row.Parent != control || row.Tappable() {
			return control
		}
		around = row.All()
	}
	for n := range around {
		if isLabel(n) {
			return n
		}
	}
	return nil
}

// Scale maps p by the ratio of two screens' sizes. Layouts reflow, so the
// result is a guess to show to a person, never a point to tap unasked.
func Scale(p screen.Point, from, to screen.Size) screen.Point {
	return rescale(p, screen.Rect{Right: from.Width, Bottom: from.Height}, screen.Rect{Right: to.Width, Bottom: to.Height})
}

// rescale maps the middle of a pixel, so that a point inside from stays inside to.
func rescale(p screen.Point, from, to screen.Rect) screen.Point {
	if from.Empty() {
		return p
	}
	return screen.Point{
		X: to.Left + (2*(p.X-from.Left)+1)*to.Width()/(2*from.Width()),
		Y: to.Top + (2*(p.Y-from.Top)+1)*to.Height()/(2*from.Height()),
	}
}
