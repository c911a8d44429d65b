// Package line lets one request at a time change a phone: by rank, and within a
// rank in the order in which they joined.
//
// Each phone's line has one lock, under which nothing is called.
package line

import (
	"context"
	"slices"
	"sync"

	"github.com/tapgate/tapgate/internal/base/wait"
)

// Rank says whom a request goes ahead of.
type Rank int

// The ranks, first to last.
const (
	Operator Rank = iota
	Agent
	// Deferred may wait hours for an unlocked phone, and so must not hold up those who need none.
	Deferred
)

// Lines holds a line for each phone. It is safe for concurrent use.
type Lines struct{ byDevice sync.Map }

type line struct {
	mu     sync.Mutex
	places []*Place
	holder *Place
}

// Place is one request's place in a line.
type Place struct {
	line   *line
	rank   Rank
	wake   chan struct{}
	joined bool
}

// Place returns a new place, which has not joined yet.
func (ls *Lines) Place(device string, rank Rank) *Place {
	l, _ := ls.byDevice.LoadOrStore(device, &line{})
	return &Place{line: l.(*line), rank: rank, wake: make(chan struct{}, 1)}
}

// Join puts p at the end of its rank, unless it is in the line already.
func (p *Place) Join() {
	l := p.line
	l.mu.Lock()
	defer l.mu.Unlock()
	if p.joined {
		return
	}
	at := len(l.places)
	if firstBehind := slices.IndexFunc(l.places, func(o *Place) bool { return o.rank > p.rank }); firstBehind >= 0 {
		at = firstBehind
	}
	l.places, p.joined = slices.Insert(l.places, at, p), true
}

// Take waits until the phone is p's alone, and reports whether that took a wait.
func (p *Place) Take(ctx context.Context) (waited bool, err error) {
	for l := p.line; ; waited = true {
		if ctx.Err() != nil {
			return waited, context.Cause(ctx)
		}
		p.Join()
		l.mu.Lock()
		if l.holder == nil && p.joined && l.places[0] == p {
			l.holder = p
		}
		held := l.holder == p
		l.mu.Unlock()
		if held {
			return waited, nil
		}
		select {
		case <-p.wake:
		case <-ctx.Done():
		}
	}
}

// Lend frees the phone for higher ranks, and keeps p ahead of the others.
func (p *Place) Lend() { p.release(false) }

// Leave frees the phone and gives up the place.
func (p *Place) Leave() { p.release(true) }

func (p *Place) release(leave bool) {
	l := p.line
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.holder == p {
		l.holder = nil
	}
	if leave && p.joined {
		l.places, p.joined = slices.DeleteFunc(l.places, func(o *Place) bool { return o == p }), false
	}
	if l.holder == nil && len(l.places) > 0 {
		wait.Nudge(l.places[0].wake)
	}
}
