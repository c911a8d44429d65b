package cli

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/core/config"
	"github.com/tapgate/tapgate/internal/doors/api"
	"github.com/tapgate/tapgate/internal/doors/daemon"
)

func (p *program) home() (daemon.Home, error) {
	home, err := config.Home()
	return daemon.Home(home), err
}

// configPath is absolute. Only the default file may be missing: a mistyped
// --config would otherwise run without its rules.
func (p *program) configPath() (string, error) {
	if p.configFile == "" {
		home, err := p.home()
		return home.Config(), err
	}
	if _, err := os.Stat(p.configFile); err != nil {
		return "", fmt.Errorf("--config %s: %w; name a file that exists, even an empty one", p.configFile, errors.Unwrap(err))
	}
	return filepath.Abs(p.configFile)
}

func (p *program) loadConfig() (*config.Config, error) {
	path, err := p.configPath()
	if err != nil {
		return nil, err
	}
	return config.Load(path)
}

// local is for a command that changes this machine's home folder. With --server it fails with refusal.
func (p *program) local(refusal string) (daemon.Home, *config.Config, error) {
	if p.server != "" {
		return "", nil, usagef("%s", refusal)
	}
	cfg, err := p.loadConfig()
	if err != nil {
		return "", nil, err
	}
	home, err := p.home()
	return home, cfg, err
}

// link returns the way to the runtime, and what to say to it. With onDemand, a
// local one is started when it is first needed.
func (p *program) link(socket daemon.Socket, onDemand bool) (link api.Link, id api.Identity, err error) {
	id.Serial = os.Getenv("ANDROID_SERIAL")
	if p.server != "" {
		token := os.Getenv("TAPGATE_TOKEN")
		if token == "" {
			return link, id, errors.New("--server needs a token in TAPGATE_TOKEN; the runtime's owner makes one with `tapgate token create`")
		}
		if link, err = api.RemoteLink(p.server, token); err != nil {
			err = usagef("--server: %w", err)
		}
		return link, id, err
	}
	id.Version, id.ADB = version(), daemon.ChosenADB()
	for _, plugin := range p.extra {
		id.Plugins = strings.TrimSpace(id.Plugins + " " + plugin.Info().Name)
	}
	serve := []string{"serve", "--" + onDemandFlag, "--json"}
	if p.configFile != "" {
		if id.Config, err = p.configPath(); err != nil {
			return link, id, err
		}
		serve = append(serve, "--config", id.Config)
	}
	if !onDemand {
		serve = nil
	}
	home, err := p.home()
	return home.Link(socket, serve...), id, err
}

// operator returns the operators' door, starting the runtime if need be.
func (p *program) operator() (*api.Operator, error) {
	link, id, err := p.link(daemon.Operators, true)
	return api.NewOperator(link, id), err
}

// runningOperator is [program.operator] for what must never start a runtime.
func (p *program) runningOperator() (*api.Operator, error) {
	link, id, err := p.link(daemon.Operators, false)
	return api.NewOperator(link, id), err
}

// agents returns a maker of connections to the agents' door.
func (p *program) agents(channel core.Channel) (connect func(name string) *api.Agent, err error) {
	link, id, err := p.link(daemon.Agents, true)
	return func(name string) *api.Agent {
		id := id
		id.Agent, id.Channel, id.Connection = name, string(channel), rand.Text()
		return api.NewAgent(link, id)
	}, err
}

// runFunc is a command's RunE.
type runFunc = func(*cobra.Command, []string) error

// asOperator makes a command that works at the operators' door.
func (p *program) asOperator(run func(ctx context.Context, o *api.Operator, args []string) error) runFunc {
	return func(cmd *cobra.Command, args []string) error {
		o, err := p.operator()
		if err != nil {
			return err
		}
		return run(cmd.Context(), o, args)
	}
}

// listing makes a command that prints what fetch returns, as [printList] does.
func listing[T any](p *program, fetch func(*api.Operator, context.Context) ([]T, error), ifEmpty string, header []string, row func(T) []string) runFunc {
	return p.asOperator(func(ctx context.Context, o *api.Operator, _ []string) error {
		items, err := fetch(o, ctx)
		if err != nil {
			return err
		}
		return printList(p, items, ifEmpty, header, row)
	})
}

// changeCommand makes a command that hands its one argument to do. It then prints
// done with the argument filled in or, with --json, the argument under key.
func (p *program) changeCommand(use, short, key, done string, do func(*api.Operator, context.Context, string) error) *cobra.Command {
	_, argument, _ := strings.Cut(use, " ")
	return &cobra.Command{
		Use: use, Short: short, Args: arguments(argument),
		RunE: p.asOperator(func(ctx context.Context, o *api.Operator, args []string) error {
			if err := do(o, ctx, args[0]); err != nil {
				return err
			}
			return p.print(map[string]string{key: args[0]}, fmt.Sprintf(done, args[0]))
		}),
	}
}
