package files

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/plugins/appkit"
	"github.com/tapgate/tapgate/plugins/internal/kit/system"
)

// describe tells the operator what is at stake. A change in it makes the request stale.
func (st storage) describe(file adb.File) []string {
	if !file.Dir {
		size := humanize.Comma(file.Size) + " bytes"
		if file.Size >= humanize.MByte {
			size = fmt.Sprintf("%s (%s)", humanize.Bytes(uint64(file.Size)), size)
		}
		return []string{fmt.Sprintf("A file of %s, changed %s", size, file.Modified.In(system.Zone(st.Session)).Format("2 Jan 2006 15:04:05"))}
	}
	all, err := st.Device().Find(st.Context(), file.Path, "*")
	st.Fail(err)
	return []string{fmt.Sprintf("A folder; files and folders in it: %d", max(len(all)-1, 0))}
}

// want checks whether a name is taken.
func (st storage) want(name string, there bool) error {
	switch _, exists := st.stat(name); {
	case exists == there:
		return nil
	case exists:
		return fmt.Errorf("%s is still there", label(name))
	}
	return fmt.Errorf("%s has not appeared", label(name))
}

// derive plans a command that makes the name to out of from.
func (st storage) derive(summary, from, to string, file adb.File, keeps bool, command func(ctx context.Context, from, to string) error) (appkit.Plan, error) {
	if strings.HasPrefix(canonical(to), canonical(from)+"/") {
		return appkit.Plan{}, core.Errorf(core.Invalid, "%s is inside %s; choose a place outside it", label(to), label(from))
	}
	summary = fmt.Sprintf(summary, label(from), label(to))
	return appkit.Plan{Summary: summary, Details: st.describe(file), Resolved: resolved(file, from, to), Run: func() (core.Result, error) {
		st.Commit(func(ctx context.Context) error { return command(ctx, st.path(from), st.path(to)) })
		st.Confirm(func() error { return cmp.Or(st.want(to, true), st.want(from, keeps)) })
		return appkit.Say("Done: %s.", summary)
	}}, nil
}

type transferParams struct {
	Path string `json:"path" jsonschema:"a file or folder" range:"1 4096"`
	To   string `json:"to" jsonschema:"its new path, or a folder to put it in" range:"1 4096"`
}

func copyFile(s *appkit.Session, p transferParams) (appkit.Plan, error) {
	st := openStorage(s)
	from, file := st.source(p.Path)
	return st.derive("Copy %s to %s", from, st.destination(p.To, path.Base(from)), file, true, s.Device().Copy)
}

func move(s *appkit.Session, p transferParams) (appkit.Plan, error) {
	st := openStorage(s)
	from, file := st.source(p.Path)
	to := st.destination(p.To, path.Base(from))
	plan, err := st.derive("Move %s to %s", from, to, file, false, s.Device().Move)
	plan.Replaces = fmt.Sprintf("%q to %q: %q", from, to, plan.Details)
	plan.Undo = core.UndoBy("files.move", transferParams{to, from})
	return plan, err
}

type compressParams struct {
	Path string `json:"path" jsonschema:"a file or folder" range:"1 4096"`
	To   string `json:"to,omitempty" jsonschema:"the archive, or a folder for it; beside the original if left out" range:"0 4096"`
}

func compress(s *appkit.Session, p compressParams) (appkit.Plan, error) {
	st := openStorage(s)
	from, file := st.source(p.Path)
	to := st.destination(cmp.Or(p.To, path.Dir(from)), path.Base(from)+".tar.gz")
	if name := canonical(to); !strings.HasSuffix(name, ".tar.gz") && !strings.HasSuffix(name, ".tgz") {
		return appkit.Plan{}, core.Errorf(core.Invalid, "%s must end in .tar.gz, the one kind of archive that Android can make", label(to))
	}
	return st.derive("Compress %s into %s", from, to, file, true, s.Device().Compress)
}

type deleteParams struct {
	Path      string `json:"path" jsonschema:"a file or folder" range:"1 4096"`
	Recursive bool   `json:"recursive,omitempty" jsonschema:"needed for a folder, which goes with all that it holds"`
}

func remove(s *appkit.Session, p deleteParams) (appkit.Plan, error) {
	st := openStorage(s)
	name, file := st.source(p.Path)
	what := label(name)
	if file.Dir {
		if !p.Recursive {
			return appkit.Plan{}, core.Errorf(core.Invalid, "%s is a folder; set recursive to delete it with all that it holds", what)
		}
		what = "the folder " + what + " and everything in it"
	}
	return appkit.Plan{
		Summary: "Delete " + what, Details: st.describe(file), Warnings: []string{"It does not go to the trash."}, Resolved: resolved(file, name, ""),
		Run: func() (core.Result, error) {
			s.Commit(func(ctx context.Context) error { return s.Device().Remove(ctx, st.path(name), file.Dir) })
			s.Confirm(func() error { return st.want(name, false) })
			return appkit.Say("Deleted %s.", what)
		},
	}, nil
}
