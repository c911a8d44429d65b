package transfer

import (
	"slices"
	"strings"
)

// Confidence in each kind of evidence.
const (
	byIDAndTitle = 0.99
	byTitle      = 0.95
	byID         = 0.9
	byStem       = 0.85
	byNeighbours = 0.8
	byPlace      = 0.7
)

// pairing is the work of matching two screens.
type pairing struct {
	mine, theirs []*item
	translated   bool // the screens are in different languages, so different titles prove nothing
}

func pair(mine, theirs []*item) {
	p := pairing{mine, theirs, isTranslated(mine, theirs)}
	always := func(_, _ *item) bool { return true }
	p.byKey(byIDAndTitle, always, func(it *item) []string { return []string{it.id, it.title} })
	p.byKey(byTitle, always, func(it *item) []string { return []string{it.title} })
	p.byKey(byTitle, always, func(it *item) []string { return []string{it.title, it.row} })
	p.byKey(byTitle, always, func(it *item) []string { return []string{it.title, it.node.Label()} })
	p.byKey(byID, p.maySayTheSame, func(it *item) []string { return []string{it.id} })
	p.byKey(byID, p.maySayTheSame, func(it *item) []string { return []string{it.id, it.row} })
	p.byKey(byID, p.maySayTheSame, func(it *item) []string { return []string{it.kind, it.row} })
	p.byKey(byStem, always, func(it *item) []string { return []string{it.title, it.path} })
	p.byKey(byStem, differInCount, func(it *item) []string { return []string{it.stem} })
	if sameLayout(mine, theirs) {
		p.byOrder()
	}
	p.byHolding()
	p.byLine()
}

// byKey pairs the free items that alone, on each screen, have a key. An item
// with an empty part has no key.
func (p pairing) byKey(confidence float64, plausible func(a, b *item) bool, parts func(*item) []string) {
	key := func(it *item) string {
		if parts := parts(it); !slices.Contains(parts, "") {
			return strings.Join(parts, "\x00")
		}
		return ""
	}
	theirs := groupBy(p.theirs, key)
	for k, mine := range groupBy(p.mine, key) {
		if len(mine) == 1 && len(theirs[k]) == 1 && plausible(mine[0], theirs[k][0]) {
			link(mine[0], theirs[k][0], confidence)
		}
	}
}

func link(a, b *item, confidence float64) {
	if a.partner == nil && b.partner == nil {
		a.partner, b.partner, a.confidence = b, a, confidence
	}
}

// maySayTheSame refuses a shared id, such as a dialog's button1, under another word.
func (p pairing) maySayTheSame(a, b *item) bool {
	return p.translated || !a.showsWords() || !b.showsWords() || a.extends(b)
}

// differInCount takes "Inbox 3" for "Inbox 12", but not the row "Room 3" for "Room 12".
func differInCount(a, b *item) bool { return a.node.Row() != a.node && b.node.Row() != b.node }

// isTranslated asks the fixed controls, which say the same on any phone of one
// language. Rows do not, since they hold the owner's data.
func isTranslated(mine, theirs []*item) bool {
	path := func(it *item) string {
		if it.stem == "" || it.node.Row() == it.node {
			return ""
		}
		return it.path
	}
	others, votes := groupBy(theirs, path), 0
	for k, group := range groupBy(mine, path) {
		if len(group) != len(others[k]) {
			continue
		}
		for i, it := range group {
			if it.extends(others[k][i]) {
				votes--
			} else {
				votes++
			}
		}
	}
	if votes != 0 {
		return votes > 0
	}
	return overlap(mine, theirs, func(it *item) string { return it.stem }) == 0
}

// haveMuchInCommon tells two vendors' versions of an app from two apps that
// both have a Settings button.
func haveMuchInCommon(mine, theirs []*item) bool {
	const enough = 0.4
	return overlap(mine, theirs, func(it *item) string { return it.title }) >= enough ||
		overlap(mine, theirs, func(it *item) string { return it.id }) >= enough
}

// sameLayout reports whether the screens are built alike, so that a place on
// one means something on the other.
func sameLayout(mine, theirs []*item) bool {
	return overlap(mine, theirs, func(it *item) string { return it.node.Package + it.path }) >= 0.7
}

// overlap is the share of keys that both screens have, from 0 to 1.
func overlap(mine, theirs []*item, key func(*item) string) float64 {
	a, b := groupBy(mine, key), groupBy(theirs, key)
	shared := 0
	for k := range a {
		if b[k] != nil {
			shared++
		}
	}
	return float64(2*shared) / float64(max(1, len(a)+len(b)))
}
