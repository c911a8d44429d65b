package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/internal/base/printable"
	"github.com/tapgate/tapgate/internal/core/policy"
	"github.com/tapgate/tapgate/internal/doors/api"
)

func (p *program) policyCommand() *cobra.Command {
	list := listing(p, (*api.Operator).Rules, "No rules. `tapgate approve ID --always` writes one.",
		[]string{"#", "ID", "DECIDED", "LAST", "RULE", "REASON"}, ruleRow)
	cmd := &cobra.Command{Use: "policy", Short: "List, explain or remove the rules"}
	cmd.AddCommand(
		&cobra.Command{Use: "list", Short: "List the rules, with how often each has decided", RunE: list},
		p.explainCommand(),
		&cobra.Command{
			Use:               "suggest ID",
			Short:             "Show the rule that approve --always would write for a request",
			Args:              arguments("ID"),
			ValidArgsFunction: p.completeWaiting,
			RunE: p.asOperator(func(ctx context.Context, o *api.Operator, args []string) error {
				s, err := o.SuggestRule(ctx, args[0])
				if err != nil {
					return err
				}
				return p.print(s, describeSuggestion(s))
			}),
		},
		p.changeCommand("remove ID", "Take a rule out of the config", "removed", "Removed rule %s.", (*api.Operator).RemoveRule))
	return cmd
}

func ruleRow(r door.Rule) []string {
	last := ""
	if r.Decided > 0 {
		last = when(r.LastDecided)
	}
	return []string{strconv.Itoa(r.Number), r.ID, strconv.Itoa(r.Decided), last, r.String(), r.Reason}
}

func (p *program) allowAlways(ctx context.Context, o *api.Operator, a door.Allowing) error {
	allowed, err := o.AllowAlways(ctx, a)
	if err != nil {
		return err
	}
	return p.print(allowed, fmt.Sprintf("Approved %s: %s\nThis rule is now in %s:\n%s\n`tapgate policy list` shows the rules, and `tapgate policy remove` takes one out.",
		a.ID, printable.Line(allowed.Request.Summary), allowed.Config, describeSuggestion(allowed.Suggestion)))
}

func describeSuggestion(s door.Suggestion) string {
	text := "  - " + printable.Line(s.Text)
	if len(s.Any) > 0 {
		text += "\nIt allows any " + strings.Join(s.Any, " and any ") + "."
	}
	return strings.TrimRight(text+"\n"+s.Note, "\n")
}

func (p *program) explainCommand() *cobra.Command {
	var c door.Case
	cmd := &cobra.Command{
		Use:   "explain CAPABILITY [KEY=VALUE...]",
		Short: "Say whether a request would run, ask or be denied, and by which rule or grant",
		Long: `Says what would become of a request. Given parameters, it resolves them as a
request would, which may read the phone, so that the rules with params apply.`,
		Example: "  tapgate policy explain android.tap --app com.android.settings --agent claude-code --channel stdio\n" +
			"  tapgate policy explain messages.send to=Sam text=hi",
		Args: arguments("[CAPABILITY]", "[KEY=VALUE...]"),
		RunE: p.asOperator(func(ctx context.Context, o *api.Operator, args []string) error {
			if len(args) > 0 && !strings.Contains(args[0], "=") {
				c.Capability, args = args[0], args[1:]
			}
			if c.Capability == "" {
				return usagef("tapgate policy explain needs CAPABILITY, such as android.tap")
			}
			if err := completeCase(ctx, o, &c, args); err != nil {
				return err
			}
			return p.explain(ctx, o, c)
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&c.Capability, "capability", "", "the capability's `NAME`, in place of the argument")
	flags.StringVar(&c.Agent, "agent", cliAgent, "the agent's `NAME`")
	flags.StringVar(&c.App, "app", "", "the `PACKAGE` in front (default one that no rule names)")
	deviceFlag(cmd, &c.Device)
	choiceFlag(cmd, "risk", "the `RISK`, if not the capability's own", risks, func(r core.Risk) { c.Risk = r })
	choiceFlag(cmd, "channel", "the `WAY` it arrives (default that agent's last, else cli)", channels, func(channel core.Channel) { c.Channel = channel })
	return cmd
}

// completeCase fills in a case's channel, and its parameters from KEY=VALUE arguments.
func completeCase(ctx context.Context, o *api.Operator, c *door.Case, args []string) error {
	values, err := keyValues(args)
	if err != nil {
		return err
	}
	if c.Channel == "" {
		last, err := o.Requests(ctx, core.Query{Agent: c.Agent, Limit: 1})
		if err != nil {
			return err
		}
		c.Channel = core.CLI
		if len(last) > 0 && c.Agent != cliAgent && last[0].Channel != core.Console {
			c.Channel = last[0].Channel
		}
	}
	if len(values) == 0 {
		return nil
	}
	plugins, err := o.Plugins(ctx, door.PluginQuery{})
	if err != nil {
		return err
	}
	proposal := door.Proposal{Capability: c.Capability}
	err = typeParams(plugins, &proposal, values)
	c.Params, c.Device = string(proposal.Params), cmp.Or(proposal.Device, c.Device)
	return err
}

func (p *program) explain(ctx context.Context, o *api.Operator, c door.Case) error {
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
	for _, name := range slices.Sorted(maps.Keys(ruling.Resolved)) {
		f.add("Resolved", name+" is "+strings.Join(ruling.Resolved[name], ", "))
	}
	if c.Params == "" {
		rules, err := o.Rules(ctx)
		if err != nil {
			return err
		}
		for _, r := range rules {
			if len(r.Params) > 0 && policy.Match(r.Capability, c.Capability) && policy.Match(r.Agent, c.Agent) {
				f.add("Left out", fmt.Sprintf("rule %d, which has params; add KEY=VALUE to try it", r.Number))
			}
		}
	}
	return p.print(ruling, f.String())
}
