package gate

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"os"
	"slices"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/internal/cluster"
	"github.com/tapgate/tapgate/core/internal/fleet"
	"github.com/tapgate/tapgate/core/store"
)

// A team is the runtimes that share one store. A request belongs to the runtime
// beside its phone, which alone judges and runs it. Any runtime can decide or
// cancel it in the store, and its owner learns of that from the journal.

// team is empty for a runtime that has its store to itself.
type team struct {
	*cluster.Node[notice]
	roster store.Cluster
	// sweep asks for a look at the requests of runtimes that are gone.
	sweep chan struct{}
	// unwatch is set while the phones' vitals are kept fresh for another runtime's console.
	unwatch func()
}

// notice is news that is not worth a journal entry. One field is set.
type notice struct {
	Progress *door.Event `json:"progress,omitempty"`
	Departed *door.Peer  `json:"departed,omitempty"`
	Plugins  bool        `json:"plugins,omitempty"`
}

// formTeam does nothing unless the store can be shared.
func (r *Runtime) formTeam() (err error) {
	shared, ok := r.store.(store.Cluster)
	if !ok {
		return nil
	}
	r.team = team{roster: shared, sweep: make(chan struct{}, 1)}
	r.team.Node, err = cluster.New(cluster.Options[notice]{
		Runtime: r.id, Cluster: shared, Records: r.store, Log: r.log,
		Card: r.card, Changed: r.peersChanged, Notice: r.heed, Errand: r.runErrand,
	})
	return err
}

// joinTeam follows the journal from a cursor that was taken before the
// runtime's own requests were recovered, so that no decision falls between.
func (r *Runtime) joinTeam(ctx context.Context, cursor string) error {
	if r.team.Node == nil {
		return nil
	}
	pending, err := r.store.List(ctx, core.Query{States: []core.State{core.Pending}})
	if err != nil {
		return err
	}
	for _, req := range pending {
		r.learn(store.Entry{Request: &req})
	}
	if err := r.team.Join(ctx); err != nil {
		return err
	}
	r.loops.Go(func() { r.team.Run(r.life) })
	r.loops.Go(func() { _ = r.store.Follow(r.life, cursor, r.learn) }) // it ends only with the runtime
	r.loops.Go(r.tendOrphans)
	r.loops.Go(func() { r.onNews(func(news) { r.team.Touch() }) })
	return nil
}

// learn acts on an entry of the journal, whoever wrote it.
func (r *Runtime) learn(e store.Entry) {
	if e.Request == nil {
		if e.Runtime != r.id {
			r.holds.fire()
			r.watchers.touch(statusNews | deviceNews)
		}
		return
	}
	req := *e.Request
	if t := r.queue.ticket(req.ID); t != nil {
		t.saving.Lock()
		defer t.saving.Unlock()
	}
	if req.Runtime != r.id {
		r.queue.index(req, nil, "")
		if !req.State.Settled() && !r.isPeer(req.Runtime) {
			nudge(r.team.sweep)
		}
	}
	r.absorb(req)
}

// liveElsewhere asks the roster, and says no if that cannot be read: news told twice beats none.
func (r *Runtime) liveElsewhere(runtime string) bool {
	if r.team.Node == nil || runtime == r.id {
		return false
	}
	members, _ := r.team.roster.Members(r.life)
	return slices.Contains(members, runtime)
}

// isPeer reports whether another runtime's card is here, which lags behind its coming and going.
func (r *Runtime) isPeer(runtime string) bool {
	return slices.ContainsFunc(r.team.Peers(), func(c cluster.Card) bool { return c.Runtime == runtime })
}

func (r *Runtime) card(ctx context.Context) cluster.Card {
	host, _ := os.Hostname() // only a label
	return cluster.Card{
		Host: host, Devices: r.fleet.Devices(ctx), Agents: r.connections.agents(),
		Operators: r.watchers.count(attending), Watching: r.watchers.count(viewing) > 0, Problems: r.problems(r.open),
	}
}

func (r *Runtime) peersChanged(before, now []cluster.Card) {
	switch watched := slices.ContainsFunc(now, func(c cluster.Card) bool { return c.Watching }); {
	case watched && r.team.unwatch == nil:
		r.team.unwatch = r.fleet.Watch()
	case !watched && r.team.unwatch != nil:
		r.team.unwatch()
		r.team.unwatch = nil
	}
	if !slices.EqualFunc(before, now, func(a, b cluster.Card) bool { return a.Runtime == b.Runtime }) {
		nudge(r.team.sweep)
	}
	// An agent whose runtime died could not say that it left.
	vanished := map[string]caller{}
	for _, card := range before {
		for connection := range card.Agents {
			if c, ok := callerAt(connection); ok && !r.present(c) {
				vanished[connection] = c
			}
		}
	}
	if len(vanished) > 0 {
		r.queue.spawn(&r.loops, func() { r.awaitReturn(vanished) })
	}
	r.watchers.touch(statusNews | deviceNews)
}

// callerAt is the inverse of [caller.connection].
func callerAt(connection string) (caller, bool) {
	var parts [3]string
	err := json.Unmarshal([]byte(connection), &parts)
	return caller{Peer: door.Peer{Channel: core.Channel(parts[0]), Name: parts[1], Connection: parts[2]}}, err == nil
}

func (r *Runtime) notify(n notice) {
	if r.team.Node != nil {
		r.team.Notify(n)
	}
}

func (r *Runtime) heed(n notice) {
	switch {
	case n.Progress != nil:
		r.watchers.progress(*n.Progress)
		r.queue.awaited.tell(n.Progress.RequestID, n.Progress.Message)
	case n.Departed != nil:
		if c := (caller{Peer: *n.Departed}); !r.connections.present(c) {
			r.queue.spawn(&r.loops, func() { r.withdraw(c) })
		}
	case n.Plugins:
		r.queue.spawn(&r.loops, func() { r.plugins.Reconfigure(r.open) })
	}
}

// present reports whether a connection is open at any runtime.
func (r *Runtime) present(c caller) bool {
	connection := c.connection()
	return r.connections.present(c) || slices.ContainsFunc(r.team.Peers(), func(card cluster.Card) bool {
		_, open := card.Agents[connection]
		return open
	})
}

// attending counts the operators who will see an arrival, at any runtime.
func (r *Runtime) attending() int {
	count := r.watchers.count(attending)
	for _, card := range r.team.Peers() {
		count += card.Operators
	}
	return count
}

// addPeers completes a status with what the other runtimes say of themselves.
func (r *Runtime) addPeers(s *door.Status) {
	for _, card := range r.team.Peers() {
		s.Team = append(s.Team, door.Teammate{Runtime: card.Runtime, Host: card.Host, Devices: len(card.Devices)})
		s.Agents = slices.AppendSeq(s.Agents, maps.Values(card.Agents))
		for _, problem := range card.Problems {
			s.Problems = append(s.Problems, "On "+card.Host+": "+problem)
		}
	}
	slices.Sort(s.Agents)
}

// allDevices lists the phones of every runtime. One that several runtimes can
// reach belongs to the first by name, so that all agree on who runs its requests.
func (r *Runtime) allDevices(ctx context.Context) []core.Device {
	devices := []core.Device{}
	for _, card := range append([]cluster.Card{{Runtime: r.id, Devices: r.fleet.Devices(ctx)}}, r.team.Peers()...) {
		for _, d := range card.Devices {
			if d.Runtime = card.Runtime; card.Runtime != r.id {
				d.Server = cmp.Or(d.Server, card.Host)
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

// device is choosePhone for a phone that may be beside another runtime.
func (r *Runtime) device(ctx context.Context, c caller, named string) (core.Device, error) {
	name, err := r.phoneName(ctx, c, named)
	if err != nil {
		return core.Device{}, err
	}
	var unlisted error
	if r.team.Node != nil {
		devices := r.allDevices(ctx)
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
	ph, err := r.phone(ctx, name) // it may have been plugged in here just now
	if err != nil {
		return core.Device{}, cmp.Or(unlisted, err)
	}
	d := ph.Info()
	d.Runtime = r.id
	return d, nil
}
