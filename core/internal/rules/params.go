package rules

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/core/internal/registry"
	"github.com/tapgate/tapgate/internal/core/policy"
)

// ParamsOf returns a request's parameters as rules see them. A boolean, a number
// or one of a list of choices means what it says. Any other value means only what
// its plugin resolved it to, and a secret is never matched.
func ParamsOf(e *registry.Entry, given json.RawMessage, resolved map[string][]string) policy.Params {
	params := policy.Params{}
	var values map[string]json.RawMessage
	if e.Parameters == nil || json.Unmarshal(given, &values) != nil {
		return params
	}
	for name, schema := range e.Parameters.Properties {
		p := policy.Param{Given: string(values[name]), Choice: len(schema.Enum) > 0}
		_ = json.Unmarshal(values[name], &p.Given) // what is not text stays JSON
		switch {
		case slices.Contains(e.Secret, name):
			p.Given = ""
		case len(resolved[name]) > 0:
			p.Resolved = resolved[name]
		case schema.Type == "boolean" && p.Given == "":
			p.Resolved = []string{"false"}
		case p.Given != "" && (p.Choice || slices.Contains([]string{"boolean", "integer", "number"}, schema.Type)):
			p.Resolved = []string{p.Given}
		}
		params[strings.ToLower(name)] = p
	}
	return params
}
