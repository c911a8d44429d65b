package schema

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/tapgate/tapgate/core"
)

// Of is [core.SchemaOf] with three more tags for a field: default:"20",
// range:"1 100" (of a number, or of a text's length) and enum:"up down".
func Of[P any]() *jsonschema.Schema {
	schema := core.SchemaOf[P]()
	for _, field := range reflect.VisibleFields(reflect.TypeFor[P]()) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); schema.Properties[name] != nil {
			narrow(schema.Properties[name], field.Tag)
		}
	}
	return schema
}

func narrow(property *jsonschema.Schema, tag reflect.StructTag) {
	isText := property.Type == "string" || slices.Contains(property.Types, "string")
	if value, ok := tag.Lookup("default"); ok {
		property.Default = json.RawMessage(value)
		if isText {
			property.Default, _ = json.Marshal(value) // text always marshals
		}
	}
	for value := range strings.FieldsSeq(tag.Get("enum")) {
		property.Enum = append(property.Enum, value)
	}
	bounds, ok := tag.Lookup("range")
	if !ok {
		return
	}
	var least, most int
	if _, err := fmt.Sscan(bounds, &least, &most); err != nil {
		panic(fmt.Sprintf("schema: the range %q is not two numbers", bounds))
	}
	if isText {
		property.MinLength, property.MaxLength = &least, &most
	} else {
		property.Minimum, property.Maximum = new(float64(least)), new(float64(most))
	}
}
