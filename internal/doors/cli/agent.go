package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/internal/doors/api"
)

func (p *program) agentCommand() *cobra.Command {
	var goal door.Goal
	cmd := &cobra.Command{
		Use:   `agent "GOAL"`,
		Short: "Give the built-in agent a goal",
		Long: `Lets a model work on a goal. It proposes like any other agent, so keep the
console open to decide. With --json, the steps are printed at the end.`,
		Example: `  tapgate agent "turn on dark mode"`,
		Args:    arguments("GOAL..."),
		RunE: p.asOperator(func(ctx context.Context, o *api.Operator, args []string) error {
			goal.Text = strings.Join(args, " ")
			steps := []door.Step{}
			err := o.Pursue(ctx, goal, func(step door.Step) {
				steps = append(steps, step)
				if p.json {
					p.note("%s: %s", step.Kind, step.Text)
				} else {
					_ = p.print(nil, fmt.Sprintf("%-8s  %s", step.Kind, strings.ReplaceAll(step.Text, "\n", "\n          ")))
				}
			})
			if p.json && len(steps) > 0 {
				err = cmp.Or(err, p.print(steps, ""))
			}
			return err
		}),
	}
	deviceFlag(cmd, &goal.Device)
	choiceFlag(cmd, "model", "the `KIND` of model", []core.ModelKind{core.LargeModel, core.SmallModel}, func(kind core.ModelKind) { goal.Model = kind })
	countFlag(cmd, &goal.Steps, "steps", 1, fmt.Sprintf("stop after `N` tool calls (default %d)", door.DefaultSteps))
	durationFlag(cmd, &goal.Time, "time", fmt.Sprintf("stop after this `LONG`, waits included (default %s)", door.DefaultTime))
	return cmd
}
