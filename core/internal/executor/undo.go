package executor

import (
	"context"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/internal/followup"
	"github.com/tapgate/tapgate/core/internal/ledger"
	"github.com/tapgate/tapgate/core/internal/secrets"
	"github.com/tapgate/tapgate/core/internal/session"
	"github.com/tapgate/tapgate/core/internal/snapshots"
)

// prepareUndo completes the undo that a job's result names. It returns nil for
// one that would be refused, would change nothing, or holds what may not be stored.
func prepareUndo(j *job, named *core.Undo, hidden secrets.Values) *core.Undo {
	if named == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(j.e.Accepting, snapshots.Patience)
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
	return &core.Undo{Capability: back.entry.Name, Params: back.params, Summary: back.hidden.Scrub(back.Summary), Digest: followup.Digest(back.intent.Replaces)}
}
