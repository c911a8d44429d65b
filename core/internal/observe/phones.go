// Package observe reads a phone's screen, and knows whether a reading still holds.
//
// Every [Screen] comes from [Phone.read], which takes out its passwords, one-time
// codes and shielded apps first. A screen is [Phone.Current] only until the next
// change to its phone begins, whoever makes it.
//
// Nothing here changes a phone, and [Phone.Device] lets nobody else. Each phone has
// one lock, under which nothing is called.
package observe

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/internal/fleet"
	"github.com/tapgate/tapgate/core/internal/secrets"
	"github.com/tapgate/tapgate/core/internal/session"
	"github.com/tapgate/tapgate/core/store"
	"github.com/tapgate/tapgate/internal/core/calibrate"
	"github.com/tapgate/tapgate/internal/core/config"
	"github.com/tapgate/tapgate/internal/store/kv"
)

// Phones are this runtime's phones, with what has been seen and sent on each. It is safe for concurrent use.
type Phones struct {
	fleet    *fleet.Fleet
	vault    *secrets.Vault
	config   func() *config.Config
	requests store.Requests
	active   kv.Bucket[string]     // by session
	used     kv.Bucket[string]     // by session: the phone that it got by naming none
	looks    kv.Bucket[storedLook] // by session and device
	all      sync.Map              // device ID to *Phone
}

// NewPhones returns the phones of a fleet.
func NewPhones(f *fleet.Fleet, s store.Store, vault *secrets.Vault, config func() *config.Config) *Phones {
	return &Phones{
		fleet: f, vault: vault, config: config, requests: s,
		active: kv.Bucket[string]{Records: s, Kind: "active_device"},
		used:   kv.Bucket[string]{Records: s, Kind: "used_device"},
		looks:  kv.Bucket[storedLook]{Records: s, Kind: "look"},
	}
}

// Phone is one phone, across replugging.
type Phone struct {
	ID     string
	phones *Phones
	link   atomic.Pointer[fleet.Phone] // as it was last found
	latest atomic.Pointer[Screen]      // the last with a tree
	history
}

// Link is the phone as it was last found, or nil if it never was.
func (ph *Phone) Link() *fleet.Phone { return ph.link.Load() }

// Device is the phone for everyone but the executor: it refuses whatever would change it.
func (ph *Phone) Device() *adb.Device {
	return ph.Link().Rig().Device.Guarded(func(ctx context.Context, e adb.Effect, do func(context.Context) error) error {
		if e.Risk != core.Read {
			return core.Errorf(core.Forbidden, "only a request may change the phone, and this would: %s", e.Summary)
		}
		return do(ctx)
	})
}

// CanSend refuses an input that this phone could not take. It sends nothing.
func (ph *Phone) CanSend(ctx context.Context, in adb.Input) error {
	return ph.Link().Rig().Check(ctx, in)
}

// Known returns the phone with that ID, whether or not it is there now.
func (ps *Phones) Known(id string) *Phone {
	ph, ok := ps.all.Load(id)
	if !ok {
		ph, _ = ps.all.LoadOrStore(id, &Phone{ID: id, phones: ps})
	}
	return ph.(*Phone)
}

// Find returns a phone that can be used now.
func (ps *Phones) Find(ctx context.Context, name string) (*Phone, error) {
	link, err := ps.fleet.Resolve(ctx, name)
	if err != nil {
		return nil, err
	}
	ph := ps.Known(link.ID())
	ph.link.Store(link)
	ph.replayed.Do(func() { ph.replay(ctx) })
	return ph, nil
}

// Names returns all that a rule may call a phone.
func (ps *Phones) Names(id string) []string {
	names := []string{id}
	if link := ps.Known(id).Link(); link != nil {
		info := link.Info()
		names = append(append(names, info.Serial, info.Alias), info.Groups...)
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

// Forget drops what a session has seen.
func (ps *Phones) Forget(ctx context.Context, c session.Caller) {
	for _, known := range ps.all.Range {
		ph := known.(*Phone)
		if viewer := ph.forget(c); viewer != nil && viewer.look != nil {
			_ = ps.looks.Delete(ctx, c.Session()+ph.ID) // at worst, it lapses
		}
	}
}

// Profile reads the app's version anew each time: an update gives no notice.
func (ph *Phone) Profile(ctx context.Context, state adb.State, pkg string) (calibrate.Profile, error) {
	app, err := ph.Device().App(ctx, pkg)
	if err != nil {
		return calibrate.Profile{}, core.Errorf(core.Unavailable, "cannot read the version of %s: %v", pkg, err)
	}
	return calibrate.ProfileOf(ph.Link().Info().Model, state, app), nil
}
