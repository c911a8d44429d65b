package main

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/tapgate/tapgate/internal/testkit/pgtest"
)

// TestStoreMove runs a script that also gets an empty database, at $URL.
func TestStoreMove(t *testing.T) {
	t.Parallel()
	url := pgtest.Start(t).URL(t)
	testscript.Run(t, testscript.Params{
		Files: []string{"testdata/store_move.txtar"}, RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("URL", url)
			return setUpScript(env)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "eventually": eventually, "keep": keep, "phone": phoneCommand},
	})
}
