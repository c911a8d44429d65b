//go:build !linux

package pgtest

import (
	"os/exec"
	"testing"
)

// unprivileged makes commands that run in dir, as the user who runs the test.
func unprivileged(_ testing.TB, dir string) func(string, ...string) *exec.Cmd {
	return func(program string, args ...string) *exec.Cmd {
		cmd := exec.Command(program, args...)
		cmd.Dir = dir
		return cmd
	}
}
