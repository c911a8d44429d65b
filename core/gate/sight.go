package gate

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"
	"weak"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/internal/aim"
	"github.com/tapgate/tapgate/core/internal/fleet"
	"github.com/tapgate/tapgate/core/internal/secrets"
	"github.com/tapgate/tapgate/core/internal/withhold"
)

// justNow is how long a reading of the screen counts as the present, provided
// that nothing was sent to the phone since. A tree takes longer than this to read.
const justNow = 500 * time.Millisecond

// beforeRestart is the epoch of a screen that was read by an earlier runtime.
const beforeRestart = -1

// station is what the gate keeps about a phone, across replugging.
type station struct {
	line     line
	history  aim.History
	replayed sync.Once
	latest   atomic.Pointer[sight] // the last with a tree
	known    atomic.Pointer[fleet.Phone]
}

// names returns all that a rule may call the phone.
func (s *station) names(id string) []string {
	if known := s.known.Load(); known != nil {
		info := known.Info()
		return slices.DeleteFunc(append([]string{id, info.Serial, info.Alias}, info.Groups...), func(name string) bool { return name == "" })
	}
	if id == "" {
		return nil
	}
	return []string{id}
}

// phone is a usable phone.
type phone struct {
	*fleet.Phone
	*station
}

func (r *Runtime) station(device string) *station {
	s, ok := r.stations.Load(device)
	if !ok {
		s, _ = r.stations.LoadOrStore(device, &station{})
	}
	return s.(*station)
}

func (r *Runtime) phone(ctx context.Context, name string) (phone, error) {
	found, err := r.fleet.Resolve(ctx, name)
	if err != nil {
		return phone{}, err
	}
	s := r.station(found.ID())
	s.known.Store(found)
	s.replayed.Do(func() { r.replay(ctx, found.ID(), s) })
	return phone{found, s}, nil
}

// sight is a screen as it was read. It holds no password.
type sight struct {
	adb.Observation
	jpeg  func() []byte // nil if no picture was taken; it holds the pixels until it is called
	epoch int64
	// read is when the screen was last known to be so; byPixels, that only its pixels said so.
	read     time.Time
	byPixels bool
	codes    []secrets.Code // those that were masked
}

// compressAfter lets go of the pixels, unless the sight has gone by then.
func (s *sight) compressAfter(d time.Duration) {
	kept := weak.Make(s)
	time.AfterFunc(d, func() {
		if s := kept.Value(); s != nil {
			s.jpeg()
		}
	})
}

func (s *sight) current(ph phone) bool { return s != nil && s.epoch == ph.history.Epoch() }

func (s *sight) recent(ph phone) bool { return s.current(ph) && time.Since(s.read) < justNow }

// app is the package whose window shows, or "" if that is not known.
func (s *sight) app() string { return cmp.Or(s.Tree.Package(), s.State.App) }

// apps lists every package that has a part in the screen.
func (s *sight) apps() []string {
	apps := append([]string{s.State.App}, s.State.Beside...)
	for n := range s.Tree.All() {
		if !slices.Contains(apps, n.Package) {
			apps = append(apps, n.Package)
		}
	}
	return apps
}

// deed is doing something of that risk on this screen.
func (s *sight) deed(risk core.Risk) deed {
	return deed{risk: risk, app: s.app(), appUnknown: s.app() == "", alsoShown: s.apps()}
}

func (s *sight) snapshot() *core.Snapshot {
	snapshot := &core.Snapshot{State: s.State, Tree: s.Tree, Blank: s.Blank, At: s.At}
	if s.TreeErr != nil {
		snapshot.TreeError = s.TreeErr.Error()
	}
	if s.jpeg != nil {
		snapshot.JPEG = s.jpeg()
	}
	return snapshot
}

func sightOf(snapshot core.Snapshot) *sight {
	s := &sight{epoch: beforeRestart, Observation: adb.Observation{State: snapshot.State, Tree: snapshot.Tree, Blank: snapshot.Blank, At: snapshot.At}}
	if len(snapshot.JPEG) > 0 {
		s.jpeg = func() []byte { return snapshot.JPEG }
	}
	return s
}

// observe reads the screen. The observation is the caller's, pixels and all.
func (r *Runtime) observe(ctx context.Context, ph phone, opts adb.ObserveOptions) (*adb.Observation, *sight, error) {
	return r.observeAgain(ctx, ph, opts, nil)
}

// observeAgain is observe just after another reading, whose tree then serves to mask a picture.
func (r *Runtime) observeAgain(ctx context.Context, ph phone, opts adb.ObserveOptions, earlier *sight) (*adb.Observation, *sight, error) {
	epoch := ph.history.Epoch()
	wanted, borrows := opts.Tree, !opts.Tree && earlier != nil && len(r.vault.Values()) == 0
	opts.Tree = wanted || opts.Picture && !borrows // only the tree can tell where a code or a password shows
	look, err := ph.Rig().Observe(ctx, opts)
	if err != nil {
		return nil, nil, err
	}
	ph.Saw(look.State)
	if borrows {
		look.Tree = earlier.Tree
	}
	withhold.Phone{Device: ph.Rig().Device, Names: ph.names(ph.ID()), Rules: r.config().Policy}.From(ctx, look)
	codes := r.vault.Conceal(ctx, ph.ID(), look, ph.Rig().Device.Notifications)
	if !wanted {
		look.Tree, look.TreeErr = nil, nil
	}
	s := &sight{Observation: *look, codes: codes, epoch: epoch, read: time.Now()}
	if picture := look.Reduced; picture != nil {
		s.Picture, s.Reduced = nil, nil
		s.jpeg = sync.OnceValue(func() []byte {
			small, _ := picture.Compress(nil) // a snapshot does without its picture
			return small.JPEG
		})
		var delay time.Duration
		if ph.Rig().Quick() { // now, it would hold up the agent's own picture
			delay = 2 * time.Second
		}
		s.compressAfter(delay)
	}
	if s.Tree != nil {
		ph.latest.Store(s)
	}
	return look, s, nil
}

// need is how much of the screen must be read.
type need int

const (
	stateOnly need = iota
	picture
	anyTree // an earlier tree will do, if the pixels have not changed
	newTree
)

// see returns the screen as it is now, reading no more than it needs.
func (r *Runtime) see(ctx context.Context, ph phone, n need) (*sight, error) {
	if earlier := ph.latest.Load(); n == anyTree && earlier.current(ph) && !ph.Rig().Quick() {
		state, same, err := ph.Rig().Unchanged(ctx, &earlier.Observation)
		if err == nil && same { // on an error, the full reading says what is wrong
			s := *earlier
			s.State, s.At, s.read, s.byPixels = state, time.Now(), time.Now(), true
			return &s, nil
		}
	}
	_, s, err := r.observe(ctx, ph, adb.ObserveOptions{Tree: n > picture, Picture: n == picture})
	return s, err
}

// illustrate adds what a person needs in order to judge a job, as far as the
// phone gives it and the policy lets it be kept. It never alters a tree that
// an input was judged on.
func (r *Runtime) illustrate(ctx context.Context, j *job, on *sight) *sight {
	ph, err := r.phone(ctx, j.device)
	if err != nil {
		return on
	}
	judged := on != nil && (on.Tree != nil || on.TreeErr != nil)
	_, fresh, err := r.observeAgain(ctx, ph, adb.ObserveOptions{Tree: !judged, Picture: true}, on)
	switch {
	case err != nil, r.refuseDenied(j, fresh.deed(core.Read)) != nil, on != nil && differs(on.State, fresh.State) != "":
		return on
	case !judged:
		return fresh
	}
	pictured := *on
	pictured.jpeg, pictured.Blank = fresh.jpeg, fresh.Blank
	return &pictured
}
