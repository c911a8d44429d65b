package calibrate

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/internal/base/printable"
)

// Limits, far above real use.
const (
	MaxPoints   = 5000
	maxSide     = 20_000
	maxWords    = 200 // bytes of a model, a package or a version
	maxSelector = 2000
)

// Point is a place that a person marked.
type Point struct {
	// Name is PLUGIN.LOCATOR or, for a point of the user's own, has no dot.
	Name string       `json:"name"`
	At   screen.Point `json:"at"`
	// Selector, if set, finds the control wherever it has moved.
	Selector screen.Selector `json:"selector,omitzero"`
	// Over is the class and id of what lay under At. Unless it is zero, At is
	// not used on a screen that shows something else there.
	Over    screen.Selector `json:"over,omitzero"`
	Profile Profile         `json:"profile"`
}

var (
	ownName     = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\pL\pM\pN_-]{1,64}$`) })
	locatorName = regexp.MustCompile(`^[\w-]{1,64}\.[\w.-]{1,64}$`)
)

// CheckOwnName says what is wrong with a name for a point of the user's own, if anything.
func CheckOwnName(name string) error {
	if !ownName().MatchString(name) {
		return fmt.Errorf("%.80q cannot name a point; use up to 64 letters, digits, - and _", name)
	}
	return nil
}

// Own reports whether the user named the point, not a plugin.
func (p Point) Own() bool { return !strings.Contains(p.Name, ".") }

// Replaces reports whether p and other have the same name and profile.
func (p Point) Replaces(other Point) bool { return p.slot() == other.slot() }

type slot struct {
	name    string
	profile Profile
}

func (p Point) slot() slot { return slot{strings.ToLower(p.Name), p.Profile} }

// Check says what is wrong with a point, if anything.
func (p Point) Check() error {
	if err := CheckOwnName(p.Name); err != nil && !locatorName.MatchString(p.Name) {
		return err
	}
	if err := p.Profile.check(); err != nil {
		return err
	}
	switch size := p.Profile.Size; {
	case !(screen.Rect{Right: size.Width, Bottom: size.Height}).Contains(p.At):
		return fmt.Errorf("%s is at %s, off its %s screen; give phone pixels within it", p.Name, p.At, size)
	case len(p.Selector.String())+len(p.Over.String()) > maxSelector:
		return fmt.Errorf("the selector of %s is longer than %d bytes; shorten it", p.Name, maxSelector)
	case p.Over != screen.Selector{Class: p.Over.Class, ResourceID: p.Over.ResourceID}:
		return fmt.Errorf("over takes only class and id, and that of %s has more; move the rest to selector", p.Name)
	}
	return nil
}

func (p Profile) check() error {
	switch words := p.Model + p.App + p.AppVersion; {
	case p.Model == "":
		return errors.New("the profile has no model; give it as `tapgate devices` prints it")
	case len(words) > 3*maxWords || printable.Line(words) != words:
		return errors.New("the profile's model, app or version is very long or holds invisible characters; retype them")
	case min(p.Size.Width, p.Size.Height) < 1 || max(p.Size.Width, p.Size.Height) > maxSide:
		return fmt.Errorf("%s is not the size of a screen; give one such as 1080x2400", p.Size)
	case p.Density < 1:
		return errors.New("the profile needs a density, such as 420")
	case p.Rotation < 0 || p.Rotation > 3:
		return errors.New("the profile's rotation must be 0, 90, 180 or 270 degrees")
	case adb.CheckPackage(p.App) != nil:
		return fmt.Errorf("the profile's app is %q; give a package such as com.android.settings", p.App)
	}
	return nil
}

// Mark returns t's point for a place on a screen, which may have no tree.
// Unless the exact place matters, it has a selector: the plugin's if that finds
// the same control, else one that is likely to last, if there is one.
func (t Target) Mark(profile Profile, tree *screen.Tree, at screen.Point, exact bool) Point {
	p := Point{Name: t.Name(), At: at, Profile: profile, Over: kindAt(tree, at)}
	if exact {
		return p
	}
	for _, selector := range t.Locator.Selectors {
		if n, err := tree.Find(selector); err == nil && n.Visible().Contains(at) {
			if aim, reachable := tree.Aim(n); reachable && under(tree, aim) == under(tree, at) {
				p.Selector = selector
				return p
			}
		}
	}
	if n := Control(tree, at, profile.Size); n != nil {
		if selector := tree.SelectorFor(n); lasts(selector) {
			p.Selector = selector
		}
	}
	return p
}

// Control returns the control or label that a place stands for. It is nil on a
// list, a map or anything else so large that the place within it matters.
func Control(tree *screen.Tree, at screen.Point, display screen.Size) *screen.Node {
	n := under(tree, at)
	if n == nil || n.Scrollable || n.Visible().Area() > display.Width*display.Height/5 || !n.Tappable() && n.Label() == "" {
		return nil
	}
	return n
}

func under(tree *screen.Tree, at screen.Point) *screen.Node { return cmp.Or(tree.Hit(at), tree.At(at)) }

func kindAt(tree *screen.Tree, at screen.Point) screen.Selector {
	n := under(tree, at)
	if n == nil {
		return screen.Selector{}
	}
	return screen.Selector{Class: n.Kind(), ResourceID: n.LastingID()}
}

// lasts refuses a selector that goes by place or class alone: it would match on other screens too.
func lasts(s screen.Selector) bool {
	named := s.Text+s.TextExact+s.ResourceID+s.Description+s.Hint != ""
	return s.Nth == 0 && s.Index == nil && (named || s.Has != nil && lasts(*s.Has) || s.Near != nil && lasts(*s.Near))
}

// inPlace reports whether a tree, if there is one, shows at p what it did when p was taken.
func (p Point) inPlace(tree *screen.Tree) bool {
	if tree == nil || p.Over.IsZero() {
		return true
	}
	n := under(tree, p.At)
	return n != nil && slices.Contains([]string{"", n.Kind(), n.Class}, p.Over.Class) &&
		(p.Over.ResourceID == n.LastingID() || p.Over.ResourceID == n.ResourceID)
}

// Marks reports whether control is the one that p stands for, on a phone in that state.
func (p Point) Marks(control *screen.Node, tree *screen.Tree, state adb.State) bool {
	if control == nil || control.Package != p.Profile.App {
		return false
	}
	return p.Profile.laidOutFor(state) && p.inPlace(tree) && under(tree, p.At) == control ||
		slices.ContainsFunc(tree.FindAll(p.Selector), func(n *screen.Node) bool { return n == control || n.Control() == control })
}

// Points is a set of points, with at most one for a name and a profile.
type Points []Point

// Named returns the points of that name, in any letter case.
func (ps Points) Named(name string) Points {
	return slices.DeleteFunc(slices.Clone(ps), func(p Point) bool { return !strings.EqualFold(p.Name, name) })
}

// OwnNames lists the names of the user's own points.
func (ps Points) OwnNames() []string {
	var names []string
	for _, p := range ps {
		if p.Own() {
			names = append(names, strings.ToLower(p.Name))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Change is an edit to a set of points: Remove, then Put. Both go by name and
// profile. It may also Revoke controls, and call others Harmless.
type Change struct {
	Put    Points `json:"put,omitempty"`
	Remove Points `json:"remove,omitempty"`

	Harmless Harmless `json:"harmless,omitempty"`
	Revoke   Harmless `json:"revoke,omitempty"`
}

// Apply returns the points after a change, newest first, and the change that undoes it.
func (ps Points) Apply(c Change) (after Points, undo Change, err error) {
	touched := map[slot]bool{}
	for _, p := range c.Put {
		if err := p.Check(); err != nil {
			return nil, undo, err
		}
		if touched[p.slot()] {
			return nil, undo, fmt.Errorf("%s is given twice for %s; keep one", p.Name, p.Profile)
		}
		touched[p.slot()] = true
	}
	for _, p := range c.Remove {
		touched[p.slot()] = true
	}
	after, undo.Remove = append(Points{}, c.Put...), c.Put
	for _, p := range ps {
		if touched[p.slot()] {
			undo.Put = append(undo.Put, p)
		} else {
			after = append(after, p)
		}
	}
	if len(after) > MaxPoints {
		return nil, Change{}, fmt.Errorf("that makes %d points, and %d are kept at most; forget some first", len(after), MaxPoints)
	}
	return after, undo, nil
}
