package cluster

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/internal/storetest"
	"github.com/tapgate/tapgate/core/store"
)

// wire carries calls between the nodes "near" and "far", and keeps all that a database would see of them.
type wire struct {
	store.Cluster
	nodes  map[string]*Node[string]
	seen   []byte
	damage bool
}

func (*wire) Members(context.Context) ([]string, error) { return []string{"far", "near"}, nil }
func (*wire) Broadcast(context.Context, []byte) error   { return nil }

func (w *wire) Call(ctx context.Context, runtime string, payload []byte) ([]byte, error) {
	reply := w.nodes[runtime].serve(ctx, map[string]string{"far": "near", "near": "far"}[runtime], payload)
	w.seen = append(append(w.seen, payload...), reply...)
	if w.damage {
		reply[len(reply)-1]++
	}
	return reply, nil
}

func connect(t *testing.T, answer func(context.Context, RemoteCall) (any, error)) *wire {
	w, records := &wire{nodes: map[string]*Node[string]{}}, storetest.Open(t)
	for _, name := range []string{"far", "near"} {
		n, err := New(Options[string]{
			Runtime: name, Cluster: w, Records: records, Answer: answer,
			Describe: func(context.Context) Member { return Member{} }, Changed: func(_, _ []Member) {},
		})
		if err := errors.Join(err, n.Join(t.Context())); err != nil {
			t.Fatal(err)
		}
		w.nodes[name] = n
	}
	return w
}

func TestTheStoreSeesNothingOfACallOrItsAnswer(t *testing.T) {
	const secret = "correct horse"
	w := connect(t, func(_ context.Context, call RemoteCall) (any, error) {
		if call.Name == "refuse" {
			return nil, core.Errorf(core.Invalid, "not %s", call.Input)
		}
		call.Emit(call.Input)
		return call.Input, nil
	})
	var output, item string
	err := w.nodes["near"].Call(t.Context(), "far", "echo", secret, &output, func(raw json.RawMessage) { item = string(raw) })
	if err != nil || output != secret || !strings.Contains(item, secret) {
		t.Errorf("the answer is %q (%v), after the item %s", output, err, item)
	}
	if err := w.nodes["near"].Call(t.Context(), "far", "refuse", secret, &output, nil); !errors.Is(err, core.Invalid) || !strings.Contains(err.Error(), secret) {
		t.Errorf("the refusal is %v", err)
	}
	if bytes.Contains(w.seen, []byte(secret)) {
		t.Errorf("the store saw %q", w.seen)
	}
}

func TestACallWithADamagedAnswerIsNotMadeAgain(t *testing.T) {
	var calls int
	w := connect(t, func(context.Context, RemoteCall) (any, error) {
		calls++
		return calls, nil
	})
	w.damage = true
	if err := w.nodes["near"].Call(t.Context(), "far", "count", nil, new(int), nil); !errors.Is(err, core.ErrUnknown) || calls != 1 {
		t.Errorf("after %d calls, the error is %v", calls, err)
	}
}
