package observe

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/internal/ledger"
	"github.com/tapgate/tapgate/core/internal/session"
)

// Scripts and tasks have no connection that ends, so they count as at work for a while after each call.
const (
	scriptAtWork = 15 * time.Minute
	workGrain    = 5 * time.Minute // another call within it needs no write
)

// Choose returns the phone that a call names, or else the caller's default.
func (ps *Phones) Choose(ctx context.Context, c session.Caller, named string) (ph *Phone, err error) {
	err = ps.Settle(ctx, c, named, func(name string) (string, error) {
		if ph, err = ps.Find(ctx, name); err != nil {
			return "", err
		}
		return ph.ID, nil
	})
	return ph, err
}

// chosen is the name that Choose goes by. It is empty for the only phone.
func (ps *Phones) chosen(ctx context.Context, c session.Caller, named string) (string, error) {
	if named != "" {
		return named, nil
	}
	active, _, err := ps.active.Get(ctx, c.Session())
	return cmp.Or(active, c.Serial, ps.config().ADB.Serial), err
}

// Use makes a phone the caller's default.
func (ps *Phones) Use(ctx context.Context, c session.Caller, d core.Device) error {
	return ps.active.Set(ctx, c.Session(), d.ID, ledger.Now().Add(session.Life))
}

// Settle calls find with the name of the phone that a call is for; find returns that phone's ID.
// An agent that has been using the only phone stays with it when another is plugged in.
func (ps *Phones) Settle(ctx context.Context, c session.Caller, named string, find func(name string) (id string, err error)) error {
	name, err := ps.chosen(ctx, c, named)
	if err != nil {
		return err
	}
	id, err := find(name)
	if name != "" || c.IsOperator() {
		return err
	}
	if several := err; errors.Is(several, core.Invalid) {
		used, found, _ := ps.used.Get(ctx, c.Session())
		if !found {
			return several
		}
		if id, err = find(used); err != nil {
			return several
		}
	}
	if err == nil {
		life := session.Life
		if c.Session() != c.Key() || c.Connection == "" {
			life = scriptAtWork
		}
		_ = ps.used.Set(ctx, c.Session(), id, ledger.Now().Add(life).Truncate(workGrain)) // at worst, it is asked to name a phone
	}
	return err
}
