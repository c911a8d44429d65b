package adb

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// Process is one running program. An app's is named after its package.
type Process struct {
	PID  int    `json:"pid"`
	User string `json:"user"`
	Name string `json:"name"`
	// Memory is its resident size in bytes.
	Memory int64 `json:"memory"`
}

// Processes lists everything that runs.
func (d *Device) Processes(ctx context.Context) ([]Process, error) {
	return get(ctx, d, reads("List the running processes"), func(ctx context.Context) ([]Process, error) {
		out, err := d.ask(ctx, "ps", "-A")
		return parseProcesses(out), err
	})
}

// parseProcesses reads the columns USER PID PPID VSZ RSS WCHAN ADDR S NAME, of which WCHAN can be blank.
func parseProcesses(out string) []Process {
	processes := []Process{}
	for line := range lines(out) {
		f := strings.Fields(line)
		if len(f) < 8 || number(f[1]) <= 0 {
			continue
		}
		name := f[7:]
		if len(f) > 8 && len(f[7]) == 1 {
			name = f[8:]
		}
		processes = append(processes, Process{PID: number(f[1]), User: f[0], Name: strings.Join(name, " "), Memory: kibibytes(f[4])})
	}
	return processes
}

// Kill sends a process SIGTERM. The shell user may end only its own; an app is ended by [Device.Stop].
func (d *Device) Kill(ctx context.Context, pid int) error {
	if pid <= 0 { // those mean whole groups
		return invalid("%d is not a process id", pid)
	}
	return d.do(ctx, commits("Kill process %d", pid), func(ctx context.Context) error {
		err := d.change(ctx, "kill", strconv.Itoa(pid))
		if errors.Is(err, ErrDenied) {
			return fmt.Errorf("%w; if it is an app's, stop the app instead", err)
		}
		return err
	})
}
