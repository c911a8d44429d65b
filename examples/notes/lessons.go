package notes

import (
	"context"
	"fmt"
	"sync/atomic"

	"github.com/tapgate/tapgate/core"
)

// Lessons is a plugin that builds on another: it writes in the notebook when
// a request goes wrong, and has agents remember why they were refused.
type Lessons struct{ book atomic.Pointer[Notebook] }

var _ interface {
	core.Starter
	core.Subscriber
	core.EvaluatorOwner
} = (*Lessons)(nil)

// NewLessons returns the plugin.
func NewLessons() *Lessons { return &Lessons{} }

// Info has it load after the notebook, stop before it, and reload with it.
func (*Lessons) Info() core.Info {
	return core.Info{Name: "lessons", Description: "Keeps what went wrong", Dependencies: []string{"notes"}}
}

// Capabilities are none: it only listens.
func (*Lessons) Capabilities() []core.Capability { return nil }

// Start finds the other plugin's service by its type.
func (l *Lessons) Start(_ context.Context, runtime core.Runtime) error {
	book, err := core.Lookup[*Notebook](runtime.Services)
	l.book.Store(book)
	return err
}

// Subscriptions note each request whose outcome somebody should check.
func (l *Lessons) Subscriptions() []core.Subscription {
	return []core.Subscription{{Kind: core.RequestSettled, Handle: func(ctx context.Context, e core.Event) error {
		if e.Request.State != core.Unknown {
			return nil
		}
		_, err := l.book.Load().Add(ctx, "lessons", "Check how request "+e.Request.ID+" ended")
		return err
	}}}
}

// Evaluators make an agent remember why a person said no.
func (*Lessons) Evaluators() []core.Evaluator {
	return []core.Evaluator{{
		Name: "denials", AlwaysRun: true,
		Validate: func(turn core.Turn) bool {
			r := turn.Request
			return r != nil && r.State == core.Denied && r.Decision != nil && r.Decision.Kind == core.ByOperator && r.Decision.Reason != ""
		},
		Run: func(_ context.Context, turn core.Turn) ([]string, error) {
			return []string{fmt.Sprintf("The person denied %s: %s", turn.Request.Capability, turn.Request.Decision.Reason)}, nil
		},
	}}
}
