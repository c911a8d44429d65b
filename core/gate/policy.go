package gate

import (
	"context"
	"fmt"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/internal/ledger"
	"github.com/tapgate/tapgate/core/internal/session"
)

func (p policyDoor) Rules(ctx context.Context) ([]door.Rule, error) { return p.r.rulebook.List(ctx) }

func (p policyDoor) AddRule(ctx context.Context, n door.NewRule) (door.Rule, error) {
	n.Rule.Flow = p.r.vault.Keyed(n.Rule.Flow)
	return p.r.rulebook.Add(ctx, p.c.Name, n.Rule)
}

func (p policyDoor) RemoveRule(ctx context.Context, id string) error {
	return p.r.rulebook.Remove(ctx, p.c.Name, id)
}

func (p policyDoor) SuggestRule(ctx context.Context, id string) (door.Suggestion, error) {
	req, err := p.r.ledger.Stored(ctx, id)
	if err != nil {
		return door.Suggestion{}, err
	}
	if req.State != core.Pending {
		return door.Suggestion{}, ledger.AlreadyDone(req)
	}
	entry, err := p.r.plugins.Lookup(req.Capability)
	if err != nil {
		return door.Suggestion{}, err
	}
	return p.r.rulebook.Suggest(req, entry, p.r.phones.Names(req.Device))
}

// AllowAlways writes the rule first, so that it is there for the agent's next call.
func (p policyDoor) AllowAlways(ctx context.Context, a door.Allowing) (allowed door.Allowed, err error) {
	if allowed.Suggestion, err = p.SuggestRule(ctx, a.ID); err != nil {
		return allowed, err
	}
	if allowed.Revision != a.Revision {
		return allowed, core.Errorf(core.Conflict, "request %s has changed: it is at revision %d, not %d; read it again", a.ID, allowed.Revision, a.Revision)
	}
	if _, err := p.r.rulebook.Add(ctx, p.c.Name, allowed.Rule); err != nil {
		return allowed, err
	}
	if allowed.Request, err = queueDoor(p).Decide(ctx, door.Verdict{ID: a.ID, Revision: a.Revision, Approve: true}); err != nil {
		return allowed, fmt.Errorf("the rule was written, but the request was not approved: %w", err)
	}
	return allowed, nil
}

// Explain answers for the agent's connection that holds a grant, if one of them does and that decides it.
func (q queueDoor) Explain(ctx context.Context, k door.Case) (core.Ruling, error) {
	if k.Params != "" && q.c.Role == core.Viewer {
		return core.Ruling{}, core.Errorf(core.Forbidden, "resolving parameters reads the phone, which needs the operator role; leave them out")
	}
	c := session.Caller{Peer: door.Peer{Name: k.Agent, Channel: k.Channel, Serial: q.c.Serial}}
	ruling, err := q.r.executor.Explain(ctx, c, k)
	if err != nil || ruling.Effect != core.Ask {
		return ruling, err
	}
	grants, err := q.Grants(ctx)
	for _, g := range grants {
		if holder, ok := session.Parse(g.Connection); ok && holder.Name == c.Name && (holder.Channel == c.Channel || c.Channel == "") {
			holder.Serial = c.Serial
			if granted, err := q.r.executor.Explain(ctx, holder, k); err == nil && granted.Kind == core.ByGrant {
				return granted, nil
			}
		}
	}
	return ruling, err
}
