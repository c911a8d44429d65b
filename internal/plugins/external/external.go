// Package external loads the plugins that are not compiled in: a manifest
// around flows or around a program that prints JSON, a pi-droid package in a
// Node process, or a process in any language that speaks the same protocol.
//
// All but the first are trusted code, and run as the user. What they ask
// tapgate to do on a phone passes the gate like any other plugin's steps.
package external

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/core/config"
	"github.com/tapgate/tapgate/internal/plugins/external/internal/flows"
	"github.com/tapgate/tapgate/internal/plugins/external/internal/manifest"
)

// Loader finds the packages that a config names.
type Loader struct {
	// Home holds the installed packages.
	Home string
	// ConfigPath, if set, also makes the node_modules folders above it searched.
	ConfigPath string
	// Env is added to the environment of every program that a plugin runs.
	Env []string
}

// Load is for gate.Options. It runs nothing of the package; the plugin's Init does.
func (l Loader) Load(entry config.Plugin) (core.Plugin, error) {
	dir, err := l.Locate(entry)
	if err != nil {
		return nil, err
	}
	p, err := l.Open(dir)
	if err != nil {
		return nil, err
	}
	switch {
	case p.RunsFlows():
		return &flowPlugin{pkg: p}, nil
	case p.runsCLI():
		return &cliPlugin{pkg: p}, nil
	}
	return newHosted(p, entry), nil
}

// InstallDir is the npm prefix under which a plugin's package is installed.
func (l Loader) InstallDir(plugin string) string { return filepath.Join(l.Home, "packages", plugin) }

// Locate returns the folder of an entry's package.
func (l Loader) Locate(entry config.Plugin) (string, error) {
	if path, ok := strings.CutPrefix(entry.Package, "file:"); ok {
		return path, nil
	}
	if !filepath.IsLocal(entry.Package) || strings.HasPrefix(entry.Package, ".") {
		return "", fmt.Errorf("a path needs the prefix file:, as in %q", "file:"+entry.Package)
	}
	roots := []string{l.InstallDir(entry.Name), l.Home}
	for dir := l.ConfigPath; dir != filepath.Dir(dir) && dir != ""; dir = filepath.Dir(dir) {
		roots = append(roots, filepath.Dir(dir))
	}
	for _, root := range roots {
		dir := filepath.Join(root, "node_modules", entry.Package)
		if _, err := os.Stat(dir); err == nil {
			return dir, nil
		}
	}
	return "", fmt.Errorf("it is not installed; run `tapgate plugin install %s`", entry.Package)
}

// Package is a plugin's folder.
type Package struct {
	Dir string

	env          []string
	npm          *manifest.Package  // nil without a package.json
	manifest     *manifest.Manifest // nil if only its code can say
	manifestErr  error              // of a manifest that an exported one may replace
	flows        []*flows.Action    // nil unless it is a flow plugin
	instructions string
}

// Open reads a plugin's folder, and runs nothing.
func (l Loader) Open(dir string) (*Package, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("%s is not a folder; name the one that holds the plugin's manifest.json or package.json", dir)
	}
	p := &Package{Dir: dir, env: slices.Concat(os.Environ(), l.Env)}
	if p.npm, err = manifest.ReadPackage(filepath.Join(dir, "package.json")); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if err := p.readManifest(); err != nil {
		return nil, err
	}
	if p.manifest != nil && p.manifest.RunsFlows() {
		if p.flows, err = flows.Read(dir, p.manifest); err != nil {
			return nil, err
		}
	}
	for _, name := range []string{"CLAUDE.md", "AGENTS.md"} {
		text, err := manifest.ReadText(filepath.Join(dir, name))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		words := strings.TrimSpace(strings.ReplaceAll(string(text), "\r\n", "\n"))
		if p.instructions == "" && words != "@AGENTS.md" { // a CLAUDE.md may only point to the other
			p.instructions = words
		}
	}
	return p, nil
}

func (p *Package) readManifest() error {
	if p.npm != nil && p.npm.PiDroid.Manifest != nil {
		if p.manifest, p.manifestErr = p.parse(p.npm.PiDroid.Manifest); p.manifestErr != nil {
			p.manifestErr = fmt.Errorf("piDroid.manifest in %s: %w", filepath.Join(p.Dir, "package.json"), p.manifestErr)
		}
		return nil
	}
	path := filepath.Join(p.Dir, "manifest.json")
	data, err := manifest.ReadText(path)
	switch {
	case errors.Is(err, fs.ErrNotExist) && p.npm != nil:
		p.manifestErr = errors.New("it has no manifest; export piDroidManifest, or add piDroid.manifest to its package.json")
		return nil
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%s has no manifest.json and no package.json, so it is not a plugin", p.Dir)
	case err != nil:
		return err
	}
	if p.manifest, err = p.parse(data); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if p.npm == nil && p.manifest.CLI == nil && p.manifest.Process == nil && !p.manifest.RunsFlows() {
		return fmt.Errorf(`%s names no program and no flow; give each tool a "flow", or add "cli" or "process", or a package.json beside it`, path)
	}
	return nil
}

func (p *Package) parse(data []byte) (*manifest.Manifest, error) {
	return manifest.Parse(data, cmp.Or(p.npm, &manifest.Package{}).Version)
}

func (p *Package) runsCLI() bool { return p.manifest != nil && p.manifest.CLI != nil }

// RunsFlows reports whether it is a flow plugin, of which no code is ever run.
func (p *Package) RunsFlows() bool { return p.flows != nil }

// HasNPMTest reports whether its package.json has a test script of its author's.
func (p *Package) HasNPMTest() bool {
	return p.npm != nil && p.npm.Scripts.Test != "" && !strings.Contains(p.npm.Scripts.Test, "no test specified")
}

// Declared returns what its files say of it, or false if only its code can say.
func (p *Package) Declared() (Report, bool) {
	if p.manifest == nil {
		return Report{}, false
	}
	tools, _ := p.manifest.Reconcile(p.manifest.Tools)
	return p.report(p.manifest, tools, nil), true
}

// Inspect returns what it would offer, after every check that needs no
// settings. Unless it is a flow or CLI plugin, that loads its code, but does not initialize it.
func (p *Package) Inspect(ctx context.Context) (Report, error) {
	report, _ := p.Declared()
	if p.runsCLI() {
		if _, err := (&cliPlugin{pkg: p}).program().Find(); err != nil {
			report.Warnings = append(report.Warnings, err.Error())
		}
	}
	if p.runsCLI() || p.RunsFlows() {
		return report, nil
	}
	dir, err := os.MkdirTemp("", "tapgate-plugin")
	if err != nil {
		return Report{}, err
	}
	defer os.RemoveAll(dir)
	h := newHosted(p, config.Plugin{})
	h.setup = core.Setup{Dir: dir, Log: slog.New(slog.DiscardHandler)}
	process, err := h.spawn()
	if err != nil {
		return Report{}, err
	}
	defer process.Stop()
	o, err := h.describe(ctx, process)
	return o.Report, err
}

// CheckName reports whether name can be a plugin's.
func CheckName(name string) error { return manifest.CheckName(name) }
