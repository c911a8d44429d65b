//go:build unix

package main

import (
	"os/exec"
	"testing"

	"github.com/tapgate/tapgate/internal/testkit/testenv"
)

// releases are the commits whose users' programs must keep working.
var releases = []string{"dd74204"}

// The released example, and what the released `plugin new --kind go` wrote, are
// built and tested in a module of their own, as a user's would be.
func TestReleasedGoPluginsStillWork(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "go")
	for _, release := range releases {
		if exec.Command("git", "cat-file", "-e", release).Run() != nil {
			t.Skipf("this checkout's history does not reach %s", release)
		}
		n := newNewcomer(t)
		n.env = append(n.env, "ROOT="+testenv.Root(), "RELEASE="+release)
		out, err := n.shell(`
			tapgate plugin new myplugin --kind go --source "$ROOT"
			cd myplugin
			rm -r *.go cmd
			for file in plugin.go plugin_test.go cmd/tapgate/main.go; do
				mkdir -p $(dirname $file)
				git -C "$ROOT" show $RELEASE:internal/plugindev/templates/go/$file.tmpl | sed s/mypackage/myplugin/g >$file
			done
			for file in $(git -C "$ROOT" ls-tree -r --name-only $RELEASE examples/notes); do
				mkdir -p $(dirname $file)
				git -C "$ROOT" show $RELEASE:$file | sed s,github.com/tapgate/tapgate/examples,example.com/myplugin/examples, >$file
			done
			go test ./...
		`).CombinedOutput()
		if err != nil {
			t.Errorf("%s: %v\n%s", release, err, out)
		}
	}
}
