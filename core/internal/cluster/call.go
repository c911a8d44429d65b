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
	// Stream names where the asker wants the items that are emitted.
	Stream string `json:"stream,omitempty"`
	// Emit hands the asker an item. It blocks while the asker is behind.
	Emit func(item any) `json:"-"`
}

// envelope is what a call's seal holds.
type envelope struct {
	RemoteCall
	// ReplyKey is the asker's. Its card will not do, since that may not have been read yet.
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

// Ask has another runtime answer a call, at most once, and decodes its output.
// each, unless nil, hears of the items that it emits meanwhile. An error that
// wraps [core.ErrUnknown] says that the call may have been answered.
func (n *Node[N]) Ask(ctx context.Context, runtime, name string, input, output any, each func(json.RawMessage)) error {
	e := RemoteCall{Name: name}
	if each != nil {
		e.Stream = rand.Text()
		n.streams.Store(e.Stream, each)
		defer n.streams.Delete(e.Stream)
	}
	return n.ask(ctx, runtime, e, input, output)
}

func (n *Node[N]) ask(ctx context.Context, runtime string, e RemoteCall, input, output any) (err error) {
	if e.Input, err = json.Marshal(input); err != nil {
		return core.Errorf(core.Invalid, "the input is not valid JSON: %v", err)
	}
	answer, err := n.call(ctx, runtime, e)
	if errors.Is(err, errOldCard) {
		if err = n.load(ctx); err == nil {
			answer, err = n.call(ctx, runtime, e)
		}
	}
	switch {
	case errors.Is(err, errOldCard):
		return core.Errorf(core.Unavailable, "runtime %s is not running; try again when it is back", runtime)
	case err != nil:
		return err
	case answer.Error != nil:
		return answer.Error
	}
	return json.Unmarshal(answer.Output, output)
}

// errOldCard says that a runtime has gone, or has restarted with a new key.
var errOldCard = errors.New("the runtime's card is out of date")

func (n *Node[N]) call(ctx context.Context, runtime string, e RemoteCall) (answer reply, err error) {
	peers := n.Peers()
	i := slices.IndexFunc(peers, func(c Card) bool { return c.Runtime == runtime })
	if i < 0 {
		return answer, errOldCard
	}
	key, err := kem.NewPublicKey(peers[i].Key)
	if err != nil {
		return answer, err
	}
	plain, _ := json.Marshal(envelope{e, n.key.PublicKey().Bytes()}) // its input has been encoded already
	sealed, err := hpke.Seal(key, kdf, aead, nil, plain)
	if err != nil {
		return answer, err
	}
	sealed, err = n.opts.Cluster.Call(ctx, runtime, sealed)
	switch {
	case err != nil:
		return answer, err
	case len(sealed) == 0:
		return answer, errOldCard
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
	var e envelope
	if n.open(sealed, &e) != nil {
		return nil
	}
	asker, err := kem.NewPublicKey(e.ReplyKey)
	if err != nil {
		return nil
	}
	var answer reply
	output, err := n.do(ctx, from, e.RemoteCall)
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
	if sealed, err = hpke.Seal(asker, kdf, aead, nil, plain); err != nil {
		return []byte(err.Error()) // no reply at all would have the call made again
	}
	return sealed
}

func (n *Node[N]) do(ctx context.Context, from string, e RemoteCall) (any, error) {
	switch {
	case e.Name == deliver:
		return nil, n.receive(e)
	case e.Stream == "":
		return n.opts.Answer(ctx, e)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	items, sent := make(chan any, maxBatch), make(chan struct{})
	go func() {
		defer close(sent)
		defer cancel()
		n.forward(ctx, from, e.Stream, items)
	}()
	e.Emit = func(item any) {
		select {
		case items <- item:
		case <-ctx.Done():
		}
	}
	output, err := n.opts.Answer(ctx, e)
	close(items)
	<-sent
	return output, err
}

// forward sends items in batches, until there are no more or the asker has gone.
func (n *Node[N]) forward(ctx context.Context, to, stream string, items <-chan any) {
	for first := range items {
		batch := []any{first}
		for range min(len(items), maxBatch) {
			batch = append(batch, <-items)
		}
		if n.ask(ctx, to, RemoteCall{Name: deliver, Stream: stream}, batch, new(any)) != nil {
			return
		}
	}
}

func (n *Node[N]) receive(e RemoteCall) error {
	each, open := n.streams.Load(e.Stream)
	if !open {
		return core.Errorf(core.NotFound, "the stream has ended")
	}
	var batch []json.RawMessage
	err := json.Unmarshal(e.Input, &batch)
	for _, item := range batch {
		each.(func(json.RawMessage))(item)
	}
	return err
}
