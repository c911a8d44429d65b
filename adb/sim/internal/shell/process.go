// Package shell is the phone's mksh and toybox. It walks the syntax tree
// itself, because mvdan.cc/sh's interpreter opens pipes and files of the host;
// nothing here can reach the host.
package shell

import (
	"context"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tapgate/tapgate/adb/sim/internal/vfs"
)

// Program runs a command and returns its exit code.
type Program func(*Process) int

// IO holds a command's streams.
type IO struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	TTY            io.Writer // nil without a terminal
}

// Process is a running command. Its context ends when it is signalled.
type Process struct {
	context.Context
	IO
	PID    int
	Name   string
	Line   string   // the name and arguments, as started
	Args   []string // without the name
	shell  *shell
	signal context.CancelCauseFunc
}

// Signal is the cause with which a process's context ends when it is killed.
type Signal int

// The signals that programs tell apart.
const (
	Hangup    Signal = 1
	Interrupt Signal = 2
	Kill      Signal = 9
	Terminate Signal = 15
)

func (s Signal) Error() string { return fmt.Sprint("signal ", int(s)) }

// Signalled returns the signal that ended ctx. A closed stream is a hangup.
func Signalled(ctx context.Context) Signal {
	if s, ok := context.Cause(ctx).(Signal); ok { //nolint:errorlint // never wrapped
		return s
	}
	return Hangup
}

// Sleep waits for d, and reports whether ctx outlived the wait.
func Sleep(ctx context.Context, d time.Duration) bool {
	if d > 0 {
		select {
		case <-time.After(d):
		case <-ctx.Done():
		}
	}
	return ctx.Err() == nil
}

// Killed returns the exit code of a process that a signal ended.
func (p *Process) Killed() int { return 128 + int(Signalled(p)) }

// Say prints a line on stdout and returns 0.
func (p *Process) Say(format string, args ...any) int {
	fmt.Fprintf(p.Stdout, format+"\n", args...)
	return 0
}

// Fail prints a line on stderr and returns code.
func (p *Process) Fail(code int, format string, args ...any) int {
	fmt.Fprintf(p.Stderr, format+"\n", args...)
	return code
}

// Arg returns an argument, or "" past the last one.
func (p *Process) Arg(i int) string {
	if i < 0 || i >= len(p.Args) {
		return ""
	}
	return p.Args[i]
}

// Shift removes the first argument and returns it.
func (p *Process) Shift() string {
	first := p.Arg(0)
	p.Args = p.Args[min(1, len(p.Args)):]
	return first
}

// Flag removes a flag from the arguments and reports whether it was there.
func (p *Process) Flag(name string) bool {
	i := slices.Index(p.Args, name)
	if i >= 0 {
		p.Args = slices.Delete(p.Args, i, i+1)
	}
	return i >= 0
}

// Option removes "name VALUE" or "name=VALUE" from the arguments and returns
// the value, or "".
func (p *Process) Option(name string) string {
	for i, arg := range p.Args {
		if value, ok := strings.CutPrefix(arg, name+"="); ok {
			p.Args = slices.Delete(p.Args, i, i+1)
			return value
		}
		if arg == name && i+1 < len(p.Args) {
			value := p.Args[i+1]
			p.Args = slices.Delete(p.Args, i, i+2)
			return value
		}
	}
	return ""
}

// Path makes a name absolute.
func (p *Process) Path(name string) string { return p.shell.path(name) }

// Create opens a file, or one of the process's own streams, for writing.
func (p *Process) Create(name string) (io.Writer, error) { return p.shell.create(p.IO, name, false) }

// System is what the shells of one phone share.
type System struct {
	FS   *vfs.FS
	Find func(args []string) Program // the phone's own program for a command, or nil

	mu      sync.Mutex
	lastPID int
	running []*Process
}

// Running returns the commands that have not ended.
func (s *System) Running() []*Process {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.running)
}

// Signal sends a signal and reports whether the process exists.
func (s *System) Signal(pid int, sig Signal) bool {
	running := s.Running()
	i := slices.IndexFunc(running, func(p *Process) bool { return p.PID == pid })
	if i >= 0 && sig != 0 {
		running[i].signal(sig)
	}
	return i >= 0
}

// start enters a process in the table until the returned function is called.
func (s *System) start(ctx context.Context, args ...string) (*Process, func()) {
	const firstPID = 20000
	p := &Process{Name: path.Base(args[0]), Line: strings.Join(args, " ")}
	p.Context, p.signal = context.WithCancelCause(ctx)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lastPID++
	p.PID = firstPID + s.lastPID
	s.running = append(s.running, p)
	return p, func() {
		p.signal(nil)
		s.mu.Lock()
		defer s.mu.Unlock()
		s.running = slices.DeleteFunc(s.running, func(other *Process) bool { return other == p })
	}
}
