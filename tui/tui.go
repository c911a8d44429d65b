// Package tui is the console: the terminal program in which a person watches
// phones and decides what agents may do on them.
package tui

import (
	"cmp"
	"context"
	"errors"
	"os"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/lipgloss"
	"golang.org/x/term"

	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/internal/core/config"
	"github.com/tapgate/tapgate/tui/internal/calibration"
	"github.com/tapgate/tapgate/tui/internal/explore"
	"github.com/tapgate/tapgate/tui/internal/graphics"
	"github.com/tapgate/tapgate/tui/internal/shell"
)

// Options says which runtime a console shows, and how.
type Options struct {
	Operator door.Operator
	Console  config.Console
	// Home holds the user's own themes, in its themes folder.
	Home string
	// Banner stands above every screen, as in the demo.
	Banner string
	// Calibrate, if set, opens the console on the Calibrate screen.
	Calibrate *Calibration
	// Explore, if set, opens it on the Explore screen.
	Explore *Exploration
	// EnablePlugin, if set, installs the flow plugin that the person has made in a folder.
	EnablePlugin func(ctx context.Context, dir string) error
}

// Calibration names a plugin, and a phone by its ID. Either may be empty.
type Calibration struct{ Plugin, Device string }

// Exploration names the file of a saved screen, or a phone by its ID. Either may be empty.
type Exploration struct{ File, Device string }

func (e *Exploration) start() (start *explore.Start, err error) {
	if e != nil {
		start = &explore.Start{Device: e.Device}
		if e.File != "" {
			start.Saved, err = explore.ReadSaved(e.File)
		}
	}
	return start, err
}

// Run shows the console until the person quits or ctx ends.
func Run(ctx context.Context, opts Options) error {
	start, err := opts.Explore.start()
	if err != nil {
		return err
	}
	if !term.IsTerminal(int(os.Stdout.Fd())) {
		return errors.New("the console needs a terminal; in a script, use tapgate queue, approve and deny")
	}
	model, err := shell.New(ctx, shell.Options{
		Operator: opts.Operator, Console: opts.Console, Home: opts.Home, Banner: opts.Banner, Calibrate: (*calibration.Start)(opts.Calibrate), Explore: start,
		Graphics: graphics.Probe(os.Stdin, os.Stdout), Editor: cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR")), EnablePlugin: opts.EnablePlugin,
		Terminal: os.Stdout, Profile: lipgloss.ColorProfile(), Light: !lipgloss.HasDarkBackground(), Now: time.Now,
	})
	if err != nil {
		return err
	}
	defer model.Close()
	_, err = model.Program().Run()
	if errors.Is(err, tea.ErrInterrupted) || ctx.Err() != nil {
		return nil
	}
	return err
}
