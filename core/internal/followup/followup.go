// Package followup makes a proposal from an earlier request, at a person's word:
// the retry of one that expired, or the undo of one that succeeded.
//
// It only proposes. The executor aims and rules on a follow-up like any other
// proposal, and asks about it even where a rule would allow it.
package followup

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/internal/ledger"
	"github.com/tapgate/tapgate/core/internal/repeats"
	"github.com/tapgate/tapgate/core/internal/secrets"
	"github.com/tapgate/tapgate/core/internal/session"
	"github.com/tapgate/tapgate/core/store"
)

// Journal is where the earlier requests are found.
type Journal struct {
	Store   store.Requests
	Ledger  *ledger.Ledger
	Repeats *repeats.Index
}

// FollowUp is a proposal, and where it comes from.
type FollowUp struct {
	door.Proposal
	// Caller is in whose name it is made, and By the person who asked for it.
	Caller session.Caller
	By     string
	// Key makes one request of it, however many people ask at once.
	Key     string
	Earlier core.Request

	journal Journal
}

// Retry proposes an expired request again, in its agent's name and so under that agent's rules and limits.
func (j Journal) Retry(ctx context.Context, by session.Caller, id string) (*FollowUp, error) {
	earlier, err := j.Ledger.Stored(ctx, id)
	switch {
	case err != nil:
		return nil, err
	case earlier.State != core.Expired:
		return nil, core.Errorf(core.Invalid, "only an expired request can be proposed again, and the state of %s is %s", id, earlier.State)
	case earlier.Parent != "":
		return nil, core.Errorf(core.Invalid, "request %s is only a step; propose %s again, which it is a step of", id, earlier.Parent)
	case earlier.UndoOf != "":
		return j.Undo(ctx, by, earlier.UndoOf)
	case secrets.IsMasked(earlier.Params):
		return nil, core.Errorf(core.Invalid, "request %s held typed text or a secret, which is not kept; ask its agent to propose it again", id)
	}
	caller := session.Of(earlier)
	if caller.IsOperator() {
		caller = by
	}
	return j.follow(ctx, earlier, caller, by.Name, door.Proposal{
		Capability: earlier.Capability, Params: earlier.Params, Reason: earlier.Reason, Deferred: earlier.Deferred,
	})
}

// Undo proposes, as the operator's own request, the call that takes back a request which succeeded.
func (j Journal) Undo(ctx context.Context, by session.Caller, id string) (*FollowUp, error) {
	done, err := j.Ledger.Stored(ctx, id)
	if err != nil {
		return nil, err
	}
	undo := done.Undo()
	if undo == nil {
		return nil, core.Errorf(core.Invalid, "request %s (%s) cannot be undone; that needs an action which succeeded and has a way back, such as a changed setting", id, done.Summary)
	}
	return j.follow(ctx, done, by, by.Name, door.Proposal{Capability: undo.Capability, Params: undo.Params})
}

func (j Journal) follow(ctx context.Context, earlier core.Request, c session.Caller, by string, p door.Proposal) (*FollowUp, error) {
	key, err := j.key(ctx, earlier.ID)
	p.Device, p.Detached = earlier.Device, true // nobody attends it
	return &FollowUp{Proposal: p, Caller: c, By: by, Key: key, Earlier: earlier, journal: j}, err
}

// key returns that of a request's open follow-up, or else of its
// next. Keys are unique in the store, so two people who ask at once make one request.
func (j Journal) key(ctx context.Context, id string) (string, error) {
	for n := 0; ; n++ {
		key := fmt.Sprint("follow-up ", n, " of ", id)
		switch made, err := j.Repeats.Keyed(ctx, key); {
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

// UndoOf is the request that it takes back, or "" for a retry.
func (f *FollowUp) UndoOf() string {
	if f.Earlier.State != core.Succeeded {
		return ""
	}
	return f.Earlier.ID
}

// Warnings tell, of a retry's request, what has happened since the earlier one expired.
func (f *FollowUp) Warnings(ctx context.Context, req core.Request) (warnings []string, err error) {
	if f.UndoOf() != "" {
		return nil, nil
	}
	if req.Summary != f.Earlier.Summary && !req.State.Settled() {
		warnings = append(warnings, "When it was first proposed, it read: "+f.Earlier.Summary)
	}
	if f.Earlier.Ran {
		warnings = append(warnings, "Part of it ran before it expired, and would run again.")
	}
	done, err := f.journal.Repeats.Succeeded(ctx, req)
	if i := slices.IndexFunc(done, func(d core.Request) bool { return d.Summary == req.Summary && !d.CreatedAt.Before(f.Earlier.CreatedAt) }); i >= 0 {
		warnings = append(warnings, fmt.Sprintf("This may be a duplicate: the same has been done since, as request %s.", done[i].ID))
	}
	return warnings, err
}

// Reaim replaces an element number or a point of a picture, which belong to a
// look that its agent has long left, with what they stood for then.
func (f *FollowUp) Reaim(ctx context.Context, in core.Input) (core.Input, error) {
	if in.On.Element == 0 && !in.On.Scaled {
		return in, nil
	}
	was := f.Earlier.Target
	if was != nil && in.On.Element == 0 {
		in.At, in.To, in.On.Scaled = was.Point, was.To, false
		return in, nil
	}
	if shown, err := f.journal.Store.Snapshot(ctx, f.Earlier.ID); err == nil && was != nil {
		for _, element := range shown.Tree.Elements() {
			if element.Node.Bounds == was.Bounds {
				in.On = core.Aim{Node: element.Node}
				return in, nil
			}
		}
	}
	return in, core.Errorf(core.Invalid, "the screen that request %s was aimed on is no longer kept; ask its agent to propose it again", f.Earlier.ID)
}

// Digest stands, in a [core.Undo], for what the undo would replace.
func Digest(replaces string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(replaces))) }

// CheckUndo ends the undo of a request if it would replace something other than what that request left.
func (j Journal) CheckUndo(ctx context.Context, id, replaces string) error {
	done, err := j.Ledger.Stored(ctx, id)
	if err != nil {
		return err
	}
	if undo := done.Undo(); undo == nil || undo.Digest != Digest(replaces) {
		return ledger.Ends(core.Stale, "it has changed since request %s, and an undo would lose that change; do it by hand if you still want to", done.ID)
	}
	return nil
}
