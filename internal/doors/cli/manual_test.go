package cli

import (
	"flag"
	"fmt"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/tapgate/tapgate/internal/testkit/testenv"
)

var update = flag.Bool("update", false, "rewrite the list in docs/commands.md")

func TestTheManualListsEveryCommand(t *testing.T) {
	var page strings.Builder
	root := new(program).root()
	for _, group := range root.Groups() {
		fmt.Fprintf(&page, "\n### %s\n\n| Command | Use it to |\n|---|---|\n", group.ID)
		for _, cmd := range root.Commands() {
			if cmd.GroupID == group.ID {
				page.WriteString(commandRows(cmd))
			}
		}
	}
	testenv.Generated(t, "commands.md", page.String(), *update)
}

// commandRows lists a command and those below it.
func commandRows(cmd *cobra.Command) string {
	usage := strings.TrimPrefix(cmd.Parent().CommandPath()+" "+cmd.Use, "tapgate ")
	rows := fmt.Sprintf("| `%s` | %s |\n", strings.ReplaceAll(usage, "|", `\|`), cmd.Short)
	for _, below := range cmd.Commands() {
		rows += commandRows(below)
	}
	return rows
}
