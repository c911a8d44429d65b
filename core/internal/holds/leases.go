package holds

import (
	"context"
	"errors"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/internal/ledger"
	"github.com/tapgate/tapgate/core/internal/session"
)

// CheckLease refuses an agent a phone that is leased to another.
func (h *Holds) CheckLease(ctx context.Context, c session.Caller, device string) error {
	if c.IsOperator() {
		return nil
	}
	lease, leased, err := h.leases.Get(ctx, device)
	if leased && !lease.Turn && lease.Session != c.Session() {
		return leasedError(lease)
	}
	return err
}

func leasedError(lease claim) error {
	return core.Errorf(core.Conflict, "%s is leased to %s for another %s; wait, or use another phone",
		lease.Device, lease.Name, time.Until(lease.Until).Round(time.Second))
}

// Lease takes, renews or with d zero returns a phone. A lease goes before another's turn.
func (h *Holds) Lease(ctx context.Context, c session.Caller, device string, d time.Duration) error {
	if d < 0 || d > maxClaim {
		return core.Errorf(core.Invalid, "a lease lasts up to 24h")
	}
	mine := claim{Device: device, Name: c.Name, Session: c.Session(), Until: ledger.Now().Add(d)}
	err := h.leases.Update(ctx, device, mine.Until, func(held *claim) error {
		switch others := held.Session != "" && held.Session != mine.Session; {
		case others && !held.Turn:
			return leasedError(*held)
		case others && d == 0:
			return errTaken
		}
		*held = mine
		return nil
	})
	switch {
	case errors.Is(err, errTaken):
		return nil
	case err != nil:
		return err
	case d == 0:
		return h.journal.Note(ctx, c.Name, "returned the lease of "+device)
	}
	return h.journal.Note(ctx, c.Name, "leased "+device+" for "+d.String())
}

// EndLeases returns the phones that are leased to the sessions which whose accepts.
func (h *Holds) EndLeases(ctx context.Context, whose func(session.Caller) bool) error {
	leases, err := h.leases.All(ctx)
	for _, lease := range leases {
		if c, ok := session.Parse(lease.Session); ok && whose(c) && !lease.Turn {
			if failed := h.Lease(ctx, c, lease.Device, 0); !errors.Is(failed, core.Conflict) {
				err = errors.Join(err, failed)
			}
		}
	}
	return errors.Join(err, h.EndTurns(ctx, whose))
}

// EndTurns ends the turns of the sessions which whose accepts. Turns are too many for the journal.
func (h *Holds) EndTurns(ctx context.Context, whose func(session.Caller) bool) error {
	leases, err := h.leases.All(ctx)
	for _, lease := range leases {
		if c, ok := session.Parse(lease.Session); ok && whose(c) && lease.Turn {
			err = errors.Join(err, h.end(ctx, lease))
		}
	}
	return err
}

// EndLease frees a phone from whichever agent holds it.
func (h *Holds) EndLease(ctx context.Context, by, device string) error {
	lease, found, err := h.leases.Get(ctx, device)
	if err == nil && !found {
		err = core.Errorf(core.NotFound, "no agent holds %s", device)
	}
	if err == nil {
		err = h.end(ctx, lease)
	}
	if err != nil {
		return err
	}
	return h.journal.Note(ctx, by, "ended the hold of "+lease.Name+" on "+device)
}

// end ends a lease, unless the phone has since passed to another.
func (h *Holds) end(ctx context.Context, lease claim) error {
	defer h.Changed.Fire()
	err := h.leases.Update(ctx, lease.Device, ledger.Now(), func(held *claim) error {
		if held.Session != lease.Session || held.Turn != lease.Turn {
			return errTaken
		}
		return nil
	})
	if errors.Is(err, errTaken) {
		return nil
	}
	return err
}

// Leases lists the leases and turns by their holders.
func (h *Holds) Leases(ctx context.Context) (map[session.Caller][]door.Lease, error) {
	claims, err := h.leases.All(ctx)
	leases := map[session.Caller][]door.Lease{}
	for _, held := range claims {
		if c, ok := session.Parse(held.Session); ok && !c.IsOperator() {
			leases[c] = append(leases[c], door.Lease{Device: held.Device, Until: held.Until, Turn: held.Turn})
		}
	}
	return leases, err
}
