package api

import (
	"cmp"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/internal/base/operation"
)

type object = map[string]any

// opaqueTypes have their own JSON form.
var opaqueTypes = map[reflect.Type]*jsonschema.Schema{
	reflect.TypeFor[json.RawMessage]():   {Type: "object"},
	reflect.TypeFor[jsonschema.Schema](): {Type: "object", Description: "A JSON Schema."},
	reflect.TypeFor[[]byte]():            {Type: "string", ContentEncoding: "base64"},
	reflect.TypeFor[time.Time]():         {Type: "string", Format: "date-time"},
	reflect.TypeFor[time.Duration]():     {Type: "integer", Description: "Nanoseconds."},
	reflect.TypeFor[screen.Tree]():       {Type: "string", Description: "A UI dump, as XML."},
	reflect.TypeFor[screen.Selector]():   {Type: "string", Description: "A selector, such as id=send."},
}

// sharedTypes are described once and referred to.
var sharedTypes = []reflect.Type{
	reflect.TypeFor[core.Request](), reflect.TypeFor[core.Device](), reflect.TypeFor[core.Snapshot](),
	reflect.TypeFor[core.Error](), reflect.TypeFor[door.Plugin](), reflect.TypeFor[door.Status](),
	reflect.TypeFor[door.Grant](), reflect.TypeFor[screen.Rect](),
	reflect.TypeFor[screen.Point](), reflect.TypeFor[Token](),
}

// describer keeps the first error, so that the description reads as one expression.
type describer struct {
	types map[reflect.Type]*jsonschema.Schema
	err   error
}

// openAPI describes the route table.
func openAPI() (object, error) {
	d := &describer{types: maps.Clone(opaqueTypes)}
	for _, t := range sharedTypes {
		d.types[t] = &jsonschema.Schema{Ref: "#/components/schemas/" + t.Name()}
	}
	schemas := object{}
	for _, t := range sharedTypes {
		schemas[t.Name()] = d.spelledOut(t)
	}
	paths := map[string]object{}
	for _, e := range table() {
		if paths[e.path] == nil {
			paths[e.path] = object{}
		}
		paths[e.path][strings.ToLower(e.method)] = d.describe(e)
	}
	return object{
		"openapi":  "3.1.0",
		"info":     object{"title": "tapgate", "version": "1", "description": "Generated from the route table. x-roles lists the roles that may call a route."},
		"security": []object{{"token": []string{}}},
		"paths":    paths,
		"components": object{
			"schemas":         schemas,
			"securitySchemes": object{"token": object{"type": "http", "scheme": "bearer"}},
			"responses":       object{"Refusal": object{"description": "A refusal.", "content": content("application/json", d.schema(reflect.TypeFor[core.Error]()))}},
		},
	}, d.err
}

func (d *describer) describe(e *endpoint) object {
	answer := object{"description": "Done.", "content": content("application/json", d.schema(e.Out))}
	if e.Streams {
		answer = object{"description": "Server-sent events. The schema is that of each message's data.", "content": content("text/event-stream", d.schema(e.Out))}
	}
	route := object{
		"summary":   e.Summary,
		"x-roles":   operation.Admitted(e.Role),
		"responses": object{"200": answer, "default": object{"$ref": "#/components/responses/Refusal"}},
	}
	var parameters []object
	input := d.spelledOut(e.In)
	for name := range fields(reflect.Zero(e.In)) {
		if e.inPath(name) {
			parameters = append(parameters, object{"name": name, "in": "path", "required": true, "schema": input.Properties[name]})
			delete(input.Properties, name)
			input.Required = slices.DeleteFunc(input.Required, func(required string) bool { return required == name })
		} else if !e.hasBody() {
			parameters = append(parameters, object{"name": name, "in": "query", "required": slices.Contains(input.Required, name), "schema": input.Properties[name]})
		}
	}
	if parameters != nil {
		route["parameters"] = parameters
	}
	if e.hasBody() && len(input.Properties) > 0 {
		route["requestBody"] = object{"required": true, "content": content("application/json", input)}
	}
	return route
}

func content(mediaType string, schema *jsonschema.Schema) object {
	return object{mediaType: object{"schema": schema}}
}

func (d *describer) schema(t reflect.Type) *jsonschema.Schema {
	schema, err := jsonschema.ForType(t, &jsonschema.ForOptions{TypeSchemas: d.types})
	d.err = cmp.Or(d.err, err)
	loosen(schema)
	return cmp.Or(schema, &jsonschema.Schema{})
}

// spelledOut is the schema of t itself, even if t is shared.
func (d *describer) spelledOut(t reflect.Type) *jsonschema.Schema {
	if ref, shared := d.types[t]; shared {
		delete(d.types, t)
		defer func() { d.types[t] = ref }()
	}
	return d.schema(t)
}

// loosen lets objects gain keys in later versions, and leaves references bare.
func loosen(s *jsonschema.Schema) {
	if s == nil {
		return
	}
	if s.Ref != "" {
		s.Types = nil
	}
	if s.AdditionalProperties != nil && s.AdditionalProperties.Not != nil {
		s.AdditionalProperties = nil
	}
	loosen(s.Items)
	for _, property := range s.Properties {
		loosen(property)
	}
}
