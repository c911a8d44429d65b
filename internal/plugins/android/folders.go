package android

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/printable"
)

// folder is a place on this computer that agents may name files in.
type folder struct {
	path string
	// home is tapgate's own folder, from which this one must stay apart. It is
	// empty for the plugin's own folders, which lie in it.
	home string
}

// folders is never empty. Relative paths lie in the first.
type folders []folder

func newFolders(configured []string, own, home string) folders {
	var all folders
	for _, path := range configured {
		if user, err := os.UserHomeDir(); err == nil && (path == "~" || strings.HasPrefix(filepath.ToSlash(path), "~/")) {
			path = filepath.Join(user, path[1:])
		}
		if path = filepath.Clean(path); path == own {
			all = append(all, folder{path: own})
		} else {
			all = append(all, folder{path: path, home: home})
		}
	}
	return append(all, folder{path: own})
}

// place is a name in an open folder. No link or ".." leads out of it.
type place struct {
	root *os.Root
	name string
}

func (p place) String() string { return filepath.Join(p.root.Name(), p.name) }

// locate opens the folder that holds path. The caller closes the place's root.
func (all folders) locate(path string) (place, error) {
	if filepath.IsLocal(path) {
		return all[0].at(path)
	}
	var allowed []string
	var refusal error
	for _, f := range all {
		if name, err := filepath.Rel(f.path, path); err == nil && filepath.IsLocal(name) {
			var p place
			if p, refusal = f.at(name); refusal == nil {
				return p, nil
			}
		}
		allowed = append(allowed, f.path)
	}
	if refusal != nil {
		return place{}, refusal
	}
	return place{}, core.Errorf(core.Forbidden, "%s is outside the folders that agents may use (%s); ask the person to put the file there, or to add its folder to plugins.android.folders in the config",
		printable.Quote(path), strings.Join(allowed, ", "))
}

func (f folder) at(name string) (place, error) {
	if err := f.prepare(); err != nil {
		return place{}, err
	}
	root, err := os.OpenRoot(f.path)
	return place{root: root, name: name}, err
}

func (f folder) prepare() error {
	refuse := func(problem string) error {
		return core.Errorf(core.Forbidden, "the folder %s %s; ask the person to change plugins.android.folders in the config", f.path, problem)
	}
	if f.home == "" {
		return os.MkdirAll(f.path, 0o700)
	}
	if !filepath.IsAbs(f.path) {
		return refuse("is not an absolute path")
	}
	if info, err := os.Stat(f.path); err != nil || !info.IsDir() {
		return refuse("does not exist")
	}
	if holds(f.path, f.home) || holds(f.home, f.path) {
		return refuse("overlaps tapgate's own folder, which holds its rules and secrets")
	}
	return nil
}

// holds compares files and not names, which links and letter case can disguise.
// In doubt it is true.
func holds(outer, inner string) bool {
	wanted, err := os.Stat(outer)
	if err != nil {
		return true
	}
	if inner, err = filepath.Abs(inner); err == nil {
		inner, err = filepath.EvalSymlinks(inner)
	}
	for ; err == nil; inner = filepath.Dir(inner) {
		var info fs.FileInfo
		if info, err = os.Stat(inner); err == nil && os.SameFile(info, wanted) {
			return true
		} else if err == nil && inner == filepath.Dir(inner) {
			return false
		}
	}
	return true
}

// open opens an ordinary file for reading.
func (all folders) open(path string) (*os.File, error) {
	p, err := all.locate(path)
	if err != nil {
		return nil, err
	}
	defer p.root.Close()
	return p.open()
}

func (p place) open() (*os.File, error) {
	// Opening a named pipe would wait for ever.
	if exists, err := p.exists(); err != nil {
		return nil, err
	} else if !exists {
		return nil, core.Errorf(core.NotFound, "there is no file %s", printable.Quote(p.String()))
	}
	return p.root.Open(p.name)
}

// exists is an error where the name is taken by anything but an ordinary file.
func (p place) exists() (bool, error) {
	info, err := p.root.Stat(p.name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return false, nil
	case err != nil:
		return false, core.Errorf(core.Forbidden, "%s cannot be used: %v", printable.Quote(p.String()), errors.Unwrap(err))
	case !info.Mode().IsRegular():
		return false, invalid("%s is not an ordinary file; name a file", printable.Quote(p.String()))
	}
	return true, nil
}

// vacant refuses a name that is taken, unless the caller means to replace the file.
func (p place) vacant(overwrite bool) (replaces bool, err error) {
	exists, err := p.exists()
	if exists && !overwrite {
		return true, taken(p.String())
	}
	return exists, err
}

func taken(path string) error {
	return core.Errorf(core.Conflict, "%s already exists; choose another name, or pass overwrite=true", printable.Quote(path))
}

// write gives the file its name only once it is whole.
func (p place) write(overwrite bool, fill func(io.Writer) error) error {
	dir := filepath.Dir(p.name)
	if err := p.root.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	part := filepath.Join(dir, fmt.Sprintf(".tapgate-%s.part", rand.Text()))
	file, err := p.root.OpenFile(part, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	defer func() { _ = p.root.Remove(part) }() // once renamed, it is gone already
	if err := errors.Join(fill(file), file.Close()); err != nil {
		return err
	}
	if _, err := p.vacant(overwrite); err != nil {
		return err
	}
	return p.root.Rename(part, p.name)
}

// savedFile is the Data of a tool that wrote a file on this computer.
type savedFile struct {
	Path  string `json:"path"`
	Bytes int64  `json:"bytes,omitempty"`
}
