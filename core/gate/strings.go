package gate

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/internal/risk"
	"github.com/tapgate/tapgate/internal/base/apk"
)

// wantStrings has the strings of the app on a screen read in the background,
// unless the job may not read that screen.
func (r *Runtime) wantStrings(j *job, ph phone, on *sight) {
	if on.Tree != nil && r.refuseDenied(j, on.deed(core.Read)) == nil {
		r.strings.Want(ph.ID(), ph.Rig().Device, on.app())
	}
}

// stringsOn gives the judge the strings that are at hand for a phone or, for "", any.
func (r *Runtime) stringsOn(device string) func(app string) risk.Strings {
	return func(app string) risk.Strings {
		if strings := r.strings.Get(device, app); strings != nil {
			return strings
		}
		return nil
	}
}

// inEnglish lets an app plugin's English selectors match in the phone's
// language. Only a selector that finds nothing without the app's strings waits for them.
func (r *Runtime) inEnglish(ctx context.Context, j *job, tree *screen.Tree) *screen.Tree {
	const patience = 10 * time.Second
	if tree == nil || j.entry.Generic || !j.targets(tree.Package()) {
		return tree
	}
	strings := sync.OnceValue(func() *apk.Strings {
		ctx, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		return r.strings.Await(ctx, j.device, tree.Package())
	})
	return tree.Translated(func(words string) (defaults []string) {
		for _, entry := range strings().Lookup(words) {
			if entry.Default != "" && !slices.Contains(defaults, entry.Default) {
				defaults = append(defaults, entry.Default)
			}
		}
		return defaults
	})
}
