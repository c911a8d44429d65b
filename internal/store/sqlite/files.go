package sqlite

import (
	"errors"
	"io/fs"
	"os"
	"time"

	"github.com/tapgate/tapgate/core"
)

const (
	// retired ends the name of a store's file once its content lives elsewhere.
	retired = ".moved"
	// smallestPage is the least that a database takes. SQLite treats some shorter files as new ones.
	smallestPage = 512
)

// Retire renames a closed store whose content has been moved, and returns the
// new path. [Open] then refuses the old one, so that no waiting request can run in both places.
func Retire(path string) (string, error) {
	if _, err := os.Stat(path + "-wal"); err == nil { // it may hold the last writes
		return "", core.Errorf(core.Conflict, "another program has %s open", path)
	}
	return path + retired, os.Rename(path, path+retired)
}

// Lost reports whether the file of a store is missing or emptied, and was not retired.
func Lost(path string) bool {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		_, err := os.Stat(path + retired)
		return err != nil
	}
	return err == nil && info.Mode().IsRegular() && info.Size() < smallestPage
}

// SetAside renames whatever is left of a closed store, and returns the new path, or nothing if nothing was left.
func SetAside(path string) (kept string, err error) {
	aside := path + ".old-" + time.Now().Format("20060102-150405.000")
	for _, suffix := range []string{"-shm", "-wal", ""} {
		if err := os.Rename(path+suffix, aside+suffix); err == nil {
			kept = aside + suffix
		} else if !errors.Is(err, fs.ErrNotExist) {
			return kept, err
		}
	}
	return kept, nil
}

// present keeps a runtime from writing on to a file that nobody can open again.
func present(path string, opened fs.FileInfo) error {
	if info, err := os.Stat(path); err == nil && os.SameFile(info, opened) && info.Size() >= smallestPage {
		return nil
	}
	return core.Errorf(core.Unavailable, "%s was deleted, emptied or replaced while in use; run `tapgate stop`, "+
		"and then restore it from a backup or run `tapgate store new`", path)
}
