package calibrate

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/internal/core/transfer"
)

// Confidences rank the evidence, on the scale of [transfer.Match].
const (
	saved     = 1
	matched   = 0.99
	confident = 0.9
	byName    = 0.6
	unmoved   = 0.5
	scaled    = 0.2
)

// Suggestion is where a target seems to be. It is never tapped unasked.
type Suggestion struct {
	At         screen.Point `json:"at"`
	Confidence float64      `json:"confidence"`
	Why        string       `json:"why"`
}

// Confident reports whether it may be accepted along with others, unseen.
func (s *Suggestion) Confident() bool { return s != nil && s.Confidence >= confident }

// Scene is the screen on which a point was taken.
type Scene struct {
	At   screen.Point `json:"at"`
	Tree *screen.Tree `json:"tree"`
}

// Suggest proposes a place for t on a screen, or returns nil. scene gives the
// screen of one of t's points, or the zero Scene.
func (t Target) Suggest(tree *screen.Tree, now Profile, scene func(Point) Scene) *Suggestion {
	if apps := t.allApps(); len(apps) > 0 && !slices.Contains(apps, now.App) {
		return nil
	}
	nearest, drift, hasPoint := t.closest(now)
	if spot, err := t.Resolve(tree, now); err == nil {
		switch {
		case !hasPoint || len(drift) > 0:
			return &Suggestion{spot.Point, matched, "its selector matches"}
		case nearest.Selector.IsZero() && spot.Point != nearest.At:
			return &Suggestion{spot.Point, matched, "a selector matches, and goes before your point"}
		}
		return &Suggestion{spot.Point, saved, "as you calibrated it"}
	}
	if hasPoint && len(drift) == 0 {
		return nil // it is calibrated, and this is another screen
	}
	if s := t.transferred(tree, scene); s != nil {
		return s
	}
	if n := t.namesake(tree, now); n != nil {
		at, _ := tree.Aim(n)
		return &Suggestion{at, byName, "its name is on this control"}
	}
	switch from := t.Locator; {
	case hasPoint && nearest.Profile.Size == now.Size && nearest.inPlace(tree):
		return &Suggestion{nearest.At, unmoved, "where it was before"}
	case hasPoint:
		return guess(nearest.At, nearest.Profile.Size, now.Size)
	case from.ReferenceSize.Width > 0 && from.ReferenceSize.Height > 0:
		return guess(from.Reference, from.ReferenceSize, now.Size)
	}
	return nil
}

func guess(at screen.Point, from, to screen.Size) *Suggestion {
	why := fmt.Sprintf("a guess, scaled from %s on %s", at, from)
	if from == to {
		why = "a guess: its place on another screen of this size"
	}
	at = transfer.Scale(at, from, to)
	return &Suggestion{screen.Point{X: max(0, min(at.X, to.Width-1)), Y: max(0, min(at.Y, to.Height-1))}, scaled, why}
}

// maxScenes bounds the work for a target that many profiles have a point for.
const maxScenes = 4

func (t Target) transferred(tree *screen.Tree, scene func(Point) Scene) (best *Suggestion) {
	if tree == nil {
		return nil
	}
	for _, p := range t.Points[:min(len(t.Points), maxScenes)] {
		from := scene(p)
		if from.Tree == nil || from.At != p.At || Control(from.Tree, p.At, p.Profile.Size) == nil {
			continue
		}
		if match, err := transfer.Point(from.Tree, tree, p.At); err == nil && (best == nil || match.Confidence > best.Confidence) {
			best = &Suggestion{match.Point, match.Confidence, "the control marked on " + p.Profile.Model}
		}
	}
	return best
}

// namesake returns the only control whose label or id has every word of t's name.
func (t Target) namesake(tree *screen.Tree, now Profile) (found *screen.Node) {
	name := slices.DeleteFunc(words(t.Locator.Name), func(w string) bool {
		return slices.Contains([]string{"button", "btn", "field", "icon", "tab"}, w)
	})
	for _, e := range tree.Elements() {
		said := words(e.Label + " " + e.Node.ID())
		if len(name) == 0 || slices.ContainsFunc(name, func(w string) bool { return !slices.Contains(said, w) }) {
			continue
		}
		if at, reachable := tree.Aim(e.Node); !reachable || Control(tree, at, now.Size) == nil {
			continue
		}
		if found != nil {
			return nil
		}
		found = e.Node
	}
	return found
}

func words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}
