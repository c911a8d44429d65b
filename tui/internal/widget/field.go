package widget

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// field is one property of a [Form].
type field struct {
	name     string
	schema   *jsonschema.Schema
	required bool
	in       area
	// kept is the value that it started with, until it is edited.
	kept json.RawMessage
	// quoted text is edited as JSON, because it has characters that cannot be typed.
	quoted bool
}

func newField(name string, schema *jsonschema.Schema, required bool, value json.RawMessage) *field {
	f := &field{name: name, schema: schema, required: required, kept: value}
	hint := strings.Join(f.options(), " | ")
	if schema.Default != nil {
		hint = strings.TrimSpace(hint + " (default " + string(schema.Default) + ")")
	}
	f.in.input = newInput(string(value), hint)
	var text string
	if f.is("string") && json.Unmarshal(value, &text) == nil {
		f.setText(text)
	}
	return f
}

func (f *field) setText(text string) {
	f.quoted = f.is("string") && !holdable(text)
	if f.quoted {
		encoded, _ := json.Marshal(text) // a string always can be
		text = string(encoded)
	}
	f.in.setText(text)
}

// plainText is what an editor is given: the text itself, even where the field quotes it.
func (f *field) plainText() string {
	text := f.in.text()
	if f.quoted {
		_ = json.Unmarshal([]byte(text), &text) // half-edited JSON goes as it stands
	}
	return text
}

// free reports whether the field takes any text, and so suits an editor.
func (f *field) free() bool {
	return !f.in.masked && len(f.options()) == 0 && !f.is("integer") && !f.is("number")
}

func (f *field) is(kind string) bool {
	return f.schema.Type == kind || slices.Contains(f.schema.Types, kind)
}

// options lists the values that the arrow keys go through.
func (f *field) options() []string {
	if f.is("boolean") {
		return []string{"true", "false"}
	}
	var options []string
	for _, value := range f.schema.Enum {
		options = append(options, fmt.Sprint(value))
	}
	return options
}

func (f *field) cycle(step int) {
	options := append(f.options(), "")
	i := slices.Index(options, f.in.Value())
	f.in.SetValue(options[(i+step+len(options))%len(options)])
	f.in.CursorEnd()
	f.kept = nil
}

// value returns the field as JSON, or nil if it is left out.
func (f *field) value() (json.RawMessage, error) {
	text := f.in.text()
	if !f.is("string") {
		text = strings.TrimSpace(text)
	}
	if i := slices.IndexFunc(f.options(), func(o string) bool { return strings.EqualFold(o, strings.TrimSpace(text)) }); i >= 0 {
		text = f.options()[i]
	}
	untyped := f.schema.Type == "" && len(f.schema.Types) == 0
	switch {
	case f.kept != nil:
		return f.kept, nil
	case text == "" && f.required:
		return nil, fmt.Errorf("%s is required", f.name)
	case text == "":
		return nil, nil
	case f.is("string") && !f.quoted, untyped && !json.Valid([]byte(text)):
		return json.Marshal(text)
	case !json.Valid([]byte(text)):
		return nil, fmt.Errorf("%s must be %s", f.name, f.expects())
	}
	return json.RawMessage(text), nil
}

func (f *field) expects() string {
	switch {
	case f.quoted:
		return `text in double quotes, with \n for a new line`
	case f.is("boolean"):
		return "true or false"
	case f.is("integer"):
		return "a whole number"
	case f.is("number"):
		return "a number, such as 1.5"
	case f.is("array"):
		return `a JSON list, such as ["a", "b"]`
	case f.is("object"):
		return `a JSON object, such as {"name": "value"}`
	}
	return "text"
}
