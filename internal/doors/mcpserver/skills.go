package mcpserver

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/internal/base/digest"
)

func (s *server) skills(ctx context.Context, call fixedCall) *mcp.CallToolResult {
	all, err := s.agent.PluginStatus(ctx, call.common.Device)
	if err != nil {
		return refused(err)
	}
	s.setTools(all, true) // the whole list is at hand, and the rules may have changed
	skills := digest.Index(all, s.toolOf)
	if strings.TrimSpace(call.Query) != "" {
		found, err := s.agent.Skills(ctx, call.Query)
		if err != nil {
			return refused(err)
		}
		skills = digest.Search(call.Query, found, all, s.toolOf)
	}
	if call.Format == "markdown" {
		return textResult(markdown(skills))
	}
	return textResult(digest.JSON(skills))
}

func (s *server) toolOf(c door.Capability) string {
	if !s.offers(c) {
		return ""
	}
	return toolName(c.Name)
}

func markdown(skills []digest.Skill) string {
	var b strings.Builder
	for _, skill := range skills {
		fmt.Fprintf(&b, "## %s\n\n", skill.Name)
		if skill.Unavailable != "" {
			fmt.Fprintf(&b, "Unavailable: %s\n\n", skill.Unavailable)
		}
		for _, paragraph := range []string{skill.Description, skill.Instructions} {
			if paragraph != "" {
				b.WriteString(strings.TrimSpace(paragraph) + "\n\n")
			}
		}
		for _, c := range skill.Capabilities {
			risk := string(c.Risk)
			if c.RequiresApproval {
				risk = "requires approval"
			}
			fmt.Fprintf(&b, "- `%s` (%s): %s\n", c.Name, risk, c.Description)
			if c.Tool != "" {
				fmt.Fprintf(&b, "  - Tool: `%s`\n", c.Tool)
			} else if c.Parameters != nil {
				fmt.Fprintf(&b, "  - Parameters: `%s`\n", digest.JSON(c.Parameters))
			}
			for _, example := range c.Examples {
				fmt.Fprintf(&b, "  - %s: `%s`\n", example.Goal, digest.JSON(example.Params))
			}
		}
		for _, action := range skill.Actions {
			fmt.Fprintf(&b, "- %s\n", action)
		}
		b.WriteString("\n")
	}
	return cmp.Or(strings.TrimSpace(b.String()), "No capability matches. Search with other words, or with none.")
}
