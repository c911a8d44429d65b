// Package notes is an example plugin: a notebook that agents and the operator
// share. It uses most of the optional parts of the contract; a real plugin
// takes only those that it needs.
package notes

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
)

// Plugin is the notebook's plugin.
type Plugin struct {
	// A reload runs Start again, perhaps while a capability is still running.
	started atomic.Pointer[started]
}

// started is what the plugin keeps of its runtime.
type started struct {
	core.Runtime
	settings
	book *Notebook
}

type settings struct {
	LowBattery int `json:"low_battery,omitempty" jsonschema:"The heartbeat notes a battery below this percentage"`
}

// An optional interface that is misspelt is silently left out, unless it is checked like this.
var _ interface {
	core.TableOwner
	core.ServiceOwner
	core.Starter
	core.StatusReporter
	core.ProviderOwner
	core.EvaluatorOwner
	core.Subscriber
	core.Heartbeater
	core.WorkerOwner
	core.RouteOwner
} = (*Plugin)(nil)

// New returns the plugin.
func New() *Plugin { return &Plugin{} }

// Info names the plugin and gives the schema of its settings.
func (*Plugin) Info() core.Info {
	schema := core.SchemaOf[settings]()
	schema.Properties["low_battery"].Default = json.RawMessage("20")
	return core.Info{Name: "notes", DisplayName: "Notes", Description: "A notebook shared by agents and the operator", Settings: schema}
}

// Start is the last hook: the tables and the services are ready.
func (p *Plugin) Start(_ context.Context, runtime core.Runtime) error {
	s := &started{Runtime: runtime}
	err := runtime.Decode(&s.settings)
	if err == nil {
		s.book, err = core.Lookup[*Notebook](runtime.Services)
	}
	p.started.Store(s)
	return err
}

type addParams struct {
	Text          string `json:"text"`
	RemindSeconds int    `json:"remind_seconds,omitempty" jsonschema:"Show it to the operator after this long"`
}

// Capabilities need no phone here; see the built-in plugins for some that do.
func (p *Plugin) Capabilities() []core.Capability {
	add := core.SchemaOf[addParams]()
	add.Properties["text"].MinLength, add.Properties["text"].MaxLength = new(1), new(maxNote)
	add.Properties["remind_seconds"].Minimum, add.Properties["remind_seconds"].Maximum = new(0.0), new(365*24*3600.0)
	return []core.Capability{{
		Name: "add", Description: "Write a note", Parameters: add, NoDevice: true,
		Similes: []string{"remember", "jot down"}, Keywords: []string{"memo", "reminder"},
		Examples:  []core.Example{{Goal: "keep the parking spot", Params: json.RawMessage(`{"text":"Level 3, row F"}`)}},
		RateLimit: core.RateLimit{Limit: 60, Per: time.Hour},
		Run:       core.WithParams(p.add),
	}, {
		Name: "clear", Description: "Delete every note, if the operator agrees", NoDevice: true,
		Run: p.clear,
	}}
}

func (p *Plugin) add(ctx context.Context, call *core.Call, params addParams) (core.Result, error) {
	s := p.started.Load()
	note, err := s.book.Add(ctx, call.Request.Agent, params.Text)
	if err != nil {
		return core.Result{}, err
	}
	s.Emit("added", note)
	if params.RemindSeconds > 0 {
		err = s.remindOf(ctx, note, time.Duration(params.RemindSeconds)*time.Second)
	}
	return core.Result{Text: "Noted.", Data: note, LogEntry: "noted " + note.ID}, err
}

func (p *Plugin) clear(ctx context.Context, call *core.Call) (core.Result, error) {
	// Notes written while the operator thinks are not the ones asked about.
	asked := time.Now()
	if _, err := call.Ask(ctx, core.ApproveOrDeny("Delete every note?")); err != nil {
		return core.Result{}, err
	}
	n, err := p.started.Load().book.Remove(ctx, core.Filter{Column: "at", Op: core.Lte, Value: asked})
	return core.Result{Text: fmt.Sprintf("Notes deleted: %d.", n)}, err
}

// Status asks the policy whether the notebook is of any use.
func (p *Plugin) Status(ctx context.Context, call *core.Call) (core.Status, error) {
	policy, err := core.Lookup[door.Policy](p.started.Load().Services)
	if err != nil {
		return core.Status{}, err
	}
	ruling, err := policy.Explain(ctx, door.Case{Capability: "notes.add", Agent: call.Request.Agent})
	if ruling.Effect == core.Deny {
		return core.Status{Message: "notes.add is denied by " + ruling.By}, err
	}
	return core.Status{Ready: true}, err
}

// Providers put the latest notes in front of every agent.
func (p *Plugin) Providers() []core.Provider {
	return []core.Provider{{
		Name: "latest", Description: "The latest notes", Dynamic: true,
		Get: func(ctx context.Context, _ *core.Call) (core.Provided, error) {
			notes, err := p.started.Load().book.Latest(ctx, 10)
			var text strings.Builder
			for _, note := range notes {
				fmt.Fprintf(&text, "%s noted %q\n", note.Author, note.Text)
			}
			return core.Provided{Text: text.String(), Data: notes}, err
		},
	}}
}

// Evaluators make an agent remember why a person said no.
func (*Plugin) Evaluators() []core.Evaluator {
	return []core.Evaluator{{
		Name: "lessons", AlwaysRun: true,
		Validate: func(turn core.Turn) bool {
			r := turn.Request
			return r != nil && r.State == core.Denied && r.Decision != nil && r.Decision.Kind == core.ByOperator && r.Decision.Reason != ""
		},
		Run: func(_ context.Context, turn core.Turn) ([]string, error) {
			return []string{fmt.Sprintf("The person denied %s: %s", turn.Request.Capability, turn.Request.Decision.Reason)}, nil
		},
	}}
}
