// Package pilot is the built-in agent: a loop that shows a model the providers
// and the capabilities, and proposes what it picks. It holds only an agent's
// door, so it can do nothing that another agent could not.
package pilot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
)

// Name is the agent's name in rules, budgets and the journal.
const Name = "tapgate-agent"

const maxGoal = 16 << 10 // bytes

// Run is the work on one goal.
type Run struct {
	Agent  door.Agent
	Models core.Models
	// Report hears of each step, in order.
	Report func(door.Step)

	goal         door.Goal
	steps        int
	told         map[string]string          // what each provider last gave
	capabilities map[string]door.Capability // by name
}

// Check fills in a goal's defaults, or says what is wrong with it.
func Check(goal door.Goal) (door.Goal, error) {
	goal.Text = strings.TrimSpace(goal.Text)
	goal.Model = cmp.Or(goal.Model, core.LargeModel)
	goal.Steps, goal.Time = cmp.Or(goal.Steps, door.DefaultSteps), cmp.Or(goal.Time, door.DefaultTime)
	switch {
	case goal.Text == "":
		return goal, core.Errorf(core.Invalid, "the goal is empty; say what the agent should do")
	case len(goal.Text) > maxGoal:
		return goal, core.Errorf(core.Invalid, "the goal is %d bytes, and the limit is %d", len(goal.Text), maxGoal)
	case goal.Steps < 0 || goal.Time < 0:
		return goal, core.Errorf(core.Invalid, "the agent's steps and time must be above zero")
	case goal.Model != core.LargeModel && goal.Model != core.SmallModel:
		return goal, core.Errorf(core.Invalid, "the kind of model must be large or small, not %.40q; the config names the model of each kind", goal.Model)
	}
	return goal, nil
}

// Pursue works on a checked goal until the model answers without calling a tool.
func (r *Run) Pursue(ctx context.Context, goal door.Goal) error {
	r.goal, r.told = goal, map[string]string{}
	spent := core.Errorf(core.Limited, "the agent used up its %v before it finished", goal.Time)
	ctx, cancel := context.WithTimeoutCause(ctx, goal.Time, spent)
	defer cancel()

	ready, gone := make(chan struct{}), make(chan error, 1)
	go func() { gone <- r.Agent.Attend(ctx, func() { close(ready) }) }()
	select {
	case <-ready:
	case err := <-gone:
		return cmp.Or(context.Cause(ctx), err, errors.New("the runtime is stopping"))
	}
	err := r.converse(ctx)
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	cancel()
	<-gone
	return err
}

func (r *Run) converse(ctx context.Context) error {
	plugins, err := r.Agent.Skills(ctx, "")
	if err != nil {
		return err
	}
	r.capabilities = map[string]door.Capability{}
	for _, plugin := range plugins {
		for _, c := range plugin.Capabilities {
			r.capabilities[c.Name] = c
		}
	}
	prompt := core.Prompt{System: briefing + catalogue(plugins), Tools: tools()}
	next := core.Message{Text: "Goal: " + r.goal.Text + "\n\n"}
	for {
		news, err := r.news(ctx)
		if err != nil {
			return err
		}
		next.Text += news
		// Turns are only ever added: some models sign what came before.
		prompt.Messages = append(prompt.Messages, next)
		reply, err := r.Models.Complete(ctx, r.goal.Model, prompt)
		if err != nil {
			return err
		}
		prompt.Messages = append(prompt.Messages, reply)
		said := strings.TrimSpace(reply.Text)
		switch {
		case len(reply.Calls) == 0 && said == "":
			return errors.New("the model answered with nothing")
		case len(reply.Calls) == 0:
			r.Report(door.Step{Kind: door.Answered, Text: said})
			return nil
		case said != "":
			r.Report(door.Step{Kind: door.Said, Text: said})
		}
		results, err := r.callAll(ctx, reply.Calls)
		if err != nil {
			return err
		}
		next = core.Message{Results: results}
	}
}

// news is what the providers give that the model has not been told yet.
func (r *Run) news(ctx context.Context) (string, error) {
	provided, err := r.Agent.Provide(ctx, nil)
	if err != nil {
		return "", err
	}
	now := map[string]string{}
	var news strings.Builder
	for _, p := range provided {
		now[p.Name] = p.Text
		if p.Text != r.told[p.Name] {
			fmt.Fprintf(&news, "[%s]\n%s\n\n", p.Name, clip(p.Text))
		}
	}
	for name := range r.told {
		if _, still := now[name]; !still {
			fmt.Fprintf(&news, "[%s]\nNot available now; do not rely on what it said before.\n\n", name)
		}
	}
	r.told = now
	return news.String() + fmt.Sprintf("%d of %d steps are left.", r.goal.Steps-r.steps, r.goal.Steps), nil
}

// callAll stops at the first call that fails: the later ones counted on it.
func (r *Run) callAll(ctx context.Context, calls []core.ToolCall) ([]core.ToolResult, error) {
	results := make([]core.ToolResult, len(calls))
	for i, call := range calls {
		if i > 0 && results[i-1].Failed {
			results[i] = core.ToolResult{ID: call.ID, Failed: true, Text: "Not run, because an earlier call did not succeed."}
			continue
		}
		r.steps++
		if r.steps > r.goal.Steps {
			return nil, core.Errorf(core.Limited, "the agent used up its %d steps before it finished", r.goal.Steps)
		}
		text, err := r.call(ctx, call)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if err != nil {
			text = err.Error()
		}
		results[i] = core.ToolResult{ID: call.ID, Failed: err != nil, Text: clip(text)}
	}
	return results, nil
}
