package cli

import (
	"cmp"
	"context"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/internal/doors/api"
)

func (p *program) helperCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "helper",
		Short: "Manage the apps that make a phone quick to read, and type any text",
		Long: `The helper is two small apps from agent-device. It reads a screen at once, even
a video, types any text, and opens no port. It has not been tried with tapgate
on a real phone.`,
	}
	cmd.AddCommand(
		p.helperAction("install", "Install it, after saying what it does", true),
		p.helperAction("status", "Say whether it is installed and working", false),
		p.helperAction("remove", "Uninstall it", true),
	)
	return cmd
}

func (p *program) helperAction(name, short string, commits bool) *cobra.Command {
	proposal, yes := door.Proposal{Capability: "helper." + name}, false
	cmd := &cobra.Command{
		Use:   name,
		Short: short,
		RunE: p.asOperator(func(ctx context.Context, o *api.Operator, _ []string) error {
			r, err := o.Propose(ctx, proposal)
			if err == nil && r.State == core.Pending {
				err = p.confirmOwn(ctx, o, r, yes)
			}
			if err == nil {
				r, err = p.await(ctx, o, r)
			}
			if err := cmp.Or(err, failure(r)); err != nil {
				return err
			}
			return p.print(r.Result.Data, r.Result.Text)
		}),
	}
	deviceFlag(cmd, &proposal.Device)
	if commits {
		cmd.Flags().BoolVarP(&yes, "yes", "y", false, "approve it without asking")
	}
	return cmd
}

// confirmOwn asks the operator about their own request. With no terminal to ask at, it waits in the queue.
func (p *program) confirmOwn(ctx context.Context, o *api.Operator, r core.Request, yes bool) error {
	p.note("%s, on %s.", r.Summary, r.Device)
	for _, warning := range r.Warnings {
		p.note("- %s", warning)
	}
	if !yes && !term.IsTerminal(int(os.Stdin.Fd())) {
		p.note("Request %s waits for your approval, in the console or by `tapgate approve %[1]s`.", r.ID)
		return nil
	}
	if !yes {
		yes, _ = p.confirm(ctx, "Go ahead?")
		if ctx.Err() != nil {
			return nil //nolint:nilerr // await withdraws the request
		}
	}
	_, err := o.Decide(ctx, door.Verdict{ID: r.ID, Revision: r.Revision, Approve: yes})
	return err
}
