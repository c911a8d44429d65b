// Package codes lets an agent ask the person for a one-time code that the runtime has masked.
package codes

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/plugins/appkit"
	"github.com/tapgate/tapgate/plugins/internal/kit"
)

const instructions = `One-time codes are masked in all that you read. If the task needs one, read the screen, message or notification that holds it, then run reveal.`

// mostCodes is how many codes a person is asked for at once.
const mostCodes = 5

// New returns the plugin.
func New() core.Plugin { return plugin{} }

type plugin struct{}

func (plugin) Info() core.Info {
	return core.Info{Name: "codes", DisplayName: "One-time codes", Description: "Ask the person for a one-time code.", Instructions: instructions}
}

func (plugin) Capabilities() []core.Capability {
	return []core.Capability{{
		Name:             "reveal",
		Description:      "Ask the person for the one-time code that was hidden in what you last read.",
		Parameters:       core.SchemaOf[codeParams](),
		RequiresApproval: true,
		Headless:         true,
		Keywords:         strings.Fields("otp 2fa verification login masked hidden"),
		Prepare:          core.WithParams(prepareCode),
		Run:              core.WithParams(giveCode),
	}}
}

type codeParams struct {
	About string `json:"about,omitempty" jsonschema:"words that stood beside it, if several codes were hidden"`
}

func (p codeParams) choose(call *core.Call) ([]core.MaskedCode, error) {
	codes := slices.DeleteFunc(call.MaskedCodes(), func(c core.MaskedCode) bool {
		return !strings.Contains(strings.ToLower(c.Context), strings.ToLower(p.About))
	})
	switch {
	case len(codes) == 0:
		return nil, core.Errorf(core.NotFound, "no such one-time code was hidden from you in the last 15 minutes; read the screen, message or notification that holds it, then ask again")
	case len(codes) > mostCodes:
		return nil, core.Errorf(core.Invalid, "%d codes were hidden; name one with about, or read only its message and ask again", len(codes))
	}
	return codes, nil
}

func prepareCode(_ context.Context, call *core.Call, p codeParams) (core.Intent, error) {
	codes, err := p.choose(call)
	if err != nil {
		return core.Intent{}, err
	}
	intent := core.Intent{Summary: "Tell the agent the one-time code in " + appkit.Quote(codes[0].Context), Why: "a one-time code can sign in or pay in your name"}
	if len(codes) > 1 {
		intent.Summary = fmt.Sprintf("Tell the agent %d one-time codes", len(codes))
		intent.Details = kit.Map(codes, func(c core.MaskedCode) string { return "In " + appkit.Quote(c.Context) })
	}
	intent.Binding = binding(codes)
	return intent, nil
}

func binding(codes []core.MaskedCode) (ids string) {
	for _, c := range codes {
		ids += c.ID
	}
	return ids
}

func giveCode(ctx context.Context, call *core.Call, p codeParams) (core.Result, error) {
	codes, err := p.choose(call)
	if err != nil || binding(codes) != call.Intent.Binding {
		return core.Result{}, fmt.Errorf("%w: other codes have been read since; ask again", core.ErrStale)
	}
	return core.Result{}, call.GiveCodes(ctx, codes)
}
