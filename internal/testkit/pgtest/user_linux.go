package pgtest

import (
	"os"
	"os/exec"
	"syscall"
	"testing"
)

const nobody = 65534

// unprivileged makes commands that run in dir, and as nobody if the test runs
// as root, which PostgreSQL refuses. They end if the test's process dies.
func unprivileged(t testing.TB, dir string) func(string, ...string) *exec.Cmd {
	attributes := syscall.SysProcAttr{Pdeathsig: syscall.SIGQUIT}
	if os.Geteuid() == 0 {
		attributes.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
		if err := os.Chown(dir, nobody, nobody); err != nil {
			t.Fatal(err)
		}
	}
	return func(program string, args ...string) *exec.Cmd {
		cmd := exec.Command(program, args...)
		cmd.Dir, cmd.SysProcAttr = dir, &attributes
		return cmd
	}
}
