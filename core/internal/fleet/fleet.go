// Package fleet is the phones of every adb server, as one list.
//
// A phone keeps its ID when it is replugged, reached over a second transport
// or seen by a later runtime, and no other phone is given that ID. A server or
// a phone in trouble affects only itself. Without a watcher, a phone is asked
// nothing after it has been identified.
//
// A [Fleet] is safe for concurrent use.
package fleet

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/store"
	"github.com/tapgate/tapgate/internal/core/config"
	"github.com/tapgate/tapgate/internal/store/kv"
)

// Options say where the phones are. Only Config and Records are required.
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
	claims  kv.Bucket[claim]
	aliases kv.Bucket[alias]
	// wake tells Run that there are new servers, links or watchers.
	wake chan struct{}
	// naming lets one link at a time be given its phone.
	naming sync.Mutex
	// following keeps an older config from replacing a newer one.
	following sync.Mutex

	mu       sync.Mutex
	config   *config.Config
	servers  []*server            // never empty once followed
	phones   map[string]*Phone    // by ID; absent ones stay
	left     map[string]time.Time // when the holder of each ID was last known to be there
	named    []alias
	watchers int
	polled   time.Time
	news     chan struct{} // closed and replaced on every change
}

// New returns a fleet that has not contacted anything yet.
func New(opts Options) *Fleet {
	if opts.Rig == nil {
		opts.Rig = adb.Fastest
	}
	if opts.Changed == nil {
		opts.Changed = func() {}
	}
	return &Fleet{
		opts:    opts,
		claims:  kv.Bucket[claim]{Records: opts.Records, Kind: "phone"},
		aliases: kv.Bucket[alias]{Records: opts.Records, Kind: "alias"},
		wake:    make(chan struct{}, 1),
		phones:  map[string]*Phone{},
		left:    map[string]time.Time{},
		news:    make(chan struct{}),
	}
}

// Run tracks the servers until ctx ends, and returns when all its work has.
func (f *Fleet) Run(ctx context.Context) {
	var work sync.WaitGroup
	defer work.Wait()
	f.loadAliases(ctx)
	f.recallClaims(ctx)
	for {
		f.follow()
		f.launch(ctx, &work)
		select {
		case <-ctx.Done():
			return
		case <-f.wake:
		case <-f.nextPoll():
			f.pollStalest(ctx, &work)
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
					f.change(func() { f.list(s, entries, err) })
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

func (f *Fleet) nudge() {
	select {
	case f.wake <- struct{}{}:
	default:
	}
}

// change runs edit under the lock, then tells everyone who waits.
func (f *Fleet) change(edit func()) {
	f.mu.Lock()
	edit()
	close(f.news)
	f.news = make(chan struct{})
	f.mu.Unlock()
	f.opts.Changed()
}

// Devices lists every phone in order of ID, usable or not. It waits briefly
// for a server's first list and for a new phone to say who it is.
func (f *Fleet) Devices(ctx context.Context) []core.Device {
	f.follow()
	f.await(ctx, f.settled)
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.devices()
}

func (f *Fleet) devices() []core.Device {
	devices := []core.Device{}
	for l := range f.links() {
		switch {
		case l.phone == nil:
			devices = append(devices, f.describe(f.provisionalID(l), l))
		case l.phone.link() == l:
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
	for l := range f.links() {
		if doubt := l.vitals.helperDoubt; doubt != "" && l.phone != nil && l.phone.link() == l {
			doubts = append(doubts, fmt.Sprintf("The helper on %s is not used, because %s", l.phone.id, doubt))
		}
	}
	slices.Sort(doubts)
	return append(f.problems(), doubts...)
}

func (f *Fleet) problems() []string {
	var problems []string
	for _, s := range f.servers {
		switch {
		case s.err == nil:
		case s.Name == "":
			problems = append(problems, s.err.Error())
		default:
			problems = append(problems, fmt.Sprintf("adb server %s: %v", s.Name, s.err))
		}
	}
	return problems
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
