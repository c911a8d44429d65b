package rules

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/internal/aim"
	"github.com/tapgate/tapgate/core/internal/ledger"
	"github.com/tapgate/tapgate/core/internal/session"
)

const maxGrant = 24 * time.Hour

// byGrant allows an act that a grant covers, and otherwise leaves the ruling as it is.
func (r *Rules) byGrant(ctx context.Context, s Subject, a aim.Action, ruling core.Ruling) (core.Ruling, error) {
	grants, err := r.Grants(ctx)
	for _, g := range grants {
		if g.Connection == s.Caller.Session() && g.Device == s.Device && (g.App == "" || g.App == a.App) {
			return core.Ruling{Effect: core.Allow, Kind: core.ByGrant, By: fmt.Sprintf("grant %s from %s", g.ID, g.By)}, nil
		}
	}
	return ruling, err
}

// Grants lists those in force.
func (r *Rules) Grants(ctx context.Context) ([]door.Grant, error) { return r.grants.All(ctx) }

// Grant gives a request's agent the grant that a verdict asks for, provided that
// approve then works. It is stored first, so that it is there for the agent's next call.
func (r *Rules) Grant(ctx context.Context, req core.Request, v door.Verdict, by string, approve func() error) error {
	g := door.Grant{
		ID: ledger.NewID(), Agent: req.Agent, Connection: session.Of(req).Session(), Device: req.Device,
		App: req.App, By: by, ExpiresAt: ledger.Now().Add(v.Grant),
	}
	switch {
	case v.Grant < 0 || v.Grant > maxGrant:
		return core.Errorf(core.Invalid, "a grant lasts up to 24h; for longer, write an allow rule in the config")
	case req.Device == "":
		return core.Errorf(core.Invalid, "request %s is for no phone, so there is nothing to grant; approve it without a grant", req.ID)
	case v.AllApps:
		g.App = ""
	case req.App == "":
		return core.Errorf(core.Invalid, "request %s is in no known app; grant every app instead, or approve it without a grant", req.ID)
	}
	err := r.grants.Set(ctx, g.ID, g, g.ExpiresAt)
	if err == nil {
		err = approve()
	}
	if err != nil {
		return errors.Join(err, r.grants.Delete(context.WithoutCancel(ctx), g.ID))
	}
	return r.journal.Note(ctx, by, inWords(g))
}

// Revoke ends the grants that which accepts, and counts them.
func (r *Rules) Revoke(ctx context.Context, by string, which func(door.Grant) bool) (revoked int, err error) {
	grants, err := r.Grants(ctx)
	for _, g := range grants {
		if !which(g) {
			continue
		}
		failed := r.grants.Delete(ctx, g.ID)
		if failed == nil {
			failed = r.journal.Note(ctx, by, "revoked "+inWords(g))
		}
		revoked, err = revoked+1, errors.Join(err, failed)
	}
	return revoked, err
}

func inWords(g door.Grant) string {
	return fmt.Sprintf("grant %s: %s may act on %s in %s until %s",
		g.ID, g.Agent, g.Device, cmp.Or(g.App, "every app not denied"), g.ExpiresAt.Format(time.RFC3339))
}
