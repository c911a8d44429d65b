package appkit

import (
	"reflect"
	"strings"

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

func refuseBlank(params any) error {
	value := reflect.ValueOf(params)
	for _, field := range reflect.VisibleFields(value.Type()) {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		required := name != "" && options == ""
		if required && field.Type.Kind() == reflect.String && strings.TrimSpace(value.FieldByIndex(field.Index).String()) == "" {
			return core.Errorf(core.Invalid, "%s is blank; give it some text", name)
		}
	}
	return nil
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Tidy returns a message as an app would send it: with plain line ends, and no space around it.
func Tidy(text string) string { return strings.TrimSpace(lineEnds.Replace(text)) }
