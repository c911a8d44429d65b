// Package tui is the console: the terminal program in which a person watches
// phones and decides what agents may do on them.
package tui

import (
	"context"
	"fmt"

	"github.com/tapgate/tapgate/core/config"
	"github.com/tapgate/tapgate/core/door"
)

// Options says which runtime a console shows, and how.
type Options struct {
	Operator door.Operator
	Console  config.Console
	// Home holds the user's own themes, in its themes folder.
	Home string
	// Banner stands above every screen, as in the demo.
	Banner string
}

// Run shows the console until the person quits or ctx ends.
func Run(ctx context.Context, opts Options) error {
	return opts.Operator.Watch(ctx, door.Watching{}, func(e door.Event) {
		if e.Request != nil {
			fmt.Printf("%q %s\n", e.Request.Summary, e.State)
		}
	})
}
