package registry

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/tapgate/tapgate/internal/base/contain"
)

// How long a plugin's code may take.
const (
	loadLimit   = 30 * time.Second // each phase
	stopLimit   = 5 * time.Second
	peekLimit   = 20 * time.Second // a status or a provider
	handleLimit = time.Minute      // an event, an evaluator, a route or a task's gate
	workLimit   = 10 * time.Minute // a task without a phone, or a model's answer
)

// guard runs a plugin's code. It returns when f does, when f panics, or when
// the limit or ctx ends, and then leaves f behind.
func guard[T any](ctx context.Context, log *slog.Logger, limit time.Duration, f func(context.Context) (T, error)) (T, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("it did not finish within %v", limit))
	defer cancel()
	select {
	case out := <-contain.Go(func() (T, error) { return f(ctx) }):
		if p, ok := errors.AsType[*contain.Panic](out.Err); ok {
			log.Error("a plugin panicked", "panic", p.Value, "stack", p.Stack)
		}
		if out.Err != nil && ctx.Err() != nil {
			out.Err = context.Cause(ctx)
		}
		return out.Value, out.Err
	case <-ctx.Done():
		var none T
		return none, context.Cause(ctx)
	}
}

// attempt is [guard] for code that returns only an error.
func attempt(ctx context.Context, log *slog.Logger, limit time.Duration, f func(context.Context) error) error {
	_, err := guard(ctx, log, limit, func(ctx context.Context) (struct{}, error) { return struct{}{}, f(ctx) })
	return err
}
