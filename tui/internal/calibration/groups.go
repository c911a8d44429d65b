package calibration

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/internal/core/calibrate"
)

// group is one plugin's locators or, with no plugin, the user's own points.
type group struct {
	plugin    string
	standings []calibrate.Standing
}

func (g group) title() string { return cmp.Or(g.plugin, "Your points") }

func (g group) count(is func(calibrate.Standing) bool) (n int) {
	for _, standing := range g.standings {
		if is(standing) {
			n++
		}
	}
	return n
}

func (g group) absent() bool { return g.plugin != "" && g.count(isAbsent) == len(g.standings) }

func isDone(s calibrate.Standing) bool   { return s.Works() }
func isSaved(s calibrate.Standing) bool  { return s.Works() && s.State == calibrate.Calibrated }
func isAbsent(s calibrate.Standing) bool { return s.State == calibrate.Absent }
func isLeft(s calibrate.Standing) bool   { return !isDone(s) && !isAbsent(s) }
func isSure(s calibrate.Standing) bool   { return isLeft(s) && s.Suggestion.Confident() }
func nameOf(s calibrate.Standing) string { return s.Name }

// isUnchecked reports whether nothing is known of a locator, for or against.
func isUnchecked(s calibrate.Standing) bool { return isLeft(s) && !s.Needed() && s.WalkedAt.IsZero() }

// isUnreached reports whether a walk could not get to a locator.
func isUnreached(s calibrate.Standing) bool { return isLeft(s) && !s.Needed() && !s.WalkedAt.IsZero() }

// tally counts a group's locators in words.
func (g group) tally() string {
	var parts []string
	for _, kind := range []struct {
		word string
		is   func(calibrate.Standing) bool
	}{{"working", isDone}, {"to calibrate", calibrate.Standing.Needed}, {"not reached", isUnreached}, {"unchecked", isUnchecked}} {
		if n := g.count(kind.is); n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, kind.word))
		}
	}
	return strings.Join(parts, ", ")
}

func shortName(s calibrate.Standing) string { return strings.TrimPrefix(s.Name, s.Plugin+".") }

// urgency ranks a group as the place to start: its app is in front, then it was
// left half done, then it cannot work as it is.
func (g group) urgency(appShown string) (rank int) {
	if g.count(isLeft) == 0 {
		return 0
	}
	for _, holds := range []bool{
		g.count(func(s calibrate.Standing) bool { return s.App == appShown }) > 0,
		g.count(isDone) > 0 && g.count(isLeft) > g.count(isUnreached),
		g.count(calibrate.Standing.Needed) > 0,
	} {
		rank *= 2
		if holds {
			rank++
		}
	}
	return rank
}

// regroup lists the plugins, then the user's points, then the plugins whose app is missing.
func (ch *chooser) regroup() {
	var groups []group
	var own group
	for _, standing := range ch.surveyed {
		switch last := len(groups) - 1; {
		case standing.Plugin == "":
			own.standings = append(own.standings, standing)
		case last >= 0 && groups[last].plugin == standing.Plugin:
			groups[last].standings = append(groups[last].standings, standing)
		default:
			groups = append(groups, group{standing.Plugin, []calibrate.Standing{standing}})
		}
	}
	if slices.ContainsFunc(own.standings, func(o calibrate.Standing) bool { return o.Name == ch.draft }) {
		ch.draft = ""
	}
	if ch.draft != "" {
		own.standings = append(own.standings, calibrate.Standing{Name: ch.draft, State: calibrate.Missing})
	}
	absent := slices.DeleteFunc(slices.Clone(groups), func(g group) bool { return !g.absent() })
	groups = slices.Concat(slices.DeleteFunc(groups, group.absent), []group{own}, absent)

	first := !slices.ContainsFunc(ch.groups.Items(), func(g group) bool { return len(g.standings) > 0 })
	ch.groups.Set(groups)
	if first && len(ch.surveyed) > 0 {
		ch.start(groups)
	}
	g, _ := ch.groups.Selected()
	ch.locators.Set(g.standings)
}

// start opens the wanted plugin, or else resumes where work is left.
func (ch *chooser) start(groups []group) {
	wanted := ch.wanted
	ch.wanted, ch.focus = "", locatorsPanel
	if ch.groups.Select(wanted) {
		return
	}
	if wanted != "" {
		ch.env.Fail(fmt.Errorf("no running plugin %q has locators; choose one from the list", wanted))
	}
	best := slices.MaxFunc(groups, func(a, b group) int { return cmp.Compare(a.urgency(ch.appShown()), b.urgency(ch.appShown())) })
	ch.groups.Select(best.title())
	if wanted != "" || best.urgency(ch.appShown()) == 0 {
		ch.focus = pluginsPanel
	}
}

func (ch *chooser) openGroup(g group) {
	ch.locators.Set(g.standings)
	if !ch.selectLeft(0) {
		ch.locators.Move(-len(g.standings))
	}
	ch.propose()
}

// selectLeft selects the next locator left to do, from a row on and round the
// end. Those that cannot work without it go first, then those in sight.
func (ch *chooser) selectLeft(from int) (found bool) {
	inSight := func(l calibrate.Standing) bool { return isLeft(l) && l.Suggestion != nil }
	neededHere := func(l calibrate.Standing) bool { return l.Needed() && inSight(l) }
	return ch.selectNext(from, neededHere) || ch.selectNext(from, inSight) || ch.selectNext(from, calibrate.Standing.Needed) || ch.selectNext(from, isLeft)
}

func (ch *chooser) selectNext(from int, is func(calibrate.Standing) bool) bool {
	items := ch.locators.Items()
	for i := range items {
		if next := items[(from+i)%len(items)]; is(next) {
			return ch.locators.Select(next.Name)
		}
	}
	return false
}

// reveal selects a locator or a named point, in whichever group it is.
func (ch *chooser) reveal(name string) {
	for _, g := range ch.groups.Items() {
		if slices.ContainsFunc(g.standings, func(l calibrate.Standing) bool { return l.Name == name }) {
			ch.groups.Select(g.title())
			ch.locators.Select(name)
		}
	}
}
