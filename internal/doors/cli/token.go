package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/doors/api"
)

func (p *program) tokenCommand() *cobra.Command {
	role := core.Agent
	create := &cobra.Command{
		Use:     "create NAME",
		Short:   "Create a token, and print it this once",
		Example: "  tapgate token create ci --role agent",
		Args:    arguments("NAME"),
		RunE: p.asOperator(func(ctx context.Context, o *api.Operator, args []string) error {
			token, err := o.CreateToken(ctx, args[0], role)
			if err != nil {
				return err
			}
			if !p.json {
				p.note("Created the %s token %s. It is not stored, so copy it now:", token.Role, token.Name)
			}
			return p.print(token, token.Token)
		}),
	}
	choiceFlag(create, "role", "its `ROLE`, if not agent", api.Roles(), func(r core.Role) { role = r })

	list := listing(p, (*api.Operator).Tokens, "No tokens. `tapgate token create NAME --role agent` makes one.",
		[]string{"NAME", "ROLE", "CREATED", "BY"}, func(t api.Token) []string {
			return []string{t.Name, string(t.Role), when(t.CreatedAt), t.CreatedBy}
		})
	cmd := &cobra.Command{Use: "token", Short: "Manage the tokens that reach a runtime over the network"}
	cmd.AddCommand(
		create,
		&cobra.Command{Use: "list", Short: "List the tokens", RunE: list},
		p.changeCommand("revoke NAME", "Revoke a token, and end its connections", "revoked", "Revoked %s.", (*api.Operator).RevokeToken))
	return cmd
}
