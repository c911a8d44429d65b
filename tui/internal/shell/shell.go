// Package shell is the console's root model: the tabs, the banners, the hint
// line and the dialogs round whichever screen is in front.
package shell

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/muesli/termenv"

	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/internal/base/printable"
	"github.com/tapgate/tapgate/internal/core/config"
	"github.com/tapgate/tapgate/themes"
	"github.com/tapgate/tapgate/tui/internal/calibration"
	"github.com/tapgate/tapgate/tui/internal/canvas"
	"github.com/tapgate/tapgate/tui/internal/explore"
	"github.com/tapgate/tapgate/tui/internal/graphics"
	"github.com/tapgate/tapgate/tui/internal/keys"
	"github.com/tapgate/tapgate/tui/internal/live"
	"github.com/tapgate/tapgate/tui/internal/page"
	"github.com/tapgate/tapgate/tui/internal/phoneview"
)

const (
	bellGap    = time.Second           // a burst of arrivals rings once
	mailGap    = 15 * time.Millisecond // a flood of events draws no faster than a terminal shows
	rewatchGap = 2 * time.Second
	closeGrace = time.Second // for the calls that screens make as they hide
)

// Options is what a console needs of its surroundings.
type Options struct {
	Operator door.Operator
	Console  config.Console
	Home     string
	Banner   string
	Editor   string // the command that edits a text, as in $EDITOR
	// Calibrate or Explore, if set, is where the console opens.
	Calibrate *calibration.Start
	Explore   *explore.Start
	// EnablePlugin is as in [page.Env].
	EnablePlugin func(ctx context.Context, dir string) error

	Terminal io.Writer // for the bell and other sequences outside a frame
	Profile  termenv.Profile
	Graphics graphics.Support
	Light    bool // the terminal's background, which picks the default theme
	Now      func() time.Time
}

// Model is the whole console. It draws a frame at the end of each Update, so
// that keys and clicks always act on what was last shown.
type Model struct {
	ctx  context.Context
	opts Options
	env  *page.Env

	tabs  []tab
	front *tab
	goal  goal
	theme themes.Theme
	modes []phoneview.Mode

	frame         canvas.Frame
	width, height int
	alarm         *time.Timer // wakes the loop for the next timer or frame
	rewatch       page.Timer
	rung          time.Time
	quitting      bool
	lend          tea.Cmd // gives the terminal to another program at the end of this turn
}

// New returns a console that has begun to watch its runtime. It must be closed.
func New(ctx context.Context, opts Options) (*Model, error) {
	m := &Model{ctx: ctx, opts: opts, modes: phoneview.Modes(opts.Profile < termenv.ANSI, opts.Graphics.Modes...)}
	m.frame.Display.Theme = &m.theme
	m.measureCell() // an event may come before the window's size
	m.env = &page.Env{
		Loop: page.NewLoop(ctx, opts.Now), Operator: opts.Operator, State: live.New(), Home: opts.Home,
		Perform: m.perform, Editor: m.edit, EnablePlugin: opts.EnablePlugin,
		Emit: func(sequence string) {
			_, _ = io.WriteString(opts.Terminal, sequence) // a terminal that is gone ends the program anyway
		},
	}
	if err := m.configure(); err != nil {
		m.env.Close(0)
		return nil, err
	}
	m.alarm = time.AfterFunc(0, m.env.Wake)
	m.goal.env = m.env
	m.tabs = tabs(m.env, opts)
	m.show(&m.tabs[0])
	if opts.Calibrate != nil {
		m.perform(keys.ShowCalibrate)
	} else if opts.Explore != nil {
		m.perform(keys.ShowExplore)
	}
	m.watch()
	return m, nil
}

func (m *Model) configure() (err error) {
	m.env.Keys, err = keys.New(m.opts.Console.Keys)
	if err != nil {
		return err
	}
	m.env.Picture, err = phoneview.Choose(m.opts.Console.Picture, m.modes)
	if err != nil {
		return err
	}
	name := "dark"
	if m.opts.Light {
		name = "light"
	}
	all, broken := themes.Load(m.opts.Home)
	m.theme, err = all.Find(cmp.Or(m.opts.Console.Theme, name))
	if err != nil {
		return fmt.Errorf("console.theme: %w", cmp.Or(broken, err))
	}
	if broken != nil {
		m.env.Fail(broken)
	}
	return nil
}

func (m *Model) measureCell() {
	if measure := m.opts.Graphics.Cell; measure != nil {
		m.frame.Display.Cell = measure()
	}
}

// Close hides the screen in front, and ends all that the console started.
func (m *Model) Close() {
	m.show(nil)
	m.env.Close(closeGrace)
	m.alarm.Stop()
	for _, t := range m.tabs {
		if keeper, ok := t.screen.(page.Keeper); ok {
			if news := keeper.Keep(); news != "" {
				fmt.Fprintln(m.opts.Terminal, printable.Lines(news))
			}
		}
	}
}

// Busy reports whether a call to the runtime has yet to be answered.
func (m *Model) Busy() bool { return m.env.Busy() }

// Text is the last frame without its colours.
func (m *Model) Text() string { return m.frame.String() }

// watch follows the runtime's events, and starts again if the stream ends.
func (m *Model) watch() {
	m.env.Stream(func(ctx context.Context, post func(func())) {
		err := m.env.Operator.Watch(ctx, door.Watching{Attending: true}, func(e door.Event) {
			post(func() { m.event(e) })
		})
		if ctx.Err() == nil {
			post(func() {
				m.event(door.Event{Kind: door.Disconnected, Message: cmp.Or(err, io.EOF).Error()})
				m.env.After(&m.rewatch, rewatchGap, m.watch)
			})
		}
	})
}

func (m *Model) event(e door.Event) {
	arrived := m.env.State.Apply(e)
	if now := m.opts.Now(); arrived && now.Sub(m.rung) >= bellGap {
		m.rung = now
		m.env.Emit("\a")
	}
	for _, t := range m.tabs {
		t.screen.Event(e)
	}
}

// show brings a tab to the front or, with nil, none.
func (m *Model) show(t *tab) {
	if t == m.front {
		return
	}
	before := m.env.Front
	m.front, m.env.Front = t, nil
	if before != nil {
		before.Hide()
	}
	if t != nil {
		m.env.Front = t.screen
		t.screen.Show()
	}
}

// Mail is the message that makes the console take in its events and answers.
type Mail struct{}

// Init implements [tea.Model].
func (m *Model) Init() tea.Cmd { return m.awaitMail }

func (m *Model) awaitMail() tea.Msg {
	time.Sleep(mailGap)
	if !m.env.Wait() {
		return nil
	}
	return Mail{}
}

// NextWake is when the console has something to do without a key or an event.
// It is zero when the console is at rest.
func (m *Model) NextWake() time.Time {
	frame, timer := m.frame.Stale(), m.env.NextDue()
	if frame.IsZero() || !timer.IsZero() && timer.Before(frame) {
		return timer
	}
	return frame
}

// Update implements [tea.Model].
func (m *Model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var next tea.Cmd
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.width, m.height = msg.Width, msg.Height
		m.measureCell()
	case tea.KeyMsg:
		m.keys(msg)
	case tea.MouseMsg:
		m.frame.Mouse(tea.MouseEvent(msg))
	case resumed:
		msg()
		next = tea.EnableMouseCellMotion // Bubble Tea does not restore it
	case Mail:
		m.env.RunDue()
		next = m.awaitMail
	}
	if m.quitting {
		return m, tea.Quit
	}
	m.draw()
	if wake := m.NextWake(); wake.IsZero() {
		m.alarm.Stop()
	} else {
		m.alarm.Reset(wake.Sub(m.opts.Now()))
	}
	if m.lend != nil {
		next, m.lend = tea.Batch(next, m.lend), nil
	}
	return m, next
}

// View implements [tea.Model].
func (m *Model) View() string { return m.frame.Render(m.theme, m.opts.Profile) }
