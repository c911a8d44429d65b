package cluster

import (
	"context"
	"crypto/hpke"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/tapgate/tapgate/core"
)

// RemoteCall is something that one runtime asks of another. It and its reply
// are sealed on their way, since they may hold a password or a code that the store must never see.
type RemoteCall struct {
	Name  string          `json:"name"`
	Input json.RawMessage `json:"input"`
	// Stream names where the caller wants the items that are emitted.
	Stream string `json:"stream,omitempty"`
	// Emit hands the caller an item. It blocks while the caller is behind.
	Emit func(item any) `json:"-"`
}

// envelope is what a call's seal holds.
type envelope struct {
	RemoteCall
	// ReplyKey is the caller's. Its [Member] record will not do, since that may not have been read yet.
	ReplyKey []byte `json:"reply_key"`
}

type reply struct {
	Output json.RawMessage `json:"output,omitempty"`
	Error  *core.Error     `json:"error,omitempty"`
}

const (
	// deliver is the call that carries a stream's items back.
	deliver  = "deliver"
	maxBatch = 512
)

var kdf, aead = hpke.HKDFSHA256(), hpke.AES256GCM()

// Call has another runtime answer a call, at most once, and decodes its output.
// each, unless nil, hears of the items that it emits meanwhile. An error that
// wraps [core.ErrUnknown] says that the call may have been answered.
func (n *Node[N]) Call(ctx context.Context, runtime, name string, input, output any, each func(json.RawMessage)) error {
	call := RemoteCall{Name: name}
	if each != nil {
		call.Stream = rand.Text()
		n.streams.Store(call.Stream, each)
		defer n.streams.Delete(call.Stream)
	}
	return n.invoke(ctx, runtime, call, input, output)
}

func (n *Node[N]) invoke(ctx context.Context, runtime string, call RemoteCall, input, output any) (err error) {
	if call.Input, err = json.Marshal(input); err != nil {
		return core.Errorf(core.Invalid, "the input is not valid JSON: %v", err)
	}
	answer, err := n.exchange(ctx, runtime, call)
	if errors.Is(err, errStalePeer) {
		if err = n.load(ctx); err == nil {
			answer, err = n.exchange(ctx, runtime, call)
		}
	}
	switch {
	case errors.Is(err, errStalePeer):
		return core.Errorf(core.Unavailable, "runtime %s is not running; try again when it is back", runtime)
	case err != nil:
		return err
	case answer.Error != nil:
		return answer.Error
	}
	return json.Unmarshal(answer.Output, output)
}

// errStalePeer says that a runtime has gone, or has restarted with a new key.
var errStalePeer = errors.New("what is known of the runtime is out of date")

func (n *Node[N]) exchange(ctx context.Context, runtime string, call RemoteCall) (answer reply, err error) {
	peers := n.Peers()
	i := slices.IndexFunc(peers, func(m Member) bool { return m.Runtime == runtime })
	if i < 0 {
		return answer, errStalePeer
	}
	key, err := kem.NewPublicKey(peers[i].Key)
	if err != nil {
		return answer, err
	}
	plain, _ := json.Marshal(envelope{call, n.key.PublicKey().Bytes()}) // its input has been encoded already
	sealed, err := hpke.Seal(key, kdf, aead, nil, plain)
	if err != nil {
		return answer, err
	}
	sealed, err = n.opts.Cluster.Call(ctx, runtime, sealed)
	switch {
	case err != nil:
		return answer, err
	case len(sealed) == 0:
		return answer, errStalePeer
	}
	if err := n.open(sealed, &answer); err != nil {
		return answer, fmt.Errorf("%w: the reply of runtime %s cannot be read: %w", core.ErrUnknown, runtime, err)
	}
	return answer, nil
}

// open decodes what was sealed to this runtime.
func (n *Node[N]) open(sealed []byte, into any) error {
	plain, err := hpke.Open(n.key, kdf, aead, nil, sealed)
	if err != nil {
		return err
	}
	return json.Unmarshal(plain, into)
}

// serve answers nothing to a call that it cannot open.
func (n *Node[N]) serve(ctx context.Context, from string, sealed []byte) []byte {
	var call envelope
	if n.open(sealed, &call) != nil {
		return nil
	}
	caller, err := kem.NewPublicKey(call.ReplyKey)
	if err != nil {
		return nil
	}
	var answer reply
	output, err := n.handle(ctx, from, call.RemoteCall)
	if err == nil {
		answer.Output, err = json.Marshal(output)
	}
	if err != nil {
		answer.Error = &core.Error{Code: core.Unavailable, Message: err.Error()}
		if refusal, ok := errors.AsType[*core.Error](err); ok {
			answer.Error.Code = refusal.Code
		}
	}
	plain, _ := json.Marshal(answer)
	if sealed, err = hpke.Seal(caller, kdf, aead, nil, plain); err != nil {
		return []byte(err.Error()) // no reply at all would have the call made again
	}
	return sealed
}

func (n *Node[N]) handle(ctx context.Context, from string, call RemoteCall) (any, error) {
	switch {
	case call.Name == deliver:
		return nil, n.receive(call)
	case call.Stream == "":
		return n.opts.Answer(ctx, call)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	items, sent := make(chan any, maxBatch), make(chan struct{})
	go func() {
		defer close(sent)
		defer cancel()
		n.forward(ctx, from, call.Stream, items)
	}()
	call.Emit = func(item any) {
		select {
		case items <- item:
		case <-ctx.Done():
		}
	}
	output, err := n.opts.Answer(ctx, call)
	close(items)
	<-sent
	return output, err
}

// forward sends items in batches, until there are no more or the caller has gone.
func (n *Node[N]) forward(ctx context.Context, to, stream string, items <-chan any) {
	for first := range items {
		batch := []any{first}
		for range min(len(items), maxBatch) {
			batch = append(batch, <-items)
		}
		if n.invoke(ctx, to, RemoteCall{Name: deliver, Stream: stream}, batch, new(any)) != nil {
			return
		}
	}
}

func (n *Node[N]) receive(call RemoteCall) error {
	each, open := n.streams.Load(call.Stream)
	if !open {
		return core.Errorf(core.NotFound, "the stream has ended")
	}
	var batch []json.RawMessage
	err := json.Unmarshal(call.Input, &batch)
	for _, item := range batch {
		each.(func(json.RawMessage))(item)
	}
	return err
}
