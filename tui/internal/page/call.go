package page

import (
	"context"

	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/tui/internal/phoneview"
)

// Do calls the runtime off the loop, and hands done the answer on it.
func Do[T any](env *Env, call func(context.Context) (T, error), done func(T, error)) {
	env.Go(func(ctx context.Context) func() {
		answer, err := call(ctx)
		return func() { done(answer, err) }
	})
}

// Try is [Do] for a call whose error is only to be shown.
func Try[T any](env *Env, call func(context.Context) (T, error), then func(T)) {
	Do(env, call, func(answer T, err error) {
		if err != nil {
			env.Fail(err)
			return
		}
		then(answer)
	})
}

// Tell calls the runtime off the loop, and toasts success or the error.
func (e *Env) Tell(success string, call func(context.Context) error) {
	Try(e, func(ctx context.Context) (string, error) { return success, call(ctx) }, e.Toast)
}

// Latest makes calls of which only the last one's answer counts.
type Latest[T any] struct{ asked, answered int }

// Do is as [Do], but drops the answer if another call has been made since.
func (l *Latest[T]) Do(env *Env, call func(context.Context) (T, error), done func(T, error)) {
	l.asked++
	asked := l.asked
	Do(env, call, func(answer T, err error) {
		if asked == l.asked {
			l.answered = asked
			done(answer, err)
		}
	})
}

// Busy reports whether the last call is still unanswered.
func (l *Latest[T]) Busy() bool { return l.answered != l.asked }

// Serial keeps one call in flight, however often it is asked for.
type Serial[T any] struct {
	busy bool
	next func()
}

// Do is as [Do], but waits for the call in flight. Of those that wait, only the last is made.
func (s *Serial[T]) Do(env *Env, call func(context.Context) (T, error), done func(T, error)) {
	if s.busy {
		s.next = func() { s.Do(env, call, done) }
		return
	}
	s.busy = true
	Do(env, call, func(answer T, err error) {
		next := s.next
		s.busy, s.next = false, nil
		done(answer, err)
		if next != nil {
			next()
		}
	})
}

// Look reads a phone's screen. It blocks, so call it off the loop.
func (e *Env) Look(ctx context.Context, device string) (*phoneview.Picture, error) {
	snapshot, err := e.Operator.Look(ctx, door.Looking{Device: device, Picture: true})
	if err != nil {
		return nil, err
	}
	return phoneview.Load(snapshot), nil
}

// Plugins lists the plugins without their status. It blocks, so call it off the loop.
func (e *Env) Plugins(ctx context.Context) ([]door.Plugin, error) {
	return e.Operator.Plugins(ctx, door.PluginQuery{})
}
