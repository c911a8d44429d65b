//go:build unix

package daemon

import "syscall"

// detached puts a process beyond the signals of the terminal that started it.
func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
