package shell

import (
	"fmt"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/tui/internal/canvas"
	"github.com/tapgate/tapgate/tui/internal/keys"
	"github.com/tapgate/tapgate/tui/internal/page"
	"github.com/tapgate/tapgate/tui/internal/widget"
)

// In a smaller terminal a request cannot be read, so nothing is shown or decided.
const leastWidth, leastHeight = 40, 12

func (m *Model) cramped() bool { return m.width < leastWidth || m.height < leastHeight }

func (m *Model) draw() {
	c := m.frame.Reset(m.width, m.height, m.opts.Now())
	if m.cramped() {
		widget.Empty(c, "Too small.", canvas.Plain(fmt.Sprintf("The console needs %d×%d; ctrl+c closes it.", leastWidth, leastHeight)))
		return
	}
	header, rest := c.SplitY(1)
	rest = m.drawPursuit(m.drawBanners(rest))
	body, hints := rest.SplitY(rest.H - 1)
	m.drawHeader(header)
	m.front.screen.Draw(body)
	if m.Covered() {
		c.OnMouse(func(tea.MouseEvent) bool { return true })
		m.dialogs[len(m.dialogs)-1].Draw(c, m.env.Keys, m.press)
	} else {
		m.drawHints(hints)
	}
	if c.Now().Before(m.toast.until) {
		widget.Toast(body, m.toast.color, m.toast.message)
		c.RedrawAt(m.toast.until)
	}
}

// drawHeader draws the tabs. The last is that of the agents: it stands at the right, and says how many there are.
func (m *Model) drawHeader(c canvas.Canvas) {
	labels := make([]string, len(m.tabs)-1)
	for i, t := range m.tabs[:len(labels)] {
		labels[i] = m.env.Keys.Key(t.show) + " " + string(t.scope)
		if waiting := len(m.env.State.Pending); t.scope == keys.Queue && waiting > 0 {
			labels[i] += fmt.Sprintf(" (%d)", waiting)
		}
	}
	room, status := c.W-len(strings.Join(labels, "  "))-3, m.presence(false)
	if brief := m.presence(true); canvas.Width(status...) > room && canvas.Width(brief...) <= room {
		status = brief // the screens' names matter more
	}
	spare := room - canvas.Width(status...)
	x := 0
	if name := " tapgate "; spare >= len(name) {
		x = c.Text(0, 0, canvas.Accent.Strong(name))
	}
	c.Sub(c.W-canvas.Width(status...), 0, c.W, 1).OnClick(func() { m.Perform(keys.ShowAgents) })
	c = c.Right(0, status...)
	for i, label := range labels {
		t := &m.tabs[i]
		span := canvas.Muted.Text(" " + label + " ")
		switch {
		case t == m.front:
			span = canvas.Accent.Badge(label)
		case t.scope == keys.Queue && len(m.env.State.Pending) > 0:
			span = canvas.Warning.Strong(span.Text)
		case spare < 0:
			span.Text = " " + m.env.Keys.Key(t.show) + " "
		}
		end := c.Text(x, 0, span)
		c.Sub(x, 0, end-x, 1).OnClick(func() { m.show(t) })
		x = end
	}
}

// presence says who is connected; in brief, only how many agents.
func (m *Model) presence(brief bool) canvas.Line {
	state := m.env.State
	agents := len(state.Status.Agents)
	line := canvas.Line{canvas.Success.Text("● "), canvas.Plain(widget.Count(agents, "agent") + " ")}
	switch {
	case state.Lost != "":
		return canvas.Line{canvas.Danger.Strong("✗ offline ")}
	case !state.Synced:
		return canvas.Line{canvas.Muted.Text("connecting ")}
	case brief && agents == 0:
		line = canvas.Line{canvas.Muted.Text("○ 0 ")}
	case brief:
		line[1].Text = fmt.Sprint(agents, " ")
	case agents == 0:
		line = canvas.Line{canvas.Muted.Text("○ no agent ")}
	}
	line = slices.Insert(line, 0, canvas.Muted.Text(" "+m.env.Keys.Key(keys.ShowAgents)+" "))
	if m.front.scope == keys.Agents {
		for i := range line {
			line[i].Style = canvas.Accent.Badge("").Style
		}
	}
	if state.Status.Operators > 1 && m.width >= 110 {
		line = append(line, canvas.Muted.Text("· "+widget.Count(state.Status.Operators, "console")+" "))
	}
	if state.Status.You.Role == core.Viewer {
		line = append(line, canvas.Warning.Badge("viewer"))
	}
	return line
}

// drawBanners draws what holds on every screen, and returns the rows below it.
func (m *Model) drawBanners(c canvas.Canvas) canvas.Canvas {
	state := m.env.State
	var text widget.Text
	if state.Lost != "" {
		text.Item(canvas.Danger.Badge("OFFLINE"), canvas.Plain(" What you see may be old: "+state.Lost+". Reconnecting…"))
	}
	if state.Status.Paused {
		text.Item(canvas.Warning.Badge("PAUSED"), canvas.Plain(" No agent's request runs. "), m.env.Key(keys.Pause), canvas.Plain(" resumes."))
	}
	if locked := state.AwaitingUnlock(); len(locked) > 0 {
		text.Item(canvas.Warning.Badge("LOCKED"), canvas.Plain(" Unlock "+strings.Join(locked, " and ")+": an approved request is waiting to run."))
	}
	for _, problem := range state.Status.Problems {
		text.Item(canvas.Danger.Badge("PROBLEM"), canvas.Plain(" "+problem))
	}
	if m.opts.Banner != "" {
		text.Add(canvas.Warning.Text(m.opts.Banner))
	}
	lines := text.Wrap(c.W - 2)
	banners, rest := c.SplitY(min(len(lines), c.H/4))
	banners.Fill(canvas.Surface)
	banners.Pad(1).Lines(lines)
	if len(lines) > banners.H {
		banners.Right(banners.H-1, canvas.Warning.Strong(" … see tapgate status "))
	}
	return rest
}

// drawHints keeps the ways to all other commands in sight, however few of the rest fit.
func (m *Model) drawHints(c canvas.Canvas) {
	var hints, always []page.Command
	for _, command := range m.commands() {
		if command.Action == keys.Palette || command.Action == keys.Help || command.Action == keys.Quit && c.W >= 100 {
			always = append(always, command)
		} else if command.Hint && command.Disabled == "" {
			hints = append(hints, command)
		}
	}
	room := c.W
	for _, command := range always {
		room -= canvas.Width(m.hint(command)...)
	}
	x := 0
	for i, command := range append(hints, always...) {
		hint := m.hint(command)
		if i < len(hints) && x+canvas.Width(hint...) > room {
			continue
		}
		end := c.Text(x, 0, hint...)
		c.Sub(x, 0, end-x, 1).OnClick(func() { m.Perform(command.Action) })
		x = end
	}
}

func (m *Model) hint(c page.Command) canvas.Line {
	return canvas.Line{canvas.Plain(" "), m.env.Key(c.Action), canvas.Muted.Text(" " + c.Label + " ")}
}
