package registry

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
)

// startService lets the plugin go on without a service that does not start.
func (p *loaded) startService(declared core.Service, resources core.Resources) {
	value, err := guard(p.life, p.log(), loadLimit, func(ctx context.Context) (any, error) { return declared.Start(ctx, resources) })
	if err != nil {
		p.log().Warn("a service did not start", "service", declared.Name, "error", err)
		p.serviceStates = append(p.serviceStates, door.Part{Name: declared.Name, State: "failed", Error: err.Error()})
		return
	}
	p.serviceStates = append(p.serviceStates, door.Part{Name: declared.Name, State: "running"})
	if declared.Stop != nil {
		p.cleanups = append(p.cleanups, func(ctx context.Context) error { return declared.Stop(ctx, value) })
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.services = append(p.services, value)
}

func (s *slot) runningServices() []any {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.services
}

// servicesFor is what one plugin can look up.
func (l *loader) servicesFor(p *loaded) core.Services {
	own := []any{approvals{l.Host, p.info.Name}, taskList{l.tasks, p}, models{l.plugins}, explainer{l.Host}, doors{l.Host}}
	return func(yield func(any) bool) {
		all := slices.Clone(own)
		for _, s := range l.plugins.all() {
			all = append(all, s.runningServices()...)
		}
		slices.Values(all)(yield)
	}
}

// doors hides all else that the host can do.
type doors struct{ door.Doors }

type explainer struct{ host Host }

func (e explainer) Explain(ctx context.Context, c door.Case) (core.Ruling, error) {
	return e.host.Operator(door.Person{Name: "plugin", Role: core.Viewer}).Explain(ctx, c)
}

const questionName = "ask_operator"

// question is a [core.Question] with all its fields in JSON.
type question struct {
	Title   string        `json:"title"`
	Options []string      `json:"options,omitempty"`
	Timeout time.Duration `json:"timeout,omitempty"`
	Roles   []core.Role   `json:"roles,omitempty"`
}

var questionSchema = sync.OnceValue(core.SchemaOf[question])

// readQuestions gives a plugin that can look up services a request to ask in.
func (p *loaded) readQuestions() error {
	if _, starts := p.plugin.(core.Starter); !starts && len(p.declaredServices) == 0 {
		return nil
	}
	return p.add(&p.internal, core.Capability{
		Name: questionName, Parameters: questionSchema(), Risk: core.Read, NoDevice: true,
		Prepare: p.onlyOwn(p.info.DisplayName + " has a question"),
		Run: core.WithParams(func(ctx context.Context, call *core.Call, q question) (core.Result, error) {
			answer, err := call.Ask(ctx, core.Question(q))
			return core.Result{Text: answer}, err
		}),
	})
}

// onlyOwn returns a Prepare that refuses all but the plugin's own background work.
func (p *loaded) onlyOwn(summary string) func(context.Context, *core.Call) (core.Intent, error) {
	return func(_ context.Context, call *core.Call) (core.Intent, error) {
		if own := peerOf(p.info.Name); call.Request.Channel != own.Channel || call.Request.Agent != own.Name {
			return core.Intent{}, core.Errorf(core.Forbidden, "%s is only run by its own plugin", call.Request.Capability)
		}
		return core.Intent{Summary: summary}, nil
	}
}

type approvals struct {
	host   Host
	plugin string
}

func (a approvals) Ask(ctx context.Context, q core.Question) (string, error) {
	params, err := json.Marshal(question(q))
	if err != nil {
		return "", err
	}
	req, err := proposeAndWait(ctx, a.host.Agent(peerOf(a.plugin)), door.Proposal{Capability: a.plugin + "." + questionName, Params: params})
	switch {
	case err != nil:
		return "", err
	case req.State == core.Denied:
		return "", core.Errorf(core.Forbidden, "%s", req.Error)
	case req.State != core.Succeeded || req.Result == nil:
		return "", errors.New(req.Error)
	}
	return req.Result.Text, nil
}
