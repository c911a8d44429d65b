// Package homestore remembers which stores a home folder has used, so that one
// which was lost is never taken for a new one: its pause, its journal and its
// spent limits would be gone without a word.
package homestore

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/store"
	"github.com/tapgate/tapgate/internal/store/kv"
	"github.com/tapgate/tapgate/internal/store/sqlite"
)

// listName is the file that holds a line for each store: a hash, since a URL may hold a password.
const listName = "stores"

// Open opens the store at a URL or, if that is empty, the home's own SQLite
// file. It refuses one that the home has used before and that is now blank.
func Open(ctx context.Context, home, url, runtime string, open store.Factory) (store.Store, error) {
	used, err := usedBy(home)
	if err != nil {
		return nil, err
	}
	known, location := slices.Contains(used, lineFor(url)), url
	what, remedy := "the database in the config", "restore it from a backup, or correct the store's URL"
	if url == "" {
		location = filepath.Join(home, sqlite.FileName)
		what, remedy = location, "restore it from a backup"
	}
	lost := core.Errorf(core.Invalid, "this home has used %s before, and it is now missing or empty, so its journal and any pause are lost; "+
		"%s, or run `tapgate store new` to start with an empty one", what, remedy)
	// Homes from before the list have none, but made this key once their store was open.
	_, keyErr := os.Stat(filepath.Join(home, "seal.key"))
	if url == "" && (known || used == nil && keyErr == nil) && sqlite.Lost(location) {
		return nil, lost // unopened, since SQLite would discard the log beside it
	}
	s, err := open(ctx, location, runtime)
	if err != nil {
		return nil, err
	}
	if known {
		err = refuseBlank(ctx, s, lost)
	}
	if err == nil {
		err = marks(s).Set(ctx, markKey, true, time.Time{})
	}
	if err == nil && !known {
		err = write(home, append(used, lineFor(url)))
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

const markKey = "opened"

// marks tell a store that was opened and never used from one that was emptied.
func marks(s store.Store) kv.Bucket[bool] { return kv.Bucket[bool]{Records: s, Kind: "store"} }

// refuseBlank accepts a backup from before there were marks, if its journal has an entry.
func refuseBlank(ctx context.Context, s store.Store, lost error) error {
	if _, marked, err := marks(s).Get(ctx, markKey); marked || err != nil {
		return err
	}
	if head, err := s.Head(ctx); err != nil || strings.Trim(head, "0") != "" {
		return err
	}
	return lost
}

// Forget lets the next [Open] of that URL find a blank store. It renames what is left
// of a SQLite one and returns the new path, or nothing if nothing was left.
func Forget(home, url string) (kept string, err error) {
	used, err := usedBy(home)
	if err == nil && url == "" {
		kept, err = sqlite.SetAside(filepath.Join(home, sqlite.FileName))
	}
	if err != nil {
		return kept, err
	}
	return kept, write(home, slices.DeleteFunc(used, func(line string) bool { return line == lineFor(url) }))
}

func lineFor(url string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(url))) }

// usedBy returns nil only if there is no list.
func usedBy(home string) ([]string, error) {
	text, err := os.ReadFile(filepath.Join(home, listName))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return append([]string{}, strings.Fields(string(text))...), err
}

func write(home string, used []string) error {
	return os.WriteFile(filepath.Join(home, listName), []byte(strings.Join(used, "\n")+"\n"), 0o600)
}
