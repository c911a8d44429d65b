package gate

import (
	"context"
	"encoding/json"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/internal/cluster"
)

// errand is a call that only the runtime beside a phone can answer. That
// runtime opens its own door for whoever asked, so its roles and rules apply.
type errand[In, Out any] struct {
	name string
	do   func(ctx context.Context, v visit, in In) (Out, error)
}

// visitor is who stands at another runtime's door: an agent or, with a role, an operator.
type visitor struct {
	Peer door.Peer `json:"peer"`
	Role core.Role `json:"role,omitempty"`
}

// visit is a visitor at this runtime's own doors, which relay nothing further.
type visit struct {
	r *Runtime
	caller
	emit func(item any)
}

func (v visit) operator() operatorDoor {
	return v.r.localOperator(door.Person{Name: v.Name, Role: v.role, Serial: v.Serial})
}

func (v visit) proposer() door.Proposer {
	if v.isOperator() {
		return v.operator()
	}
	return proposer{v.r, v.caller}
}

type envelope[In any] struct {
	Visitor visitor `json:"visitor"`
	Input   In      `json:"input"`
}

// at does the errand at a runtime, which may be this one.
func (e errand[In, Out]) at(ctx context.Context, r *Runtime, runtime string, c caller, in In) (out Out, err error) {
	if runtime == r.id {
		return e.do(ctx, visit{r: r, caller: c}, in)
	}
	err = r.team.Ask(ctx, runtime, e.name, envelope[In]{visitor{c.Peer, c.role}, in}, &out, nil)
	return out, err
}

func (e errand[In, Out]) answer(ctx context.Context, r *Runtime, asked cluster.Errand) (any, error) {
	var got envelope[In]
	if err := json.Unmarshal(asked.Input, &got); err != nil {
		return nil, err
	}
	return e.do(ctx, visit{r, caller{got.Visitor.Peer, got.Visitor.Role}, asked.Emit}, got.Input)
}

type answerer interface {
	answer(context.Context, *Runtime, cluster.Errand) (any, error)
}

// errands are known to the other runtimes by name, so the names must not change.
var errands = map[string]answerer{}

func (r *Runtime) runErrand(ctx context.Context, asked cluster.Errand) (any, error) {
	e, known := errands[asked.Name]
	if !known {
		return nil, core.Errorf(core.Unavailable, "runtime %s is tapgate %s, which cannot do %q; upgrade it", r.id, r.opts.Version, asked.Name)
	}
	return e.answer(ctx, r, asked)
}

func newErrand[In, Out any](name string, do func(context.Context, visit, In) (Out, error)) errand[In, Out] {
	e := errand[In, Out]{name, do}
	errands[name] = e
	return e
}

// operatorErrand is a method of the operators' door.
func operatorErrand[In, Out any](name string, method func(operatorDoor, context.Context, In) (Out, error)) errand[In, Out] {
	return newErrand(name, func(ctx context.Context, v visit, in In) (Out, error) { return method(v.operator(), ctx, in) })
}

// streamErrand is a method of the operators' door that reports until ctx ends.
type streamErrand[Item any] struct {
	name   string
	method func(operatorDoor, context.Context, string, func(Item)) error
}

func newStreamErrand[Item any](name string, method func(operatorDoor, context.Context, string, func(Item)) error) streamErrand[Item] {
	newErrand(name, func(ctx context.Context, v visit, device string) (struct{}, error) {
		return struct{}{}, method(v.operator(), ctx, device, func(item Item) { v.emit(item) })
	})
	return streamErrand[Item]{name, method}
}

func (e streamErrand[Item]) follow(ctx context.Context, o operatorDoor, device string, f func(Item)) error {
	r, c := o.r, o.own.caller
	d, err := o.device(ctx, core.Operator, device)
	if err != nil {
		return err
	}
	if d.Runtime == r.id {
		return e.method(o, ctx, d.ID, f)
	}
	err = r.team.Ask(ctx, d.Runtime, e.name, envelope[string]{visitor{c.Peer, c.role}, d.ID}, new(any), func(encoded json.RawMessage) {
		var item Item
		if json.Unmarshal(encoded, &item) == nil {
			f(item)
		}
	})
	if ctx.Err() != nil {
		return nil //nolint:nilerr // ending ctx is how a caller stops following
	}
	return unsure(err)
}

type aliasing struct{ Alias, Device string }

var (
	editErrand     = operatorErrand("edit", operatorDoor.Edit)
	lookErrand     = operatorErrand("look", operatorDoor.Look)
	explainErrand  = operatorErrand("explain", operatorDoor.Explain)
	pluginsErrand  = operatorErrand("plugins", operatorDoor.Plugins)
	geometryErrand = operatorErrand("geometry", operatorDoor.CheckGeometry)
	surveyErrand   = operatorErrand("survey", operatorDoor.Survey)
	markErrand     = operatorErrand("mark", operatorDoor.Mark)
	logcatErrand   = newStreamErrand("logcat", operatorDoor.Logcat)
	touchesErrand  = newStreamErrand("touches", operatorDoor.Touches)

	proposeErrand = newErrand("propose", func(ctx context.Context, v visit, p door.Proposal) (core.Request, error) {
		return v.proposer().Propose(ctx, p)
	})
	cancelErrand = newErrand("cancel", func(ctx context.Context, v visit, id string) (core.Request, error) {
		return v.proposer().Cancel(ctx, id)
	})
	statusErrand = newErrand("plugin_status", func(ctx context.Context, v visit, device string) ([]door.Plugin, error) {
		return v.r.localAgent(v.caller).PluginStatus(ctx, device)
	})
	provideErrand = newErrand("provide", func(ctx context.Context, v visit, names []string) ([]door.Provided, error) {
		return v.r.localAgent(v.caller).Provide(ctx, names)
	})
	aliasErrand = newErrand("alias", func(ctx context.Context, v visit, a aliasing) (struct{}, error) {
		return struct{}{}, v.r.fleet.SetAlias(ctx, a.Alias, a.Device)
	})
)
