package repeats_test

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/internal/repeats"
	"github.com/tapgate/tapgate/core/internal/session"
	"github.com/tapgate/tapgate/core/internal/storetest"
)

var send = repeats.Proposal{
	Caller:     session.Caller{Peer: door.Peer{Name: "ann", Channel: core.Stdio, Connection: "1"}},
	Capability: "messages.send", Device: "phone", Params: []byte(`{"text":"hi"}`),
}

func TestARepeatedProposalMakesNoSecondRequest(t *testing.T) {
	s := storetest.Open(t)
	ix := repeats.New(s, storetest.Ledger(s))
	first := core.Request{ID: "first", State: core.Pending, Capability: send.Capability, Device: send.Device, Params: send.Params}
	storetest.Add(t, s, first, "key")
	ix.Track(send, first)
	want := func(name string, p repeats.Proposal, key, id string, refusal error) {
		t.Helper()
		got, err := ix.Once(t.Context(), p, key, func() (core.Request, error) { return core.Request{ID: "new"}, nil })
		if got.ID != id || !errors.Is(err, refusal) {
			t.Errorf("%s: got %q and %v, want %q and %v", name, got.ID, err, id, refusal)
		}
	}
	other, elsewhere, deferred := send, send, send
	other.Params, elsewhere.Caller.Connection, deferred.Deferred = []byte(`{"text":"bye"}`), "2", true

	want("a retry", send, "key", "first", nil)
	want("an equal proposal", send, "second key", "first", nil)
	want("the key for something else", other, "key", "", core.Conflict)
	want("other parameters", other, "", "new", nil)
	want("another connection", elsewhere, "", "new", nil)
	want("the same, detached", deferred, "", "", core.Conflict)

	first.State = core.Succeeded
	ix.Track(send, first)
	want("the same once more", send, "", "new", nil)
	want("a retry of the proposal that joined", send, "second key", "first", nil)
}

func TestAProposalDoesNotJoinARequestThatHasJustEnded(t *testing.T) {
	s := storetest.Open(t)
	ix := repeats.New(s, storetest.Ledger(s))
	storetest.Add(t, s, core.Request{ID: "first", State: core.Succeeded}, "")
	ix.Track(send, core.Request{ID: "first", State: core.Pending}) // it has yet to hear of the ending
	got, err := ix.Once(t.Context(), send, "", func() (core.Request, error) { return core.Request{ID: "new"}, nil })
	if got.ID != "new" || err != nil {
		t.Errorf("got %q and %v, want a new request", got.ID, err)
	}
}

func TestACommitThatMayRepeatAnUnknownOneIsSuspect(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := storetest.Open(t)
		ix := repeats.New(s, storetest.Ledger(s))
		cutOff := core.Request{ID: "a", State: core.Unknown, Risk: core.Commit, Capability: "messages.send", Device: "phone", App: "sms", Summary: "Send hi"}
		storetest.Add(t, s, cutOff, "")
		another := cutOff
		another.Summary = "Send bye"
		want := func(name string, req core.Request, warns, exact bool) {
			t.Helper()
			if d, err := ix.Suspect(t.Context(), req, nil); err != nil || (d.Warning != "") != warns || d.Exact != exact {
				t.Errorf("%s: got %+v (%v)", name, d, err)
			}
		}
		want("the same", cutOff, true, true)
		want("another in its app", another, true, false)
		time.Sleep(time.Hour)
		want("the same, an hour on", cutOff, true, true)
		want("another, an hour on", another, false, false)
		time.Sleep(24 * time.Hour)
		want("the same, a day on", cutOff, false, false)
	})
}
