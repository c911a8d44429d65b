// Package cli is tapgate's command line.
//
// To add a command, write a method of [program] that returns it, in a file of
// its own, and list it in [program.root]. Return a [usageError] for exit code
// 2; any other error is 1.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/printable"
)

const (
	exitFailed = 1
	exitUsage  = 2
)

// program is one run of the command line.
type program struct {
	extra          []core.Plugin
	stdout, stderr io.Writer

	// The flags that every command takes.
	json       bool
	configFile string
	server     string

	// notePrefix tells apart the notes of runs that go side by side.
	notePrefix string

	// parsed means that the command line was understood.
	parsed bool
}

// Main runs the command in os.Args, with extra beside the built-in plugins,
// and returns its exit code.
func Main(extra ...core.Plugin) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	// But a terminal that closes may hang up twice, and unsaved work has yet to be kept.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)

	p := &program{extra: extra, stdout: os.Stdout, stderr: os.Stderr}
	cmd, err := p.root().ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	if ctx.Err() != nil && errors.Is(err, context.Canceled) {
		err = errors.New("interrupted")
	}
	fmt.Fprintln(p.stderr, "tapgate:", printable.Lines(strings.ReplaceAll(strings.TrimSpace(err.Error()), "\t", "  ")))
	if _, misused := errors.AsType[usageError](err); misused || !p.parsed {
		fmt.Fprintf(p.stderr, "See `%s --help`.\n", cmd.CommandPath())
		return exitUsage
	}
	return exitFailed
}

// Commands returns the tree of commands, for documenting them.
func Commands() *cobra.Command { return new(program).root() }

func (p *program) root() *cobra.Command {
	root := p.consoleCommand()
	// Setting any cobra template would stop the linker from dropping unused methods.
	root.Version, root.SilenceErrors, root.SilenceUsage = version(), true, true
	flags := root.PersistentFlags()
	flags.BoolVar(&p.json, "json", false, "print JSON")
	flags.StringVar(&p.configFile, "config", "", "the config `FILE` (default config.yaml in the home folder)")
	flags.StringVar(&p.server, "server", "", "use the runtime at this `URL`, with the token in TAPGATE_TOKEN")

	cobra.EnableCommandSorting = false
	section(root, "Start",
		p.demoCommand(),
		p.mcpCommand(),
		p.agentCommand(),
	)
	section(root, "Decide",
		p.queueCommand(),
		p.showCommand(),
		p.approveCommand(),
		p.denyCommand(),
		p.reviseCommand(),
		p.retryCommand(),
		p.undoCommand(),
		p.pauseCommand(),
		p.resumeCommand(),
		p.agentsCommand(),
		p.grantsCommand(),
		p.harmlessCommand(),
		p.policyCommand(),
		p.logCommand(),
	)
	section(root, "Phones",
		p.devicesCommand(),
		p.runCommand(),
		p.testCommand(),
		p.inspectCommand(),
		p.exploreCommand(),
		p.calibrateCommand(),
		p.doctorCommand(),
		p.captureCommand(),
		p.helperCommand(),
		p.simCommand(),
	)
	section(root, "Runtime",
		p.serveCommand(),
		p.statusCommand(),
		p.stopCommand(),
		p.tokenCommand(),
		p.storeCommand(),
		p.pluginCommand(),
	)
	root.InitDefaultCompletionCmd()
	p.classifyErrors(root)
	return root
}

func section(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
	for _, cmd := range commands {
		cmd.GroupID = title
		root.AddCommand(cmd)
	}
}

// classifyErrors makes wrong usage of whatever fails before a command runs. A
// command that declares no arguments takes none.
func (p *program) classifyErrors(cmd *cobra.Command) {
	if cmd.Args == nil && cmd.HasParent() {
		cmd.Args = arguments()
	}
	run := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if run == nil {
			return usagef("%s needs one of: %s", cmd.CommandPath(), strings.Join(subcommands(cmd), ", "))
		}
		p.parsed = true
		return run(cmd, args)
	}
	for _, sub := range cmd.Commands() {
		p.classifyErrors(sub)
	}
}

func subcommands(cmd *cobra.Command) (names []string) {
	for _, sub := range cmd.Commands() {
		names = append(names, sub.Name())
	}
	return names
}

// usageError is a command line that makes no sense.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// arguments accepts the named arguments. One in brackets may be left out, and
// one with "..." repeated.
func arguments(names ...string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < len(names) && !strings.HasPrefix(names[len(args)], "["):
			return usagef("%s needs %s", cmd.CommandPath(), names[len(args)])
		case len(args) <= len(names) || strings.Contains(strings.Join(names, ""), "..."):
			return nil
		case cmd.HasSubCommands():
			return usagef("%s has no command %q; it has: %s", cmd.CommandPath(), args[0], strings.Join(subcommands(cmd), ", "))
		}
		return usagef("%s does not take the argument %q", cmd.CommandPath(), args[len(names)])
	}
}
