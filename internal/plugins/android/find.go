package android

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/schema"
	"github.com/tapgate/tapgate/internal/plugins/runner"
)

// timePerScroll covers a swipe and the slowest read of a tree.
const timePerScroll = 15 * time.Second

func findTools() []core.Capability {
	return []core.Capability{{
		Name:        "find_and_tap",
		Description: "Tap an element, looking again if it has not appeared yet.",
		Parameters:  schema.Of[findParams](),
		Includes:    []string{tapCapability},
		Tool:        tool(groupAutomate, core.Commit),
		Similes:     words("wait and tap, click text"),
		Keywords:    words("retry, button, label"),
		Prepare:     core.WithParams(prepareFindAndTap),
		Run:         core.WithParams(sendInput),
	}, {
		Name:        "scroll_find",
		Description: "Scroll until an element shows or the list ends. Returns the screen.",
		Parameters:  schema.Of[scrollFindParams](),
		Includes:    []string{lookCapability, observeCapability, scrollCapability, swipeCapability},
		Tool:        tool(groupAutomate, core.Act),
		Similes:     words("scroll to, scroll until"),
		Keywords:    words("search list, off screen"),
		Prepare:     core.WithParams(prepareScrollFind),
		Run:         core.WithParams(scrollFind),
	}}
}

type findParams struct {
	named
	Description string `json:"description,omitempty"`
	Retries     int    `json:"retries,omitempty" default:"3" range:"0 10"`
	thenLook
}

func (p findParams) target() (screen.Selector, error) {
	s := p.selector()
	s.Description = p.Description
	if s.IsZero() {
		return s, invalid("say what to find: text, resource_id or description")
	}
	return s, nil
}

// prepareFindAndTap only waits for the element. The gate takes the last look, as
// for any tap, and a request that has been queued is rechecked without waiting.
func prepareFindAndTap(ctx context.Context, call *core.Call, p findParams) (core.Intent, error) {
	s, err := p.target()
	if err == nil && call.Request.ID == "" && p.Retries > 0 {
		looks := 0
		_, err = runner.Poll(ctx, 20*time.Second, func() (bool, error) {
			looks++
			o, err := call.Phone.Look(ctx, adb.ObserveOptions{Tree: true})
			return err == nil && (len(o.Tree.FindAll(s)) > 0 || looks == p.Retries), err
		})
	}
	return core.Intent{Input: new(core.Tap(core.Aim{Selector: s}))}, err
}

type scrollFindParams struct {
	sought
	Direction  string `json:"direction,omitempty" enum:"up down" default:"down"`
	MaxScrolls int    `json:"max_scrolls,omitempty" default:"10" range:"1 50"`
}

func prepareScrollFind(_ context.Context, _ *core.Call, p scrollFindParams) (core.Intent, error) {
	s, err := p.parse()
	if err == nil && s.IsZero() {
		err = invalid("say what to find: text, resource_id or selector")
	}
	return core.Intent{
		Summary:      fmt.Sprintf("Scroll %s up to %s to find %s", p.Direction, count(p.MaxScrolls, "time"), s),
		InForeground: true,
		Timeout:      time.Duration(p.MaxScrolls+1) * timePerScroll,
	}, err
}

func scrollFind(ctx context.Context, call *core.Call, p scrollFindParams) (core.Result, error) {
	s, _ := p.parse() // prepareScrollFind has checked it
	var earlier *adb.Observation
	for scrolls := 0; ; scrolls++ {
		o, err := lookAtTree(ctx, call)
		if err != nil {
			return core.Result{}, err
		}
		if found := o.Tree.FindAll(s); len(found) > 0 {
			return showAfter(ctx, call, o, fmt.Sprintf("Found %s after %s, %s.", s, count(scrolls, "scroll"), whereabouts(o.Tree, found[0])))
		}
		if ended := earlier != nil && runner.Unmoved(earlier, o); ended || scrolls == p.MaxScrolls {
			result, err := show(ctx, call, o, view{})
			missing := fmt.Errorf("%s did not show in %s %s; %s", s, count(scrolls, "scroll"), p.Direction,
				either(ended, "the list has ended", "the list goes on"))
			return result, errors.Join(missing, err)
		}
		if err := call.Phone.Do(ctx, core.Scroll(p.Direction)); err != nil {
			return core.Result{}, err
		}
		earlier = o
	}
}

func whereabouts(tree *screen.Tree, n *screen.Node) string {
	for _, e := range tree.Elements() {
		if e.Node == n || e.Node == n.Control() {
			return fmt.Sprintf("as element %d", e.Number)
		}
	}
	return "at " + n.Visible().Center().String()
}
