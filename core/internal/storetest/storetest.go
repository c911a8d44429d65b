// Package storetest gives a test a store of its own.
package storetest

import (
	"log/slog"
	"path/filepath"
	"testing"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/internal/ledger"
	"github.com/tapgate/tapgate/core/store"
	"github.com/tapgate/tapgate/internal/store/sqlite"
)

// Open returns an empty SQLite store that closes with the test.
func Open(t testing.TB) store.Store {
	t.Helper()
	s, err := sqlite.Open(t.Context(), filepath.Join(t.TempDir(), sqlite.FileName), "here")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	return s
}

// Ledger returns a ledger on s that tells nobody of anything.
func Ledger(s store.Store) *ledger.Ledger {
	return ledger.New(ledger.Options{
		Store: s, Log: slog.New(slog.DiscardHandler),
		Entered: func(core.Request) {}, Elsewhere: func(string) bool { return false }, HealthChanged: func() {},
	})
}

// Add records a request as it stands.
func Add(t testing.TB, s store.Store, req core.Request, key string) {
	t.Helper()
	req.Version, req.CreatedAt, req.UpdatedAt = 1, ledger.Now(), ledger.Now()
	if err := s.Save(t.Context(), store.Change{Request: req, Key: key}); err != nil {
		t.Fatal(err)
	}
}
