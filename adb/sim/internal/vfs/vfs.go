// Package vfs is a phone's file system, in memory, as the shell user sees it.
// Runs of zeros take no memory, so a file may be far larger than the process.
package vfs

import (
	"bytes"
	"cmp"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"
	"time"
)

// Errno is a Linux error number, whatever the host is.
type Errno uint32

// The errors that the file system returns.
const (
	ErrNotExist Errno = 2
	ErrDenied   Errno = 13
	ErrExist    Errno = 17
	ErrNotDir   Errno = 20
	ErrIsDir    Errno = 21
	ErrReadOnly Errno = 30
)

func (e Errno) Error() string {
	return map[Errno]string{
		ErrNotExist: "No such file or directory", ErrDenied: "Permission denied", ErrExist: "File exists",
		ErrNotDir: "Not a directory", ErrIsDir: "Is a directory", ErrReadOnly: "Read-only file system",
	}[e]
}

// Is lets a test ask for the errors of package fs.
func (e Errno) Is(target error) bool {
	return target == map[Errno]error{ErrNotExist: fs.ErrNotExist, ErrDenied: fs.ErrPermission, ErrExist: fs.ErrExist}[e]
}

const (
	storage = "/storage/emulated/0"
	scratch = "/data/local/tmp"
	sdcard  = "/sdcard" // a symbolic link to storage
)

// Info describes a file. It is an [fs.DirEntry], for the shell's patterns.
type Info struct {
	Path    string
	Mode    fs.FileMode
	Size    int64
	ModTime time.Time
}

func (i Info) Name() string               { return path.Base(i.Path) }
func (i Info) IsDir() bool                { return i.Mode.IsDir() }
func (i Info) Type() fs.FileMode          { return i.Mode.Type() }
func (i Info) Info() (fs.FileInfo, error) { return nil, fs.ErrInvalid }

// UnixMode returns the mode as stat(2) does.
func (i Info) UnixMode() uint32 {
	kind := map[fs.FileMode]uint32{0: 0o100000, fs.ModeDir: 0o040000, fs.ModeSymlink: 0o120000}
	return kind[i.Type()] | uint32(i.Mode.Perm())
}

type file struct {
	Info
	runs []run
}

// run is some bytes, followed by some zeros.
type run struct {
	data  []byte
	zeros int64
}

// FS is safe for concurrent use. Paths are absolute, or relative to the root.
type FS struct {
	mu    sync.Mutex
	now   func() time.Time
	files map[string]*file
}

// New returns a file system with a phone's usual folders, and with the given
// files outside the places where the shell may write.
func New(now func() time.Time, fixed map[string]string) *FS {
	f := &FS{now: now, files: map[string]*file{}}
	for _, dir := range []string{scratch, "/data/data", "/system/bin", "/dev", storage + "/Download", storage + "/DCIM/Camera", storage + "/Documents", storage + "/Pictures", storage + "/Movies"} {
		f.addFolders(dir)
	}
	for name, text := range fixed {
		f.Place(name, []byte(text))
	}
	f.files[sdcard] = &file{Info: Info{sdcard, fs.ModeSymlink | 0o644, 21, now()}}
	return f
}

// Place puts a file that the shell can only read, as the system does.
func (f *FS) Place(name string, data []byte) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.addFolders(path.Dir(name))
	f.files[name] = &file{Info{name, 0o444, int64(len(data)), f.now()}, []run{{data: data}}}
}

func (f *FS) addFolders(dir string) {
	for ; f.files[dir] == nil; dir = path.Dir(dir) {
		f.files[dir] = &file{Info: Info{dir, fs.ModeDir | 0o771, 4096, f.now()}}
	}
}

func within(name, dir string) bool { return name == dir || strings.HasPrefix(name, dir+"/") }

// Resolve returns the path that name leads to.
func Resolve(name string) string {
	name = path.Join("/", name)
	if within(name, sdcard) {
		return storage + name[len(sdcard):]
	}
	return name
}

func private(name string) bool { return within(name, "/data") && !within(name, scratch) }

func writable(name string) error {
	switch dir := path.Dir(name); {
	case within(dir, storage) || within(dir, scratch):
		return nil
	case private(dir):
		return ErrDenied
	}
	return ErrReadOnly
}

func (f *FS) find(name string) (*file, error) {
	name = Resolve(name)
	switch found := f.files[name]; {
	case found != nil:
		return found, nil
	case private(name):
		return nil, ErrDenied
	}
	return nil, ErrNotExist
}

// Stat describes a file, following a link.
func (f *FS) Stat(name string) (Info, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	found, err := f.find(name)
	if err != nil {
		return Info{}, err
	}
	return found.Info, nil
}

// Lstat is Stat, but describes a link itself.
func (f *FS) Lstat(name string) (Info, error) {
	if name != sdcard {
		return f.Stat(name)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.files[sdcard].Info, nil
}

// List returns a folder's entries, by name.
func (f *FS) List(dir string) ([]Info, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	found, err := f.find(dir)
	switch {
	case err != nil:
		return nil, err
	case !found.IsDir():
		return nil, ErrNotDir
	case private(found.Path):
		return nil, ErrDenied
	}
	var entries []Info
	for name, entry := range f.files {
		if name != "/" && path.Dir(name) == found.Path {
			entries = append(entries, entry.Info)
		}
	}
	slices.SortFunc(entries, func(a, b Info) int { return cmp.Compare(a.Path, b.Path) })
	return entries, nil
}

// MkdirAll makes a folder and its parents.
func (f *FS) MkdirAll(dir string) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	dir = Resolve(dir)
	existing := dir
	for f.files[existing] == nil {
		existing = path.Dir(existing)
	}
	if !f.files[existing].IsDir() {
		return ErrNotDir
	}
	if err := writable(dir); err != nil && existing != dir {
		return err
	}
	f.addFolders(dir)
	return nil
}

// Remove deletes a file, or a folder with all that it holds.
func (f *FS) Remove(name string) error {
	return f.edit(name, func(found *file) {
		for other := range f.files {
			if within(other, found.Path) {
				delete(f.files, other)
			}
		}
	})
}

// Chmod sets a file's permissions.
func (f *FS) Chmod(name string, perm fs.FileMode) error {
	return f.edit(name, func(found *file) { found.Mode = found.Type() | perm.Perm() })
}

// Touch sets the time of a file's last change.
func (f *FS) Touch(name string, at time.Time) error {
	return f.edit(name, func(found *file) { found.ModTime = at })
}

func (f *FS) edit(name string, change func(*file)) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	found, err := f.find(name)
	if err == nil {
		err = writable(found.Path)
	}
	if err == nil {
		change(found)
	}
	return err
}

// Open reads a file as it is now.
func (f *FS) Open(name string) (io.Reader, error) {
	switch name {
	case "/dev/null":
		return strings.NewReader(""), nil
	case "/dev/zero":
		return zeros{}, nil
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	found, err := f.find(name)
	if err != nil {
		return nil, err
	}
	if found.IsDir() {
		return nil, ErrIsDir
	}
	var parts []io.Reader
	for _, r := range found.runs {
		parts = append(parts, bytes.NewReader(r.data), io.LimitReader(zeros{}, r.zeros))
	}
	return io.MultiReader(parts...), nil
}

type zeros struct{}

func (zeros) Read(b []byte) (int, error) { clear(b); return len(b), nil }

// Writer appends to a file.
type Writer struct {
	fs   *FS
	file *file // nil for /dev/null
}

// Create opens a file for writing, and empties it unless keep is set.
func (f *FS) Create(name string, keep bool) (Writer, error) {
	if name == "/dev/null" {
		return Writer{}, nil
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	name = Resolve(name)
	found, parent := f.files[name], f.files[path.Dir(name)]
	switch err := writable(name); {
	case found != nil && found.IsDir():
		return Writer{}, ErrIsDir
	case err != nil:
		return Writer{}, err
	case parent == nil || !parent.IsDir():
		return Writer{}, ErrNotExist
	case found == nil || !keep:
		found = &file{Info: Info{name, 0o660, 0, f.now()}}
		f.files[name] = found
	}
	return Writer{f, found}, nil
}

func (w Writer) Write(b []byte) (int, error) {
	if bytes.Count(b, []byte{0}) == len(b) {
		w.WriteZeros(int64(len(b)))
	} else {
		w.add(run{data: bytes.Clone(b)})
	}
	return len(b), nil
}

// WriteZeros appends n zero bytes.
func (w Writer) WriteZeros(n int64) { w.add(run{zeros: n}) }

func (w Writer) add(r run) {
	if w.file == nil {
		return
	}
	w.fs.mu.Lock()
	defer w.fs.mu.Unlock()
	w.file.Size += int64(len(r.data)) + r.zeros
	if last := len(w.file.runs) - 1; last >= 0 && r.data == nil {
		w.file.runs[last].zeros += r.zeros
		return
	}
	w.file.runs = append(w.file.runs, r)
}
