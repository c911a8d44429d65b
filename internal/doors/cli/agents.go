package cli

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/internal/doors/api"
)

func (p *program) agentsCommand() *cobra.Command {
	list := listing(p, (*api.Operator).Agents, "No agent is at work.", []string{"AGENT", "STATE", "PHONE", "GRANTS", "BUDGET", "DOING"}, agentRow)
	setPaused := func(paused bool) func(*api.Operator, context.Context, string) error {
		return func(o *api.Operator, ctx context.Context, agent string) error {
			return o.PauseAgent(ctx, door.AgentPause{Agent: agent, Paused: paused})
		}
	}
	cmd := &cobra.Command{Use: "agents", Short: "List the agents at work; pause or disconnect one, or end a lease", RunE: list}
	cmd.AddCommand(
		&cobra.Command{Use: "list", Short: "List the agents, with what each is doing and holds", RunE: list},
		p.changeCommand("pause NAME", "Hold one agent's requests, even across a restart", "paused", "Paused %s until `tapgate agents resume`.", setPaused(true)),
		p.changeCommand("resume NAME", "Let a paused agent go on", "resumed", "Resumed %s.", setPaused(false)),
		p.changeCommand("disconnect NAME", "End an agent's connections, with their requests, grants and leases", "disconnected",
			"Disconnected %s. It can connect again; pause it to hold it off.", (*api.Operator).Disconnect),
		p.changeCommand("end-lease DEVICE", "Free a phone from an agent's lease or turn", "freed", "%s is free.", (*api.Operator).EndLease))
	return cmd
}

func agentRow(a door.AgentStatus) []string {
	state, doing := "not connected", ""
	switch {
	case a.PausedBy != "":
		state = "paused by " + a.PausedBy
	case a.Connections > 0:
		state = "connected"
	}
	var phones []string
	for _, lease := range a.Leases {
		if lease.Turn {
			phones = append(phones, lease.Device+" (its turn)")
		} else {
			phones = append(phones, lease.Device+" (leased, "+left(lease.Until)+")")
		}
	}
	if now := a.Doing(); now != nil {
		doing = fmt.Sprintf("%s: %.60s", now.State, now.Summary)
	}
	return []string{a.Name, state, strings.Join(phones, ", "), strconv.Itoa(len(a.Grants)), budgetCell(a.Budget), doing}
}

func budgetCell(b *core.Budget) string {
	var parts []string
	if b != nil && b.StepLimit > 0 {
		parts = append(parts, fmt.Sprintf("%d/%d steps", b.StepsUsed, b.StepLimit))
	}
	if b != nil && b.TimeLimitMS > 0 {
		parts = append(parts, fmt.Sprintf("%s/%s", time.Duration(b.TimeElapsedMS/1000)*time.Second, time.Duration(b.TimeLimitMS)*time.Millisecond))
	}
	return strings.Join(parts, ", ")
}
