package cli

import (
	"cmp"
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/tapgate/tapgate/internal/doors/api"
	"github.com/tapgate/tapgate/tui"
)

func (p *program) exploreCommand() *cobra.Command {
	var start tui.Exploration
	cmd := &cobra.Command{
		Use:   "explore [FILE]",
		Short: "Browse and drive a phone beside its UI tree",
		Long: `Opens the console on the Explore screen. FILE is a saved screen, any
"uiautomator dump" or the folder of a capture, and needs no phone.`,
		Args: arguments("[FILE]"),
		RunE: p.asOperator(func(ctx context.Context, o *api.Operator, args []string) (err error) {
			if len(args) > 0 {
				start.File = args[0]
			} else {
				start.Device = cmp.Or(start.Device, os.Getenv("ANDROID_SERIAL"))
			}
			if start.Device, err = deviceID(ctx, o, start.Device); err != nil {
				return err
			}
			return p.openConsole(ctx, o, tui.Options{Explore: &start})
		}),
	}
	deviceFlag(cmd, &start.Device)
	return cmd
}
