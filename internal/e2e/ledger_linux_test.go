package e2e

import (
	"context"
	"fmt"
	"sync"
	"testing"

	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/internal/doors/api"
)

// tap names one request: a point of one phone's pad.
type tap struct {
	device string
	n      int
}

func (k tap) params() string {
	x, y := padPoint(k.n)
	return fmt.Sprintf(`{"x":%d,"y":%d}`, x, y)
}

func tapOf(t testing.TB, req core.Request) tap {
	at := decode[struct{ X, Y int }](t, string(req.Params))
	return tap{req.Device, padNumber(at.X, at.Y)}
}

// refused says which taps the operators deny.
func (k tap) refused() bool { return k.n%10 == 3 }

// ledger is what the clients and the phones saw, to be held against the journal.
type ledger struct {
	t testing.TB

	mu       sync.Mutex
	approved map[tap]bool            // an approval was sent, whether or not it was answered
	decided  map[tap][]core.Decision // those that were acknowledged
	told     map[tap]core.Request    // the ID and the ending that the agent was given
	inputs   map[tap]int
}

func newLedger(t testing.TB) *ledger {
	return &ledger{t: t, approved: map[tap]bool{}, decided: map[tap][]core.Decision{}, told: map[tap]core.Request{}, inputs: map[tap]int{}}
}

func (l *ledger) with(f func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	f()
}

func (l *ledger) ended() (count int) {
	l.with(func() { count = len(l.told) })
	return count
}

// watch counts a phone's inputs, and then calls after.
func (l *ledger) watch(phone *sim.Phone, after func(tap)) {
	serial := phone.Serial()
	phone.OnInput(func(in sim.Input) {
		k := tap{serial, padNumber(in.X, in.Y)}
		l.with(func() {
			if l.inputs[k]++; !l.approved[k] {
				l.t.Errorf("%v reached the phone unapproved", k)
			}
		})
		after(k)
	})
}

// operate decides whatever waits, until ctx ends. A verdict that is lost is given again at the next Sync.
func (l *ledger) operate(ctx context.Context, o *api.Operator) {
	var deciding sync.WaitGroup
	defer deciding.Wait()
	hands := make(chan struct{}, 8)
	for ctx.Err() == nil {
		_ = o.Watch(ctx, door.Watching{Attending: true}, func(e door.Event) { // an outage ends it, and it is begun again
			if e.Request != nil {
				e.Open = append(e.Open, *e.Request)
			}
			for _, req := range e.Open {
				if req.State == core.Pending {
					hands <- struct{}{}
					deciding.Go(func() {
						l.decide(ctx, o, req)
						<-hands
					})
				}
			}
		})
		pause(ctx)
	}
}

func (l *ledger) decide(ctx context.Context, o *api.Operator, req core.Request) {
	k := tapOf(l.t, req)
	l.with(func() { l.approved[k] = !k.refused() })
	for ctx.Err() == nil {
		decided, err := o.Decide(ctx, door.Verdict{ID: req.ID, Revision: req.Revision, Approve: !k.refused()})
		if err == nil {
			l.with(func() { l.decided[k] = append(l.decided[k], *decided.Decision) })
		}
		if !passing(err) {
			return
		}
		pause(ctx)
	}
}

// audit holds the journal against all that was seen, and counts the endings.
func (l *ledger) audit(o *api.Operator, total int) map[core.State]int {
	t, ctx := l.t, l.t.Context()
	l.mu.Lock()
	defer l.mu.Unlock()
	endings, recorded := map[core.State]int{}, map[tap]bool{}
	for q := (core.Query{Limit: 500, Capability: "android.tap"}); ; {
		page := must(o.Requests(ctx, q))(t)
		if len(page) == 0 {
			break
		}
		q.After = page[len(page)-1].ID
		for _, req := range page {
			k := tapOf(t, req)
			if recorded[k] {
				t.Errorf("%v has two requests", k)
			}
			recorded[k] = true
			endings[req.State]++
			l.auditOne(k, req)
		}
	}
	if len(recorded) != total || len(l.told) != total {
		t.Errorf("the journal has %d requests, and the agents heard the end of %d, want %d", len(recorded), len(l.told), total)
	}
	if v := must(o.Verify(ctx))(t); len(v.Problems) > 0 {
		t.Errorf("the journal does not verify: %q", v.Problems)
	}
	return endings
}

func (l *ledger) auditOne(k tap, req core.Request) {
	fail := func(format string, args ...any) {
		l.t.Errorf("%v is %s (%s), but %s", k, req.State, req.Error, fmt.Sprintf(format, args...))
	}
	switch inputs := l.inputs[k]; {
	case req.State == core.Succeeded && inputs == 1, req.State == core.Unknown && inputs <= 1, req.State == core.Denied && k.refused() && inputs == 0:
	case req.State == core.Stale && inputs == 0: // after a restart, what an agent last saw is not known
	default:
		fail("the phone received it %d times", inputs)
	}
	if told := l.told[k]; told.ID != req.ID || told.State != req.State {
		fail("it is %s, and its agent was told that %s is %s", req.ID, told.ID, told.State)
	}
	for _, d := range l.decided[k] {
		if req.Decision == nil || req.Decision.By != d.By || req.Decision.Approved != d.Approved {
			fail("its decision is %+v, and %+v was acknowledged", req.Decision, d)
		}
	}
}
