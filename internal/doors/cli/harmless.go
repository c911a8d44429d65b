package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/core/calibrate"
	"github.com/tapgate/tapgate/internal/doors/api"
)

// harmlessControl is a control with the name that revokes it.
type harmlessControl struct {
	Ref string `json:"ref"`
	core.ControlKey
}

func (p *program) harmlessCommand() *cobra.Command {
	list := p.asOperator(func(ctx context.Context, o *api.Operator, _ []string) error {
		controls, err := o.Harmless(ctx)
		if err != nil {
			return err
		}
		rows := make([]harmlessControl, len(controls))
		for i, c := range controls {
			rows[i] = harmlessControl{calibrate.Ref(c), c}
		}
		return printList(p, rows, "No control has been called harmless. `tapgate approve ID --harmless` does that.", []string{"REF", "APP", "INPUT", "ID", "LABEL"},
			func(c harmlessControl) []string { return []string{c.Ref, c.App, string(c.Input), c.ID, c.Label} })
	})
	cmd := &cobra.Command{Use: "harmless", Short: "List or revoke the controls that an operator called harmless", RunE: list}
	cmd.AddCommand(&cobra.Command{Use: "list", Short: "List the controls, newest first", RunE: list}, &cobra.Command{
		Use:   "revoke REF",
		Short: "Make a control ask again",
		Args:  arguments("REF"),
		RunE: p.asOperator(func(ctx context.Context, o *api.Operator, args []string) error {
			controls, err := o.Harmless(ctx)
			if err != nil {
				return err
			}
			i := slices.IndexFunc(controls, func(c core.ControlKey) bool { return strings.EqualFold(calibrate.Ref(c), args[0]) })
			if i < 0 {
				return fmt.Errorf("there is no harmless control %q; `tapgate harmless` lists them", args[0])
			}
			if _, err := o.ChangePoints(ctx, calibrate.Change{Revoke: controls[i : i+1]}); err != nil {
				return err
			}
			return p.print(map[string]string{"revoked": calibrate.Ref(controls[i])}, "A "+calibrate.Describe(controls[i])+" asks again.")
		}),
	})
	return cmd
}
