package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/internal/base/configedit"
	"github.com/tapgate/tapgate/internal/base/printable"
	"github.com/tapgate/tapgate/internal/core/config"
	"github.com/tapgate/tapgate/internal/doors/api"
	"github.com/tapgate/tapgate/internal/doors/plugindev"
	"github.com/tapgate/tapgate/internal/plugins/external"
)

// installer changes which plugins this machine's config names.
type installer struct {
	*program
	loader external.Loader
	config *config.Config
	yes    bool
}

func (p *program) installer(yes bool) (*installer, error) {
	home, cfg, err := p.local("plugins are installed on the runtime's own machine, so this takes no --server")
	if err != nil {
		return nil, err
	}
	return &installer{p, external.Loader{Home: string(home), ConfigPath: cfg.Path}, cfg, yes}, nil
}

func (p *program) installPluginCommand() *cobra.Command {
	var yes bool
	cmd := &cobra.Command{
		Use:   "install SOURCE",
		Short: "Show what a plugin offers, and add it to the config",
		Long: `Installs a plugin from a folder, an npm tarball or the npm registry. A folder is
used where it lies. No install script is run, and no code before you agree.`,
		Example: "  tapgate plugin install ./hello\n  tapgate plugin install @pi-droid/plugin-myapp@1.2.0",
		Args:    arguments("SOURCE"),
		RunE: func(cmd *cobra.Command, args []string) error {
			in, err := p.installer(yes)
			if err != nil {
				return err
			}
			return in.install(cmd.Context(), args[0])
		},
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "agree without being asked")
	return cmd
}

func (in *installer) install(ctx context.Context, source string) error {
	if plugindev.IsGo(source) {
		return errCompiledIn
	}
	fetched, err := plugindev.Fetch(ctx, in.loader, source)
	if err != nil {
		return err
	}
	defer fetched.Discard() //nolint:errcheck // only a temporary folder is at stake
	report, err := in.review(ctx, fetched.Package)
	if err != nil {
		return err
	}
	err = fetched.Install(report.Name, func() error {
		_, err := in.edit(configedit.Enable(report.Name, fetched.Spec), false)
		return err
	})
	if err != nil {
		return err
	}
	if _, replaced := in.entry(report.Name); replaced {
		_ = in.tellRuntime(ctx, report.Name, door.Reload) // its files may be all that changed; the next call reports any fault
	}
	if err := in.tellRuntime(ctx, report.Name, door.Enable); err != nil {
		return fmt.Errorf("%s is now in %s, but: %w", report.Name, in.config.Path, err)
	}
	return in.print(report, fmt.Sprintf("Enabled %s in %s.", report.Name, in.config.Path))
}

// review shows what a package offers and gets the person's consent, first to
// what its files declare, and again if its code turns out to offer more.
func (in *installer) review(ctx context.Context, pkg *external.Package) (external.Report, error) {
	trust := "A plugin runs as you, and can do all that you can. "
	if pkg.RunsFlows() {
		trust = "It runs no code, only steps on the phone, and tapgate takes its word on which of its taps commit. "
	}
	declared, known := pkg.Declared()
	question := trust + "Only its code can say what this one offers. Run that?"
	if known {
		in.show(declared)
		question = trust + "Enable " + declared.Name + "?"
	}
	if err := in.agree(ctx, question); err != nil {
		return declared, err
	}
	actual, err := inspectPackage(ctx, pkg)
	if err != nil {
		return actual, err
	}
	unseen := func(c door.Capability) bool {
		return !slices.ContainsFunc(declared.Capabilities, func(d door.Capability) bool {
			return d.Name == c.Name && (c.RequiresApproval || !d.RequiresApproval)
		})
	}
	if actual.Name == declared.Name && slices.Equal(actual.TargetApps, declared.TargetApps) && !slices.ContainsFunc(actual.Capabilities, unseen) {
		for _, warning := range actual.Warnings {
			in.note("Warning: %s", warning)
		}
		return actual, nil
	}
	in.show(actual)
	return actual, in.agree(ctx, "That is what its code offers. Enable "+actual.Name+"?")
}

func (in *installer) show(r external.Report) {
	state := ""
	if entry, found := in.entry(r.Name); found && entry.Package != "" {
		state = "would replace " + entry.Package + ", and keep its settings and rules"
	} else if slices.ContainsFunc(in.plugins(), func(p core.Plugin) bool { return p.Info().Name == r.Name }) {
		state = "would replace the built-in plugin of that name"
	}
	out := in.stdout
	if in.json {
		out = in.stderr
	}
	fmt.Fprintln(out, printable.Lines(describeOffer(r, state)))
}

func (in *installer) agree(ctx context.Context, question string) error {
	if in.yes {
		return nil
	}
	if yes, err := in.confirm(ctx, question); yes || err != nil {
		return err
	}
	return errors.New("nothing was installed; answer y, or pass --yes")
}

func (in *installer) entry(name string) (config.Plugin, bool) {
	i := slices.IndexFunc(in.config.Plugins, func(entry config.Plugin) bool { return entry.Name == name })
	if i < 0 {
		return config.Plugin{}, false
	}
	return in.config.Plugins[i], true
}

func (in *installer) edit(edit configedit.Edit, backup bool) (string, error) {
	return configedit.Apply(in.config.Path, filepath.Join(in.loader.Home, configedit.LockFile), edit, backup)
}

// tellRuntime returns once a runtime that is running has taken in the new config.
func (in *installer) tellRuntime(ctx context.Context, name string, action door.PluginAction) error {
	o, err := in.runningOperator()
	if err == nil {
		err = o.ManagePlugin(ctx, door.Managing{Plugin: name, Action: action})
	}
	if api.Unreached(err) {
		return nil
	}
	return err
}

func (p *program) removePluginCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "remove NAME",
		Short: "Take a plugin out of the config",
		Long: `Takes a plugin out of the config, and deletes what install downloaded. A folder of
your own stays, as do the plugin's data and a copy of the config as it was.`,
		Args: arguments("NAME"),
		RunE: func(cmd *cobra.Command, args []string) error {
			in, err := p.installer(false)
			if err != nil {
				return err
			}
			return in.remove(cmd.Context(), strings.ToLower(args[0]))
		},
	}
}

func (in *installer) remove(ctx context.Context, name string) error {
	if entry, _ := in.entry(name); entry.Package == "" {
		return fmt.Errorf("%s names no package for %q; to switch a built-in plugin off, give it enabled: false there", in.config.Path, name)
	}
	backup, err := in.edit(configedit.Remove(name), true)
	if err != nil {
		return err
	}
	_ = in.tellRuntime(ctx, name, door.Reload) // it stops the plugin, and then finds none to reload
	if external.CheckName(name) == nil {       // no other can have been installed, or is safe in a path
		if err := os.RemoveAll(in.loader.InstallDir(name)); err != nil {
			return err
		}
	}
	return in.print(map[string]string{"removed": name, "backup": backup}, fmt.Sprintf("Removed %s. The config as it was is in %s.", name, backup))
}
