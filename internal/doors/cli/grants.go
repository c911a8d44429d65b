package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/internal/doors/api"
)

func (p *program) grantsCommand() *cobra.Command {
	list := p.asOperator(func(ctx context.Context, o *api.Operator, _ []string) error {
		grants, err := o.Grants(ctx)
		if err != nil {
			return err
		}
		return printList(p, grants, "No grants. `tapgate approve ID --grant 15m` gives one.", []string{"ID", "AGENT", "DEVICE", "APP", "BY", "EXPIRES"},
			func(g door.Grant) []string {
				return []string{g.ID, g.Agent, g.Device, cmp.Or(g.App, "every app"), g.By, left(g.ExpiresAt)}
			})
	})
	cmd := &cobra.Command{Use: "grants", Short: "List or revoke the grants that let agents act without asking", RunE: list}
	cmd.AddCommand(&cobra.Command{Use: "list", Short: "List the grants in force", RunE: list}, &cobra.Command{
		Use:   "revoke ID",
		Short: "End a grant now",
		Args:  arguments("ID"),
		RunE: p.asOperator(func(ctx context.Context, o *api.Operator, args []string) error {
			if err := o.Revoke(ctx, args[0]); err != nil {
				return err
			}
			return p.print(map[string]string{"revoked": args[0]}, "Revoked "+args[0]+".")
		}),
	})
	return cmd
}
