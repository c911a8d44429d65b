package executor

import (
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/internal/ledger"
	"github.com/tapgate/tapgate/core/internal/secrets"
	"github.com/tapgate/tapgate/core/internal/session"
)

// Undo proposes, as the operator's own request, the call that takes back a request which succeeded.
func (e *Executor) Undo(ctx context.Context, by session.Caller, id string) (core.Request, error) {
	done, err := e.Ledger.Stored(ctx, id)
	if err != nil {
		return core.Request{}, err
	}
	undo := done.Undo()
	if undo == nil {
		return core.Request{}, core.Errorf(core.Invalid, "request %s (%s) cannot be undone; that needs an action which succeeded and has a way back, such as a changed setting", id, done.Summary)
	}
	return e.follow(ctx, by, followUp{done, by.Name}, door.Proposal{Capability: undo.Capability, Params: undo.Params})
}

// prepareUndo completes the undo that a job's result names. It returns nil for
// one that would be refused, would change nothing, or holds what may not be stored.
func prepareUndo(j *job, named *core.Undo, hidden secrets.Values) *core.Undo {
	if named == nil {
		return nil
	}
	ctx, cancel := j.e.epilogue()
	defer cancel()
	operator := session.Caller{Peer: door.Peer{Name: ledger.Runtime, Channel: core.Console}} // only an operator will run it
	back, err := j.e.newJob(ctx, operator, door.Proposal{Capability: named.Capability, Params: named.Params, Device: j.device})
	if err == nil {
		back.hidden = append(back.hidden, hidden...)
		err = back.prepare(ctx)
	}
	switch {
	case err != nil:
		j.e.Log.Info("a result's undo is dropped", "capability", j.entry.Name, "error", hidden.ScrubError(err))
		return nil
	case secrets.IsMasked(back.hidden.ScrubJSON(back.params)):
		return nil
	case back.intent.Replaces != "" && back.intent.Replaces == j.intent.Replaces:
		return nil
	}
	return &core.Undo{Capability: back.entry.Name, Params: back.params, Summary: back.hidden.Scrub(back.Summary), Digest: replacesDigest(back)}
}

func replacesDigest(j *job) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(j.intent.Replaces)))
}

// checkUndo ends an undo that would replace something other than what its request left.
func checkUndo(ctx context.Context, j *job) error {
	if j.undoes == "" {
		return nil
	}
	done, err := j.e.Ledger.Stored(ctx, j.undoes)
	if err != nil {
		return err
	}
	if undo := done.Undo(); undo == nil || undo.Digest != replacesDigest(j) {
		return ledger.Ends(core.Stale, "it has changed since request %s, and an undo would lose that change; do it by hand if you still want to", done.ID)
	}
	return nil
}
