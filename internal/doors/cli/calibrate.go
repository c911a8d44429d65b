package cli

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/internal/core/calibrate"
	"github.com/tapgate/tapgate/internal/doors/api"
	"github.com/tapgate/tapgate/tui"
)

func (p *program) calibrateCommand() *cobra.Command {
	var start tui.Calibration
	cmd := &cobra.Command{
		Use:   "calibrate [PLUGIN]",
		Short: "Show a plugin where its controls are on a phone",
		Long: `Opens the console on the Calibrate screen, at PLUGIN if one is named. There you
mark each control that a plugin cannot find, or name points of your own.`,
		Args: arguments("[PLUGIN]"),
		RunE: p.asOperator(func(ctx context.Context, o *api.Operator, args []string) (err error) {
			if len(args) > 0 {
				if start.Plugin, err = pluginWithLocators(ctx, o, args[0]); err != nil {
					return err
				}
			}
			if start.Device, err = deviceID(ctx, o, cmp.Or(start.Device, os.Getenv("ANDROID_SERIAL"))); err != nil {
				return err
			}
			return p.openConsole(ctx, o, tui.Options{Calibrate: &start})
		}),
	}
	deviceFlag(cmd, &start.Device)
	cmd.AddCommand(p.listPointsCommand(), p.checkLocatorsCommand(), p.exportPointsCommand(), p.importPointsCommand(), p.transferCommand())
	return cmd
}

func pluginWithLocators(ctx context.Context, o *api.Operator, name string) (string, error) {
	plugins, err := o.Plugins(ctx, door.PluginQuery{})
	if err != nil {
		return "", err
	}
	var names []string
	for _, plugin := range plugins {
		if len(plugin.Locators) == 0 || !plugin.Enabled || plugin.Error != "" {
			continue
		}
		if strings.EqualFold(plugin.Name, name) {
			return plugin.Name, nil
		}
		names = append(names, plugin.Name)
	}
	return "", usagef("%q is neither a command nor a running plugin with locators; choose one of: %s", name,
		strings.Join(append([]string{"list", "check", "export", "import", "transfer"}, names...), ", "))
}

// pointsOf returns one plugin's points or, for "", all.
func pointsOf(ctx context.Context, o *api.Operator, plugin string) (calibrate.Points, error) {
	points, err := o.Points(ctx)
	return slices.DeleteFunc(points, func(point calibrate.Point) bool {
		return plugin != "" && !strings.HasPrefix(strings.ToLower(point.Name), strings.ToLower(plugin)+".")
	}), err
}

func (p *program) listPointsCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "list [PLUGIN]",
		Short: "List the saved points of every profile",
		Args:  arguments("[PLUGIN]"),
		RunE: p.asOperator(func(ctx context.Context, o *api.Operator, args []string) error {
			points, err := pointsOf(ctx, o, strings.Join(args, ""))
			if err != nil {
				return err
			}
			slices.SortStableFunc(points, func(a, b calibrate.Point) int { return strings.Compare(a.Name, b.Name) })
			return printList(p, points, "No points. `tapgate calibrate` takes some.", []string{"NAME", "AT", "SELECTOR", "PROFILE"},
				func(point calibrate.Point) []string {
					return []string{point.Name, point.At.String(), point.Selector.String(), point.Profile.String()}
				})
		}),
	}
}
