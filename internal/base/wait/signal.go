package wait

import (
	"context"
	"sync"
)

// Signal wakes everyone who waits for the next change of something. Take Next
// before reading that thing, and no change is missed.
type Signal struct {
	mu sync.Mutex
	ch chan struct{}
}

// Next returns a channel that the next Fire closes.
func (s *Signal) Next() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ch == nil {
		s.ch = make(chan struct{})
	}
	return s.ch
}

// Fire never blocks.
func (s *Signal) Fire() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ch != nil {
		close(s.ch)
		s.ch = nil
	}
}

// Nudge wakes the one reader of a channel with room for one, without blocking.
func Nudge(ch chan struct{}) {
	select {
	case ch <- struct{}{}:
	default:
	}
}

// Until returns a context that also ends, with the same cause, when other does.
func Until(ctx, other context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	stop := context.AfterFunc(other, func() { cancel(context.Cause(other)) })
	return ctx, func() {
		stop()
		cancel(nil)
	}
}

// Group is a [sync.WaitGroup] that starts nothing once it is being waited for.
type Group struct {
	mu     sync.Mutex
	closed bool
	group  sync.WaitGroup
}

// Add counts one piece of work, unless the group is closed.
func (g *Group) Add() (done func(), ok bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if !g.closed {
		g.group.Add(1)
	}
	return g.group.Done, !g.closed
}

// Go runs f in a goroutine, unless the group is closed.
func (g *Group) Go(f func()) {
	if done, ok := g.Add(); ok {
		go func() {
			defer done()
			f()
		}()
	}
}

// Close waits for the work that has been counted.
func (g *Group) Close() {
	g.mu.Lock()
	g.closed = true
	g.mu.Unlock()
	g.group.Wait()
}
