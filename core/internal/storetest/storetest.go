// Package storetest gives a test a store of its own.
package storetest

import (
	"path/filepath"
	"testing"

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
