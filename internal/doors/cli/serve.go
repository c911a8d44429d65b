package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/internal/core/config"
	"github.com/tapgate/tapgate/internal/doors/api"
	"github.com/tapgate/tapgate/internal/doors/daemon"
	"github.com/tapgate/tapgate/internal/plugins/external"
)

// onDemandFlag is how a client starts the runtime.
const onDemandFlag = "on-demand"

func (p *program) serveCommand() *cobra.Command {
	var opts daemon.Options
	var verbose bool
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the runtime in the foreground",
		Long: `Runs the runtime in the foreground, logging to standard error. Other commands
start it in the background by themselves, so this is for a service or --listen.`,
		Example: "  tapgate serve --listen 127.0.0.1:8765\n  tapgate serve --listen :8765 --tls-cert cert.pem --tls-key key.pem",
		RunE: func(cmd *cobra.Command, _ []string) error {
			if p.server != "" {
				return usagef("serve runs a runtime here, so it takes no --server; did you mean --listen?")
			}
			for _, name := range []string{"tls-cert", "insecure", "allow-host", "rate"} {
				if cmd.Flags().Changed(name) && opts.Remote.Address == "" {
					return usagef("--%s needs --listen", name)
				}
			}
			return p.serve(cmd.Context(), opts, verbose)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&opts.Remote.Address, "listen", "", "also serve MCP and the API to holders of tokens, at `HOST:PORT`")
	flags.StringVar(&opts.Remote.CertFile, "tls-cert", "", "the certificate's PEM `FILE`")
	flags.StringVar(&opts.Remote.KeyFile, "tls-key", "", "the private key's PEM `FILE`")
	flags.BoolVar(&opts.Remote.Insecure, "insecure", false, "allow plain HTTP beyond loopback")
	flags.StringSliceVar(&opts.Remote.Hosts, "allow-host", nil, "another `NAME` that clients call this server by")
	countFlag(cmd, &opts.Remote.Rate, "rate", 1, fmt.Sprintf("allow each token `N` HTTP requests a second (default %d)", api.DefaultRate))
	flags.BoolVar(&verbose, "verbose", false, "log every call and request")
	flags.BoolVar(&opts.OnDemand, onDemandFlag, false, "")
	flags.Lookup(onDemandFlag).Hidden = true
	cmd.MarkFlagsRequiredTogether("tls-cert", "tls-key")
	return cmd
}

func (p *program) serve(ctx context.Context, opts daemon.Options, verbose bool) error {
	home, err := p.home()
	if err != nil {
		return err
	}
	path, err := p.configPath()
	if err != nil {
		return err
	}
	opts.Gate = p.gateOptions()
	opts.Gate.Home, opts.Gate.Log = string(home), p.logger(verbose)
	opts.Gate.Load = external.Loader{Home: string(home), ConfigPath: path}.Load
	if opts.Gate.Config, err = config.Watch(path); err != nil {
		return err
	}
	return daemon.Serve(ctx, opts)
}

func (p *program) logger(verbose bool) *slog.Logger {
	opts := &slog.HandlerOptions{}
	if verbose {
		opts.Level = slog.LevelDebug
	}
	if p.json {
		return slog.New(slog.NewJSONHandler(p.stderr, opts))
	}
	return slog.New(slog.NewTextHandler(p.stderr, opts))
}

// runState is the JSON of status and stop.
type runState struct {
	Running bool `json:"running"`
	*door.Status
}

func (p *program) statusCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "status",
		Short: "Describe the runtime; exit 0 only if one is running",
		RunE: func(cmd *cobra.Command, _ []string) error {
			o, err := p.runningOperator()
			if err != nil {
				return err
			}
			status, err := o.Status(cmd.Context())
			if err == nil {
				return p.print(runState{true, &status}, describeStatus(status))
			}
			if !api.Unreached(err) {
				return err
			}
			if p.server == "" {
				err = errors.New("no runtime is running; any command that needs one starts it")
			}
			if p.json {
				err = errors.Join(err, p.print(runState{}, ""))
			}
			return err
		},
	}
}

func describeStatus(s door.Status) string {
	var f facts
	f.add("Runtime", fmt.Sprintf("%s, version %s, pid %d, since %s", s.Runtime, s.Version, s.PID, when(s.StartedAt)))
	for _, mate := range s.Team {
		f.add("Teammate", fmt.Sprintf("%s on %s, with %d phones", mate.Runtime, mate.Host, mate.Devices))
	}
	f.add("You", fmt.Sprintf("%s (%s)", s.You.Name, s.You.Role))
	f.add("Config", s.Config)
	f.add("adb", s.ADBServers...)
	if s.Paused {
		f.add("Paused", "nothing runs until `tapgate resume`")
	}
	f.add("Waiting", strconv.Itoa(s.Pending))
	f.add("Grants", strconv.Itoa(len(s.Grants)))
	f.add("Consoles", strconv.Itoa(s.Operators))
	f.add("Agents", strings.Join(s.Agents, ", "))
	f.add("Pruned", describePruned(s.Pruned))
	f.add("Problems", s.Problems...)
	return f.String()
}

func (p *program) stopCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "stop",
		Short: "End the runtime; waiting requests stay in the queue",
		RunE: func(cmd *cobra.Command, _ []string) error {
			said, err := p.stop(cmd.Context())
			if err != nil {
				return err
			}
			return p.print(runState{}, said)
		},
	}
}

func (p *program) stop(ctx context.Context) (said string, err error) {
	if p.server != "" {
		o, err := p.runningOperator()
		if err != nil {
			return "", err
		}
		return "The runtime is stopping.", o.Stop(ctx)
	}
	home, err := p.home()
	if err != nil {
		return "", err
	}
	said = "No runtime is running."
	if home.Running(ctx) {
		said = "Stopped."
	}
	return said, home.Stop(ctx)
}
