// Package child runs a plugin's programs, so that one that crashes, hangs or
// floods its output costs a bounded amount and leaves no process behind.
package child

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// pipeGrace is how long output may keep coming once a program has ended.
const pipeGrace = time.Second

// Program is a command line that no shell ever sees.
type Program struct {
	Argv []string `json:"argv"`
	Dir  string   `json:"dir"`
	Env  []string `json:"env"`
}

// Find returns the path of the program. A name with a slash is relative to Dir.
// One without is on the PATH, or else is a program that npm installed with the package.
func (p Program) Find() (string, error) {
	name := p.Argv[0]
	if strings.ContainsAny(name, `/\`) && !filepath.IsAbs(name) {
		name = filepath.Join(p.Dir, name)
	}
	path, err := exec.LookPath(name)
	if err != nil && name == filepath.Base(name) {
		for _, bin := range p.npmBins() {
			if installed, missing := exec.LookPath(filepath.Join(bin, name)); missing == nil {
				path, err = installed, nil
				break
			}
		}
	}
	if err != nil {
		return "", fmt.Errorf("cannot run %s: %w; install it, or make it executable", p.Argv[0], errors.Unwrap(err))
	}
	if slices.Contains([]string{".bat", ".cmd"}, strings.ToLower(filepath.Ext(path))) {
		return "", fmt.Errorf("%s is a batch file, whose arguments a shell would read; name the program that it starts", path)
	}
	return path, nil
}

// npmBins are the folders in which npm links the programs of the package in Dir, and of its dependencies.
func (p Program) npmBins() []string {
	const modules = "node_modules"
	bins := []string{filepath.Join(p.Dir, modules, ".bin")}
	if i := strings.LastIndex(filepath.ToSlash(p.Dir), "/"+modules+"/"); i >= 0 {
		bins = append(bins, filepath.Join(p.Dir[:i], modules, ".bin"))
	}
	return bins
}

// command ends the program, and all that it started, when ctx ends.
func (p Program) command(ctx context.Context) (*exec.Cmd, error) {
	path, err := p.Find()
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, path, p.Argv[1:]...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = p.Dir, p.Env, pipeGrace
	ownGroup(cmd)
	return cmd, nil
}

// ExitError says that a program ended by its own choice, and not with 0.
type ExitError struct {
	Code int
	Said string // the end of its standard error, else of its output
}

func (e *ExitError) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("exit code %d: %s", e.Code, e.Said), ": ")
}

// ErrCutOff says that a program was running, and was ended before it finished.
var ErrCutOff = errors.New("it was ended")

// Run returns what the program printed. With an error that is neither an
// [*ExitError] nor [ErrCutOff], it never started.
func (p Program) Run(ctx context.Context, stdin []byte, limit int) ([]byte, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	cmd, err := p.command(ctx)
	if err != nil {
		return nil, err
	}
	flooded := func() { stop(fmt.Errorf("it printed more than %d bytes", limit)) }
	stdout, stderr := &capped{room: limit, full: flooded}, &capped{room: limit, full: flooded}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(stdin), stdout, stderr
	if err := cmd.Start(); err != nil {
		return nil, fmt.Errorf("cannot run %s: %w", p.Argv[0], err)
	}
	_ = cmd.Wait() // its state says it all
	_ = cmd.Cancel()
	switch state := cmd.ProcessState; {
	case ctx.Err() != nil:
		return nil, fmt.Errorf("%w, so %w", context.Cause(ctx), ErrCutOff)
	case !state.Exited():
		return nil, fmt.Errorf("%w by %v", ErrCutOff, state)
	case !state.Success() && len(bytes.TrimSpace(stderr.data)) > 0:
		return nil, &ExitError{state.ExitCode(), ending(stderr.data)}
	case !state.Success():
		return nil, &ExitError{state.ExitCode(), ending(stdout.data)}
	}
	return stdout.data, nil
}

// capped keeps what is written to it, and calls full rather than pass its room.
type capped struct {
	data []byte
	room int
	full func()
}

func (c *capped) Write(p []byte) (int, error) {
	if len(c.data)+len(p) > c.room {
		c.full()
		return 0, ErrCutOff
	}
	c.data = append(c.data, p...)
	return len(p), nil
}
