package rulebook

import (
	"maps"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/internal/registry"
	"github.com/tapgate/tapgate/core/internal/rules"
	"github.com/tapgate/tapgate/internal/base/configedit"
	"github.com/tapgate/tapgate/internal/core/policy"
)

// Suggest returns the narrowest rule that allows a waiting request: its agent, way
// in, phone, app, capability and risk, and what its parameters resolved to.
// deviceNames are all that a rule may call its phone.
func (b *Book) Suggest(req core.Request, e *registry.Entry, deviceNames []string) (door.Suggestion, error) {
	refuse := func(why string) (door.Suggestion, error) {
		return door.Suggestion{}, core.Errorf(core.Invalid, "no rule is offered for request %s: %s", req.ID, why)
	}
	switch {
	case req.Channel == core.Console:
		return refuse("it is an operator's own")
	case req.Parent != "":
		return refuse("it is one step of another request")
	case e.Name == "android.flow":
		return refuse("each step of a flow would then ask by itself; to let this one run unasked, use `tapgate test --trust`")
	case req.Risk == core.Commit && (e.Generic || req.Target != nil):
		return refuse("a rule for " + e.Name + " would let it send, buy or delete anything, unasked")
	case req.App == "" && e.Generic && !e.Headless && !e.NoDevice:
		return refuse("it is in no known app, so the rule would cover them all")
	}

	rule := policy.Rule{
		Effect: core.Allow, Agent: policy.Literal(req.Agent), Channel: req.Channel, Device: policy.Literal(req.Device),
		App: policy.Literal(req.App), Capability: e.Name, Risk: req.Risk,
	}
	params := rules.ParamsOf(e, req.Params, req.Resolved)
	var free []string
	rule.Params, free = pin(req, params)
	given := func(name string) bool { return params[name].Given != "" }
	vouched := slices.ContainsFunc(slices.Collect(maps.Keys(rule.Params)), func(name string) bool { return declared(req, name) })
	switch {
	case req.Risk == core.Commit && !vouched && slices.ContainsFunc(free, given):
		return refuse("it is not known exactly whom or what it reaches, so the rule would allow any " + strings.Join(free, " and any "))
	case !writable(rule):
		return refuse("its agent's name, or one of its values, is blank or begins or ends with a space, which a rule cannot say")
	case vouched && req.To != "":
		rule.Reason = "for " + strings.TrimSpace(req.To)
	}

	current := b.config.Current()
	ruling := append(slices.Clip(current.Policy), rule).Decide(policy.Facts{
		Agent: req.Agent, Channel: req.Channel, Device: deviceNames, App: req.App,
		Capability: e.Name, Includes: e.Includes, Risk: req.Risk, Params: params,
	})
	if ruling.Effect != core.Allow {
		return refuse(ruling.By + " would overrule it; change or remove that rule first")
	}
	s := door.Suggestion{Rule: rule, Revision: req.Revision, Any: free, Text: configedit.RuleText(rule), Config: current.Path}
	if e.Name == "android.plan" || e.Name == "android.macro" && slices.Contains(rule.Params["action"], "run") {
		s.Note = "The rule only lets it start. Each of its steps then asks by itself, unless another rule or a grant allows that step."
	}
	return s, nil
}

// pin returns the values that a rule holds a request to, and the parameters that it leaves free.
// Numbers and switches are held only for a commit: how far to scroll or how many rows to list harms nobody.
func pin(req core.Request, params policy.Params) (pinned map[string][]string, free []string) {
	for _, name := range slices.Sorted(maps.Keys(params)) {
		p := params[name]
		if len(p.Resolved) == 0 || req.Risk != core.Commit && !declared(req, name) && !p.Choice {
			free = append(free, name)
			continue
		}
		if pinned == nil {
			pinned = map[string][]string{}
		}
		for _, value := range p.Resolved {
			pinned[name] = append(pinned[name], policy.Literal(value))
		}
	}
	return pinned, free
}

// declared reports whether a request's plugin said what that parameter resolved to.
func declared(req core.Request, name string) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(req.Resolved)), func(key string) bool { return strings.EqualFold(key, name) })
}

// writable reports whether the config would read a rule back as it is: it trims values, and an empty one matches all.
func writable(rule policy.Rule) bool {
	values := slices.Concat(slices.Collect(maps.Values(rule.Params))...)
	return !slices.ContainsFunc(append(values, rule.Agent), func(v string) bool { return v == "" || v != strings.TrimSpace(v) })
}
