package config

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/wait"
	"github.com/tapgate/tapgate/internal/core/policy"
)

// A file that is half written can be valid, so an edit counts only once the
// file has been still. The more it would take away, the longer that is.
const (
	stillForEdit      = 50 * time.Millisecond
	stillForLoss      = 500 * time.Millisecond // a deny or ask rule has gone
	stillForTruncated = 3 * time.Second        // missing, empty or cut off in mid-line

	clockGrain = 2 * time.Second // the coarsest file times; a second edit can hide within it
	pollEvery  = time.Second
)

// Live is a config that follows its file. It is safe for concurrent use.
type Live struct {
	path string
	wake chan struct{}

	mu      sync.Mutex
	config  *Config // in force: good, or for a moment a stricter copy
	good    *Config
	source  []byte // what good was parsed from
	problem error
	changes int
	keeps   bool // a copy of source is kept on disk
	copyErr error

	stamp   os.FileInfo // of the file at the last read; nil if it was missing
	readAt  time.Time
	data    []byte // what that read found
	missing bool
	since   time.Time // how long data has stood
	settled bool      // data has been applied or refused
}

// Watch loads a config file, which need not exist yet.
func Watch(path string) (*Live, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	l := &Live{path: path, wake: make(chan struct{}, 1)}
	if err := l.read(); err != nil {
		return nil, err
	}
	from := path
	l.source = l.data
	if l.missing {
		from = copyOf(path)
		if l.source, _, err = readConfig(from); err != nil {
			return nil, err
		}
	}
	if l.good, err = Parse(l.source, from); err != nil {
		return nil, err
	}
	l.good.Path = path
	l.config, l.settled = l.good, true
	if l.gone() {
		l.config, l.problem = withoutAllows(l.good), l.errGone()
	}
	return l, nil
}

// Current returns the config as the file now stands, or the last good one if
// the file is broken. Right after an edit it waits a moment for the save to end.
func (l *Live) Current() *Config {
	config, _, _ := l.state()
	return config
}

// Problem says why the file is not in force, or is nil.
func (l *Live) Problem() error {
	_, _, problem := l.state()
	return problem
}

// Run calls changed whenever the config or its problem has changed, until ctx ends.
func (l *Live) Run(ctx context.Context, changed func()) {
	ticker := time.NewTicker(pollEvery)
	defer ticker.Stop()
	for told := 0; ; {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		case <-l.wake:
		}
		if _, changes, _ := l.state(); changes != told {
			told = changes
			changed()
		}
	}
}

func (l *Live) state() (config *Config, changes int, problem error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.settled || l.touched() {
		l.refresh()
	}
	return l.config, l.changes, l.problem
}

func (l *Live) touched() bool {
	now, err := os.Stat(l.path)
	if err != nil || l.stamp == nil {
		return !os.IsNotExist(err) || l.stamp != nil
	}
	return !os.SameFile(now, l.stamp) || now.Size() != l.stamp.Size() || now.Mode() != l.stamp.Mode() ||
		!now.ModTime().Equal(l.stamp.ModTime()) || l.readAt.Sub(now.ModTime()).Abs() < clockGrain
}

func (l *Live) read() error {
	l.readAt = time.Now()
	l.stamp, _ = os.Stat(l.path) // reading reports any error
	data, missing, err := readConfig(l.path)
	if err != nil || bytes.Equal(data, l.data) && missing == l.missing {
		return err
	}
	l.data, l.missing, l.since, l.settled = data, missing, time.Now(), false
	// A file's time also tells how long it has been still, if it was the same throughout the read.
	if after, err := os.Stat(l.path); err == nil && l.stamp != nil && after.ModTime().Equal(l.stamp.ModTime()) &&
		after.Size() == int64(len(data)) && len(data) > 0 && after.ModTime().Before(l.since) {
		l.since = after.ModTime()
	}
	return nil
}

func (l *Live) refresh() {
	for deadline := time.Now().Add(2 * stillForLoss); time.Now().Before(deadline); {
		if err := l.read(); err != nil {
			l.settled = false
			l.set(l.good, err)
			return
		}
		if l.settled {
			return
		}
		left := l.apply()
		if left == 0 {
			return
		}
		time.Sleep(min(left, stillForEdit))
	}
}

// apply acts on the data last read, or says how much longer it must stand.
func (l *Live) apply() (left time.Duration) {
	still := l.readAt.Sub(l.since)
	next, err := Parse(l.data, l.path)
	switch {
	case truncated(l.data, l.source) && still < stillForTruncated:
		l.suspendAllows()
		return 0
	case l.gone():
		next, err = withoutAllows(l.good), l.errGone()
	case still < stillForEdit:
		return stillForEdit - still
	case err != nil:
		next = l.good
	case still < stillForLoss && dropsRestriction(l.config.Policy, next.Policy):
		return stillForLoss - still
	default:
		l.good, l.source = next, l.data
		l.copyErr = l.saveCopy()
	}
	l.settled = true
	l.set(next, err)
	return 0
}

// suspendAllows is right whether the file is being saved or was emptied on
// purpose: what it forbade stays forbidden, and what it allowed must ask.
func (l *Live) suspendAllows() {
	if slices.ContainsFunc(l.config.Policy, allows) {
		l.set(withoutAllows(l.config), l.problem)
	}
}

func withoutAllows(config *Config) *Config {
	strict := *config
	strict.Policy = slices.DeleteFunc(slices.Clone(strict.Policy), allows)
	return &strict
}

func (l *Live) set(config *Config, problem error) {
	if config == l.config && problem != nil && l.problem != nil && problem.Error() == l.problem.Error() {
		return
	}
	l.config, l.problem = config, problem
	l.changes++
	wait.Nudge(l.wake)
}

// truncated reports whether data looks like what a save of whole leaves half-way.
func truncated(data, whole []byte) bool {
	rest, cut := bytes.CutPrefix(whole, data)
	return cut && len(rest) > 0 && (len(data) == 0 || data[len(data)-1] != '\n' && rest[0] != '\n' && rest[0] != '\r')
}

func dropsRestriction(before, after policy.Rules) bool {
	kept := map[string]int{}
	for _, rule := range after {
		kept[rule.String()] = 1 + len(rule.Roles)
	}
	return slices.ContainsFunc(before, func(rule policy.Rule) bool {
		return !allows(rule) && kept[rule.String()] <= len(rule.Roles)
	})
}

func allows(rule policy.Rule) bool { return rule.Effect == core.Allow }
