// Package suite is the files and the results of `tapgate test`: which flows a
// path means, what became of each, and the report for CI.
package suite

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/internal/base/flow"
	"github.com/tapgate/tapgate/internal/base/otp"
)

// File is a flow that was asked for. It has no Hash if it has Problems, Needs
// variables, or is given Secrets, which could be guessed from a hash in a log.
type File struct {
	Path     string        `json:"path"`
	Hash     string        `json:"hash,omitempty"`
	Needs    []string      `json:"needs,omitempty"`
	Secrets  []string      `json:"secrets,omitempty"`
	Problems flow.Problems `json:"problems,omitempty"`
	Flow     *flow.Flow    `json:"-"`
}

// MayUse reports whether a given variable may make a difference to the flow.
func (f File) MayUse(name string) bool {
	_, uses := f.Flow.Source.Env[name]
	return uses || len(f.Problems) > 0
}

// locate turns a position in the flow into one that opens from the current folder.
func (f File) locate(at flow.Position) flow.Position {
	at.File = filepath.Join(filepath.Dir(f.Path), filepath.FromSlash(at.File))
	return at
}

// Load reads the flows at the paths, less those that their tags rule out.
func Load(paths []string, env map[string]string, include, exclude []string) (files []File, err error) {
	var names []string
	for _, path := range paths {
		inside, err := flowsAt(path)
		if err != nil {
			return nil, err
		}
		names = append(names, inside...)
	}
	seen := map[string]bool{}
	for _, name := range names {
		loaded, err := flow.LoadFile(name, env)
		f := File{Path: name, Flow: loaded, Needs: loaded.Missing}
		f.Problems, _ = errors.AsType[flow.Problems](err)
		tagged := func(tags []string) bool {
			return slices.ContainsFunc(tags, func(tag string) bool { return slices.Contains(loaded.Tags, tag) })
		}
		unreadable := err != nil && loaded.App == "" // its tags are unknown, so it must not pass unnoticed
		if seen[name] || tagged(exclude) || len(include) > 0 && !tagged(include) && !unreadable {
			continue
		}
		for i, problem := range f.Problems {
			f.Problems[i].Position = f.locate(problem.Position)
		}
		f.Secrets = slices.DeleteFunc(slices.Sorted(maps.Keys(loaded.Source.Env)), func(name string) bool { return !otp.NamesSecret(name) })
		if err == nil && len(f.Needs)+len(f.Secrets) == 0 {
			f.Hash = loaded.Source.Hash()
		}
		files, seen[name] = append(files, f), true
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("the tags leave none of the %d flows; check their spelling", len(names))
	}
	return files, nil
}

// NamesFlow reports whether a path ends as a flow's does.
func NamesFlow(path string) bool {
	extension := strings.ToLower(filepath.Ext(path))
	return extension == ".yaml" || extension == ".yml"
}

// flowsAt leaves subfolders alone, as Maestro does: that is where subflows live.
func flowsAt(path string) (names []string, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, errors.Unwrap(err))
	}
	if !info.IsDir() {
		return []string{filepath.Clean(path)}, nil
	}
	entries, err := os.ReadDir(path)
	for _, entry := range entries {
		name := strings.ToLower(entry.Name())
		if NamesFlow(name) && name != "config"+filepath.Ext(name) && name[0] != '.' && !entry.IsDir() {
			names = append(names, filepath.Join(path, entry.Name()))
		}
	}
	if err == nil && len(names) == 0 {
		err = fmt.Errorf("%s holds no .yaml or .yml flow; name the folder that has them", path)
	}
	return names, err
}
