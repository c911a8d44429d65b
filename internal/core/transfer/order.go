package transfer

import (
	"math"
	"slices"

	"github.com/tapgate/tapgate/adb/screen"
)

// byOrder pairs what is left by its place among items of the same path. The
// pairs already made are fixed points, and a run between two of them must be
// as long on both screens.
func (p pairing) byOrder() {
	path := func(it *item) string { return it.path }
	others := groupBy(p.theirs, path)
	for k, mine := range groupBy(p.mine, path) {
		theirs, anchored := others[k], false
		for len(mine) > 0 && len(theirs) > 0 {
			i, j := freeRun(mine), freeRun(theirs)
			last := i == len(mine) || j == len(theirs)
			if !last && mine[i].partner != theirs[j] {
				break // the order differs, so places mean nothing from here on
			}
			confidence := byPlace
			if anchored && !last {
				confidence = byNeighbours
			}
			switch shorter := min(i, j); {
			case !anchored && !last && shorter > 0 && (mine[i-shorter].cut || theirs[j-shorter].cut):
				p.linkRun(mine[i-shorter:i], theirs[j-shorter:j], byPlace) // a list that is scrolled down
			case !anchored && mine[0].cut != theirs[0].cut:
			case i == j, last && isCutShort(mine, theirs):
				p.linkRun(mine[:shorter], theirs[:shorter], confidence)
			}
			if last {
				break
			}
			mine, theirs, anchored = mine[i+1:], theirs[j+1:], true
		}
	}
}

func freeRun(items []*item) int {
	if i := slices.IndexFunc(items, func(it *item) bool { return it.partner != nil }); i >= 0 {
		return i
	}
	return len(items)
}

// isCutShort reports whether the shorter run is a list that goes on past the screen's edge.
func isCutShort(a, b []*item) bool {
	if len(b) < len(a) {
		a = b
	}
	end := a[len(a)-1]
	return end.inList() && end.node.Row().Parent.Scrollable
}

// linkRun pairs two runs item by item, unless any pair speaks against it.
func (p pairing) linkRun(mine, theirs []*item, confidence float64) {
	for i, a := range mine {
		b := theirs[i]
		sameWords := (a.title == b.title || confidence == byNeighbours && a.extends(b)) && a.row == b.row
		if a.cut || b.cut {
			sameWords = (a.title == b.title || a.title == "" || b.title == "") && (a.row == b.row || a.row == "" || b.row == "")
		}
		if a.shape != b.shape && !a.cut && !b.cut || !sameWords && !p.translated {
			return
		}
	}
	for i, a := range mine {
		link(a, theirs[i], confidence)
	}
}

// byHolding pairs untitled controls that hold the same control.
func (p pairing) byHolding() {
	byNode := map[*screen.Node]*item{}
	for _, it := range slices.Concat(p.mine, p.theirs) {
		byNode[it.node] = it
	}
	for _, inner := range slices.Backward(p.mine) {
		if inner.partner == nil {
			continue
		}
		a, b := byNode[inner.node.Parent.Control()], byNode[inner.partner.node.Parent.Control()]
		if a != nil && b != nil && a.title == "" && b.title == "" && a.node.Class == b.node.Class {
			link(a, b, byNeighbours)
		}
	}
}

// byLine pairs bare icons in a bar. The bar must hold a pair already, and have
// as many controls on both screens, at much the same places.
func (p pairing) byLine() {
	for _, anchor := range p.mine {
		if anchor.partner == nil || anchor.inList() {
			continue
		}
		mine, theirs := line(p.mine, anchor), line(p.theirs, anchor.partner)
		if !slices.EqualFunc(mine, theirs, func(a, b *item) bool {
			return a.partner == b || a.partner == nil && b.partner == nil && a.title == "" && b.title == "" &&
				a.shape == b.shape && math.Abs(a.across-b.across) < 0.1
		}) {
			continue
		}
		for i, a := range mine {
			link(a, theirs[i], byNeighbours)
		}
	}
}

// line returns the items of the anchor's class that stand level with it.
func line(items []*item, anchor *item) []*item {
	y := anchor.node.Bounds.Center().Y
	var level []*item
	for _, it := range items {
		if r := it.node.Bounds; r.Top <= y && y < r.Bottom && it.node.Class == anchor.node.Class {
			level = append(level, it)
		}
	}
	return level
}
