package mcpserver

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
)

// skill is a plugin as an agent needs it: without locators and settings.
type skill struct {
	Name         string            `json:"name"`
	DisplayName  string            `json:"display_name"`
	Description  string            `json:"description,omitempty"`
	TargetApps   []string          `json:"target_apps,omitempty"`
	Instructions string            `json:"instructions,omitempty"`
	Capabilities []skillCapability `json:"capabilities"`
}

type skillCapability struct {
	Name             string    `json:"name"`
	Description      string    `json:"description"`
	RequiresApproval bool      `json:"requiresApproval"`
	Risk             core.Risk `json:"risk"`
	// Tool stands in for Parameters when the agent has the schema already.
	Tool       string             `json:"tool,omitempty"`
	Parameters *jsonschema.Schema `json:"parameters,omitempty"`
	Examples   []core.Example     `json:"examples,omitempty"`
}

func (s *server) skills(ctx context.Context, call fixedCall) *mcp.CallToolResult {
	plugins, err := s.agent.Skills(ctx, call.Query)
	if err != nil {
		return refused(err)
	}
	if call.Query == "" { // the whole list is at hand, and the rules may have changed
		s.setTools(plugins, true)
	}
	skills := make([]skill, len(plugins))
	for i, plugin := range plugins {
		skills[i] = s.skillOf(plugin)
	}
	if call.Format == "markdown" {
		return textResult(markdown(skills))
	}
	return textResult(compactJSON(skills))
}

func (s *server) skillOf(p door.Plugin) skill {
	capabilities := make([]skillCapability, len(p.Capabilities))
	for i, c := range p.Capabilities {
		capabilities[i] = skillCapability{
			Name: c.Name, Description: c.Description, RequiresApproval: c.RequiresApproval, Risk: c.Risk,
			Parameters: c.Parameters, Examples: c.Examples,
		}
		if s.offers(c) {
			capabilities[i].Tool, capabilities[i].Parameters = toolName(c.Name), nil
		}
	}
	return skill{p.Name, cmp.Or(p.DisplayName, p.Name), p.Description, p.TargetApps, p.Instructions, capabilities}
}

func markdown(skills []skill) string {
	var b strings.Builder
	for _, skill := range skills {
		fmt.Fprintf(&b, "## %s (%s)\n\n", skill.DisplayName, skill.Name)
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
				fmt.Fprintf(&b, "  - Parameters: `%s`\n", compactJSON(c.Parameters))
			}
			for _, example := range c.Examples {
				fmt.Fprintf(&b, "  - %s: `%s`\n", example.Goal, compactJSON(example.Params))
			}
		}
		b.WriteString("\n")
	}
	return cmp.Or(strings.TrimSpace(b.String()), "No capability matches. Search with other words, or with none.")
}
