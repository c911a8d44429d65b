package executor

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/internal/ledger"
	"github.com/tapgate/tapgate/core/internal/session"
)

func TestNoErrorAfterACommitPassesForNothingHappened(t *testing.T) {
	broken := errors.New("the draft is not there")
	for name, tt := range map[string]struct {
		err       error
		committed bool
		want      core.State
	}{
		"an error before the commit":      {broken, false, core.Failed},
		"an error after it":               {broken, true, core.Unknown},
		"a stale step before it":          {ledger.LookAgain("it moved"), false, core.Stale},
		"a stale step after it":           {ledger.LookAgain("it moved"), true, core.Unknown},
		"a link that broke":               {adb.ErrCutOff, false, core.Unknown},
		"a failure that the app reported": {fmt.Errorf("not sent: %w", core.ErrFailed), true, core.Failed},
	} {
		if got := conclude(tt.err, tt.committed); got.State != tt.want {
			t.Errorf("%s: got %s, want %s", name, got.State, tt.want)
		}
	}
}

func TestADecisionIsForTheRevisionThatWasSeen(t *testing.T) {
	kim := session.Caller{Peer: door.Peer{Name: "kim", Channel: core.Console}, Role: core.Operator}
	for name, tt := range map[string]struct {
		change  func(*core.Request)
		verdict door.Verdict
		refusal error
	}{
		"as it was seen":            {func(*core.Request) {}, door.Verdict{Approve: true, Revision: 2}, nil},
		"an older revision":         {func(*core.Request) {}, door.Verdict{Approve: true, Revision: 1}, core.Conflict},
		"no revision":               {func(*core.Request) {}, door.Verdict{Approve: true}, core.Conflict},
		"a denial with no revision": {func(*core.Request) {}, door.Verdict{}, nil},
		"already denied":            {func(r *core.Request) { r.State = core.Denied }, door.Verdict{Approve: true, Revision: 2}, core.Conflict},
		"past its time":             {func(r *core.Request) { r.ExpiresAt = time.Now() }, door.Verdict{Approve: true, Revision: 2}, core.Conflict},
		"reserved for owners":       {func(r *core.Request) { r.Roles = []core.Role{core.Owner} }, door.Verdict{Approve: true, Revision: 2}, core.Forbidden},
	} {
		req := core.Request{State: core.Pending, Revision: 2, ExpiresAt: time.Now().Add(time.Hour)}
		tt.change(&req)
		err := decide(&req, kim, tt.verdict)
		if !errors.Is(err, tt.refusal) || (req.State == core.Approved) != (err == nil && tt.verdict.Approve) {
			t.Errorf("%s: it is %s (%v), want the refusal %v", name, req.State, err, tt.refusal)
		}
	}
}
