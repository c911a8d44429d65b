package core

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/google/jsonschema-go/jsonschema"
)

// SchemaOf returns the plain schema of struct P. Fields without omitempty are
// required, and a jsonschema tag is the field's description. It panics on a
// type that JSON cannot hold.
func SchemaOf[P any]() *jsonschema.Schema {
	schema, err := jsonschema.For[P](nil)
	if err != nil {
		panic(fmt.Sprintf("core.SchemaOf: %v", err))
	}
	dropNull(schema)
	return schema
}

// dropNull turns ["null", T] into T: some model APIs refuse a list of types.
func dropNull(s *jsonschema.Schema) {
	if s == nil {
		return
	}
	if len(s.Types) == 2 && s.Types[0] == "null" {
		s.Type, s.Types = s.Types[1], nil
	}
	dropNull(s.Items)
	for _, property := range s.Properties {
		dropNull(property)
	}
}

// WithParams adapts a function of typed parameters for use as a
// [Capability]'s Prepare or Run.
func WithParams[P, R any](f func(context.Context, *Call, P) (R, error)) func(context.Context, *Call) (R, error) {
	return func(ctx context.Context, call *Call) (R, error) {
		var params P
		if err := json.Unmarshal(call.Params, &params); err != nil {
			var none R
			return none, Errorf(Invalid, "parameters of %s: %v", call.Request.Capability, err)
		}
		return f(ctx, call, params)
	}
}
