// Package fleet is the phones of every adb server, as one list.
//
// A phone keeps its ID when it is replugged, reached over a second transport
// or seen by a later runtime, and no other phone is given that ID. A server or
// a phone in trouble affects only itself. Without a watcher, a phone is asked
// nothing after it has been identified.
//
// A [Fleet] is safe for concurrent use. Its locks are taken in this order:
// Fleet.following or identities.assigning, then Fleet.mu, then the mu of the
// identities, the aliases or a monitor. No phone is asked anything under them.
package fleet

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/store"
	"github.com/tapgate/tapgate/internal/base/wait"
	"github.com/tapgate/tapgate/internal/core/config"
)

// Options say where the phones are. ADB and Rig may be nil.
type Options struct {
	Config func() *config.Config
	// ADB replaces the config's servers.
	ADB *adb.Client
	// Rig defaults to [adb.Fastest].
	Rig     func(*adb.Device) *adb.Rig
	Records store.Records
	// Changed hears that the list or its problems may differ. It must not block.
	Changed func()
}

// Fleet tracks phones while [Fleet.Run] runs.
type Fleet struct {
	opts    Options
	ids     *identities
	aliases *aliases
	poller  *poller
	// wake tells Run that there are new servers or links.
	wake    chan struct{}
	changed wait.Signal
	// following keeps an older config from replacing a newer one.
	following sync.Mutex

	mu      sync.Mutex
	config  *config.Config
	servers servers           // never empty once the config has been followed
	phones  map[string]*Phone // by ID; absent ones stay
}

// New returns a fleet that has not contacted anything yet.
func New(opts Options) *Fleet {
	if opts.Rig == nil {
		opts.Rig = adb.Fastest
	}
	f := &Fleet{opts: opts, ids: newIdentities(opts.Records), wake: make(chan struct{}, 1), phones: map[string]*Phone{}}
	f.aliases = newAliases(opts.Records, f.announce)
	f.poller = &poller{monitors: f.monitors, changed: opts.Changed, wake: make(chan struct{}, 1)}
	return f
}

// Run tracks the servers until ctx ends, and returns when all its work has.
func (f *Fleet) Run(ctx context.Context) {
	var work sync.WaitGroup
	defer work.Wait()
	f.aliases.load(ctx)
	f.ids.load(ctx)
	work.Go(func() { f.poller.run(ctx) })
	for {
		f.follow()
		f.launch(ctx, &work)
		select {
		case <-ctx.Done():
			return
		case <-f.wake:
		}
	}
}

// launch starts tracking each new server and identifying each new link.
func (f *Fleet) launch(ctx context.Context, work *sync.WaitGroup) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, s := range f.servers {
		if s.stop == nil {
			tracking, stop := context.WithCancel(ctx)
			s.stop = stop
			work.Go(func() {
				s.client.Track(tracking, func(entries []adb.Entry, err error) {
					f.change(func() { f.setLinks(s, entries, err) })
				})
			})
		}
		for _, l := range s.links {
			if l.unidentified() && !l.asked {
				l.asked = true
				work.Go(func() { f.admit(ctx, l) })
			}
		}
	}
}

// change runs edit under the lock, and announces it.
func (f *Fleet) change(edit func()) {
	f.mu.Lock()
	edit()
	f.mu.Unlock()
	f.announce()
}

func (f *Fleet) announce() {
	f.changed.Fire()
	f.opts.Changed()
}

// Devices lists every phone in order of ID, usable or not. It waits briefly
// for a server's first list and for a new phone to say who it is.
func (f *Fleet) Devices(ctx context.Context) []core.Device {
	f.follow()
	f.await(ctx, func() bool { return false })
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.devices()
}

func (f *Fleet) devices() []core.Device {
	devices := []core.Device{}
	for l := range f.servers.links {
		switch {
		case l.phone == nil:
			devices = append(devices, f.describe(f.servers.provisionalID(l), l))
		case l.inUse():
			devices = append(devices, l.phone.info())
		}
	}
	slices.SortFunc(devices, func(a, b core.Device) int { return cmp.Compare(a.ID, b.ID) })
	return devices
}

// Problems names each adb server that cannot be reached and each helper that is not trusted, and why.
func (f *Fleet) Problems() []string {
	f.follow()
	f.mu.Lock()
	defer f.mu.Unlock()
	var doubts []string
	for l := range f.servers.links {
		if doubt := l.monitor.current().helperDoubt; doubt != "" && l.inUse() {
			doubts = append(doubts, fmt.Sprintf("The helper on %s is not used, because %s", l.phone.id, doubt))
		}
	}
	slices.Sort(doubts)
	return append(f.servers.problems(), doubts...)
}

// Addresses lists the adb servers in the config's order.
func (f *Fleet) Addresses() []string {
	f.follow()
	f.mu.Lock()
	defer f.mu.Unlock()
	var addresses []string
	for _, s := range f.servers {
		addresses = append(addresses, s.client.Address())
	}
	return addresses
}

// Client returns the first adb server.
func (f *Fleet) Client() *adb.Client {
	f.follow()
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.servers[0].client
}

// Watch keeps battery, lock and app fresh until stop is called.
func (f *Fleet) Watch() (stop func()) { return f.poller.watch() }

// monitors returns those of the links in use.
func (f *Fleet) monitors() (monitors []*monitor) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for l := range f.servers.links {
		if l.inUse() {
			monitors = append(monitors, l.monitor)
		}
	}
	return monitors
}
