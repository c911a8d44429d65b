package shell

import (
	"fmt"
	"strings"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/tui/internal/canvas"
	"github.com/tapgate/tapgate/tui/internal/keys"
	"github.com/tapgate/tapgate/tui/internal/live"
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
	rest = m.goal.draw(drawBanners(rest, m.env, m.opts.Banner))
	body, hints := rest.SplitY(rest.H - 1)
	m.drawHeader(header)
	m.front.screen.Draw(body)
	if !m.env.Covered() {
		drawHints(hints, m.env, m.commands())
	}
	m.env.DrawOverlay(c, body)
}

// drawHeader draws the tabs. Where room is short, the program's name goes
// first, then the count of agents, and last the names of the screens behind.
func (m *Model) drawHeader(c canvas.Canvas) {
	pending := len(m.env.State.Pending)
	labels := make([]string, len(m.tabs))
	for i, t := range m.tabs {
		labels[i] = m.env.Keys.Key(t.show) + " " + string(t.scope)
		if t.scope == keys.Queue && pending > 0 {
			labels[i] += fmt.Sprintf(" (%d)", pending)
		}
	}
	status := connection(m.env.State)
	spare := c.W - len(" "+strings.Join(labels, "  ")) - canvas.Width(status...)
	if others := presence(m.env.State, c.W); canvas.Width(others...)+2 <= spare {
		status = append(others, status...)
		spare -= canvas.Width(others...) + 2
	}
	x := 0
	if name := " tapgate "; spare >= len(name) {
		x = c.Text(0, 0, canvas.Accent.Strong(name))
	}
	c.Right(0, status...)
	c, _ = c.SplitX(c.W - canvas.Width(status...))
	for i, label := range labels {
		t := &m.tabs[i]
		span := canvas.Muted.Text(" " + label + " ")
		switch {
		case t == m.front:
			span = canvas.Accent.Badge(label)
		case t.scope == keys.Queue && pending > 0:
			span = canvas.Warning.Strong(span.Text)
		case spare < 0:
			span.Text = " " + m.env.Keys.Key(t.show) + " "
		}
		if x+len(span.Text) > c.W {
			span.Text = strings.TrimSuffix(span.Text, " ")
		}
		end := c.Text(x, 0, span)
		c.Sub(x, 0, end-x, 1).OnClick(func() { m.show(t) })
		x = end
	}
}

// connection says what keeps this console from deciding, if anything does.
func connection(state *live.State) canvas.Line {
	switch {
	case state.Lost != "":
		return canvas.Line{canvas.Danger.Strong("✗ offline ")}
	case !state.Synced:
		return canvas.Line{canvas.Muted.Text("connecting ")}
	case state.Status.You.Role == core.Viewer:
		return canvas.Line{canvas.Warning.Badge("viewer")}
	}
	return nil
}

// presence says who else is connected.
func presence(state *live.State, width int) canvas.Line {
	if !state.Synced || state.Lost != "" {
		return nil
	}
	line := canvas.Line{canvas.Muted.Text("○ no agent ")}
	if agents := len(state.Status.Agents); agents > 0 {
		line = canvas.Line{canvas.Success.Text("● "), canvas.Plain(widget.Count(agents, "agent") + " ")}
	}
	if state.Status.Operators > 1 && width >= 110 {
		line = append(line, canvas.Muted.Text("· "+widget.Count(state.Status.Operators, "console")+" "))
	}
	return line
}

// drawBanners draws what holds on every screen, and returns the rows below it.
func drawBanners(c canvas.Canvas, env *page.Env, banner string) canvas.Canvas {
	state := env.State
	var text widget.Text
	if state.Lost != "" {
		text.Item(canvas.Danger.Badge("OFFLINE"), canvas.Plain(" What you see may be old: "+state.Lost+". Reconnecting…"))
	}
	if state.Status.Paused {
		text.Item(canvas.Warning.Badge("PAUSED"), canvas.Plain(" No agent's request runs. "), env.Key(keys.Pause), canvas.Plain(" resumes."))
	}
	if locked := state.AwaitingUnlock(); len(locked) > 0 {
		text.Item(canvas.Warning.Badge("LOCKED"), canvas.Plain(" Unlock "+strings.Join(locked, " and ")+": an approved request is waiting to run."))
	}
	for _, problem := range state.Status.Problems {
		text.Item(canvas.Danger.Badge("PROBLEM"), canvas.Plain(" "+problem))
	}
	if banner != "" {
		text.Add(canvas.Warning.Text(banner))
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
func drawHints(c canvas.Canvas, env *page.Env, commands []page.Command) {
	words := func(command page.Command) canvas.Line {
		return canvas.Line{canvas.Plain(" "), env.Key(command.Action), canvas.Muted.Text(" " + command.Label + " ")}
	}
	var hints, always []page.Command
	for _, command := range commands {
		if command.Action == keys.Palette || command.Action == keys.Help || command.Action == keys.Quit && c.W >= 100 {
			always = append(always, command)
		} else if command.Hint && command.Disabled == "" {
			hints = append(hints, command)
		}
	}
	room := c.W
	for _, command := range always {
		room -= canvas.Width(words(command)...)
	}
	x := 0
	for i, command := range append(hints, always...) {
		hint := words(command)
		if i < len(hints) && x+canvas.Width(hint...) > room {
			continue
		}
		end := c.Text(x, 0, hint...)
		c.Sub(x, 0, end-x, 1).OnClick(func() { env.Perform(command.Action) })
		x = end
	}
}
