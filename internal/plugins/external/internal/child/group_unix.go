//go:build unix

package child

import (
	"os/exec"
	"syscall"
)

// ownGroup makes cancelling cmd end the programs that it started too.
func ownGroup(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
