// Package consoletest drives the whole console against a real runtime and
// simulated phones.
//
// The console's clock stands still until a test moves it, so no test depends on
// the machine's speed. Each step returns once the calls that it made are
// answered. What comes by event comes later: wait for it with [Console.Want].
package consoletest

import (
	"bytes"
	"cmp"
	"context"
	"strings"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/muesli/termenv"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/gate/gatetest"
	"github.com/tapgate/tapgate/internal/core/config"
	"github.com/tapgate/tapgate/internal/plugins/android"
	"github.com/tapgate/tapgate/internal/testkit/testenv"
	"github.com/tapgate/tapgate/tui/internal/calibration"
	"github.com/tapgate/tapgate/tui/internal/canvas"
	"github.com/tapgate/tapgate/tui/internal/explore"
	"github.com/tapgate/tapgate/tui/internal/graphics"
	"github.com/tapgate/tapgate/tui/internal/keys"
	"github.com/tapgate/tapgate/tui/internal/shell"
	"github.com/tapgate/tapgate/tui/internal/widget"
)

// Options say what console to open. All are optional.
type Options struct {
	Width, Height int           // 80 by 24
	Operator      door.Operator // the gate's own
	Console       config.Console
	Profile       termenv.Profile // true colour
	Calibrate     *calibration.Start
	Explore       *explore.Start
	EnablePlugin  func(ctx context.Context, dir string) error
	// Graphics, if set, also makes Terminal collect every frame.
	Graphics graphics.Support
}

// Console is an open console, with the runtime that it shows.
type Console struct {
	*gatetest.Gate
	Model *shell.Model
	// Terminal collects what is written outside a frame, such as the bell.
	Terminal bytes.Buffer

	t    testing.TB
	keys keys.Map
	root tea.Model
	now  time.Time
}

// Start opens an 80 by 24 console on a new runtime, which has the android plugin besides any in opts.
func Start(t testing.TB, opts gatetest.Options) *Console {
	t.Helper()
	return Open(t, Gate(t, opts), Options{})
}

// Gate starts a runtime with the android plugin besides any in opts.
func Gate(t testing.TB, opts gatetest.Options) *gatetest.Gate {
	t.Helper()
	opts.Plugins = append([]core.Plugin{android.New()}, opts.Plugins...)
	return gatetest.Start(t, opts)
}

// Open opens a console on a runtime, and returns once it is in step with it.
func Open(t testing.TB, g *gatetest.Gate, opts Options) *Console {
	t.Helper()
	c := &Console{Gate: g, t: t, now: time.Now()}
	if opts.Operator == nil {
		opts.Operator = g.Operator
	}
	var err error
	c.Model, err = shell.New(t.Context(), shell.Options{
		Operator: opts.Operator, Console: opts.Console, Home: g.Home, Calibrate: opts.Calibrate, Explore: opts.Explore, EnablePlugin: opts.EnablePlugin,
		Terminal: &c.Terminal, Profile: opts.Profile, Graphics: opts.Graphics, Now: c.Now,
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Model.Close)
	c.root = c.Model
	if opts.Graphics.Modes != nil {
		c.root = c.Model.Painter()
	}
	c.keys, _ = keys.New(opts.Console.Keys) // the console has accepted them
	return c.Resize(cmp.Or(opts.Width, 80), cmp.Or(opts.Height, 24)).WantNo("connecting")
}

// Send hands the console any message.
func (c *Console) Send(msg tea.Msg) *Console {
	c.t.Helper()
	c.Paint(msg)
	return c.Until("its calls to be answered", func() bool { return true })
}

// Paint is [Console.Send] without the wait.
func (c *Console) Paint(msg tea.Msg) { c.root.Update(msg) }

// Until runs the console until ok holds and no call is in flight.
func (c *Console) Until(what string, ok func() bool) *Console {
	c.t.Helper()
	return c.await(what, func() bool { return !c.Model.Busy() && ok() })
}

// WantMeanwhile is [Console.Want] while a call stays in flight.
func (c *Console) WantMeanwhile(text string) *Console {
	c.t.Helper()
	return c.await("«"+text+"»", func() bool { return c.Has(text) })
}

// await takes in no event if ok already holds, so a test can press a key on a screen that is out of date.
func (c *Console) await(what string, ok func() bool) *Console {
	c.t.Helper()
	testenv.Eventually(c.t, func() string {
		if ok() {
			return ""
		}
		c.Paint(shell.Mail{})
		return testenv.Unless(ok(), "waited in vain for %s:\n%s", what, c.Text())
	})
	return c
}

// Resize changes the terminal's size.
func (c *Console) Resize(width, height int) *Console {
	c.t.Helper()
	return c.Send(tea.WindowSizeMsg{Width: width, Height: height})
}

// Now is the console's time.
func (c *Console) Now() time.Time { return c.now }

// Pass moves the console's clock, which fires its timers.
func (c *Console) Pass(d time.Duration) *Console {
	c.t.Helper()
	c.now = c.now.Add(d)
	return c.Send(shell.Mail{})
}

// Read leaves the screen in sight long enough for a key to approve what is on it.
func (c *Console) Read() *Console {
	c.t.Helper()
	return c.Pass(widget.ReadingTime)
}

// Press presses the key of each action.
func (c *Console) Press(actions ...keys.Action) *Console {
	c.t.Helper()
	for _, action := range actions {
		c.Key(c.keys.Key(action))
	}
	return c
}

// Key presses keys by name: "enter", "esc", "ctrl+u", "x".
func (c *Console) Key(names ...string) *Console {
	c.t.Helper()
	for _, name := range names {
		key, ok := keys.Parse(name)
		if !ok {
			c.t.Fatalf("%q is not a key", name)
		}
		c.Send(key)
	}
	return c
}

// Type types text.
func (c *Console) Type(text string) *Console {
	c.t.Helper()
	return c.Send(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(text)})
}

// Find waits for text, and returns the cell where it first starts.
func (c *Console) Find(text string) (x, y int) {
	c.t.Helper()
	before, _, _ := strings.Cut(c.Want(text).Text(), text)
	lines := strings.Split(before, "\n")
	return canvas.Width(canvas.Plain(lines[len(lines)-1])), len(lines) - 1
}

// Click waits for text, and clicks on its first cell.
func (c *Console) Click(text string) *Console {
	c.t.Helper()
	return c.ClickAt(c.Find(text))
}

// ClickAt presses and releases the left button on a cell.
func (c *Console) ClickAt(x, y int) *Console {
	c.t.Helper()
	c.Send(tea.MouseMsg{X: x, Y: y, Button: tea.MouseButtonLeft, Action: tea.MouseActionPress})
	return c.Send(tea.MouseMsg{X: x, Y: y, Button: tea.MouseButtonLeft, Action: tea.MouseActionRelease})
}

// Text is the screen without its colours.
func (c *Console) Text() string { return c.Model.Text() }

// Has reports whether text is on the screen now.
func (c *Console) Has(text string) bool { return strings.Contains(c.Text(), text) }

// Want waits until each text is on the screen, within one line.
func (c *Console) Want(texts ...string) *Console {
	c.t.Helper()
	for _, text := range texts {
		c.Until("«"+text+"»", func() bool { return c.Has(text) })
	}
	return c
}

// WantNo waits until each text is off the screen.
func (c *Console) WantNo(texts ...string) *Console {
	c.t.Helper()
	for _, text := range texts {
		c.Until("«"+text+"» to go", func() bool { return !c.Has(text) })
	}
	return c
}
