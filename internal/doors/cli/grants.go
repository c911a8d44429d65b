package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/internal/doors/api"
)

func (p *program) grantsCommand() *cobra.Command {
	list := listing(p, (*api.Operator).Grants, "No grants. `tapgate approve ID --grant 15m` gives one.",
		[]string{"ID", "AGENT", "DEVICE", "APP", "BY", "EXPIRES"}, func(g door.Grant) []string {
			return []string{g.ID, g.Agent, g.Device, cmp.Or(g.App, "every app"), g.By, left(g.ExpiresAt)}
		})
	cmd := &cobra.Command{Use: "grants", Short: "List or revoke the grants that let agents act without asking", RunE: list}
	cmd.AddCommand(
		&cobra.Command{Use: "list", Short: "List the grants in force", RunE: list},
		p.changeCommand("revoke ID", "End a grant now", "revoked", "Revoked %s.", (*api.Operator).Revoke))
	return cmd
}
