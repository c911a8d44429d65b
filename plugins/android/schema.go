package android

import (
	"context"
	"encoding/json"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/tapgate/tapgate/core"
)

// rule narrows a schema in a way that struct tags cannot say.
type rule func(properties map[string]*jsonschema.Schema)

func schema[P any](rules ...rule) *jsonschema.Schema {
	s := core.SchemaOf[P]()
	for _, r := range rules {
		r(s.Properties)
	}
	return s
}

// oneOf takes the allowed values with spaces between them.
func oneOf(name, values string) rule {
	return func(properties map[string]*jsonschema.Schema) {
		for value := range strings.FieldsSeq(values) {
			properties[name].Enum = append(properties[name].Enum, value)
		}
	}
}

func between(name string, least, most float64) rule {
	return func(properties map[string]*jsonschema.Schema) {
		properties[name].Minimum, properties[name].Maximum = &least, &most
	}
}

func byDefault[T string | int | bool](name string, value T) rule {
	return func(properties map[string]*jsonschema.Schema) {
		properties[name].Default, _ = json.Marshal(value) // T always marshals
	}
}

// number is a whole number with bounds and a default.
func number(name string, least, most float64, value int) rule {
	return func(properties map[string]*jsonschema.Schema) {
		between(name, least, most)(properties)
		byDefault(name, value)(properties)
	}
}

type noParams struct{}

func tool(group string, most core.Risk) *core.Tool { return &core.Tool{Group: group, MaxRisk: most} }

// summarised is the Prepare of a tool that always does the same.
func summarised(summary string) func(context.Context, *core.Call) (core.Intent, error) {
	return func(context.Context, *core.Call) (core.Intent, error) { return core.Intent{Summary: summary}, nil }
}

// words splits a list that has commas between its items.
func words(list string) []string { return strings.Split(list, ", ") }

func millis(n int) time.Duration { return time.Duration(n) * time.Millisecond }

func invalid(format string, args ...any) error { return core.Errorf(core.Invalid, format, args...) }
