package cli

import (
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/internal/doors/mcpserver"
)

func (p *program) mcpCommand() *cobra.Command {
	var opts mcpserver.Options
	cmd := &cobra.Command{
		Use:     "mcp",
		Short:   "Serve MCP on standard input and output, for an agent's config",
		Example: "  claude mcp add tapgate -- tapgate mcp\n  tapgate mcp --wait 5m --skills screen,interact",
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := p.checkGroups(opts.Groups); err != nil {
				return err
			}
			connect, err := p.agents(core.Stdio)
			if err != nil {
				return err
			}
			opts.Connect = func(client string) door.Agent { return connect(client) }
			opts.Version, opts.Log = version(), p.logger(false)
			return mcpserver.Serve(cmd.Context(), mcpserver.Lines(os.Stdin, p.stdout), opts)
		},
	}
	durationFlag(cmd, &opts.Wait, "wait", "hold a call this `LONG` for a decision before answering pending (default approval.wait)")
	cmd.Flags().StringSliceVar(&opts.Groups, "skills", nil, "offer only these `GROUPS` of tools, such as screen,interact")
	return cmd
}

// checkGroups also puts the names, in place, as the plugins spell them.
func (p *program) checkGroups(groups []string) error {
	if len(groups) == 0 {
		return nil
	}
	known := map[string]bool{}
	for _, plugin := range p.plugins() {
		for _, capability := range plugin.Capabilities() {
			if capability.Tool != nil {
				known[capability.Tool.Group] = true
			}
		}
	}
	for i, group := range groups {
		groups[i] = strings.ToLower(strings.TrimSpace(group))
		if !known[groups[i]] {
			return usagef("--skills: there is no group %q; choose from %s", group, strings.Join(slices.Sorted(maps.Keys(known)), ", "))
		}
	}
	return nil
}
