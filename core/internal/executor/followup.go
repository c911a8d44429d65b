package executor

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/internal/secrets"
	"github.com/tapgate/tapgate/core/internal/session"
)

// followUp is the origin of a request that a person made from an earlier one. Such a request always asks.
type followUp struct {
	earlier core.Request
	by      string
}

// Retry proposes an expired request again, in its agent's name and so under that agent's rules and limits.
func (e *Executor) Retry(ctx context.Context, by session.Caller, id string) (core.Request, error) {
	earlier, err := e.Ledger.Stored(ctx, id)
	switch {
	case err != nil:
		return core.Request{}, err
	case earlier.State != core.Expired:
		return core.Request{}, core.Errorf(core.Invalid, "only an expired request can be proposed again, and the state of %s is %s", id, earlier.State)
	case earlier.Parent != "":
		return core.Request{}, core.Errorf(core.Invalid, "request %s is only a step; propose %s again, which it is a step of", id, earlier.Parent)
	case earlier.UndoOf != "":
		return e.Undo(ctx, by, earlier.UndoOf)
	case secrets.IsMasked(earlier.Params):
		return core.Request{}, core.Errorf(core.Invalid, "request %s held typed text or a secret, which is not kept; ask its agent to propose it again", id)
	}
	caller := session.Of(earlier)
	if caller.IsOperator() {
		caller = by
	}
	return e.follow(ctx, caller, followUp{earlier, by.Name}, door.Proposal{
		Capability: earlier.Capability, Params: earlier.Params, Reason: earlier.Reason, Deferred: earlier.Deferred,
	})
}

func (e *Executor) follow(ctx context.Context, c session.Caller, from followUp, p door.Proposal) (core.Request, error) {
	key, err := e.followUpKey(ctx, from.earlier.ID)
	if err != nil {
		return core.Request{}, err
	}
	p.Device, p.Detached = from.earlier.Device, true // nobody attends it
	j, err := e.newJob(ctx, c, p)
	if err != nil {
		return core.Request{}, err
	}
	if j.follows, j.edited = &from, true; from.earlier.State == core.Succeeded {
		j.undoes = from.earlier.ID
	}
	return e.submit(ctx, j, p, key)
}

// followUpKey returns the retry key of a request's open follow-up, or else of its
// next. Keys are unique in the store, so two people who ask at once make one request.
func (e *Executor) followUpKey(ctx context.Context, id string) (string, error) {
	for n := 0; ; n++ {
		key := fmt.Sprint("follow-up ", n, " of ", id)
		switch made, err := e.keyed(ctx, key); {
		case errors.Is(err, core.NotFound):
			return key, nil
		case err != nil:
			return "", err
		case !made.State.Settled():
			return key, nil
		case made.State == core.Succeeded && made.UndoOf != "":
			return "", core.Errorf(core.Conflict, "request %s was already undone, by request %s", id, made.ID)
		case made.State == core.Succeeded:
			return "", core.Errorf(core.Conflict, "request %s was already proposed again, and succeeded as request %s", id, made.ID)
		}
	}
}

// mark links a new request to the earlier one, and warns of what has happened since that expired.
func (f *followUp) mark(ctx context.Context, j *job, req *core.Request) error {
	if f == nil {
		return nil
	}
	earlier := f.earlier
	if req.ProposedBy, req.UndoOf = f.by, j.undoes; j.undoes != "" {
		return nil
	}
	req.RetryOf, req.EditedBy, req.Proposed = earlier.ID, earlier.EditedBy, earlier.Proposed
	if req.Summary != earlier.Summary && !req.State.Settled() {
		req.Warnings = append(req.Warnings, "When it was first proposed, it read: "+earlier.Summary)
	}
	if earlier.Ran {
		req.Warnings = append(req.Warnings, "Part of it ran before it expired, and would run again.")
	}
	done, err := j.e.Store.List(ctx, core.Query{States: []core.State{core.Succeeded}, Device: j.device, Capability: req.Capability, Limit: doubtLookBack})
	if i := slices.IndexFunc(done, func(d core.Request) bool { return d.Summary == req.Summary && !d.CreatedAt.Before(earlier.CreatedAt) }); i >= 0 {
		req.Warnings = append(req.Warnings, fmt.Sprintf("This may be a duplicate: the same has been done since, as request %s.", done[i].ID))
	}
	return err
}

// reaim replaces an element number or a point of a picture, which belong to a
// look that its agent has long left, with what they stood for then.
func (f *followUp) reaim(ctx context.Context, e *Executor, in core.Input) (core.Input, error) {
	if f == nil || in.On.Element == 0 && !in.On.Scaled {
		return in, nil
	}
	was := f.earlier.Target
	if was != nil && in.On.Element == 0 {
		in.At, in.To, in.On.Scaled = was.Point, was.To, false
		return in, nil
	}
	if shown, err := e.Store.Snapshot(ctx, f.earlier.ID); err == nil && was != nil {
		for _, element := range shown.Tree.Elements() {
			if element.Node.Bounds == was.Bounds {
				in.On = core.Aim{Node: element.Node}
				return in, nil
			}
		}
	}
	return in, core.Errorf(core.Invalid, "the screen that request %s was aimed on is no longer kept; ask its agent to propose it again", f.earlier.ID)
}
