package calibration

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/core/calibrate"
)

// check is a walk that notes what it finds.
type check struct {
	*walker
	points calibrate.Points
	now    calibrate.Profile
	found  map[string]calibrate.Finding // by locator
}

// ranks order the outcomes of a locator that is on several screens: being seen once is enough.
var ranks = map[calibrate.Outcome]int{calibrate.NotReached: 1, calibrate.Lost: 2, calibrate.Found: 3, calibrate.Marked: 3}

func (c *check) note(locator string, outcome calibrate.Outcome, why string) {
	if ranks[outcome] > ranks[c.found[locator].Outcome] {
		c.found[locator] = calibrate.Finding{Outcome: outcome, Why: why}
	}
}

func (c *check) seen(locator string) bool {
	return ranks[c.found[locator].Outcome] == ranks[calibrate.Found]
}

func (c *check) run(ctx context.Context) {
	var screenless []string
	for _, l := range c.plugin.Locators {
		if _, declared := screenOf(c.plugin.Info, l.Name); !declared {
			screenless = append(screenless, l.Name)
		}
	}
	screens := c.plugin.Screens
	if len(screens) == 0 {
		screens = []core.Screen{{Name: "its first screen"}}
	}
	for len(screens) > 0 && ctx.Err() == nil {
		via := screens[0].Via
		var here, elsewhere []core.Screen
		for _, s := range screens {
			if sameRoute(s.Via, via) {
				here = append(here, s)
			} else {
				elsewhere = append(elsewhere, s)
			}
		}
		c.call.Progress(c.plugin.DisplayName + ": " + here[0].Name)
		c.try(ctx, here, screenless)
		screens = elsewhere
	}
	for _, name := range screenless {
		c.note(name, calibrate.NotReached, "its plugin does not say which screen it is on")
	}
	c.restoreApp(ctx)
}

// try goes to screens that share one route, and looks for their locators and for those that have no screen.
func (c *check) try(ctx context.Context, screens []core.Screen, screenless []string) {
	via := screens[0].Via
	required, all := shownOn(screens, via)
	err := c.visit(ctx, via)
	anyFound := false
	if err == nil {
		if len(required) == 0 && len(via) > 0 {
			required = all // a page that is still loading shows none of them
		}
		err = c.search(ctx, func() bool {
			for _, name := range slices.Concat(all, screenless) {
				if c.noteIfShown(ctx, name) && slices.Contains(all, name) {
					anyFound = true
				}
			}
			return !slices.ContainsFunc(required, func(name string) bool { return !c.seen(name) })
		})
	}
	if err == nil && !anyFound && len(required) > 0 {
		err = c.wrongScreen(ctx)
	}
	for _, s := range screens {
		for _, name := range s.Shows {
			switch {
			case c.seen(name):
			case err != nil:
				c.note(name, calibrate.NotReached, err.Error())
			case s.Needs != "":
				c.note(name, calibrate.NotReached, "it shows only with "+s.Needs)
			default:
				_, miss := c.locate(ctx, name)
				c.note(name, calibrate.Lost, cmp.Or(ambiguity(miss), "nothing matches")+" on "+s.Name)
				c.blocked = append(c.blocked, blockedRoute{append(slices.Clip(via), core.Move{Tap: name}), errRouteLost(name)})
			}
		}
	}
}

// noteIfShown notes a locator if it is on the screen, and reports whether it is.
func (c *check) noteIfShown(ctx context.Context, name string) bool {
	if _, err := c.locate(ctx, name); err != nil {
		return false
	}
	target, outcome := c.points.For(c.plugin.Info, c.locator(name)), calibrate.Marked
	hasPoint := slices.ContainsFunc(target.Points, func(p calibrate.Point) bool { return p.Profile == c.now })
	target.Points = nil
	if _, err := target.Resolve(c.look.Tree, c.now); !hasPoint && (err == nil || len(c.repeated(name, err)) > 0) {
		outcome = calibrate.Found
	}
	c.note(name, outcome, "")
	return true
}

// wrongScreen says why a screen that shows none of its locators may not be the one that was meant.
func (c *check) wrongScreen(ctx context.Context) error {
	if err := c.needsPerson(); err != nil {
		return err
	}
	if status := c.plugin.Status(ctx, c.call); !status.Ready {
		return errors.New(cmp.Or(status.Message, c.plugin.DisplayName+" says that it is not ready"))
	}
	if c.tapDidNothing {
		return errors.New("the last tap on the way changed nothing")
	}
	return nil
}
