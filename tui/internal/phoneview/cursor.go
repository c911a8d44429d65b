package phoneview

import (
	"fmt"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core/calibrate"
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
	tree := p.Snapshot.Tree
	current := calibrate.Control(tree, from, p.Size)
	to, least, controls := from, -1, 0
	for _, element := range tree.Elements() {
		at, reachable := tree.Aim(element.Node)
		control := calibrate.Control(tree, at, p.Size)
		if !reachable || control == nil {
			continue
		}
		controls++
		bounds := control.Visible()
		if control == current || dx != 0 && current != nil && (from.Y < bounds.Top || from.Y >= bounds.Bottom) {
			continue // left and right keep to a control's row
		}
		if cost, ahead := detour(from, at, bounds, dx, dy); ahead && (least < 0 || cost < least) {
			to, least = at, cost
		}
	}
	if step := p.Size.Width / 10; controls == 0 {
		return p.Clamp(screen.Point{X: from.X + dx*step, Y: from.Y + dy*step})
	}
	return to
}

// detour is the cost of going to a control. Up and down take the next row,
// wherever in it the control lies.
func detour(from, to screen.Point, bounds screen.Rect, dx, dy int) (cost int, ahead bool) {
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
