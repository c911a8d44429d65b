// Package configedit changes one entry under "plugins" or "policy" in a config
// file, and leaves every other byte as its author typed it.
//
// An edit is kept only if the file then means exactly what it did before, apart
// from that entry. A layout that cannot be edited so is refused.
package configedit

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/tapgate/tapgate/internal/core/config"
)

// LockFile is the file in the home folder that makes edits take turns.
const LockFile = "config.lock"

const plugins = "plugins"

var errLayout = errors.New("its layout cannot be changed without risk to the rest")

// An Edit returns the new text of a config.
type Edit func(text string) (string, error)

// Enable points a plugin's entry at a package and enables it. Its settings stay.
func Enable(name, pkg string) Edit {
	return func(text string) (string, error) {
		text, err := set(text, []string{plugins, name, "package"}, pkg)
		if err == nil {
			text, err = set(text, []string{plugins, name, "enabled"}, true)
		}
		if err != nil {
			return "", fmt.Errorf("%w; add this under plugins yourself: %s: {package: %q}", err, name, pkg)
		}
		return text, nil
	}
}

// Remove takes a plugin's entry out.
func Remove(name string) Edit {
	return func(text string) (string, error) {
		text, err := remove(text, []string{plugins, name})
		if err != nil {
			return "", fmt.Errorf("%w; take %s out from under plugins yourself", err, name)
		}
		return text, nil
	}
}

// Apply edits a file in one step, through a link if it is one. With backup, it
// first saves the old text under a new name, which it returns.
func Apply(path, lockPath string, edit Edit, backup bool) (saved string, err error) {
	lock := flock.New(lockPath)
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()
	mode := fs.FileMode(0o600)
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return "", err
		}
	}
	old, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	if _, err := config.Parse(old, path); err != nil {
		return "", err
	}
	body, hadBOM := bytes.CutPrefix(old, []byte("\ufeff"))
	text, err := edit(string(body))
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	if hadBOM {
		text = "\ufeff" + text
	}
	if _, err := config.Parse([]byte(text), path); err != nil {
		return "", err
	}
	if backup {
		if saved, err = writeBeside(path, ".*.bak", old, mode); err != nil {
			return "", err
		}
	}
	next, err := writeBeside(path, ".*.new", []byte(text), mode)
	if err != nil {
		return "", err
	}
	defer os.Remove(next)
	return saved, os.Rename(next, path)
}

func writeBeside(path, suffix string, data []byte, mode fs.FileMode) (string, error) {
	file, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+suffix)
	if err != nil {
		return "", err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Chmod(mode), file.Sync(), file.Close()); err != nil {
		return "", errors.Join(err, os.Remove(file.Name()))
	}
	return file.Name(), nil
}
