package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/internal/base/flowplugin"
	"github.com/tapgate/tapgate/internal/doors/api"
	"github.com/tapgate/tapgate/internal/doors/demo"
	"github.com/tapgate/tapgate/internal/doors/plugindev"
	"github.com/tapgate/tapgate/internal/plugins/external"
)

// inspectLimit bounds a package that is only asked to describe itself.
const inspectLimit = 30 * time.Second

func (p *program) pluginCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "plugin", Short: "List, write, test and install plugins"}
	cmd.AddCommand(
		&cobra.Command{
			Use:   "list [NAME]",
			Short: "List the plugins, or one plugin's capabilities",
			Args:  arguments("[NAME]"),
			RunE:  p.asOperator(p.listPlugins),
		},
		p.newPluginCommand(),
		&cobra.Command{
			Use:   "check [FOLDER]",
			Short: "Check a plugin, and show what it offers",
			Long:  "Checks a plugin's manifest and capabilities. A Node plugin's code is loaded for that, but not initialized. A Go plugin gets go vet.",
			Args:  arguments("[FOLDER]"),
			RunE:  p.inPluginFolder(p.checkPlugin),
		},
		&cobra.Command{
			Use:   "test [FOLDER]",
			Short: "Run a plugin's own tests against a simulated phone",
			Long:  "Runs a plugin's tests.yaml and its npm test script or, for a Go plugin, go test.",
			Args:  arguments("[FOLDER]"),
			RunE:  p.inPluginFolder(p.testPlugin),
		},
		p.installPluginCommand(),
		p.removePluginCommand(),
	)
	return cmd
}

func (p *program) listPlugins(ctx context.Context, o *api.Operator, args []string) error {
	plugins, err := o.Plugins(ctx, door.PluginQuery{})
	for err == nil && slices.ContainsFunc(plugins, func(q door.Plugin) bool { return q.Loading }) {
		time.Sleep(100 * time.Millisecond) // the runtime bounds how long one may load
		plugins, err = o.Plugins(ctx, door.PluginQuery{})
	}
	if err != nil {
		return err
	}
	if len(args) == 0 {
		return printList(p, plugins, "No plugins.", []string{"NAME", "VERSION", "CAPABILITIES", "STATE"}, func(q door.Plugin) []string {
			return []string{q.Name, q.Version, strconv.Itoa(len(q.Capabilities)), pluginState(q)}
		})
	}
	i := slices.IndexFunc(plugins, func(q door.Plugin) bool { return q.Name == args[0] })
	if i < 0 {
		return fmt.Errorf("there is no plugin %q; `tapgate plugin list` names them", args[0])
	}
	return p.print(plugins[i], describeOffer(external.Report{Info: plugins[i].Info, Capabilities: plugins[i].Capabilities}, pluginState(plugins[i])))
}

func pluginState(q door.Plugin) string {
	switch {
	case !q.Enabled:
		return "disabled"
	case q.Dormant:
		return "dormant: " + q.Error
	case q.Error != "":
		return "failed: " + q.Error
	case len(q.Warnings) > 0:
		return "running, with warnings"
	}
	return "running"
}

func describeOffer(r external.Report, state string) string {
	var f facts
	f.add("Plugin", strings.TrimSpace(r.Name+" "+r.Version), r.Description)
	f.add("State", state)
	f.add("Apps", strings.Join(r.TargetApps, ", "))
	f.add("Warnings", r.Warnings...)
	rows := [][]string{{"CAPABILITY", "RISK", "APPROVAL", "DESCRIPTION"}}
	for _, c := range r.Capabilities {
		approval := "not asked"
		if c.RequiresApproval {
			approval = "required"
		} else if c.Generic {
			approval = "by policy"
		}
		rows = append(rows, []string{c.Name, string(c.Risk), approval, c.Description})
	}
	return f.String() + "\n" + table(rows)
}

func (p *program) newPluginCommand() *cobra.Command {
	s := plugindev.Scaffold{Version: version()}
	var from, summary string
	cmd := &cobra.Command{
		Use:   "new NAME",
		Short: "Write a working plugin and its test into a new folder",
		Long: `Writes a plugin into the folder NAME. NAME may be a path, whose last part names the plugin.

With --from, a flow becomes the plugin's action, named after its file. If the
folder holds a flow plugin already, that gains the action.`,
		Example: "  tapgate plugin new pocket --from pay.yaml --summary 'Pay {amount} to {to}'\n  tapgate plugin new hello\n  tapgate plugin new awake --kind cli",
		Args:    arguments("NAME"),
		RunE: func(_ *cobra.Command, args []string) error {
			dir, err := filepath.Abs(args[0])
			if err != nil {
				return err
			}
			s.Name, s.Source = filepath.Base(dir), cmp.Or(s.Source, plugindev.Checkout())
			if err := external.CheckName(s.Name); err != nil {
				return usageError{err}
			}
			var written flowplugin.Written
			switch {
			case from != "" && s.Kind != "" && s.Kind != plugindev.Flow:
				return usagef("--from makes a flow plugin; leave out --kind")
			case from != "":
				written, err = writeFromFlow(flowplugin.Draft{Plugin: s.Name, Summary: summary}, from, dir)
			case summary != "":
				return usagef("--summary words the action of --from; name a flow with that")
			default:
				s.Kind = cmp.Or(s.Kind, plugindev.Node)
				written.Files, err = s.Write(dir)
			}
			if err != nil {
				return err
			}
			next := []string{"cd " + args[0], "tapgate plugin test", "tapgate plugin install ."}
			if s.Kind == plugindev.Go {
				next[2] = "go build ./cmd/tapgate"
				if s.Source == "" {
					next = slices.Insert(next, 1, "go mod tidy")
				}
			}
			return p.print(struct {
				Name  string   `json:"name"`
				Dir   string   `json:"dir"`
				Files []string `json:"files"`
				Notes []string `json:"notes,omitempty"`
			}{s.Name, dir, written.Files, written.Notes}, fmt.Sprintf("Wrote %s.\n%sNext:\n\n  %s",
				strings.Join(written.Files, ", "), strings.Join(append(written.Notes, ""), "\n"), strings.Join(next, "\n  ")))
		},
	}
	choiceFlag(cmd, "kind", "its `KIND`, if not node", []plugindev.Kind{plugindev.Flow, plugindev.Node, plugindev.CLI, plugindev.Go}, func(k plugindev.Kind) { s.Kind = k })
	cmd.Flags().StringVar(&from, "from", "", "make a flow plugin of the flow in this `FILE`")
	cmd.Flags().StringVar(&summary, "summary", "", "with --from, the `SENTENCE` that you will approve, with {NAME} for a parameter")
	cmd.Flags().StringVar(&s.Source, "source", "", "build a Go plugin against the checkout of tapgate in this `FOLDER` (default the one that this program was built from)")
	return cmd
}

func (p *program) inPluginFolder(run func(ctx context.Context, dir string) error) runFunc {
	return func(cmd *cobra.Command, args []string) error {
		return run(cmd.Context(), strings.TrimPrefix(append(args, ".")[0], "file:"))
	}
}

var errCompiledIn = errors.New("this is a Go plugin, which is compiled in; run `tapgate plugin test` on it, and build it with `go build ./cmd/tapgate`")

func (p *program) checkPlugin(ctx context.Context, dir string) error {
	if plugindev.IsGo(dir) {
		return p.checkGoPlugin(ctx, dir)
	}
	pkg, err := external.Loader{}.Open(dir)
	if err != nil {
		return err
	}
	report, err := inspectPackage(ctx, pkg)
	if err != nil {
		return err
	}
	return p.print(report, describeOffer(report, ""))
}

func (p *program) checkGoPlugin(ctx context.Context, dir string) error {
	v := plugindev.Bench{Dir: dir, Output: p.stderr}.Vet(ctx)
	if !v.Passed {
		return fmt.Errorf("%s: %s", v.Name, strings.Join(v.Problems, "; "))
	}
	return p.print(v, "It passes go vet. The runtime checks the rest as it loads, which `tapgate plugin test` makes it do.")
}

func inspectPackage(ctx context.Context, pkg *external.Package) (external.Report, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, inspectLimit, fmt.Errorf("the plugin did not describe itself within %v", inspectLimit))
	defer cancel()
	return pkg.Inspect(ctx)
}

func (p *program) testPlugin(ctx context.Context, dir string) error {
	var verdicts []plugindev.Verdict
	failed := 0
	err := plugindev.Bench{Dir: dir, Apps: demo.Apps(), Output: p.stderr}.Run(ctx, func(v plugindev.Verdict) {
		verdicts = append(verdicts, v)
		mark := "ok    "
		if !v.Passed {
			mark, failed = "FAIL  ", failed+1
		}
		if !p.json {
			_ = p.print(nil, strings.Join(append([]string{mark + v.Name}, v.Problems...), "\n      "))
		}
	})
	if err == nil && p.json {
		err = p.print(verdicts, "")
	}
	if err == nil && failed > 0 {
		err = fmt.Errorf("%d of %d tests failed", failed, len(verdicts))
	}
	return err
}
