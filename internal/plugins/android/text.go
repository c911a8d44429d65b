package android

import (
	"fmt"
	"strings"

	"github.com/tapgate/tapgate/core"
)

// maxText keeps a result within what MCP clients accept.
const maxText = 48 << 10

// clipTo cuts text past a limit, and says so.
func clipTo(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return fmt.Sprintf("%s\n[cut: this is the first %d of %d bytes]", strings.ToValidUTF8(text[:limit], ""), limit, len(text))
}

// report is a result with lines for an agent and data for a program.
func report(data any, lines ...string) core.Result {
	return core.Result{Text: clipTo(strings.Join(lines, "\n"), maxText), Data: data}
}

// done reports a change in the words in which it was approved.
func done(call *core.Call, err error) (core.Result, error) {
	if err != nil {
		return core.Result{}, err
	}
	return core.Result{Text: "Done: " + call.Request.Summary + "."}, nil
}

func either[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

func count(n int, noun string) string {
	return fmt.Sprintf("%d %s%s", n, noun, either(n == 1, "", "s"))
}

func byteSize(n int64) string {
	size, units := float64(n), []string{"kB", "MB", "GB", "TB"}
	if n < 1000 {
		return count(int(n), "byte")
	}
	for size /= 1000; size >= 1000 && len(units) > 1; size /= 1000 {
		units = units[1:]
	}
	return fmt.Sprintf("%.1f %s", size, units[0])
}
