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

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/internal/ledger"
	"github.com/tapgate/tapgate/core/internal/secrets"
	"github.com/tapgate/tapgate/core/store"
	"github.com/tapgate/tapgate/internal/base/homestore"
	"github.com/tapgate/tapgate/internal/store/sqlite"
)

// openHome opens what a home folder holds or names: the runtime's ID, its store and its vault.
func openHome(ctx context.Context, opts Options) (id string, s store.Store, vault *secrets.Vault, err error) {
	opts.Config.Keep(opts.Home)
	if id, err = keepText(opts.Home, "runtime.id", ledger.NewID()); err != nil {
		return "", nil, nil, err
	}
	url := opts.Config.Current().Store
	open, err := storage(url, opts.Plugins)
	if err != nil {
		return "", nil, nil, err
	}
	if s, err = homestore.Open(ctx, opts.Home, url, id, open); err != nil {
		return "", nil, nil, fmt.Errorf("open the store: %w", err)
	}
	seed, err := keepText(opts.Home, "seal.key", rand.Text()) // only now: homestore takes it as a sign of a store
	if err == nil {
		vault, err = secrets.Open(ctx, opts.Home, seed, s)
	}
	if err != nil {
		_ = s.Close()
	}
	return id, s, vault, err
}

// storage finds the adapter for the config's store.
func storage(url string, plugins []core.Plugin) (store.Factory, error) {
	if url == "" {
		return sqlite.Open, nil
	}
	scheme, _, _ := strings.Cut(url, ":")
	for _, plugin := range plugins {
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
