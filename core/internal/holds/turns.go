package holds

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/internal/ledger"
	"github.com/tapgate/tapgate/core/internal/session"
	"github.com/tapgate/tapgate/internal/core/config"
)

// waiterPatience is how long a waiter keeps its place without asking again.
const waiterPatience = 4 * ledger.RetryEvery

var errTaken = errors.New("the phone has another holder")

// Turns lets agents take turns at a phone's screen. A turn is a lease that an agent gets
// by using the screen. It ends when the agent rests, and is renewed only while nobody waits.
//
// Only the runtime beside a phone gives turns, so who is busy and who waits is kept
// in memory, and a stored turn that this runtime did not give holds nobody.
type Turns struct {
	holds  *Holds
	config func() *config.Config
	phones sync.Map // device ID to *turn
}

// NewTurns returns the turns of one runtime's phones.
func NewTurns(h *Holds, config func() *config.Config) *Turns { return &Turns{holds: h, config: config} }

// turn is who has one phone's screen, and who waits for it.
type turn struct {
	holder atomic.Pointer[activity]

	mu      sync.Mutex // held while the phone's lease is read and written
	waiting []activity // first come first
}

// activity is when a session was last heard from.
type activity struct {
	name, session string
	at            time.Time
}

func (t *Turns) at(device string) *turn {
	r, _ := t.phones.LoadOrStore(device, &turn{})
	return r.(*turn)
}

// Await returns a [Hold] until a request may have the screen, and then makes it its agent's turn.
// A detached request waits like any other, but nobody waits on its agent, so it takes no turn.
func (t *Turns) Await(ctx context.Context, req core.Request) error { return t.take(ctx, req, true) }

// Offer makes it the turn of a request's agent if the phone is free.
func (t *Turns) Offer(ctx context.Context, req core.Request) { _ = t.take(ctx, req, false) }

func (t *Turns) take(ctx context.Context, req core.Request, wait bool) error {
	c, longest := session.Of(req), t.config().Turns.Longest
	if c.IsOperator() || longest == 0 {
		return nil
	}
	r, me := t.at(req.Device), activity{c.Name, c.Session(), time.Now()}
	r.mu.Lock()
	defer r.mu.Unlock()
	held, found, err := t.holds.leases.Get(ctx, req.Device)
	if err != nil {
		return Unreadable(err)
	}
	r.forgetGone()
	ahead := me
	switch holder := r.holder.Load(); {
	case found && !held.Turn:
		return nil // a lease that was asked for is [Holds.Check]'s business
	case found && holder != nil && holder.session == held.Session:
		ahead = *holder
		if ahead.session == me.session {
			return nil
		}
	case len(r.waiting) > 0:
		ahead = r.waiting[0]
	}
	if ahead.session != me.session {
		if wait {
			r.queue(me)
		}
		note := fmt.Sprintf("%s is in the middle of a task on this phone; this runs when its turn ends, within %s", ahead.name, longest)
		return &Hold{Note: note, Yields: true}
	}
	r.waiting = r.waiting[min(1, len(r.waiting)):]
	if req.Detached {
		return nil
	}
	if err := t.write(ctx, req.Device, me, longest, func(held claim) bool { return held.Session == "" || held.Turn }); err != nil {
		return &Hold{Note: "its turn at the phone cannot be taken: " + err.Error(), Yields: true}
	}
	r.holder.Store(&me)
	return nil
}

// write gives a session the turn for d from now, if may accepts the present claim.
func (t *Turns) write(ctx context.Context, device string, to activity, d time.Duration, may func(claim) bool) error {
	mine := claim{Device: device, Name: to.name, Session: to.session, Until: ledger.Now().Add(d), Turn: true}
	return t.holds.leases.Update(ctx, device, mine.Until, func(held *claim) error {
		if !may(*held) {
			return errTaken
		}
		*held = mine
		return nil
	})
}

func (r *turn) queue(me activity) {
	if i := slices.IndexFunc(r.waiting, func(w activity) bool { return w.session == me.session }); i >= 0 {
		r.waiting[i] = me
	} else {
		r.waiting = append(r.waiting, me)
	}
}

func (r *turn) forgetGone() {
	r.waiting = slices.DeleteFunc(r.waiting, func(w activity) bool { return time.Since(w.at) > waiterPatience })
}

// Busy hears that a request is open or has just ended, so that its agent is not at rest. It never blocks.
func (t *Turns) Busy(req core.Request) {
	r := t.at(req.Device)
	if holder := r.holder.Load(); holder != nil && !req.Detached && holder.session == session.Of(req).Session() {
		r.holder.CompareAndSwap(holder, &activity{holder.name, holder.session, time.Now()})
	}
}

// Sweep ends the turns of agents that rest, and renews those that nobody waits for.
// open lists the open requests on a phone. What fails is left to the next sweep, or to lapse.
func (t *Turns) Sweep(ctx context.Context, open func(device string) []core.Request) {
	for device, r := range t.phones.Range {
		if r.(*turn).holder.Load() != nil {
			t.sweep(ctx, device.(string), r.(*turn), open(device.(string)))
		}
	}
}

func (t *Turns) sweep(ctx context.Context, device string, r *turn, open []core.Request) {
	r.mu.Lock()
	defer r.mu.Unlock()
	began, limits := time.Now(), t.config().Turns
	for _, req := range open {
		t.Busy(req)
	}
	holder := r.holder.Load()
	still := func(held claim) bool { return held.Turn && held.Session == holder.session }
	held, _, err := t.holds.leases.Get(ctx, device)
	r.forgetGone()
	switch {
	case err != nil:
	case !still(held):
		r.holder.Store(nil)
	case began.Sub(holder.at) > limits.Rest:
		r.holder.Store(nil)
		_ = t.holds.end(ctx, held)
	case len(r.waiting) == 0 && time.Until(held.Until) < limits.Longest/2:
		_ = t.write(ctx, device, *holder, limits.Longest, still)
	}
}
