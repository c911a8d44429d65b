package android_test

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/plugins/android"
	"github.com/tapgate/tapgate/internal/testkit/testenv"
)

var update = flag.Bool("update", false, "rewrite the reference in docs/tools.md")

func TestTheReferenceHasNotDrifted(t *testing.T) {
	testenv.Generated(t, "tools.md", reference(t, start(t, "").tools()), *update)
}

// reference describes the tools as a client is given them, in the plugin's order.
func reference(t *testing.T, tools []*mcp.Tool) string {
	var groups []string
	sections := map[string]string{}
	add := func(group string, tool *mcp.Tool, risk string) {
		if sections[group] == "" {
			groups = append(groups, group)
		}
		schema, _ := schemaOf(t, tool)
		sections[group] += fmt.Sprintf("\n### %s\n\n%s%s\n%s", tool.Name, tool.Description, risk, parameterTable(schema))
	}
	for _, c := range android.New().Capabilities() {
		if c.Tool == nil {
			continue
		}
		i := slices.IndexFunc(tools, func(tool *mcp.Tool) bool { return tool.Name == "android_"+c.Name })
		span := slices.Compact([]string{string(cmp.Or(c.Risk, core.Act)), string(c.Tool.MaxRisk)})
		add("Group `"+c.Tool.Group+"`", tools[i], " Risk: `"+strings.Join(span, "` to `")+"`.")
		tools = slices.Delete(tools, i, i+1)
	}
	for _, tool := range tools {
		add("Always offered", tool, "")
	}
	var page strings.Builder
	for _, group := range groups {
		fmt.Fprintf(&page, "\n## %s\n%s", group, sections[group])
	}
	return page.String()
}

func parameterTable(schema *jsonschema.Schema) string {
	names := slices.Concat(schema.Required, slices.Sorted(maps.Keys(schema.Properties)))
	var rows strings.Builder
	for i, name := range names {
		if slices.Index(names, name) < i || slices.Contains([]string{"device", "reason", "idempotency_key"}, name) {
			continue
		}
		p, byDefault := schema.Properties[name], ""
		if i < len(schema.Required) {
			byDefault = "required"
		} else if p.Default != nil {
			byDefault = "`" + strings.Trim(string(p.Default), `"`) + "`"
		}
		fmt.Fprintf(&rows, "| `%s` | %s | %s | %s |\n", name, values(p), byDefault, strings.NewReplacer("|", `\|`, "*", `\*`).Replace(p.Description))
	}
	if rows.Len() == 0 {
		return ""
	}
	return "\n| Parameter | Values | Default | Notes |\n|---|---|---|---|\n" + rows.String()
}

func values(p *jsonschema.Schema) string {
	var choices []string
	for _, choice := range p.Enum {
		choices = append(choices, fmt.Sprintf("`%v`", choice))
	}
	switch {
	case len(choices) > 0:
		return strings.Join(choices, ", ")
	case p.Minimum != nil && p.Maximum != nil:
		return fmt.Sprintf("%.0f to %.0f", *p.Minimum, *p.Maximum)
	case p.Items != nil && len(p.Items.Properties) == 0:
		return "array of " + p.Items.Type
	case p.Items != nil:
		return "array of {" + strings.Join(slices.Sorted(maps.Keys(p.Items.Properties)), ", ") + "}"
	}
	return p.Type
}
