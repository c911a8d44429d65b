// Package cluster lets the runtimes that share a store know of one another and
// make remote calls to one another. Everything travels through the store, so no
// runtime needs a way to reach another.
//
// It decides nothing: who may change a request is settled by the store's
// compare-and-set.
package cluster

import (
	"context"
	"crypto/ecdh"
	"crypto/hpke"
	"encoding/json"
	"log/slog"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/store"
	"github.com/tapgate/tapgate/internal/base/wait"
	"github.com/tapgate/tapgate/internal/store/kv"
)

const (
	// publishEvery merges the changes of a busy runtime.
	publishEvery = 100 * time.Millisecond
	retryEvery   = 500 * time.Millisecond
)

// Member is what a runtime tells the others about itself.
type Member struct {
	Runtime string        `json:"runtime"`
	Host    string        `json:"host"`
	Key     []byte        `json:"key"` // calls for it are sealed to this
	Devices []core.Device `json:"devices"`
	// Agents maps each open connection to its agent's name.
	Agents    map[string]string `json:"agents"`
	Operators int               `json:"operators"`
	// Watching asks the others to keep their phones' vitals fresh.
	Watching bool     `json:"watching"`
	Problems []string `json:"problems"`
}

// Options describe a runtime to its [Node]. All are required. N is the type
// of the notices that the runtimes send one another.
type Options[N any] struct {
	Runtime string
	Cluster store.Cluster
	Records store.Records
	Log     *slog.Logger
	// Describe gives the runtime as it is now. Runtime and Key are filled in.
	Describe func(context.Context) Member
	// Changed hears that the other runtimes may differ.
	Changed func(before, now []Member)
	Notice  func(N)
	// Answer answers another runtime.
	Answer func(context.Context, RemoteCall) (any, error)
}

// Node is one runtime's place among the others. It is safe for concurrent use.
// A nil node has no peers, and tells nobody anything.
type Node[N any] struct {
	opts    Options[N]
	key     hpke.PrivateKey // new at each start and never stored, so no copy of the database opens a call
	members kv.Bucket[Member]
	stale   chan struct{}
	outbox  chan N
	streams sync.Map // a stream's ID to its func(json.RawMessage)

	loading   sync.Mutex // so that Changed hears of the changes in order
	published Member

	mu    sync.Mutex
	peers []Member // replaced, never changed
}

// broadcast is a notice or, without one, word that a member has changed.
type broadcast[N any] struct {
	Notice *N `json:"notice,omitempty"`
}

// New returns a node that has no peers until it has joined.
func New[N any](opts Options[N]) (*Node[N], error) {
	key, err := kem.GenerateKey()
	return &Node[N]{
		opts: opts, key: key, members: kv.Bucket[Member]{Records: opts.Records, Kind: "runtime_card"},
		stale: make(chan struct{}, 1), outbox: make(chan N, 1024),
	}, err
}

var kem = hpke.DHKEM(ecdh.X25519())

// Join publishes this member and reads the others.
func (n *Node[N]) Join(ctx context.Context) error {
	if err := n.publish(ctx); err != nil {
		return err
	}
	return n.load(ctx)
}

// Run keeps the members up to date and answers calls until ctx ends.
func (n *Node[N]) Run(ctx context.Context) {
	var group sync.WaitGroup
	defer group.Wait()
	outdated := make(chan struct{}, 1)
	// These three carry on across a lost connection, and end only with ctx or the store.
	group.Go(func() { _ = n.opts.Cluster.Serve(ctx, n.serve) })
	group.Go(func() { _ = n.opts.Cluster.WatchMembers(ctx, func([]string) { wait.Nudge(outdated) }) })
	group.Go(func() {
		_ = n.opts.Cluster.Listen(ctx, func(_ string, message []byte) {
			var b broadcast[N]
			if json.Unmarshal(message, &b) == nil && b.Notice != nil {
				n.opts.Notice(*b.Notice)
			} else {
				wait.Nudge(outdated)
			}
		})
	})
	group.Go(func() { n.onEach(ctx, outdated, n.load) })
	group.Go(func() { n.onEach(ctx, n.stale, n.publish) })
	for {
		select {
		case notice := <-n.outbox:
			if err := n.send(ctx, &notice); err != nil {
				n.opts.Log.Debug("a notice to the other runtimes was lost", "error", err)
			}
		case <-ctx.Done():
			return
		}
	}
}

// onEach calls f after each nudge, until it works.
func (n *Node[N]) onEach(ctx context.Context, nudged chan struct{}, f func(context.Context) error) {
	for {
		select {
		case <-nudged:
		case <-ctx.Done():
			return
		}
		rest := publishEvery
		if err := f(ctx); err != nil {
			n.opts.Log.Debug("keep in step with the other runtimes", "error", err)
			wait.Nudge(nudged)
			rest = retryEvery
		}
		_ = wait.Sleep(ctx, rest) // the loop sees its end
	}
}

// Touch says that this member may have changed. It never blocks.
func (n *Node[N]) Touch() {
	if n != nil {
		wait.Nudge(n.stale)
	}
}

// Notify tells the other runtimes something that they can do without: it never
// blocks, and the notice may be lost.
func (n *Node[N]) Notify(notice N) {
	if n == nil {
		return
	}
	select {
	case n.outbox <- notice:
	default:
	}
}

// Peers returns the other live runtimes, in order of name.
func (n *Node[N]) Peers() []Member {
	if n == nil {
		return nil
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.peers
}

func (n *Node[N]) send(ctx context.Context, notice *N) error {
	message, err := json.Marshal(broadcast[N]{notice})
	if err != nil {
		return err
	}
	return n.opts.Cluster.Broadcast(ctx, message)
}

func (n *Node[N]) publish(ctx context.Context) error {
	member := n.opts.Describe(ctx)
	member.Runtime, member.Key = n.opts.Runtime, n.key.PublicKey().Bytes()
	if reflect.DeepEqual(member, n.published) {
		return nil
	}
	if err := n.members.Set(ctx, member.Runtime, member, time.Time{}); err != nil {
		return err
	}
	if err := n.send(ctx, nil); err != nil {
		return err
	}
	n.published = member
	return nil
}

func (n *Node[N]) load(ctx context.Context) error {
	n.loading.Lock()
	defer n.loading.Unlock()
	alive, err := n.opts.Cluster.Members(ctx)
	if err != nil {
		return err
	}
	members, err := n.members.All(ctx)
	if err != nil {
		return err
	}
	members = slices.DeleteFunc(members, func(m Member) bool { return m.Runtime == n.opts.Runtime || !slices.Contains(alive, m.Runtime) })
	n.mu.Lock()
	before := n.peers
	n.peers = members
	n.mu.Unlock()
	n.opts.Changed(before, members)
	return nil
}
