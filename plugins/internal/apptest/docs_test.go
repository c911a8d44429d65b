package apptest

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/testkit/testenv"
	"github.com/tapgate/tapgate/plugins"
	"github.com/tapgate/tapgate/plugins/appkit"
	"github.com/tapgate/tapgate/plugins/internal/kit"
)

var update = flag.Bool("update", false, "rewrite the tables in docs/apps.md")

func TestDocsHaveNotDrifted(t *testing.T) {
	testenv.Generated(t, "apps.md", tables(), *update)
}

func tables() string {
	capabilities := "\n## Capabilities\n\nOptional parameters are in brackets.\n\n| Capability | Parameters | Approval | Does |\n|---|---|---|---|\n"
	facts := "\n## What rests on what\n\nThis table says what each plugin relies on in its app, and where that was seen. Selectors are tried in order. \"Recorded\" means a dump from a real phone; the rest is source code or documentation.\n\n" +
		"| Plugin | For | Rests on | Evidence |\n|---|---|---|---|\n"
	for _, plugin := range plugins.Builtin() {
		app, ok := plugin.(interface{ Facts() []appkit.Fact })
		if !ok {
			continue
		}
		name := plugin.Info().Name
		for _, c := range plugin.Capabilities() {
			capabilities += tableRow(code(name+"."+c.Name), parameters(c), approval(c), c.Description)
		}
		for _, f := range app.Facts() {
			forms := strings.Join(kit.Map(f.Forms, code), ", ")
			facts += tableRow(name, f.Purpose, cmp.Or(forms, "needs "+code("tapgate calibrate "+name)), cmp.Or(f.Evidence, "none"))
		}
	}
	return capabilities + facts
}

func code(text string) string { return "`" + text + "`" }

func tableRow(cells ...string) string {
	return "| " + strings.Join(kit.Map(cells, strings.NewReplacer("|", `\|`).Replace), " | ") + " |\n"
}

func parameters(c core.Capability) string {
	if c.Parameters == nil {
		return ""
	}
	names := slices.Clone(c.Parameters.Required)
	for _, name := range slices.Sorted(maps.Keys(c.Parameters.Properties)) {
		if !slices.Contains(c.Parameters.Required, name) {
			names = append(names, "["+name+"]")
		}
	}
	return strings.Join(names, " ")
}

func approval(c core.Capability) string {
	switch {
	case !c.RequiresApproval:
		return ""
	case c.RateLimit.Limit == 0:
		return "asks"
	}
	return fmt.Sprintf("asks, at most %d in %s", c.RateLimit.Limit, strings.TrimSuffix(c.RateLimit.Per.String(), "0m0s"))
}
