package adb

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/tapgate/tapgate/adb/internal/wire"
)

// File describes a path on the phone. Methods take absolute paths, and give
// fs.ErrNotExist and fs.ErrExist where they apply.
type File struct {
	Path     string    `json:"path"`
	Dir      bool      `json:"dir"`
	Size     int64     `json:"size"`
	Modified time.Time `json:"modified"`
}

// doOnPaths is do for an operation on files. An absolute path cannot pass for an option.
func (d *Device) doOnPaths(ctx context.Context, e Effect, operation func(context.Context) error, paths ...string) error {
	for _, p := range paths {
		if !path.IsAbs(p) || strings.ContainsRune(p, 0) {
			return invalid("%q is not an absolute path such as /sdcard/Download/notes.txt", p)
		}
	}
	return d.do(ctx, e.naming(paths...), operation)
}

// Stat describes a file or folder.
func (d *Device) Stat(ctx context.Context, name string) (file File, err error) {
	err = d.doOnPaths(ctx, reads("Look at %s", name), func(ctx context.Context) error {
		file, err = d.stat(ctx, name)
		return err
	}, name)
	return file, err
}

func (d *Device) stat(ctx context.Context, name string) (File, error) {
	var found wire.File
	err := d.withSync(ctx, func(s wire.Sync, _ watchdog) (err error) {
		found, err = s.Stat(name)
		if found.Link { // the old request stops at a link, such as /sdcard
			if target, err := s.Stat(name + "/"); err == nil {
				found = target
			}
		}
		return err
	})
	if err != nil {
		return File{}, fmt.Errorf("%s: %w", name, err)
	}
	return File{Path: name, Dir: found.Dir, Size: found.Size, Modified: found.Modified}, nil
}

func (d *Device) statFile(ctx context.Context, name string) (File, error) {
	file, err := d.stat(ctx, name)
	if file.Dir {
		return File{}, invalid("%s is a folder", name)
	}
	return file, err
}

// List describes a folder's entries, sorted by name.
func (d *Device) List(ctx context.Context, folder string) (files []File, err error) {
	err = d.doOnPaths(ctx, reads("List %s", folder).private(), func(ctx context.Context) error {
		files, err = d.list(ctx, folder)
		return err
	}, folder)
	return files, err
}

func (d *Device) list(ctx context.Context, folder string) ([]File, error) {
	if self, err := d.stat(ctx, folder); err != nil {
		return nil, err
	} else if !self.Dir {
		return nil, invalid("%s is not a folder", folder)
	}
	files := []File{}
	err := d.withSync(ctx, func(s wire.Sync, _ watchdog) error {
		entries, err := s.List(folder)
		for _, e := range entries {
			files = append(files, File{Path: path.Join(folder, e.Name), Dir: e.Dir, Size: e.Size, Modified: e.Modified})
		}
		return err
	})
	if err == nil && len(files) == 0 { // so does a folder that may not be read
		_, err = d.ask(ctx, "ls", folder)
	}
	slices.SortFunc(files, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	return files, err
}

// Find lists the paths below folder whose names match a glob, in any case. It
// passes over folders that may not be read.
func (d *Device) Find(ctx context.Context, folder, glob string) (paths []string, err error) {
	err = d.doOnPaths(ctx, reads("Search %s for %s", folder, glob).private(), func(ctx context.Context) error {
		if _, err := d.stat(ctx, folder); err != nil {
			return err
		}
		// The slash makes find follow a folder that is a link.
		line := command("find", strings.TrimSuffix(folder, "/")+"/", "-iname", glob, "-print0")
		out, err := d.run(ctx, job{line: line + " 2>/dev/null", timeout: slowTimeout, open: true})
		if out.Truncated {
			return fmt.Errorf("the names that match %s pass %d MB; search a smaller folder", glob, maxAnswer>>20)
		}
		paths = []string{}
		for name := range strings.FieldsFuncSeq(out.Stdout, func(r rune) bool { return r == 0 }) {
			paths = append(paths, path.Clean(name))
		}
		slices.Sort(paths)
		if err == nil && out.ExitCode > 1 {
			return judge("find", out)
		}
		return err
	}, folder)
	return paths, err
}

// RealPath resolves links and dots, so that a caller can tell where a path leads.
func (d *Device) RealPath(ctx context.Context, name string) (resolved string, err error) {
	err = d.doOnPaths(ctx, reads("Look at %s", name), func(ctx context.Context) error {
		out, err := d.ask(ctx, "realpath", name)
		resolved = strings.TrimSuffix(out, "\n")
		return err
	}, name)
	return resolved, err
}

// Copy copies a file or folder to the path to, which must not exist. Missing folders are made.
func (d *Device) Copy(ctx context.Context, from, to string) error {
	return d.derive(ctx, commits("Copy %s to %s", from, to), from, to, "cp", "-R", from, to)
}

// Move renames a file or folder to the path to, which must not exist. Missing folders are made.
func (d *Device) Move(ctx context.Context, from, to string) error {
	return d.derive(ctx, commits("Move %s to %s", from, to), from, to, "mv", from, to)
}

// Compress packs a file or folder into a new .tar.gz; Android has no zip command.
func (d *Device) Compress(ctx context.Context, from, archive string) error {
	folder, name := path.Split(path.Clean(from))
	if strings.HasPrefix(name, "-") {
		name = "./" + name
	}
	return d.derive(ctx, commits("Compress %s into %s", from, archive), from, archive, "tar", "-czf", archive, "-C", folder, name)
}

// derive runs a command that makes a new path from an old one.
func (d *Device) derive(ctx context.Context, e Effect, from, to string, words ...string) error {
	if strings.HasPrefix(path.Clean(to), strings.TrimSuffix(path.Clean(from), "/")+"/") {
		return invalid("%s is inside %s", to, from)
	}
	return d.doOnPaths(ctx, e, func(ctx context.Context) error {
		if _, err := d.stat(ctx, from); err != nil {
			return err
		}
		if err := d.requireRoom(ctx, to, false); err != nil {
			return err
		}
		line := command("mkdir", "-p", path.Dir(path.Clean(to))) + " && " + command(words...)
		out, err := d.run(ctx, job{line: line, changes: true, timeout: slowTimeout, open: true})
		if err != nil {
			return err
		}
		if err = judge(words[0], out); err != nil && d.requireRoom(ctx, to, false) != nil {
			return cutOff(err) // it got part of the way
		}
		return err
	}, from, to)
}

// requireRoom checks that name is free or, with overwrite, is no folder.
func (d *Device) requireRoom(ctx context.Context, name string, overwrite bool) error {
	file, err := d.stat(ctx, name)
	switch {
	case errors.Is(err, fs.ErrNotExist), err == nil && overwrite && !file.Dir:
		return nil
	case err == nil:
		return fmt.Errorf("%s: %w; choose another name", name, fs.ErrExist)
	default:
		return err
	}
}

// Remove deletes a file or, if recursive, a folder with all that it holds.
func (d *Device) Remove(ctx context.Context, name string, recursive bool) error {
	effect, stat := commits("Delete %s", name), d.statFile
	if recursive {
		effect, stat = commits("Delete %s and everything in it", name), d.stat
	}
	return d.doOnPaths(ctx, effect, func(ctx context.Context) error {
		file, err := stat(ctx, name)
		if err != nil {
			return err
		}
		words := []string{"rm", "-f", name}
		if file.Dir {
			words[1] = "-rf"
		}
		out, err := d.run(ctx, job{line: command(words...), changes: true, timeout: slowTimeout, open: true})
		if err != nil {
			return err
		}
		return cutOffIf(file.Dir, judge("rm", out)) // a failure may have come after some files were gone
	}, name)
}
