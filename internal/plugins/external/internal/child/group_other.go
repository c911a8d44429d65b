//go:build !unix

package child

import "os/exec"

// ownGroup has no process groups to use here: cancelling ends only cmd itself.
func ownGroup(*exec.Cmd) {}
