package files

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/plugins/appkit"
)

var (
	known appkit.Catalog

	sdcard = known.Command("shared storage", "AOSP", "/sdcard")
	_      = known.Command("its files", "AOSP 8 to 15", "realpath, find, cp, mv, tar, rm")
)

// mediaFolder holds a folder for each app, named after its package.
const mediaFolder = "android/media"

// storage is the phone's shared storage. Names in it are clean and relative; "." is its top.
type storage struct {
	*appkit.Session
	root string // free of links
}

func openStorage(s *appkit.Session) storage {
	root, err := s.Device().RealPath(s.Context(), sdcard)
	s.Fail(err)
	return storage{s, root}
}

func (st storage) path(name string) string { return path.Join(st.root, name) }

// name returns the name of a path, without asking the phone.
func (st storage) name(written string) (name string, inside bool) {
	if !path.IsAbs(written) {
		written = st.root + "/" + written
	}
	for _, top := range []string{st.root, sdcard, "/storage/self/primary"} {
		if rest, ok := strings.CutPrefix(path.Clean(written)+"/", top+"/"); ok {
			return path.Clean(rest), true
		}
	}
	return "", false
}

// canonical is a name as shared storage compares it: in any case, and blind to invisible characters.
func canonical(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point) {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}

// resolved gives rules the names of a file and, unless that is "", of where it goes. A folder
// gives none: a rule that fits its name may not fit what it holds, or will hold.
func resolved(file adb.File, name, to string) map[string][]string {
	if file.Dir {
		return nil
	}
	names := map[string][]string{"path": {canonical(name)}}
	if to != "" {
		names["to"] = []string{canonical(to)}
	}
	return names
}

// private reports whether a name is among apps' own files, which adb can reach though they are not shared.
func private(name string) bool {
	name = canonical(name) + "/"
	return strings.HasPrefix(name, "android/data/") || strings.HasPrefix(name, "android/obb/")
}

// withheld reports whether a name is in the media folder of an app that a rule keeps the caller from reading freely.
func (st storage) withheld(name string) bool {
	inside, found := strings.CutPrefix(canonical(name), mediaFolder+"/")
	app, _, _ := strings.Cut(inside, "/")
	if !found {
		return false
	}
	ruling := st.Explain("", app, core.Read)
	return ruling.Effect != core.Allow && ruling.Rule != st.Explain("", "", core.Read).Rule
}

func (st storage) holdsWithheld(folder string) bool {
	files, err := st.Device().List(st.Context(), st.path(folder))
	st.Fail(err)
	return slices.ContainsFunc(files, func(f adb.File) bool { return st.withheld(path.Join(folder, path.Base(f.Path))) })
}

// resolve returns the name of a path that need not exist. It fails the session
// unless the path is in shared storage and passes through no link.
func (st storage) resolve(written string) string {
	name, inside := st.name(written)
	switch {
	case !inside:
		st.Fail(core.Errorf(core.Forbidden, "%s is outside shared storage; give a path such as Download/notes.txt", appkit.Quote(written)))
	case private(name):
		st.Fail(core.Errorf(core.Forbidden, "%s is among apps' own files, which are not shared", appkit.Quote(written)))
	case st.withheld(name):
		st.Fail(core.Errorf(core.Forbidden, "%s belongs to an app that you may not read; ask the person", appkit.Quote(written)))
	}
	for part := name; part != "." && st.Err() == nil; part = path.Dir(part) {
		if _, exists := st.stat(part); exists {
			target, err := st.Device().RealPath(st.Context(), st.path(part))
			st.Fail(err)
			if !strings.EqualFold(target, st.path(part)) {
				st.Fail(core.Errorf(core.Forbidden, "%s goes through a link, which could lead outside shared storage; give the file's own path", appkit.Quote(written)))
			}
			break
		}
	}
	return name
}

func (st storage) stat(name string) (file adb.File, exists bool) {
	file, err := st.Device().Stat(st.Context(), st.path(name))
	if !errors.Is(err, fs.ErrNotExist) {
		st.Fail(err)
	}
	return file, err == nil
}

// existing is resolve for what must be there.
func (st storage) existing(written string) (string, adb.File) {
	name := st.resolve(written)
	file, exists := st.stat(name)
	if !exists {
		st.Fail(core.Errorf(core.NotFound, "shared storage has no %s; search with files.find", appkit.Quote(name)))
	}
	return name, file
}

// source is existing for what is to be taken whole, and so may not hold apps' own files.
func (st storage) source(written string) (string, adb.File) {
	name, file := st.existing(written)
	if name == "." || canonical(name) == "android" || canonical(name) == mediaFolder && st.holdsWithheld(name) {
		st.Fail(core.Errorf(core.Forbidden, "%s holds apps' own files; name a file or folder in it", appkit.Quote(written)))
	}
	return name, file
}

// destination returns a free name: the one written or, if that is a folder, base within it.
func (st storage) destination(written, base string) string {
	name := st.resolve(written)
	// These would read as the top of the storage, and make a folder of that name.
	if top, _, _ := strings.Cut(name, "/"); slices.Contains([]string{"sdcard", "storage", "~", "file:"}, top) {
		if _, exists := st.stat(top); !exists {
			st.Fail(core.Errorf(core.Invalid, "%s would make a folder called %q; start with /sdcard/, or give a path such as Download/notes.txt", appkit.Quote(written), top))
		}
	}
	if file, _ := st.stat(name); file.Dir || strings.HasSuffix(written, "/") {
		name = st.resolve(path.Join(name, base))
	}
	if _, exists := st.stat(name); exists {
		st.Fail(core.Errorf(core.Conflict, "%s exists, and nothing is overwritten; choose another name, or delete it first", appkit.Quote(name)))
	}
	return name
}
