package gate

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/core/calibrate"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/internal/pause"
	"github.com/tapgate/tapgate/core/internal/secrets"
	"github.com/tapgate/tapgate/core/store"
	"github.com/tapgate/tapgate/core/store/sqlite"
	"github.com/tapgate/tapgate/internal/base/homestore"
)

// shelves are the runtime's records. Their kinds and types are a stored format.
type shelves struct {
	grants store.Shelf[door.Grant]
	wheels store.Shelf[claim] // by device
	leases store.Shelf[claim] // by device
	active store.Shelf[string]
	looks  store.Shelf[storedLook]
	joined store.Shelf[string]  // the request that a key's proposal joined
	rates  store.Shelf[rateUse] // by capability
	spent  store.Shelf[budgetUse]
	points store.Shelf[calibrate.Points] // under pointsKey
	scenes store.Shelf[calibrate.Scene]
}

func newShelves(records store.Records) shelves {
	return shelves{
		grants: store.Shelf[door.Grant]{Records: records, Kind: "grant"},
		wheels: store.Shelf[claim]{Records: records, Kind: "wheel"},
		leases: store.Shelf[claim]{Records: records, Kind: "lease"},
		active: store.Shelf[string]{Records: records, Kind: "active_device"},
		looks:  store.Shelf[storedLook]{Records: records, Kind: "look"},
		joined: store.Shelf[string]{Records: records, Kind: "joined_key"},
		rates:  store.Shelf[rateUse]{Records: records, Kind: "rate"},
		spent:  store.Shelf[budgetUse]{Records: records, Kind: "budget"},
		points: store.Shelf[calibrate.Points]{Records: records, Kind: "calibration"},
		scenes: store.Shelf[calibrate.Scene]{Records: records, Kind: "calibration_scene"},
	}
}

func (r *Runtime) openStore(ctx context.Context) (err error) {
	r.opts.Config.Keep(r.opts.Home)
	if r.id, err = keepText(r.opts.Home, "runtime.id", newID()); err != nil {
		return err
	}
	url := r.config().Store
	open, err := r.storage(url)
	if err != nil {
		return err
	}
	if r.store, err = homestore.Open(ctx, r.opts.Home, url, r.id, open); err != nil {
		return fmt.Errorf("open the store: %w", err)
	}
	r.shelves = newShelves(r.store)
	r.pause = pause.New(r.opts.Home, r.store, func() {
		r.holds.fire()
		r.watchers.touch(statusNews)
	})
	seed, err := keepText(r.opts.Home, "seal.key", rand.Text()) // only now: homestore takes it as a sign of a store
	if err == nil {
		r.vault, err = secrets.Open(ctx, r.opts.Home, seed, r.store)
	}
	if err != nil {
		_ = r.store.Close()
	}
	return err
}

// storage finds the adapter for the config's store.
func (r *Runtime) storage(url string) (store.Factory, error) {
	if url == "" {
		return sqlite.Open, nil
	}
	scheme, _, _ := strings.Cut(url, ":")
	for _, plugin := range r.opts.Plugins {
		if adapter, ok := plugin.(store.Adapter); ok {
			if schemes, open := adapter.Storage(); slices.Contains(schemes, scheme) {
				return open, nil
			}
		}
	}
	return nil, fmt.Errorf("store: no plugin opens %q locations; use postgres://…, or remove the key to use SQLite", scheme)
}

// keepText returns the content of a private file, first writing fresh to it if it is new.
func keepText(home, name, fresh string) (string, error) {
	path := filepath.Join(home, name)
	kept, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	if text := strings.TrimSpace(string(kept)); text != "" {
		return text, nil
	}
	return fresh, os.WriteFile(path, []byte(fresh+"\n"), 0o600)
}

// newID is short enough to type, and has 50 random bits.
func newID() string { return strings.ToLower(rand.Text()[:10]) }
