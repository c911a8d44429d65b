package android

import (
	"cmp"
	"context"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
)

// The tools whose work other tools can do too. One that always does lists them
// in its Includes; one that only sometimes does calls mayAlso.
const (
	lookCapability       = pluginName + ".look"
	observeCapability    = pluginName + ".observe"
	dumpCapability       = pluginName + ".ui_dump"
	screenshotCapability = pluginName + ".screenshot"
	tapCapability        = pluginName + ".tap"
	swipeCapability      = pluginName + ".swipe"
	scrollCapability     = pluginName + ".scroll"
	appCapability        = pluginName + ".app"
)

// mayAlso refuses a call the work of another tool, if a rule denies or asks
// about that tool and has not had its say on this call.
func mayAlso(call *core.Call, capability, app string, risk core.Risk) error {
	other := call.Explain(capability, app, risk)
	if other.Kind != core.ByRule || other.Effect == core.Allow || other.Rule == call.Explain("", app, risk).Rule {
		return nil
	}
	if other.Effect == core.Ask {
		return core.Errorf(core.Forbidden, "a rule has the person approve %s, so call that tool itself", capability)
	}
	return core.Errorf(core.Forbidden, "the policy denies %s: %s", capability, cmp.Or(other.Reason, other.By))
}

// asTools holds each look of a call to the rules on the tools that give the same, in whichever app shows.
type asTools struct {
	core.Phone
	call *core.Call
}

func (p asTools) Look(ctx context.Context, opts adb.ObserveOptions) (*adb.Observation, error) {
	look, err := p.Phone.Look(ctx, opts)
	if err != nil {
		return nil, err
	}
	var tools []string
	switch {
	case opts.Tree && opts.Picture: // the whole screen, to be kept
		tools = []string{lookCapability, dumpCapability, screenshotCapability}
	case opts.Picture:
		tools = []string{lookCapability, screenshotCapability}
	case opts.Tree:
		tools = []string{lookCapability}
	}
	for _, app := range append([]string{look.State.App}, look.State.Beside...) {
		for _, tool := range tools {
			if err := mayAlso(p.call, tool, app, core.Read); err != nil {
				return nil, err
			}
		}
	}
	return look, nil
}
