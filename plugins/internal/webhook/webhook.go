// Package webhook posts a signed message when a request waits or ends.
//
// Messages are stored until the receiver takes them, and are sent at least
// once. Of the runtimes that share a store, one sends at a time.
package webhook

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/plugins/internal/channel"
)

type settings struct {
	URL           string           `json:"url,omitempty" jsonschema:"Where messages are posted"`
	SigningSecret string           `json:"signing_secret,omitempty" jsonschema:"The name of the secret that signs them"`
	Events        []core.EventKind `json:"events,omitempty" jsonschema:"Which are sent; both if left out"`
	Screens       bool             `json:"screens,omitempty" jsonschema:"Also send the phone's screen, and text read from it"`
}

type plugin struct{ outbox atomic.Pointer[outbox] }

var _ interface {
	core.Conditional
	core.TableOwner
	core.Starter
	core.Subscriber
	core.WorkerOwner
	core.StatusReporter
} = (*plugin)(nil)

// New returns the plugin, which stays dormant until it has a URL.
func New() core.Plugin { return &plugin{} }

func (*plugin) Info() core.Info {
	schema := core.SchemaOf[settings]()
	schema.Properties["events"].Items.Enum = []any{string(core.RequestWaiting), string(core.RequestSettled)}
	return core.Info{
		Name: "webhook", DisplayName: "Webhook", Description: "Posts a signed message when a request waits or ends", Settings: schema,
		Priority: -10, // first to load and last to stop, so that it hears of what the others ask meanwhile
	}
}

func (*plugin) Capabilities() []core.Capability { return nil }

func (*plugin) Condition(setup core.Setup) error {
	var s settings
	if err := setup.Decode(&s); err != nil || s.URL != "" {
		return err
	}
	return errors.New("set url and signing_secret under plugins.webhook in the config")
}

func (*plugin) Tables() []core.Table { return []core.Table{outboxTable} }

func (p *plugin) Start(ctx context.Context, runtime core.Runtime) error {
	o := &outbox{tables: runtime.Tables, log: runtime.Log}
	if err := runtime.Decode(&o.settings); err != nil {
		return err
	}
	if err := channel.CheckURL(o.URL); err != nil {
		return err
	}
	if o.SigningSecret == "" {
		return errors.New("set signing_secret to the name of a secret; messages are never sent unsigned")
	}
	secret, err := channel.Secret(runtime.Setup, "signing_secret", o.SigningSecret)
	if err != nil {
		return err
	}
	if o.key, err = parseKey(secret); err != nil {
		return err
	}
	doors, err := core.Lookup[door.Doors](runtime.Services)
	if err != nil {
		return err
	}
	o.journal = doors.Operator(door.Person{Name: "webhook", Role: core.Viewer})
	if o.tasks, err = core.Lookup[core.Tasks](runtime.Services); err != nil {
		return err
	}
	p.outbox.Store(o)
	return o.resume(ctx)
}

// Subscriptions hear only of this runtime's own requests, so each is told once.
func (p *plugin) Subscriptions() []core.Subscription {
	add := func(ctx context.Context, e core.Event) error { return p.outbox.Load().add(ctx, e) }
	return []core.Subscription{{Kind: core.RequestWaiting, Handle: add}, {Kind: core.RequestSettled, Handle: add}}
}

func (p *plugin) Workers() []core.Worker {
	return []core.Worker{{Name: delivery.Worker, Run: func(ctx context.Context, _ *core.Call, _ core.TaskSpec) (time.Duration, error) {
		return 0, p.outbox.Load().drain(ctx)
	}}}
}

func (p *plugin) Status(context.Context, *core.Call) (core.Status, error) {
	if trouble := p.outbox.Load().trouble.String(); trouble != "" {
		return core.Status{Message: fmt.Sprintf("the last message was not taken: %s", trouble)}, nil
	}
	return core.Status{Ready: true}, nil
}
