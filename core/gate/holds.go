package gate

import (
	"context"
	"time"

	"github.com/tapgate/tapgate/core"
)

const (
	maxClaim = 24 * time.Hour
	// retryEvery is how often something that sends no news is looked at again: a lock, a lapsed claim, a full disk.
	retryEvery = 500 * time.Millisecond
)

// claim is an operator's hold on the wheel, or an agent's lease.
type claim struct {
	Device string    `json:"device"`
	Name   string    `json:"name"`
	Seat   string    `json:"seat"`
	Until  time.Time `json:"until"`
}

// hold is why an approved request cannot run yet.
type hold struct {
	note string
	// yields gives up the request's place in line, since the one that it waits for needs the phone.
	yields bool
	// lasting holds end only with news, so they are not polled.
	lasting bool
}

func (h *hold) Error() string { return h.note }

var (
	heldByPause = &hold{note: "tapgate is paused; it runs when the person lets work go on", lasting: true}
	heldByLock  = &hold{note: core.NoteLocked}
)

// checkHolds returns the [hold] on a job, if there is one. An operator's own actions have none.
func (r *Runtime) checkHolds(ctx context.Context, j *job) error {
	if j.caller.isOperator() {
		return nil
	}
	unreadable := func(err error) error { return &hold{note: "the store cannot be read: " + err.Error()} }
	if paused, err := r.pause.On(ctx); err != nil {
		return unreadable(err)
	} else if paused {
		return heldByPause
	}
	if j.device == "" {
		return nil
	}
	if wheel, taken, err := r.shelves.wheels.Get(ctx, j.device); err != nil {
		return unreadable(err)
	} else if taken {
		return &hold{note: wheel.Name + " is driving this phone by hand; it runs when they let go"}
	}
	if err := r.checkLease(ctx, j); err != nil {
		return &hold{note: err.Error(), yields: true}
	}
	return nil
}

func (r *Runtime) checkLease(ctx context.Context, j *job) error {
	if !j.needsTurn() || j.caller.isOperator() {
		return nil
	}
	lease, leased, err := r.shelves.leases.Get(ctx, j.device)
	if leased && lease.Seat != j.caller.seat() {
		return leasedError(lease)
	}
	return err
}

func leasedError(lease claim) error {
	return core.Errorf(core.Conflict, "%s is leased to %s for another %s; wait, or use another phone",
		lease.Device, lease.Name, time.Until(lease.Until).Round(time.Second))
}

// lease takes, renews or with d zero returns a phone.
func (r *Runtime) lease(ctx context.Context, c caller, device string, d time.Duration) error {
	if d < 0 || d > maxClaim {
		return core.Errorf(core.Invalid, "a lease lasts up to 24h")
	}
	mine := claim{Device: device, Name: c.Name, Seat: c.seat(), Until: now().Add(d)}
	err := r.shelves.leases.Update(ctx, device, mine.Until, func(held *claim) error {
		if held.Seat != "" && held.Seat != mine.Seat {
			return leasedError(*held)
		}
		*held = mine
		return nil
	})
	if err != nil {
		return err
	}
	if d == 0 {
		return r.note(ctx, c.Name, "returned the lease of "+device)
	}
	return r.note(ctx, c.Name, "leased "+device+" for "+d.String())
}

// endure waits until a hold may have ended. news is r.holds.next(), taken before the hold was found.
func endure(ctx context.Context, t *ticket, h *hold, news <-chan struct{}) error {
	t.markWaited()
	if h.yields {
		t.turn.leave()
	} else {
		t.turn.lend()
	}
	var again <-chan time.Time
	if !h.lasting {
		again = time.After(retryEvery)
	}
	select {
	case <-news:
	case <-again:
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	return nil
}

// setNote says what a request waits for. It is only a courtesy, so a failure is let pass.
func (r *Runtime) setNote(ctx context.Context, t *ticket, note string) {
	if t.request().Note == note {
		return
	}
	_, _ = r.change(ctx, t.id, update{actor: runtimeActor, apply: func(req *core.Request) error {
		req.Note = note
		return nil
	}})
}
