package config

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// ErrMissing is the [Live.Problem] of a config whose file has been removed.
var ErrMissing = errors.New("is missing")

func copyOf(path string) string { return path + ".last" }

// Keep has a copy of the last good file kept beside it, if it lies in home. The
// copy stands in while the file is missing, so that a restart lifts no denial.
// A file elsewhere is named on the command line, where it has to exist.
func (l *Live) Keep(home string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	home, err := filepath.Abs(home)
	l.keeps = err == nil && filepath.Dir(l.path) == home
	l.copyErr = l.saveCopy()
}

// CopyProblem says why the copy that [Live.Keep] asked for is out of date, or is nil.
func (l *Live) CopyProblem() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.copyErr != nil {
		l.copyErr = l.saveCopy() // the disk may have room again
	}
	return l.copyErr
}

func (l *Live) saveCopy() error {
	path := copyOf(l.path)
	if kept, _, err := readConfig(path); !l.keeps || err == nil && bytes.Equal(kept, l.source) {
		return nil
	}
	if err := os.WriteFile(path+".new", l.source, 0o600); err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}

// gone reports that a file which said something is no longer there.
func (l *Live) gone() bool { return l.missing && len(bytes.TrimSpace(l.source)) > 0 }

func (l *Live) errGone() error {
	return fmt.Errorf("%s %w; put it back, or save an empty file there for the defaults", l.path, ErrMissing)
}
