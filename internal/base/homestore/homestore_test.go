package homestore_test

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/tapgate/tapgate/core/store"
	"github.com/tapgate/tapgate/internal/base/homestore"
	"github.com/tapgate/tapgate/internal/store/postgres"
	"github.com/tapgate/tapgate/internal/store/sqlite"
	"github.com/tapgate/tapgate/internal/testkit/pgtest"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantRefusal(t *testing.T, err error) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), "from a backup") || !strings.Contains(err.Error(), "tapgate store new") {
		t.Fatalf("error = %v, want a refusal with both remedies", err)
	}
}

// use opens a home's store and closes it again.
func use(t *testing.T, home, url string, open store.Factory) error {
	s, err := homestore.Open(t.Context(), home, url, "a", open)
	if err != nil {
		return err
	}
	return s.Close()
}

func TestALostFileIsRefusedUntilRestoredOrForgotten(t *testing.T) {
	losses := map[string]func(t *testing.T, path string){
		"deleted":          func(t *testing.T, path string) { check(t, os.Remove(path)) },
		"cut to nothing":   func(t *testing.T, path string) { check(t, os.Truncate(path, 0)) },
		"cut to one byte":  func(t *testing.T, path string) { check(t, os.Truncate(path, 1)) },
		"cut to two pages": func(t *testing.T, path string) { check(t, os.Truncate(path, 8192)) },
		"replaced by a blank store": func(t *testing.T, path string) {
			check(t, os.Remove(path))
			blank, err := sqlite.Open(t.Context(), path, "a")
			check(t, err)
			check(t, blank.Close())
		},
		"deleted from a home of the first release": func(t *testing.T, path string) {
			check(t, os.Remove(path))
			check(t, os.Rename(filepath.Join(filepath.Dir(path), "stores"), filepath.Join(filepath.Dir(path), "seal.key")))
		},
	}
	for name, lose := range losses {
		t.Run(name, func(t *testing.T) {
			home := t.TempDir()
			path := filepath.Join(home, sqlite.FileName)
			check(t, use(t, home, "", sqlite.Open))
			backup, err := os.ReadFile(path)
			check(t, err)

			lose(t, path)
			wantRefusal(t, use(t, home, "", sqlite.Open))
			wantRefusal(t, use(t, home, "", sqlite.Open))
			check(t, os.WriteFile(path, backup, 0o600))
			check(t, use(t, home, "", sqlite.Open))

			lose(t, path)
			_, err = homestore.Forget(home, "")
			check(t, err)
			check(t, use(t, home, "", sqlite.Open))
		})
	}
}

func TestAFileLostWhileInUseTakesNoMoreWrites(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("an open file cannot be deleted")
	}
	for _, lose := range []func(string) error{os.Remove, func(path string) error { return os.Truncate(path, 0) }} {
		home := t.TempDir()
		s, err := homestore.Open(t.Context(), home, "", "a", sqlite.Open)
		check(t, err)
		check(t, lose(filepath.Join(home, sqlite.FileName)))
		wantRefusal(t, s.Note(t.Context(), "owner", "paused"))
		_, err = s.Verify(t.Context())
		wantRefusal(t, err)
		_ = s.Close()
	}
}

func TestAnEmptiedDatabaseIsRefused(t *testing.T) {
	home, url := t.TempDir(), pgtest.Start(t).URL(t)
	check(t, use(t, home, "", sqlite.Open))
	check(t, use(t, home, url, postgres.Open)) // new to this home, so it may be blank
	check(t, use(t, home, url, postgres.Open))

	_, schema, _ := strings.Cut(url, "search_path=")
	pgtest.Exec(t, url, "DROP SCHEMA "+schema+" CASCADE; CREATE SCHEMA "+schema)
	wantRefusal(t, use(t, home, url, postgres.Open))
	wantRefusal(t, use(t, home, url, postgres.Open))
	_, err := homestore.Forget(home, url)
	check(t, err)
	check(t, use(t, home, url, postgres.Open))
}
