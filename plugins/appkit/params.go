package appkit

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/tapgate/tapgate/core"
)

// Page is the parameters of an action that lists something. It can be embedded.
type Page struct {
	Limit int `json:"limit,omitempty" jsonschema:"the most to list" default:"10" range:"1 100"`
}

// Search is the parameters of an action that searches.
type Search struct {
	Query string `json:"query" jsonschema:"what to search for" range:"1 200"`
	Page
}

func jsonName(field reflect.StructField) (name string, required bool) {
	name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
	return name, name != "" && options == ""
}

func schemaOf[P any]() *jsonschema.Schema {
	schema := core.SchemaOf[P]()
	for _, field := range reflect.VisibleFields(reflect.TypeFor[P]()) {
		if name, _ := jsonName(field); schema.Properties[name] != nil {
			narrow(schema.Properties[name], field.Tag)
		}
	}
	return schema
}

func narrow(property *jsonschema.Schema, tag reflect.StructTag) {
	isText := property.Type == "string"
	if value, ok := tag.Lookup("default"); ok {
		if property.Default = json.RawMessage(value); isText {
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
		panic(fmt.Sprintf("appkit: the range %q is not two numbers", bounds))
	}
	if isText {
		property.MinLength, property.MaxLength = &least, &most
	} else {
		property.Minimum, property.Maximum = new(float64(least)), new(float64(most))
	}
}

func refuseBlank(params any) error {
	value := reflect.ValueOf(params)
	for _, field := range reflect.VisibleFields(value.Type()) {
		name, required := jsonName(field)
		if required && field.Type.Kind() == reflect.String && strings.TrimSpace(value.FieldByIndex(field.Index).String()) == "" {
			return core.Errorf(core.Invalid, "%s is blank; give it some text", name)
		}
	}
	return nil
}
