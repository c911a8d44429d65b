package team_test

import (
	"context"
	"log/slog"
	"testing"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/internal/session"
	"github.com/tapgate/tapgate/core/internal/storetest"
	"github.com/tapgate/tapgate/core/internal/team"
	"github.com/tapgate/tapgate/internal/base/operation"
)

type recorder struct {
	team.Local
	answered []string
}

func (r *recorder) Answer(_ context.Context, c session.Caller, call *operation.Call) error {
	r.answered = append(r.answered, string(c.Role)+" "+call.Name)
	return nil
}

// Teams of several are tested through their runtimes, in package gate.
func TestATeamOfOneAnswersEverythingItselfAsItsCaller(t *testing.T) {
	local := &recorder{}
	alone, err := team.New(team.Options{Runtime: "here", Log: slog.New(slog.DiscardHandler), Store: storetest.Open(t), Local: local})
	if err != nil {
		t.Fatal(err)
	}
	viewer := session.Caller{Peer: door.Peer{Name: "kim", Channel: core.Console}, Role: core.Viewer}
	for i, op := range operation.Table {
		if err := alone.Carry(t.Context(), viewer, op.NewCall(nil)); err != nil || len(local.answered) != i+1 || local.answered[i] != "viewer "+op.Name {
			t.Fatalf("%s: %v, and the runtime answered %q", op.Name, err, local.answered[i:])
		}
	}
}
