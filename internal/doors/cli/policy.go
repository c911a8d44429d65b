package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tapgate/tapgate/core"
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

func (p *program) policyCommand() *cobra.Command {
	c := door.Case{Channel: core.CLI}
	explain := &cobra.Command{
		Use:     "explain CAPABILITY",
		Short:   "Say whether a request would run, ask or be denied, and by which rule",
		Example: "  tapgate policy explain android.tap --app com.android.settings --agent claude-code --channel stdio",
		Args:    arguments("[CAPABILITY]"),
		RunE: p.asOperator(func(ctx context.Context, o *api.Operator, args []string) error {
			if len(args) > 0 {
				c.Capability = args[0]
			}
			if c.Capability == "" {
				return usagef("tapgate policy explain needs CAPABILITY, such as android.tap")
			}
			ruling, err := o.Explain(ctx, c)
			if err != nil {
				return err
			}
			var f facts
			f.add("Effect", string(ruling.Effect))
			f.add("Decided by", ruling.By)
			f.add("Reason", ruling.Reason)
			if len(ruling.Roles) > 0 {
				f.add("May approve", fmt.Sprint(ruling.Roles))
			}
			return p.print(ruling, f.String())
		}),
	}
	flags := explain.Flags()
	flags.StringVar(&c.Capability, "capability", "", "the capability's `NAME`, in place of the argument")
	flags.StringVar(&c.Agent, "agent", cliAgent, "the agent's `NAME`")
	flags.StringVar(&c.App, "app", "", "the `PACKAGE` in front (default one that no rule names)")
	deviceFlag(explain, &c.Device)
	choiceFlag(explain, "risk", "the `RISK`, if not the capability's own", risks, func(r core.Risk) { c.Risk = r })
	choiceFlag(explain, "channel", "the `WAY` it arrives, if not cli", channels, func(channel core.Channel) { c.Channel = channel })

	cmd := &cobra.Command{Use: "policy", Short: "Ask the policy what it would do"}
	cmd.AddCommand(explain)
	return cmd
}
