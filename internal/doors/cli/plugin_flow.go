package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/tapgate/tapgate/internal/base/flow"
	"github.com/tapgate/tapgate/internal/base/flowplugin"
)

var notInAction = regexp.MustCompile(`[^a-z0-9_-]+`)

// writeFromFlow makes a flow the action of a plugin, named after its file.
func writeFromFlow(d flowplugin.Draft, file, dir string) (flowplugin.Written, error) {
	f, err := flow.LoadFile(file, nil)
	if err != nil {
		return flowplugin.Written{}, err
	}
	stem := strings.ToLower(strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)))
	d.Source, d.Action = f.Source, cmp.Or(strings.Trim(notInAction.ReplaceAllString(stem, "_"), "_-"), "run")
	return d.Write(dir)
}

// enableFlowPlugin installs, for the console, a plugin that the person has just made and agreed to.
func (p *program) enableFlowPlugin(ctx context.Context, dir string) error {
	quiet := *p
	quiet.stdout, quiet.stderr = io.Discard, io.Discard
	in, err := quiet.installer(true)
	if err != nil {
		return err
	}
	pkg, err := in.loader.Open(dir)
	if err != nil {
		return err
	}
	declared, _ := pkg.Declared()
	if entry, _ := in.entry(declared.Name); !pkg.RunsFlows() || entry.Package != "" && entry.Package != "file:"+pkg.Dir {
		return fmt.Errorf("that would run code or replace another plugin; to look it over, run `tapgate plugin install %s`", dir)
	}
	return in.install(ctx, dir)
}
