package followup_test

import (
	"errors"
	"testing"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/internal/followup"
	"github.com/tapgate/tapgate/core/internal/repeats"
	"github.com/tapgate/tapgate/core/internal/secrets"
	"github.com/tapgate/tapgate/core/internal/session"
	"github.com/tapgate/tapgate/core/internal/storetest"
)

func TestWhatCanBeFollowedUp(t *testing.T) {
	s := storetest.Open(t)
	l := storetest.Ledger(s)
	journal := followup.Journal{Store: s, Ledger: l, Repeats: repeats.New(s, l)}
	kim := session.Caller{Peer: door.Peer{Name: "kim", Channel: core.Console}, Role: core.Owner}
	undo := &core.Undo{Capability: "settings.change", Params: []byte(`{}`), Digest: followup.Digest("wifi is off")}
	for _, req := range []core.Request{
		{ID: "expired", State: core.Expired, Agent: "ann", Channel: core.Stdio, Device: "phone"},
		{ID: "denied", State: core.Denied},
		{ID: "step", State: core.Expired, Parent: "expired"},
		{ID: "masked", State: core.Expired, Params: []byte(`{"text":"` + secrets.Mask + `"}`)},
		{ID: "done", State: core.Succeeded, Agent: "ann", Result: &core.Result{Undo: undo}},
	} {
		storetest.Add(t, s, req, "")
	}

	retry, err := journal.Retry(t.Context(), kim, "expired")
	if err != nil || retry.Caller.Name != "ann" || retry.Caller.IsOperator() || retry.Device != "phone" || retry.UndoOf() != "" {
		t.Fatalf("a retry is its agent's, on its phone: got %+v (%v)", retry, err)
	}
	for _, id := range []string{"denied", "step", "masked", "done"} {
		if _, err := journal.Retry(t.Context(), kim, id); !errors.Is(err, core.Invalid) {
			t.Errorf("retry of %s: got %v", id, err)
		}
	}

	back, err := journal.Undo(t.Context(), kim, "done")
	if err != nil || back.Caller != kim || back.Capability != undo.Capability || back.UndoOf() != "done" {
		t.Fatalf("an undo is the operator's own: got %+v (%v)", back, err)
	}
	if err := journal.CheckUndo(t.Context(), "done", "wifi is off"); err != nil {
		t.Errorf("nothing has changed, but got %v", err)
	}
	if err := journal.CheckUndo(t.Context(), "done", "wifi is on"); !errors.Is(err, core.ErrStale) {
		t.Errorf("it has changed since, but got %v", err)
	}
	storetest.Add(t, s, core.Request{ID: "undone", State: core.Succeeded, UndoOf: "done"}, back.Key)
	if _, err := journal.Undo(t.Context(), kim, "done"); !errors.Is(err, core.Conflict) {
		t.Errorf("a second undo: got %v", err)
	}
}
