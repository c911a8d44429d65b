// Package agentlist is the console's screen for who is at work and the rules
// that they work under: pausing or disconnecting an agent, and removing a rule.
package agentlist

import (
	"context"
	"slices"
	"time"

	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/tui/internal/canvas"
	"github.com/tapgate/tapgate/tui/internal/keys"
	"github.com/tapgate/tapgate/tui/internal/page"
	"github.com/tapgate/tapgate/tui/internal/widget"
)

const (
	// pollEvery finds what sends no event: the end of a turn, or a budget that refills.
	pollEvery = 2 * time.Second
	// sideBySide is the width from which the details stand beside the lists.
	sideBySide = 130
)

// Screen is the Agents screen.
type Screen struct {
	env     *page.Env
	agents  widget.List[door.AgentStatus]
	rules   widget.List[door.Rule]
	onRules bool
	details widget.Pager

	listings page.Serial[listing]
	poll     page.Timer
	loaded   bool
	problem  error
}

// New returns the screen.
func New(env *page.Env) *Screen {
	s := &Screen{env: env}
	s.agents = widget.List[door.AgentStatus]{
		ID: func(a door.AgentStatus) string { return a.Name }, Row: s.agentRow,
		OnSelect: func(door.AgentStatus) { s.details.Rewind() },
	}
	s.rules = widget.List[door.Rule]{ID: ruleKey, Row: s.ruleRow, OnSelect: func(door.Rule) { s.details.Rewind() }}
	return s
}

// Show implements [page.Screen].
func (s *Screen) Show() { s.load() }

// Hide implements [page.Screen].
func (s *Screen) Hide() { s.poll.Stop() }

// Event implements [page.Screen].
func (s *Screen) Event(e door.Event) {
	if e.Kind == door.Sync || e.Kind == door.StatusChanged || e.Kind == door.RequestChanged {
		s.load()
	}
}

type listing struct {
	agents []door.AgentStatus
	rules  []door.Rule
}

func (s *Screen) load() {
	if s.env.Front != s {
		return
	}
	s.env.After(&s.poll, pollEvery, s.load)
	s.listings.Do(s.env, func(ctx context.Context) (l listing, err error) {
		l.agents, err = s.env.Operator.Agents(ctx)
		if err == nil {
			l.rules, err = s.env.Operator.Rules(ctx)
		}
		return l, err
	}, func(l listing, err error) {
		s.problem = err
		if err == nil {
			s.agents.Set(l.agents)
			s.rules.Set(l.rules)
			s.loaded = true
		}
	})
}

func (s *Screen) focus(onRules bool) {
	s.onRules = onRules
	s.details.Rewind()
}

// Commands implements [page.Screen].
func (s *Screen) Commands() []page.Command {
	own, other := slices.Concat(s.agentCommands(), page.Browse(&s.agents, &s.details)), "rules"
	if s.onRules {
		own, other = append(page.Browse(&s.rules, &s.details), s.removeCommand()), "agents"
	}
	turn := func() { s.focus(!s.onRules) }
	return append(own,
		page.Command{Action: keys.Next, Hint: true, Label: other, Run: turn},
		page.Command{Action: keys.Previous, Run: turn},
		page.Command{Action: keys.Refresh, Run: s.load})
}

// Draw implements [page.Screen].
func (s *Screen) Draw(c canvas.Canvas) {
	const frame = 2
	needs := func(rows int) int { return max(rows, 1) + frame }
	forAgents, forRules := needs(len(s.agents.Items())), needs(len(s.rules.Items()))
	lists, details := c.SplitY(min(forAgents+forRules, c.H/2+1))
	if c.W >= sideBySide {
		lists, details = c.SplitX(c.W * 3 / 5)
		forAgents = max(forAgents, c.H/3)
	}
	agents, rules := lists.SplitY(min(forAgents, max(lists.H/2, lists.H-forRules)))

	agents = widget.Panel{Title: "Agents", Focused: !s.onRules, OnClick: func() { s.focus(false) }}.Draw(agents)
	s.agents.Draw(agents, !s.onRules)
	rules = widget.Panel{Title: "Rules", Note: "times decided", Focused: s.onRules, OnClick: func() { s.focus(true) }}.Draw(rules)
	s.rules.Draw(rules, s.onRules)
	if s.loaded && len(s.agents.Items()) == 0 {
		widget.Empty(agents, "", canvas.Muted.Text("No agent is at work."))
	}
	if s.loaded && len(s.rules.Items()) == 0 {
		widget.Empty(rules, "", canvas.Muted.Text("No rules. "), s.env.Key(keys.Always), canvas.Muted.Text(" on a waiting request writes one."))
	}
	s.drawDetails(details)
}

func (s *Screen) drawDetails(c canvas.Canvas) {
	panel := widget.Panel{Title: "Details"}
	var text widget.Text
	if a, ok := s.agents.Selected(); ok && !s.onRules {
		panel.Title, text = a.Name, s.describeAgent(c, a)
	}
	if r, ok := s.rules.Selected(); ok && s.onRules {
		panel.Title, text = ruleTitle(r), s.describeRule(r)
	}
	if s.problem != nil {
		text = append(widget.Say(canvas.Danger.Strong("This may be old: "+s.problem.Error())), text...)
	}
	s.env.DrawText(c, panel, &s.details, text)
}
