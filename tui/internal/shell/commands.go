package shell

import (
	"context"
	"fmt"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/tapgate/tapgate/themes"
	"github.com/tapgate/tapgate/tui/internal/canvas"
	"github.com/tapgate/tapgate/tui/internal/keys"
	"github.com/tapgate/tapgate/tui/internal/page"
	"github.com/tapgate/tapgate/tui/internal/widget"
)

// keys handles a key message, which holds several letters if they came at once.
func (m *Model) keys(msg tea.KeyMsg) {
	if msg.Type != tea.KeyRunes || msg.Paste || len(msg.Runes) == 1 {
		m.key(msg)
		return
	}
	for _, r := range msg.Runes {
		m.key(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune{r}, Alt: msg.Alt})
		m.draw()
	}
}

func (m *Model) key(key tea.KeyMsg) {
	if key.Type == tea.KeyCtrlC {
		m.quitting = true
		return
	}
	if m.cramped() || m.env.OverlayKey(key) {
		return
	}
	if taker, ok := m.front.screen.(page.KeyTaker); ok && taker.TakeKey(key) {
		return
	}
	m.runFirst(func(c page.Command) bool { return m.env.Keys.Is(key, c.Action) })
}

func (m *Model) perform(action keys.Action) {
	m.runFirst(func(c page.Command) bool { return c.Action == action })
}

func (m *Model) runFirst(wanted func(page.Command) bool) {
	commands := m.commands()
	switch i := slices.IndexFunc(commands, wanted); {
	case i < 0:
	case commands[i].Disabled != "":
		m.env.Fail(fmt.Errorf("Cannot %s: %s.", commands[i].Label, commands[i].Disabled))
	default:
		commands[i].Run()
	}
}

// commands is what can be done now: one for each action, with its label.
func (m *Model) commands() []page.Command {
	var commands []page.Command
	for _, c := range append(m.front.screen.Commands(), m.globalCommands()...) {
		if slices.ContainsFunc(commands, func(other page.Command) bool { return other.Action == c.Action }) {
			continue
		}
		if c.Label == "" {
			c.Label = m.env.Keys.Binding(c.Action).Label
		}
		commands = append(commands, c)
	}
	return commands
}

func (m *Model) globalCommands() []page.Command {
	commands := []page.Command{
		pauseCommand(m.env, m.front.scope == keys.Queue),
		m.goal.command(),
		{Action: keys.Picture, Run: m.nextPicture},
		{Action: keys.Theme, Run: m.chooseTheme},
		{Action: keys.Palette, Run: m.palette},
		{Action: keys.Help, Run: func() { m.env.Open(help(m.env.Keys, m.front.scope)) }},
		{Action: keys.Quit, Run: func() { m.quitting = true }},
	}
	for i := range m.tabs {
		commands = append(commands, page.Command{Action: m.tabs[i].show, Run: func() { m.show(&m.tabs[i]) }})
	}
	return commands
}

func pauseCommand(env *page.Env, hint bool) page.Command {
	pause := !env.State.Status.Paused
	label, done := "resume", "Resumed: approved requests run again."
	if pause {
		label, done = "pause", "Paused: no agent's request runs until you resume."
	}
	return page.Command{
		Action: keys.Pause, Label: label, Hint: hint, Disabled: env.State.CannotDecide(),
		Run: func() {
			env.Tell(done, func(ctx context.Context) error { return env.Operator.Pause(ctx, pause) })
		},
	}
}

func (m *Model) nextPicture() {
	m.env.Picture = m.modes[(slices.Index(m.modes, m.env.Picture)+1)%len(m.modes)]
	m.env.Toast("Phones are drawn as " + string(m.env.Picture) + ".")
}

// chooseTheme reads the folder each time, so that a theme can be tried while it is written.
func (m *Model) chooseTheme() {
	all, broken := themes.Load(m.opts.Home)
	if broken != nil {
		m.env.Fail(broken)
	}
	names := all.Names()
	picker := &widget.Picker{
		Title: "Theme", Start: max(0, slices.Index(names, m.theme.Name)),
		OnMove: func(i int) { m.theme = all[names[i]] },
	}
	for _, name := range names {
		picker.Add(name, "", func() {
			m.theme = all[name]
			m.env.Toast("To keep it, put this in config.yaml:  console: {theme: " + name + "}")
		})
	}
	m.env.Open(picker)
}

func (m *Model) palette() {
	picker := &widget.Picker{Title: "Commands"}
	moves := widget.Movements(nil)
	for _, c := range m.commands() {
		if moves[c.Action] != nil || c.Action == keys.Palette {
			continue
		}
		choice := widget.Choice{
			Label: c.Label, Detail: m.env.Keys.Binding(c.Action).Help, Tag: m.env.Keys.Key(c.Action),
			Pick: func() { m.perform(c.Action) },
		}
		if c.Disabled != "" {
			choice.Detail = "not now: " + c.Disabled
		}
		picker.Choices = append(picker.Choices, choice)
	}
	m.env.Open(picker)
}

func help(all keys.Map, front keys.Scope) widget.Dialog {
	var text widget.Text
	for _, scope := range []keys.Scope{front, keys.Past, keys.Everywhere} {
		if !front.Includes(scope) {
			continue
		}
		text.Heading(string(scope))
		bindings, width := slices.DeleteFunc(slices.Clone(all), func(b keys.Binding) bool { return b.Scope != scope }), 0
		for _, b := range bindings {
			width = max(width, len(b.Shown()))
		}
		for _, b := range bindings {
			text.Item(canvas.Strong(fmt.Sprintf("%-*s  ", width, b.Shown())), canvas.Plain(b.Help))
		}
	}
	return &widget.Confirm{Title: "Keys", Text: text[1:]}
}
