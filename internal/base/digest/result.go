// Package digest keeps short what an agent reads of plugins: their skills and
// their results. The MCP server and the built-in agent share it.
package digest

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/core"
)

// Text is a result's text without the lines that only spell out its data, or an
// item of that. People read those lines; an agent is given the data itself.
func Text(r core.Result) string {
	var data any
	if r.Data == nil || r.Decode(&data) != nil {
		return r.Text
	}
	items, _ := data.([]any)
	given := map[string]bool{JSON(data): true}
	for _, item := range items {
		given[JSON(item)] = true
	}
	return strings.Join(slices.DeleteFunc(strings.Split(r.Text, "\n"), func(line string) bool {
		var value any
		return json.Unmarshal([]byte(line), &value) == nil && given[JSON(value)]
	}), "\n")
}
