// Package notes is an example plugin: a notebook that agents and the operator
// share, and two more plugins that build on it. They show the optional parts of
// the contract; a real plugin takes only those that it needs.
package notes

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
)

// Added is the kind of event that notes.add emits. Its Data is a [Note].
const Added core.EventKind = "notes.added"

// Plugin is the notebook's plugin.
type Plugin struct {
	// A reload runs Start again, perhaps while a capability is still running.
	started atomic.Pointer[started]
}

// started is what the plugin keeps of its runtime.
type started struct {
	core.Runtime
	settings
	book  *Notebook
	tasks core.Tasks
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
	if err == nil {
		s.tasks, err = core.Lookup[core.Tasks](runtime.Services)
	}
	p.started.Store(s)
	return err
}

type wording struct {
	Text string `json:"text"`
}

type addParams struct {
	Text          string `json:"text"`
	RemindSeconds int    `json:"remind_seconds,omitempty" jsonschema:"Show it to the operator after this long"`
}

// Capabilities need no phone here; see the built-in plugins for some that do.
func (p *Plugin) Capabilities() []core.Capability {
	add, amend := core.SchemaOf[addParams](), core.SchemaOf[wording]()
	add.Properties["text"].MinLength, add.Properties["text"].MaxLength = new(1), new(maxNote)
	amend.Properties["text"] = add.Properties["text"]
	add.Properties["remind_seconds"].Minimum, add.Properties["remind_seconds"].Maximum = new(0.0), new(365*24*3600.0)
	return []core.Capability{{
		Name: "add", Description: "Write a note", Parameters: add, NoDevice: true,
		Similes: []string{"remember", "jot down"}, Keywords: []string{"memo", "reminder"},
		Examples:  []core.Example{{Goal: "keep the parking spot", Params: json.RawMessage(`{"text":"Level 3, row F"}`)}},
		RateLimit: core.RateLimit{Limit: 60, Per: time.Hour},
		Run:       core.WithParams(p.add),
	}, {
		Name: "keep", Description: "In a plan, note what the step before returned", NoDevice: true,
		Run: p.keep,
	}, {
		Name: "amend", Description: "Replace the text of the note that you last wrote", Parameters: amend, NoDevice: true,
		Run: core.WithParams(p.amend),
	}, {
		Name: "clear", Description: "Delete every note, if the owner agrees", NoDevice: true,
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
	// Working memory is the agent's connection's own.
	if err = call.Remember(ctx, "last", note.ID); err == nil && params.RemindSeconds > 0 {
		err = s.remindOf(ctx, note, time.Duration(params.RemindSeconds)*time.Second)
	}
	return core.Result{Text: "Noted.", Data: note, LogEntry: "noted " + note.ID}, err
}

func (p *Plugin) keep(ctx context.Context, call *core.Call) (core.Result, error) {
	if len(call.Previous) == 0 {
		return core.Result{}, errors.New("there is no step before this one; use it in a plan, or use notes.add")
	}
	return p.add(ctx, call, addParams{Text: fmt.Sprintf("%.*s", maxNote, call.Previous[len(call.Previous)-1].Text)})
}

func (p *Plugin) amend(ctx context.Context, call *core.Call, params wording) (core.Result, error) {
	var id string
	if _, err := call.Recall(ctx, "last", &id); err != nil {
		return core.Result{}, err
	}
	n, err := p.started.Load().book.tables.Update(ctx, "notes", params, withID(id))
	if err == nil && n == 0 {
		err = errors.New("you have no note to amend; use notes.add")
	}
	return core.Result{LogEntry: "amended " + id}, err
}

func (p *Plugin) clear(ctx context.Context, call *core.Call) (core.Result, error) {
	// Notes written while the operator thinks are not the ones asked about.
	asked := time.Now()
	question := core.ApproveOrDeny("Delete every note?")
	question.Roles, question.Timeout = []core.Role{core.Owner}, 2*time.Minute
	if _, err := call.Ask(ctx, question); err != nil {
		return core.Result{}, err
	}
	s := p.started.Load()
	n, err := s.book.Remove(ctx, core.Filter{Column: "at", Op: core.Lte, Value: asked})
	if err == nil {
		err = s.dropReminders(ctx)
	}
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

// Providers put the latest notes in front of every agent, and the rest within its reach.
func (p *Plugin) Providers() []core.Provider {
	latest := func(limit int) func(context.Context, *core.Call) (core.Provided, error) {
		return func(ctx context.Context, _ *core.Call) (core.Provided, error) {
			notes, err := p.started.Load().book.Latest(ctx, limit)
			var text strings.Builder
			for _, note := range notes {
				fmt.Fprintf(&text, "%s noted %q\n", note.Author, note.Text)
			}
			return core.Provided{Text: text.String(), Values: map[string]string{"count": fmt.Sprint(len(notes))}, Data: notes}, err
		}
	}
	return []core.Provider{
		{Name: "latest", Description: "The latest notes", Position: -10, Dynamic: true, Get: latest(10)},
		{Name: "all", Description: "The whole notebook", Private: true, Dynamic: true, Get: latest(1000)},
	}
}
