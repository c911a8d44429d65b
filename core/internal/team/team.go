// Package team joins the runtimes that share one store. It wraps their doors from
// outside, and decides nothing.
//
// A request belongs to the runtime beside its phone, which alone judges and runs
// it. Any runtime can decide or cancel it in the store, and its owner learns of
// that from the journal. A call that another runtime must answer is relayed to
// it, and passes that runtime's own role check and rules.
//
// A runtime that has its store to itself is a team of one.
package team

import (
	"cmp"
	"context"
	"log/slog"
	"maps"
	"os"
	"slices"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/internal/cluster"
	"github.com/tapgate/tapgate/core/internal/fleet"
	"github.com/tapgate/tapgate/core/internal/ledger"
	"github.com/tapgate/tapgate/core/internal/observe"
	"github.com/tapgate/tapgate/core/internal/secrets"
	"github.com/tapgate/tapgate/core/internal/session"
	"github.com/tapgate/tapgate/core/store"
	"github.com/tapgate/tapgate/internal/base/operation"
	"github.com/tapgate/tapgate/internal/base/wait"
)

// Options describe a runtime to its team. All are required.
type Options struct {
	Runtime, Version string
	Log              *slog.Logger
	Store            store.Store
	Ledger           *ledger.Ledger
	Fleet            *fleet.Fleet
	Phones           *observe.Phones
	Vault            *secrets.Vault
	Connections      *session.Connections
	Local            Local
}

// Local is the runtime, as its team sees it.
type Local interface {
	// Answer answers a call at this runtime's own doors.
	Answer(context.Context, session.Caller, *operation.Call) error
	// NeedsPhone fails for a capability that is not known here.
	NeedsPhone(capability string) (bool, error)
	// OrFirstTry answers a retry that cannot be relayed, or gives the refusal.
	OrFirstTry(context.Context, session.Caller, door.Proposal, error) (core.Request, error)
	// Describe gives the runtime's Operators, Watching and Problems.
	Describe(context.Context) cluster.Member
	// Notified hears a notice, and Changed that something shared may have changed. Neither may block.
	Notified(Notice)
	Changed()
	// AgentsLost hears of agents whose runtime died, and so could not say that they left.
	AgentsLost([]session.Caller)
}

// Notice is news that is not worth a journal entry. One field is set.
type Notice struct {
	Progress *door.Event `json:"progress,omitempty"`
	Departed *door.Peer  `json:"departed,omitempty"`
	Plugins  bool        `json:"plugins,omitempty"`
}

// Team is safe for concurrent use.
type Team struct {
	Options
	node   *cluster.Node[Notice] // nil in a team of one
	shared store.Cluster
	// sweep asks for a look at the requests of runtimes that are gone.
	sweep chan struct{}
	// unwatch is set while the phones' vitals are kept fresh for another runtime's console.
	unwatch func()
}

// New returns a team that has no other members until it is joined.
func New(opts Options) (t *Team, err error) {
	t = &Team{Options: opts, sweep: make(chan struct{}, 1)}
	if shared, ok := opts.Store.(store.Cluster); ok {
		t.shared = shared
		t.node, err = cluster.New(cluster.Options[Notice]{
			Runtime: opts.Runtime, Cluster: shared, Records: opts.Store, Log: opts.Log,
			Describe: t.describe, Changed: t.peersChanged, Notice: opts.Local.Notified, Answer: t.answer,
		})
	}
	return t, err
}

// Join follows the journal from a cursor that was taken before the runtime's own
// requests were recovered, so that no decision falls between. Its loops end with life.
func (t *Team) Join(ctx, life context.Context, loops *wait.Group, cursor string) error {
	if t.node == nil {
		return nil
	}
	pending, err := t.Store.List(ctx, core.Query{States: []core.State{core.Pending}})
	if err != nil {
		return err
	}
	for _, req := range pending {
		t.learn(store.Entry{Request: &req})
	}
	if err := t.node.Join(ctx); err != nil {
		return err
	}
	loops.Go(func() { t.node.Run(life) })
	loops.Go(func() { _ = t.Store.Follow(life, cursor, t.learn) }) // it ends only with the runtime
	loops.Go(func() { t.watchOrphans(life) })
	return nil
}

// learn acts on an entry of the journal, whoever wrote it.
func (t *Team) learn(e store.Entry) {
	if e.Request == nil {
		if e.Runtime != t.Runtime {
			t.Local.Changed()
		}
		return
	}
	req := *e.Request
	// The list of peers lags behind, so the sweep asks the store who is alive.
	isPeer := slices.ContainsFunc(t.node.Peers(), func(m cluster.Member) bool { return m.Runtime == req.Runtime })
	if req.Runtime != t.Runtime && !req.State.Settled() && !isPeer {
		wait.Nudge(t.sweep)
	}
	t.Ledger.Learn(req)
}

// Elsewhere reports whether another runtime with that ID is alive. If the store cannot say, it is not.
func (t *Team) Elsewhere(ctx context.Context, runtime string) bool {
	if t.node == nil || runtime == t.Runtime {
		return false
	}
	members, _ := t.shared.Members(ctx)
	return slices.Contains(members, runtime)
}

// Touch says that what the others know of this runtime may have changed. It never blocks.
func (t *Team) Touch() { t.node.Touch() }

// Notify tells the other runtimes something that they can do without. It never blocks.
func (t *Team) Notify(n Notice) { t.node.Notify(n) }

func (t *Team) describe(ctx context.Context) cluster.Member {
	member := t.Local.Describe(ctx)
	member.Host, _ = os.Hostname() // only a label
	member.Devices, member.Agents = t.Fleet.Devices(ctx), t.Connections.Agents()
	return member
}

func (t *Team) peersChanged(before, now []cluster.Member) {
	switch watched := slices.ContainsFunc(now, func(m cluster.Member) bool { return m.Watching }); {
	case watched && t.unwatch == nil:
		t.unwatch = t.Fleet.Watch()
	case !watched && t.unwatch != nil:
		t.unwatch()
		t.unwatch = nil
	}
	if !slices.EqualFunc(before, now, func(a, b cluster.Member) bool { return a.Runtime == b.Runtime }) {
		wait.Nudge(t.sweep)
	}
	t.Local.AgentsLost(slices.DeleteFunc(callersOf(before), t.Present))
	t.Local.Changed()
}

// withPeers puts this runtime, with only its agents filled in, before the others.
func (t *Team) withPeers() []cluster.Member {
	return append([]cluster.Member{{Agents: t.Connections.Agents()}}, t.node.Peers()...)
}

// Connected lists the connections that are open at any runtime.
func (t *Team) Connected() []session.Caller { return callersOf(t.withPeers()) }

func callersOf(members []cluster.Member) (callers []session.Caller) {
	for _, member := range members {
		for key := range member.Agents {
			if c, ok := session.Parse(key); ok {
				callers = append(callers, c)
			}
		}
	}
	return callers
}

// Present reports whether a connection is open at any runtime.
func (t *Team) Present(c session.Caller) bool {
	return slices.ContainsFunc(t.withPeers(), func(member cluster.Member) bool {
		_, open := member.Agents[c.Key()]
		return open
	})
}

// Operators counts those who will see an arrival at the other runtimes.
func (t *Team) Operators() (count int) {
	for _, member := range t.node.Peers() {
		count += member.Operators
	}
	return count
}

// Complete adds to a status the agents of every runtime, and what the others say of themselves.
func (t *Team) Complete(s *door.Status) {
	s.Agents = slices.AppendSeq([]string{}, maps.Values(t.Connections.Agents()))
	for _, member := range t.node.Peers() {
		s.Team = append(s.Team, door.Teammate{Runtime: member.Runtime, Host: member.Host, Devices: len(member.Devices)})
		s.Agents = slices.AppendSeq(s.Agents, maps.Values(member.Agents))
		for _, problem := range member.Problems {
			s.Problems = append(s.Problems, "On "+member.Host+": "+problem)
		}
	}
	slices.Sort(s.Agents)
}

// Client is that of this runtime's first adb server.
func (t *Team) Client() *adb.Client { return t.Fleet.Client() }

// Devices lists the phones of every runtime. One that several runtimes can
// reach belongs to the first by name, so that all agree on who runs its requests.
func (t *Team) Devices(ctx context.Context) []core.Device {
	devices := []core.Device{}
	for _, member := range append([]cluster.Member{{Runtime: t.Runtime, Devices: t.Fleet.Devices(ctx)}}, t.node.Peers()...) {
		for _, d := range member.Devices {
			d.Runtime = member.Runtime
			if member.Runtime != t.Runtime {
				d.Server = cmp.Or(d.Server, member.Host)
			}
			devices = append(devices, d)
		}
	}
	unready := func(d core.Device) int {
		if d.Ready() {
			return 0
		}
		return 1
	}
	slices.SortFunc(devices, func(a, b core.Device) int {
		return cmp.Or(cmp.Compare(a.ID, b.ID), unready(a)-unready(b), cmp.Compare(a.Runtime, b.Runtime))
	})
	return slices.CompactFunc(devices, func(a, b core.Device) bool { return a.ID == b.ID })
}

// Device is [observe.Phones.Choose] for a phone that may be beside another runtime.
func (t *Team) Device(ctx context.Context, c session.Caller, named string) (d core.Device, err error) {
	err = t.Phones.Settle(ctx, c, named, func(name string) (string, error) {
		d, err = t.find(ctx, name)
		return d.ID, err
	})
	return d, err
}

func (t *Team) find(ctx context.Context, name string) (core.Device, error) {
	var unlisted error
	if t.node != nil {
		devices := t.Devices(ctx)
		d, err := fleet.Choose(devices, name)
		if err == nil {
			return d, nil
		}
		if len(devices) > 0 { // with none, this runtime's own refusal knows more
			unlisted = err
		}
		if name == "" && unlisted != nil {
			return d, unlisted
		}
	}
	ph, err := t.Phones.Find(ctx, name) // it may have been plugged in here just now
	if err != nil {
		return core.Device{}, cmp.Or(unlisted, err)
	}
	d := ph.Link().Info()
	d.Runtime = t.Runtime
	return d, nil
}
