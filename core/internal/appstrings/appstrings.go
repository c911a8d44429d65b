// Package appstrings keeps the strings of the apps that phones show. It reads
// them in the background, one app at a time, and holds a bounded amount.
//
// A [Cache] is safe for concurrent use.
package appstrings

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"path"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/internal/base/apk"
)

const (
	maxBytes   = 48 << 20
	maxApps    = 256
	maxWaiting = 16
	// checkEvery is how long an app's version is taken to be the same: an update gives no notice.
	checkEvery = time.Minute
	timeout    = 2 * time.Minute
)

// Phone is what strings are read from. An [adb.Device] is one.
type Phone interface {
	APKs(ctx context.Context, pkg string) (adb.APKs, error)
	ReadParts(ctx context.Context, name string) (*io.SectionReader, error)
}

// Cache holds strings by package and version, so phones share what they have in common.
type Cache struct {
	log     *slog.Logger
	budget  int // bytes
	waiting chan func(context.Context)

	mu   sync.Mutex
	apps []*app // the last one was wanted last
}

// app is a package on one phone.
type app struct {
	device, pkg string
	checked     time.Time
	ready       chan struct{} // closed once the first attempt to read it has ended
	build       string        // names the files that strings came from
	strings     *apk.Strings
}

// New returns an empty Cache, which fills while [Cache.Run] runs.
func New(log *slog.Logger) *Cache {
	return &Cache{log: log, budget: maxBytes, waiting: make(chan func(context.Context), maxWaiting)}
}

// Run reads what is wanted until ctx ends.
func (c *Cache) Run(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case read := <-c.waiting:
			read(ctx)
		}
	}
}

// Want asks for a package's strings to be read, or checked for an update. It returns at once.
func (c *Cache) Want(device string, from Phone, pkg string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	a := c.find(device, pkg)
	first := a == nil
	if first {
		a = &app{device: device, pkg: pkg, ready: make(chan struct{})}
	}
	if time.Since(a.checked) >= checkEvery {
		select {
		case c.waiting <- func(ctx context.Context) { c.refresh(ctx, a, from, first) }:
			a.checked = time.Now()
		default: // the next look asks again
			return
		}
	}
	c.apps = append(slices.DeleteFunc(c.apps, func(other *app) bool { return other == a }), a)
}

// Get returns what is at hand, which may be nil. A device of "" is any.
func (c *Cache) Get(device, pkg string) *apk.Strings {
	c.mu.Lock()
	defer c.mu.Unlock()
	if a := c.find(device, pkg); a != nil {
		return a.strings
	}
	return nil
}

// Await is [Cache.Get] once a wanted package has first been read, or ctx has ended.
func (c *Cache) Await(ctx context.Context, device, pkg string) *apk.Strings {
	c.mu.Lock()
	a := c.find(device, pkg)
	c.mu.Unlock()
	if a != nil {
		select {
		case <-a.ready:
		case <-ctx.Done():
		}
	}
	return c.Get(device, pkg)
}

func (c *Cache) find(device, pkg string) *app {
	for _, a := range slices.Backward(c.apps) {
		if a.pkg == pkg && (device == "" || a.device == device) {
			return a
		}
	}
	return nil
}

func (c *Cache) refresh(ctx context.Context, a *app, from Phone, first bool) {
	if first {
		defer close(a.ready)
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	if err := c.load(ctx, a, from); err != nil && !errors.Is(ctx.Err(), context.Canceled) {
		c.log.Info("an app's strings cannot be read, so more of its controls ask", "app", a.pkg, "device", a.device, "error", err)
	}
	c.trim()
}

var languageSplit = regexp.MustCompile(`config\.[a-z]{2,3}\.apk$`)

func (c *Cache) load(ctx context.Context, a *app, from Phone) error {
	apks, err := from.APKs(ctx, a.pkg)
	if err != nil {
		return err
	}
	build := fmt.Sprint(a.pkg, " ", apks.VersionCode)
	var files []apk.File
	var linkErr error
	for i, name := range apks.Paths {
		if i > 0 && !languageSplit.MatchString(name) {
			continue
		}
		file, err := from.ReadParts(ctx, name)
		if err != nil {
			return err
		}
		build += fmt.Sprint(" ", path.Base(name), " ", file.Size())
		files = append(files, remoteFile{file, &linkErr})
	}
	if c.share(a, build) {
		return nil
	}
	strings, err := apk.Read(files...)
	if linkErr == nil { // files that make no sense are not fetched again
		c.mu.Lock()
		defer c.mu.Unlock()
		a.build, a.strings = build, strings
	}
	return err
}

// share gives an app the strings of that build if any phone has had them read.
// Otherwise it has none: those of another version may mean something else.
func (c *Cache) share(a *app, build string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	i := slices.IndexFunc(c.apps, func(other *app) bool { return other.build == build })
	if i < 0 {
		a.build, a.strings = "", nil
		return false
	}
	a.build, a.strings = build, c.apps[i].strings
	return true
}

// trim forgets the apps that were wanted longest ago.
func (c *Cache) trim() {
	c.mu.Lock()
	defer c.mu.Unlock()
	counted, size := map[*apk.Strings]bool{}, 0
	for i, a := range slices.Backward(c.apps) {
		if !counted[a.strings] {
			counted[a.strings] = true
			size += a.strings.Size()
		}
		if kept := len(c.apps) - i; kept > maxApps || kept > 1 && size > c.budget {
			c.apps = slices.Delete(c.apps, 0, i+1)
			return
		}
	}
}

// remoteFile records a failure of the link to the phone, to tell it from a fault in the file.
type remoteFile struct {
	apk.File
	failure *error
}

func (f remoteFile) ReadAt(p []byte, offset int64) (int, error) {
	n, err := f.File.ReadAt(p, offset)
	if err != nil && !errors.Is(err, io.EOF) {
		*f.failure = err
	}
	return n, err
}
