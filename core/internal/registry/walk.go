package registry

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
)

// Walked is a plugin with locators, as a walk of its screens needs it.
type Walked struct {
	core.Info
	// Patience is how long a screen may take to appear.
	Patience time.Duration
	// Status is its own word on the phone of a call.
	Status func(context.Context, *core.Call) core.Status
}

// readWalk gives a plugin that has locators the request that tries them.
func (l *loader) readWalk(p *loaded, setup core.Setup) error {
	for _, s := range p.info.Screens {
		names := slices.Clone(s.Shows)
		for _, move := range s.Via {
			kinds := []bool{move.Tap != "", len(move.Pick) > 0, move.Open != nil, move.Panel != ""}
			if given := slices.DeleteFunc(kinds, func(set bool) bool { return !set }); len(given) != 1 {
				return fmt.Errorf("each move to its screen %q needs exactly one of tap, pick, open and panel", s.Name)
			}
			if move.Tap != "" {
				names = append(names, move.Tap)
			}
		}
		for _, name := range names {
			if !slices.ContainsFunc(p.info.Locators, func(l core.Locator) bool { return l.Name == name }) {
				return fmt.Errorf("its screen %q names the locator %q, which it does not declare", s.Name, name)
			}
		}
	}
	if len(p.info.Locators) == 0 || l.Walk == nil {
		return nil
	}
	settings := struct {
		Wait float64 `json:"wait_seconds"`
	}{Wait: 5}
	_ = json.Unmarshal(setup.Settings, &settings) // a plugin need not have that setting
	err := p.add(&p.internal, l.Walk(Walked{
		Info: p.info, Patience: time.Duration(min(settings.Wait, 60) * float64(time.Second)),
		Status: func(ctx context.Context, call *core.Call) core.Status {
			return *p.status(ctx, l.Host, nil, door.Peer{Name: call.Request.Agent, Channel: call.Request.Channel}, call.Request.Device)
		},
	}))
	if err == nil {
		p.internal[len(p.internal)-1].OnlyNavigates = true
	}
	return err
}
