// Package shell is the console's root model: the tabs, the banners, the hint
// line and the dialogs round whichever screen is in front.
package shell

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"sync"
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
	"github.com/tapgate/tapgate/tui/internal/widget"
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
	opts Options
	env  *page.Env

	tabs    []tab
	front   *tab
	dialogs []widget.Dialog
	toast   toast
	pursuit *pursuit
	theme   themes.Theme
	modes   []phoneview.Mode

	frame         canvas.Frame
	width, height int
	rung          time.Time
	quitting      bool
	lend          tea.Cmd // gives the terminal to another program at the end of this turn

	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup
	calls   int
	mail    mailbox
	timers  []*timer
	alarm   *time.Timer
}

// New returns a console that has begun to watch its runtime. It must be closed.
func New(ctx context.Context, opts Options) (*Model, error) {
	m := &Model{opts: opts, modes: phoneview.Modes(opts.Profile < termenv.ANSI, opts.Graphics.Modes...)}
	m.frame.Display.Theme = &m.theme
	m.measureCell() // an event may come before the window's size
	m.env = &page.Env{Host: m, Operator: opts.Operator, State: live.New(), Home: opts.Home, EnablePlugin: opts.EnablePlugin}
	if err := m.configure(); err != nil {
		return nil, err
	}
	m.ctx, m.cancel = context.WithCancel(ctx)
	m.mail.ready = make(chan struct{}, 1)
	m.alarm = time.AfterFunc(0, m.mail.wake)
	m.tabs = tabs(m.env, opts)
	m.show(&m.tabs[0])
	if opts.Calibrate != nil {
		m.Perform(keys.ShowCalibrate)
	} else if opts.Explore != nil {
		m.Perform(keys.ShowExplore)
	}
	m.watch()
	return m, nil
}

func (m *Model) configure() (err error) {
	if m.env.Keys, err = keys.New(m.opts.Console.Keys); err != nil {
		return err
	}
	if m.env.Picture, err = phoneview.Choose(m.opts.Console.Picture, m.modes); err != nil {
		return err
	}
	name := "dark"
	if m.opts.Light {
		name = "light"
	}
	all, broken := themes.Load(m.opts.Home)
	if m.theme, err = all.Find(cmp.Or(m.opts.Console.Theme, name)); err != nil {
		return fmt.Errorf("console.theme: %w", cmp.Or(broken, err))
	}
	if broken != nil {
		m.Fail(broken)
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
	for limit := time.After(closeGrace); m.Busy(); m.readMail() {
		select {
		case <-m.mail.ready:
		case <-limit:
			m.cancel()
		}
	}
	m.cancel()
	m.alarm.Stop()
	m.running.Wait()
	for _, t := range m.tabs {
		if keeper, ok := t.screen.(page.Keeper); ok {
			if news := keeper.Keep(); news != "" {
				fmt.Fprintln(m.opts.Terminal, printable.Lines(news))
			}
		}
	}
}

// Busy reports whether a call to the runtime has yet to be answered.
func (m *Model) Busy() bool { return m.calls > 0 }

// Text is the last frame without its colours.
func (m *Model) Text() string { return m.frame.String() }

// watch follows the runtime's events, and starts again if the stream ends.
func (m *Model) watch() {
	m.Stream(func(ctx context.Context, post func(func())) {
		err := m.env.Operator.Watch(ctx, door.Watching{Attending: true}, func(e door.Event) {
			post(func() { m.event(e) })
		})
		if ctx.Err() == nil {
			post(func() {
				m.event(door.Event{Kind: door.Disconnected, Message: cmp.Or(err, io.EOF).Error()})
				m.After(rewatchGap, m.watch)
			})
		}
	})
}

func (m *Model) event(e door.Event) {
	if now := m.opts.Now(); m.env.State.Apply(e) && now.Sub(m.rung) >= bellGap {
		m.rung = now
		m.Emit("\a")
	}
	for _, t := range m.tabs {
		if watcher, ok := t.screen.(page.Watcher); ok {
			watcher.Event(e)
		}
	}
}

func (m *Model) show(t *tab) {
	if t == m.front {
		return
	}
	if m.front != nil {
		if shower, ok := m.front.screen.(page.Shower); ok {
			shower.Hide()
		}
	}
	if m.front = t; t != nil {
		if shower, ok := t.screen.(page.Shower); ok {
			shower.Show()
		}
	}
}

// Mail is the message that makes the console take in its events and answers.
type Mail struct{}

// Init implements [tea.Model].
func (m *Model) Init() tea.Cmd { return m.awaitMail }

func (m *Model) awaitMail() tea.Msg {
	time.Sleep(mailGap)
	select {
	case <-m.mail.ready:
		return Mail{}
	case <-m.ctx.Done():
		return nil
	}
}

func (m *Model) readMail() {
	for _, f := range m.mail.take() {
		f()
	}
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
		m.readMail()
		m.runTimers()
		next = m.awaitMail
	}
	if m.quitting {
		return m, tea.Quit
	}
	m.draw()
	m.setAlarm()
	if m.lend != nil {
		next, m.lend = tea.Batch(next, m.lend), nil
	}
	return m, next
}

// View implements [tea.Model].
func (m *Model) View() string { return m.frame.Render(m.theme, m.opts.Profile) }
