package door

import (
	"context"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/core/policy"
)

// Rulebook is the rules in the runtime's config. Only an owner changes them, and
// a change leaves the rest of the file, comments too, as it was.
type Rulebook interface {
	Rules(ctx context.Context) ([]Rule, error)
	// SuggestRule returns the narrowest rule that allows a waiting request. If
	// none is offered, the error is [core.Invalid] and says why.
	SuggestRule(ctx context.Context, requestID string) (Suggestion, error)
	// AllowAlways writes the suggested rule, and then approves the request.
	AllowAlways(ctx context.Context, a Allowing) (Allowed, error)
	// AddRule appends a rule, unless an equal one is there.
	AddRule(ctx context.Context, n NewRule) (Rule, error)
	RemoveRule(ctx context.Context, id string) error
}

// Rule is a rule in force, and its use.
type Rule struct {
	// ID follows from what it says, so it stays the same when other rules come and go.
	ID     string `json:"id"`
	Number int    `json:"number"` // its place in the config, from 1
	policy.Rule
	RuleUse
}

// RuleUse counts the requests that a rule has allowed, denied or made to ask.
type RuleUse struct {
	Decided     int       `json:"decided"`
	LastDecided time.Time `json:"last_decided,omitzero"`
}

// Suggestion is a rule that has not been written.
type Suggestion struct {
	Rule policy.Rule `json:"rule"`
	// Revision is that of the request which it was made for.
	Revision int `json:"revision"`
	// Any are the parameters that it leaves to the agent, such as a message's text.
	Any []string `json:"any,omitempty"`
	// Note says what it leaves asking that a person might expect it to allow.
	Note string `json:"note,omitempty"`
	// Text is the rule as it would stand in the file Config.
	Text   string `json:"text"`
	Config string `json:"config"`
}

// Allowing names a waiting request, at the revision that the owner saw.
type Allowing struct {
	ID       string `json:"id"`
	Revision int    `json:"revision"`
}

// Allowed is an approved request, and the rule that allows its like from now on.
type Allowed struct {
	Request core.Request `json:"request"`
	Suggestion
}

// NewRule is a rule to add. In a team it is written at the runtime beside Device, if that is set.
type NewRule struct {
	Rule   policy.Rule `json:"rule"`
	Device string      `json:"device,omitempty"`
}
