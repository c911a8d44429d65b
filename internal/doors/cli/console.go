package cli

import (
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/tapgate/tapgate/internal/core/config"
	"github.com/tapgate/tapgate/internal/doors/api"
	"github.com/tapgate/tapgate/internal/doors/demo"
	"github.com/tapgate/tapgate/tui"
)

func (p *program) consoleCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "tapgate",
		Short: "Approve what AI agents do on Android phones",
		Long: `An agent proposes, you see exactly what would happen and decide, and tapgate
carries it out over ADB. With no command, tapgate opens the console.

To try it with no phone, run: tapgate demo`,
		RunE: p.asOperator(func(ctx context.Context, o *api.Operator, _ []string) error {
			return p.openConsole(ctx, o, tui.Options{})
		}),
	}
}

func (p *program) openConsole(ctx context.Context, o *api.Operator, opts tui.Options) error {
	if err := needTerminal(); err != nil {
		return err
	}
	status, err := o.Status(ctx)
	if err != nil {
		return err
	}
	home, err := p.home()
	if err != nil {
		return err
	}
	cfg, err := p.loadConfig()
	if p.server == "" && p.configFile == "" {
		// The runtime keeps its old rules past a broken edit, and the console says so.
		if cfg, err = config.Load(status.Config); err != nil {
			cfg, err = config.Default(), nil
		}
	}
	if err != nil {
		return err
	}
	opts.Operator, opts.Console, opts.Home = o, cfg.Console, string(home)
	if p.server == "" {
		opts.EnablePlugin = p.enableFlowPlugin
	}
	return tui.Run(ctx, opts)
}

func (p *program) demoCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "demo",
		Short: "Try the console on simulated phones, with a scripted agent",
		Long:  "Opens the console on two simulated phones, with a scripted agent that asks for\nthings. It needs no adb, and leaves nothing behind.",
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := needTerminal(); err != nil {
				return err
			}
			d, err := demo.Start(cmd.Context(), p.gateOptions())
			if err != nil {
				return err
			}
			err = tui.Run(cmd.Context(), tui.Options{Operator: d.Operator, Home: d.Home, Banner: demo.Banner})
			return errors.Join(err, d.Close())
		},
	}
}

func needTerminal() error {
	if term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stdout.Fd())) {
		return nil
	}
	return errors.New("the console needs a terminal; an agent's config runs `tapgate mcp`, and `tapgate --help` lists the commands for scripts")
}
