package executor

import (
	"context"
	"slices"
	"sync"

	"github.com/tapgate/tapgate/internal/base/wait"
)

// line lets one request at a time change a phone, in the order in which they
// joined, within each rank.
type line struct {
	mu     sync.Mutex
	turns  []*turn
	holder *turn
}

// rank says whom a request goes ahead of.
type rank int

const (
	operatorRank rank = iota
	agentRank
	// deferredRank may wait hours for an unlocked phone, and so must not hold up those who need none.
	deferredRank
)

func (j *job) rank() rank {
	switch {
	case j.caller.IsOperator():
		return operatorRank
	case j.deferred && j.needsScreen():
		return deferredRank
	}
	return agentRank
}

// turn is one request's place in a line.
type turn struct {
	line   *line
	rank   rank
	wake   chan struct{}
	joined bool
}

func (l *line) newTurn(r rank) *turn {
	return &turn{line: l, rank: r, wake: make(chan struct{}, 1)}
}

func (t *turn) join() {
	l := t.line
	l.mu.Lock()
	defer l.mu.Unlock()
	if t.joined {
		return
	}
	at := len(l.turns)
	if firstBehind := slices.IndexFunc(l.turns, func(o *turn) bool { return o.rank > t.rank }); firstBehind >= 0 {
		at = firstBehind
	}
	l.turns, t.joined = slices.Insert(l.turns, at, t), true
}

// take waits until the phone is t's alone, and reports whether that took a wait.
func (t *turn) take(ctx context.Context) (waited bool, err error) {
	for l := t.line; ; waited = true {
		if ctx.Err() != nil {
			return waited, context.Cause(ctx)
		}
		t.join()
		l.mu.Lock()
		if l.holder == nil && t.joined && l.turns[0] == t {
			l.holder = t
		}
		held := l.holder == t
		l.mu.Unlock()
		if held {
			return waited, nil
		}
		select {
		case <-t.wake:
		case <-ctx.Done():
		}
	}
}

// lend frees the phone for higher ranks, and keeps t's place ahead of the others.
func (t *turn) lend() { t.release(false) }

// leave frees the phone and gives up t's place.
func (t *turn) leave() { t.release(true) }

func (t *turn) release(leave bool) {
	l := t.line
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.holder == t {
		l.holder = nil
	}
	if leave && t.joined {
		l.turns, t.joined = slices.DeleteFunc(l.turns, func(o *turn) bool { return o == t }), false
	}
	if l.holder == nil && len(l.turns) > 0 {
		wait.Nudge(l.turns[0].wake)
	}
}
