package operation

import (
	"context"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
)

type policy struct{ carry Carrier }

var rules = define("GET /v1/policy/rules", core.Viewer, Here, "List the rules, with how often each has decided", NoInput(door.Operator.Rules))

func (p policy) Rules(ctx context.Context) ([]door.Rule, error) {
	return rules.Call(ctx, p.carry, None{})
}

var suggestRule = define("GET /v1/requests/{id}/rule", core.Owner, func(in *named) Place { return Place{WithRequest, &in.ID} },
	"Suggest the narrowest rule that allows a waiting request", byID(door.Operator.SuggestRule))

func (p policy) SuggestRule(ctx context.Context, id string) (door.Suggestion, error) {
	return suggestRule.Call(ctx, p.carry, named{id})
}

var allowAlways = define("POST /v1/requests/{id}/rule", core.Owner, func(a *door.Allowing) Place { return Place{WithRequest, &a.ID} },
	"Write the suggested rule to the config, and approve the request", door.Operator.AllowAlways)

func (p policy) AllowAlways(ctx context.Context, a door.Allowing) (door.Allowed, error) {
	return allowAlways.Call(ctx, p.carry, a)
}

var addRule = define("POST /v1/policy/rules", core.Owner, func(n *door.NewRule) Place { return nearIf(n.Device != "", &n.Device) },
	"Add a rule to the config", door.Operator.AddRule)

func (p policy) AddRule(ctx context.Context, n door.NewRule) (door.Rule, error) {
	return addRule.Call(ctx, p.carry, n)
}

var removeRule = define("DELETE /v1/policy/rules/{id}", core.Owner, Here, "Remove a rule from the config",
	NoOutput(func(o door.Operator, ctx context.Context, in named) error { return o.RemoveRule(ctx, in.ID) }))

func (p policy) RemoveRule(ctx context.Context, id string) error {
	return removeRule.Send(ctx, p.carry, named{id})
}
