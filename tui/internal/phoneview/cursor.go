package phoneview

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/internal/core/calibrate"
)

// Middle is the pixel at the centre of the screen.
func (p *Picture) Middle() screen.Point {
	return screen.Point{X: p.Size.Width / 2, Y: p.Size.Height / 2}
}

// Clamp returns the nearest pixel that is on the screen.
func (p *Picture) Clamp(at screen.Point) screen.Point {
	return screen.Point{X: max(0, min(at.X, p.Size.Width-1)), Y: max(0, min(at.Y, p.Size.Height-1))}
}

// ParsePoint reads X,Y as a pixel of this screen.
func (p *Picture) ParsePoint(typed string) (screen.Point, error) {
	at, err := calibrate.ParsePoint(typed)
	if err == nil && at != p.Clamp(at) {
		err = fmt.Errorf("%s is off this %s screen", at, p.Size)
	}
	return at, err
}

// Jump returns the nearest control in a direction, or the place a tenth of the
// width away on a screen that has no controls. With none that way, it stays.
func (p *Picture) Jump(from screen.Point, dx, dy int) screen.Point {
	type candidate struct {
		node *screen.Node
		cost int
	}
	tree, elements := p.Snapshot.Tree, p.Snapshot.Tree.Elements()
	current := calibrate.Control(tree, from, p.Size)
	var ahead []candidate
	for _, e := range elements {
		bounds := e.Node.Visible()
		if dx != 0 && current != nil && (from.Y < bounds.Top || from.Y >= bounds.Bottom) {
			continue // left and right keep to a control's row
		}
		if cost, ok := detour(from, bounds, dx, dy); ok {
			ahead = append(ahead, candidate{e.Node, cost})
		}
	}
	// Aiming walks the tree, so it is done nearest first, and only until it succeeds.
	slices.SortStableFunc(ahead, func(a, b candidate) int { return cmp.Compare(a.cost, b.cost) })
	for _, c := range ahead {
		if at, control := p.aim(c.node); control != nil && control != current {
			return at
		}
	}
	if slices.ContainsFunc(elements, func(e screen.Element) bool { _, control := p.aim(e.Node); return control != nil }) {
		return from
	}
	step := p.Size.Width / 10
	return p.Clamp(screen.Point{X: from.X + dx*step, Y: from.Y + dy*step})
}

// aim returns where a tap on a node would go, and the control that takes it, if one does.
func (p *Picture) aim(n *screen.Node) (screen.Point, *screen.Node) {
	at, reachable := p.Snapshot.Tree.Aim(n)
	if !reachable {
		return at, nil
	}
	return at, calibrate.Control(p.Snapshot.Tree, at, p.Size)
}

// detour is the cost of going to a control. Up and down take the next row,
// wherever in it the control lies.
func detour(from screen.Point, bounds screen.Rect, dx, dy int) (cost int, ahead bool) {
	to := bounds.Center()
	sameRow, sameColumn := bounds.Top <= from.Y && from.Y < bounds.Bottom, bounds.Left <= from.X && from.X < bounds.Right
	if dx != 0 {
		along := (to.X - from.X) * dx
		return along + 4*max(0, bounds.Top-from.Y, from.Y-bounds.Bottom), along > 0 && (sameRow || !sameColumn)
	}
	along := (to.Y - from.Y) * dy
	return along + max(0, bounds.Left-from.X, from.X-bounds.Right)/4, along > 0 && (sameColumn || !sameRow)
}

// Nudge returns the place one small step away, which is smaller when zoomed in.
func (v *View) Nudge(from screen.Point, dx, dy int) screen.Point {
	step := max(1, v.Picture.Size.Width/(40*max(1, v.Zoom)))
	return v.Picture.Clamp(screen.Point{X: from.X + dx*step, Y: from.Y + dy*step})
}

// ZoomOn goes to the next magnification round a point, and from the last to the whole screen.
func (v *View) ZoomOn(at screen.Point) {
	v.Zoom, v.Center = map[int]int{0: 3, 3: 9}[v.Zoom], at
}
