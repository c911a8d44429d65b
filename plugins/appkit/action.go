package appkit

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/schema"
)

// Default rate limits. The config's "limits" overrides them.
var (
	// Messaging suits a commit that reaches other people.
	Messaging = core.RateLimit{Limit: 30, Per: time.Hour}
	// Unlimited suits a commit that affects only the phone's owner.
	Unlimited = core.RateLimit{}
)

// Plan is what an action would do with its parameters.
type Plan struct {
	// Summary is the effect in plain words. If it or the Details would read
	// otherwise by the time that the plan runs, the request is stale.
	Summary  string
	Details  []string
	Warnings []string
	// Resolved is what rules match, as in [core.Intent]. [Recipient.Resolved] gives it for a number.
	Resolved map[string][]string
	// To names whom it reaches, such as a message's recipient.
	To string
	// Context, if set, reads what helps the operator to decide, such as the last
	// messages of a chat. No agent is given it, and its failure fails nothing else.
	Context func() []core.Fact
	// Risk raises the action's risk for this call.
	Risk core.Risk
	// UsesScreen makes this call of a headless action wait for an awake, unlocked phone.
	UsesScreen bool
	// Private makes this call ask on a locked phone, as [Action.Private] does for every call.
	Private bool
	// App is the package that rules are matched against, if not the plugin's own.
	App string
	// Replaces is what it would overwrite or remove, as in [core.Intent].
	Replaces string
	// Undo takes it back. If only Run can know how, it sets its result's Undo.
	Undo *core.Undo
	// Run need not check the session: a failure there outranks what it returns.
	Run func() (core.Result, error)
}

func (p Plan) binding() string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q", p.Summary, p.Details))
	return fmt.Sprintf("%x", sum[:12])
}

func (p Plan) context(s *Session) []core.Fact {
	if p.Context == nil || s.Err() != nil {
		return nil
	}
	const patience = 15 * time.Second
	defer time.AfterFunc(patience, func() { s.Fail(fmt.Errorf("the phone took over %v", patience)) }).Stop()
	facts := p.Context()
	if s.Err() != nil { // a part could pass for the whole
		return []core.Fact{{Label: "Could not be read", Text: s.Err().Error()}}
	}
	return facts
}

// None is the parameters of an action that takes none.
type None struct{}

// Action is one thing that agents may ask of an [App].
type Action struct {
	capability core.Capability
	aliases    []string
	private    bool
	plan       func(*Session) (Plan, error)
}

// Act declares an action that moves about the app and needs no approval. P's
// fields take the tags of [core.SchemaOf], and default:"20", range:"1 100" (of
// a number, or a text's length) and enum:"on off". Required text may not be blank.
//
// planner checks the parameters and resolves what they name. It may only read
// the phone, and is called again just before its plan runs.
func Act[P any](name, description string, planner func(*Session, P) (Plan, error)) Action {
	plan := func(s *Session) (Plan, error) {
		var params P
		if err := json.Unmarshal(s.Params, &params); err != nil {
			return Plan{}, core.Errorf(core.Invalid, "parameters of %s: %v", name, err)
		}
		if err := refuseBlank(params); err != nil {
			return Plan{}, err
		}
		return planner(s, params)
	}
	return Action{capability: core.Capability{Name: name, Description: description, Parameters: schema.Of[P]()}, plan: plan}
}

// Read declares an action that changes nothing and does not use the screen.
func Read[P any](name, description string, planner func(*Session, P) (Plan, error)) Action {
	a := Act(name, description, planner).Headless()
	a.capability.Risk = core.Read
	return a
}

// Commit declares an action that needs approval.
func Commit[P any](name, description string, limit core.RateLimit, planner func(*Session, P) (Plan, error)) Action {
	a := Act(name, description, planner)
	a.capability.RequiresApproval, a.capability.RateLimit = true, limit
	return a
}

// Headless lets the action run on a locked phone, and without the app.
func (a Action) Headless() Action { a.capability.Headless = true; return a }

// Private marks an action that reads the person's own data, so that it asks on a locked phone.
func (a Action) Private() Action { a.private = true; return a }

// Timeout replaces the two minutes that the action may run.
func (a Action) Timeout(d time.Duration) Action { a.capability.Timeout = d; return a }

// Also offers the action under a second name, with rules and limits of its own.
func (a Action) Also(name string) Action { a.aliases = append(slices.Clip(a.aliases), name); return a }

// Keywords help a search to find the action. They have spaces between them.
func (a Action) Keywords(words string) Action {
	a.capability.Keywords = strings.Fields(words)
	return a
}

// Example shows an agent one use. params is JSON.
func (a Action) Example(goal, params string) Action {
	a.capability.Examples = append(slices.Clip(a.capability.Examples), core.Example{Goal: goal, Params: json.RawMessage(params)})
	return a
}

func (a Action) capabilities(app *App) []core.Capability {
	c := a.capability
	c.Prepare = func(ctx context.Context, call *core.Call) (core.Intent, error) {
		s := app.session(ctx, call)
		defer s.stop(nil)
		p, err := a.planOn(s)
		return core.Intent{
			Summary: p.Summary, Details: p.Details, Warnings: p.Warnings, Resolved: p.Resolved, To: p.To, Context: p.context(s),
			Risk: p.Risk, UsesScreen: p.UsesScreen, Private: a.private || p.Private, App: cmp.Or(p.App, s.pkg), Binding: p.binding(),
			Replaces: p.Replaces,
		}, err
	}
	c.Run = func(ctx context.Context, call *core.Call) (core.Result, error) {
		s := app.session(ctx, call)
		defer s.stop(nil)
		return a.run(s)
	}
	all := []core.Capability{c}
	for _, alias := range a.aliases {
		c.Name, c.Description = alias, "Another name for "+app.Name+"."+a.capability.Name+"."
		c.Keywords, c.Examples = nil, nil
		all = append(all, c)
	}
	return all
}

func (a Action) planOn(s *Session) (Plan, error) {
	if !a.capability.Headless {
		s.requireInstalled()
	}
	if s.Err() != nil {
		return Plan{}, s.Err()
	}
	p, err := a.plan(s)
	s.Fail(err)
	return p, s.Err()
}

func (a Action) run(s *Session) (core.Result, error) {
	p, err := a.planOn(s)
	if err != nil {
		return core.Result{}, err
	}
	if p.binding() != s.Intent.Binding || !maps.EqualFunc(p.Resolved, s.Intent.Resolved, slices.Equal) {
		return core.Result{}, fmt.Errorf("%w: it would now be to %s; propose it again", core.ErrStale, p.Summary)
	}
	var result core.Result
	// The approval is taken before the first step and kept in a context of its
	// own, so that no step on the way can spend it.
	run := func(approval context.Context) (err error) {
		s.approval = approval
		result, err = p.Run()
		s.Fail(err)
		return s.Err()
	}
	if a.capability.RequiresApproval || p.Risk == core.Commit {
		err = s.Phone.Commit(s.ctx, p.Summary, run)
	} else {
		err = run(nil)
	}
	if err != nil {
		return core.Result{}, err
	}
	result.Undo = cmp.Or(result.Undo, p.Undo)
	return result, nil
}
