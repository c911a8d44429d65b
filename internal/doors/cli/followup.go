package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/doors/api"
)

func (p *program) retryCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "retry ID",
		Short: "Propose an expired request again",
		Long: `Proposes an expired request again, in its agent's name. The new request is aimed
and judged afresh, and waits for your approval whatever the rules allow.`,
		Args: arguments("ID"),
		RunE: p.followUp((*api.Operator).Retry),
	}
}

func (p *program) undoCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "undo ID",
		Short: "Propose the action that takes a request back",
		Long: `Proposes the action that takes back a setting, an event, a contact or a moved
file, and leaves it for your approval. It never runs if the thing has changed
since. "tapgate show ID" says whether a request can be undone.`,
		Args: arguments("ID"),
		RunE: p.followUp((*api.Operator).Undo),
	}
}

func (p *program) followUp(propose func(*api.Operator, context.Context, string) (core.Request, error)) runFunc {
	return p.asOperator(func(ctx context.Context, o *api.Operator, args []string) error {
		r, err := propose(o, ctx, args[0])
		if err == nil {
			err = p.printOutcome(r)
		}
		if err == nil && r.State == core.Pending {
			p.note("Nothing has run yet. To run it: tapgate approve %s", r.ID)
		}
		return err
	})
}
