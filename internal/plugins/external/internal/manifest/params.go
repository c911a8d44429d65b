package manifest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/tapgate/tapgate/internal/base/otp"
)

var types = []string{"string", "number", "integer", "boolean", "object", "array"}

// Schema returns a tool's parameters, which are a JSON Schema or a shorthand
// such as {"text": "string", "tags": "string[]?"}. It is nil if there are none.
func (t Tool) Schema() (*jsonschema.Schema, error) {
	if len(t.Parameters) == 0 {
		return nil, nil
	}
	var keys map[string]json.RawMessage
	if json.Unmarshal(t.Parameters, &keys) != nil {
		return nil, errors.New(`parameters must be an object, such as {"text": "string"}`)
	}
	if keys == nil {
		return nil, nil
	}
	schema := &jsonschema.Schema{Type: "object"}
	var err error
	if string(keys["type"]) == `"object"` || keys["type"] == nil && strings.HasPrefix(string(keys["properties"]), "{") {
		err = json.Unmarshal(t.Parameters, schema)
	} else {
		err = expand(schema, keys)
	}
	if err == nil {
		_, err = schema.CloneSchemas().Resolve(&jsonschema.ResolveOptions{ValidateDefaults: true})
	}
	if err = cmp.Or(err, checkTypes(schema)); err != nil {
		return nil, fmt.Errorf("its parameters are not a usable schema: %w", err)
	}
	for _, name := range t.Secret {
		if schema.Properties[name] == nil {
			return nil, fmt.Errorf("it has no parameter %q to keep secret", name)
		}
	}
	return schema, nil
}

// Passwords returns the parameters that are named as a password or a code
// is. The journal keeps none of them, even if the tool does not list it as secret.
func (t Tool) Passwords() (names []string) {
	schema, _ := t.Schema() // CheckTools reports a bad one
	if schema == nil {
		return nil
	}
	for name, property := range schema.Properties {
		if otp.NamesSecret(name) && property.Type != "boolean" {
			names = append(names, name)
		}
	}
	return names
}

// checkTypes refuses a misspelt type, which no value would ever fit.
func checkTypes(schema *jsonschema.Schema) error {
	if schema == nil {
		return nil
	}
	for _, name := range append(slices.Clone(schema.Types), schema.Type) {
		if name != "" && name != "null" && !slices.Contains(types, name) {
			return notAType(name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(schema.Properties)) {
		if err := checkTypes(schema.Properties[name]); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return checkTypes(schema.Items)
}

func notAType(word string) error {
	return fmt.Errorf("%q is not a type: use one of %s", word, strings.Join(types, ", "))
}

// checkShorthand refuses the prose that a Node package may have in place of a type.
func (t Tool) checkShorthand(schema *jsonschema.Schema) error {
	var keys map[string]json.RawMessage
	_ = json.Unmarshal(t.Parameters, &keys) // there may be none
	for _, name := range slices.Sorted(maps.Keys(keys)) {
		if property := schema.Properties[name]; property != nil && property.Type == "" && keys[name][0] == '"' {
			return fmt.Errorf("%s: %s: %w", t.Name, name, notAType(property.Description))
		}
	}
	return nil
}

func expand(schema *jsonschema.Schema, shorthand map[string]json.RawMessage) error {
	schema.Properties = map[string]*jsonschema.Schema{}
	for _, name := range slices.Sorted(maps.Keys(shorthand)) {
		property, required, err := expandOne(shorthand[name])
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		schema.Properties[name] = property
		if required {
			schema.Required = append(schema.Required, name)
		}
	}
	return nil
}

// expandOne reads a type's name, or the schema of one parameter.
func expandOne(data json.RawMessage) (property *jsonschema.Schema, required bool, err error) {
	property = &jsonschema.Schema{}
	var word string
	if json.Unmarshal(data, &word) != nil {
		var keys map[string]json.RawMessage
		if json.Unmarshal(data, &keys) == nil && json.Unmarshal(keys["required"], &required) == nil {
			delete(keys, "required") // in a schema it would be a list
			data, _ = json.Marshal(keys)
		}
		return property, required, json.Unmarshal(data, property)
	}
	name, optional := strings.CutSuffix(strings.ToLower(strings.TrimSpace(word)), "?")
	name, list := strings.CutSuffix(name, "[]")
	switch {
	case !slices.Contains(types, name): // pi-droid never reads it, so authors write prose here too
		return &jsonschema.Schema{Description: word}, false, nil
	case list:
		return &jsonschema.Schema{Type: "array", Items: &jsonschema.Schema{Type: name}}, !optional, nil
	}
	return &jsonschema.Schema{Type: name}, !optional, nil
}
