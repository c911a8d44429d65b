package registry

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/internal/secrets"
	"github.com/tapgate/tapgate/internal/store/kv"
)

const (
	mailboxSize  = 256
	maxMemories  = 50  // for each agent
	maxMemory    = 500 // characters
	memoriesLast = 90 * 24 * time.Hour
)

// bus hands events to the plugins' subscribers, and turns to their evaluators. It never blocks.
type bus struct {
	plugins  *catalog
	memories kv.Bucket[[]memory] // by agent, oldest first
}

// A mailbox hands things to one handler in order. When it is full, it drops them.
type mailbox[T any] struct {
	name    string
	wants   func(T) bool
	handle  func(context.Context, T) error
	queue   chan T
	dropped atomic.Int64
}

func newMailbox[T any](name string, wants func(T) bool, handle func(context.Context, T) error) *mailbox[T] {
	return &mailbox[T]{name: name, wants: wants, handle: handle, queue: make(chan T, mailboxSize)}
}

func (m *mailbox[T]) post(item T) {
	if !m.wants(item) {
		return
	}
	select {
	case m.queue <- item:
	default:
		m.dropped.Add(1)
	}
}

// deliver runs until the plugin's life ends.
func (m *mailbox[T]) deliver(s *slot) {
	log := s.log().With("handler", m.name)
	for s.life.Err() == nil {
		select {
		case <-s.life.Done():
		case item := <-m.queue:
			err := attempt(s.life, log, handleLimit, func(ctx context.Context) error { return m.handle(ctx, item) })
			if err != nil && s.life.Err() == nil {
				log.Warn("a handler failed", "error", err)
			}
			if n := m.dropped.Swap(0); n > 0 {
				log.Warn("a handler fell behind", "dropped", n)
			}
		}
	}
}

func (b *bus) readListeners(p *loaded) {
	if subscriber, ok := p.plugin.(core.Subscriber); ok {
		for _, s := range subscriber.Subscriptions() {
			wants := func(e core.Event) bool { return e.Kind == s.Kind }
			p.listeners = append(p.listeners, newMailbox(string(s.Kind), wants, s.Handle))
		}
	}
	if owner, ok := p.plugin.(core.EvaluatorOwner); ok {
		for _, e := range owner.Evaluators() {
			wants := func(t core.Turn) bool { return e.AlwaysRun || t.Request == nil || t.Request.State == core.Succeeded }
			p.evaluators = append(p.evaluators, newMailbox(e.Name, wants, func(ctx context.Context, t core.Turn) error {
				return b.evaluate(ctx, e, t)
			}))
		}
	}
}

func (p *loaded) openMailboxes() {
	for _, m := range p.listeners {
		p.handlers.Go(func() { m.deliver(p.slot) })
	}
	for _, m := range p.evaluators {
		p.handlers.Go(func() { m.deliver(p.slot) })
	}
}

// Observe is told of each state that a request enters, once.
func (b *bus) Observe(req core.Request) {
	tell := func(kind core.EventKind) { b.publish(core.Event{Kind: kind, Request: &req}) }
	switch req.State {
	case core.Pending:
		tell(core.RequestWaiting)
	case core.Approved, core.Denied:
		tell(core.RequestDecided)
	case core.Running:
		tell(core.RequestStarted)
	}
	if req.State.Settled() {
		tell(core.RequestSettled)
		b.endTurn(core.Turn{Agent: req.Agent, Request: new(secrets.ForAgent(req))}) // what it notes goes to that agent
	}
}

// DevicesChanged is told of the phones when they change.
func (b *bus) DevicesChanged(devices []core.Device) {
	b.publish(core.Event{Kind: core.DevicesChanged, Devices: devices})
}

func (b *bus) emitter(s *slot) func(string, any) {
	return func(name string, data any) {
		if s.life.Err() == nil {
			b.publish(core.Event{Kind: core.EventKind(s.config.Name + "." + name), Data: secrets.WithoutCodes(data)})
		}
	}
}

func (b *bus) publish(event core.Event) {
	for _, p := range b.plugins.running() {
		for _, m := range p.listeners {
			m.post(event)
		}
	}
}

func (b *bus) endTurn(turn core.Turn) {
	for _, p := range b.plugins.running() {
		for _, m := range p.evaluators {
			m.post(turn)
		}
	}
}

// A memory is something that an evaluator wants an agent to remember.
type memory struct {
	Text string    `json:"text"`
	At   time.Time `json:"at"`
	// Channel tells agents of one name apart. A stored memory may have none.
	Channel core.Channel `json:"channel,omitempty"`
}

func (m memory) isFor(channel core.Channel) bool { return m.Channel == "" || m.Channel == channel }

func (b *bus) evaluate(ctx context.Context, e core.Evaluator, turn core.Turn) error {
	if e.Validate != nil && !e.Validate(turn) {
		return nil
	}
	texts, err := e.Run(ctx, turn)
	if err != nil || len(texts) == 0 {
		return err
	}
	now, channel := time.Now(), core.Task // a reply is the built-in agent's
	if turn.Request != nil {
		channel = turn.Request.Channel
	}
	return b.memories.Update(ctx, turn.Agent, now.Add(memoriesLast), func(kept *[]memory) error {
		own := slices.DeleteFunc(slices.Clone(*kept), func(m memory) bool { return !m.isFor(channel) })
		for _, text := range texts {
			text = fmt.Sprintf("%.*s", maxMemory, text)
			own = append(slices.DeleteFunc(own, func(m memory) bool { return m.Text == text }), memory{text, now, channel})
		}
		others := slices.DeleteFunc(*kept, func(m memory) bool { return m.isFor(channel) })
		*kept = slices.Concat(others, own[max(0, len(own)-maxMemories):])
		return nil
	})
}
