package digest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
)

// The most bytes that an index and a search come to, as JSON.
const (
	IndexSize  = 4000
	SearchSize = 5000
)

// Skill is a plugin as an agent needs it.
type Skill struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	// Unavailable says why it does not work on this phone.
	Unavailable  string       `json:"unavailable,omitempty"`
	Instructions string       `json:"instructions,omitempty"`
	Capabilities []Capability `json:"capabilities,omitempty"`
	// Actions are the capabilities that are not given in full, each as "send(to,text,group?)".
	Actions []string `json:"actions,omitempty"`
}

// Capability is one that is given in full.
type Capability struct {
	Name             string    `json:"name"`
	Description      string    `json:"description"`
	RequiresApproval bool      `json:"requiresApproval"`
	Risk             core.Risk `json:"risk"`
	// Tool stands in for Parameters when the agent has the schema already.
	Tool       string             `json:"tool,omitempty"`
	Parameters *jsonschema.Schema `json:"parameters,omitempty"`
	Examples   []core.Example     `json:"examples,omitempty"`
}

// Tools gives the name of the tool that an agent has for a capability, or "".
type Tools func(door.Capability) string

// JSON is for values that came from JSON, and so go back into it.
func JSON(v any) string {
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(v); err != nil {
		return fmt.Sprintf("%q", err)
	}
	return strings.TrimSpace(b.String())
}

// Parameters names those of a capability, the required ones first. A "?" marks the others.
func Parameters(c door.Capability) []string {
	if c.Parameters == nil {
		return nil
	}
	names := slices.Clone(c.Parameters.Required)
	for _, name := range slices.Sorted(maps.Keys(c.Parameters.Properties)) {
		if !slices.Contains(c.Parameters.Required, name) {
			names = append(names, name+"?")
		}
	}
	return names
}

// actions lists a plugin's capabilities, but for those that have a tool.
func actions(p door.Plugin, tools Tools) (all []string) {
	for _, c := range p.Capabilities {
		if tools(c) == "" {
			all = append(all, fmt.Sprintf("%s(%s)", strings.TrimPrefix(c.Name, p.Name+"."), strings.Join(Parameters(c), ",")))
		}
	}
	return all
}

func unavailable(p door.Plugin) string {
	if p.Status == nil || p.Status.Ready {
		return ""
	}
	return cmp.Or(p.Status.Message, "it is not ready")
}

// cut keeps a text within a number of bytes.
func cut(text string, size int, mark string) string {
	if len(text) <= size {
		return text
	}
	return strings.ToValidUTF8(text[:max(0, size-len(mark))], "") + mark
}
