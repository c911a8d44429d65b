package schema

import (
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// clientKeys are what clients add to a call for their own use: Gemini CLI,
// Cursor, Cline and n8n, in that order. So is any key that begins with "_".
var clientKeys = []string{"wait_for_previous", "random_string", "task_progress", "toolCallId"}

// exactInteger is a number whose digits no client has rounded or respelt.
var exactInteger = regexp.MustCompile(`^-?[0-9]{1,15}$`)

// maxAlternatives ends the search of a schema that refers to itself.
const maxAlternatives = 100

// Capabilities finds the parameters of a capability by name, or returns nil.
type Capabilities func(name string) *jsonschema.Schema

// Normalize rewrites a tool call's arguments as the schema has them, where a
// client or a model has plainly meant that:
//
//   - a number, a boolean, an array or an object that came as JSON text is decoded;
//   - a whole number or a boolean that stands for text becomes text;
//   - an optional parameter with an empty value that the schema refuses is left out;
//   - a client's own key is left out.
//
// In an object with a "capability" and its "params", such as a plan's step,
// those are normalised by that capability's schema. Whatever is ambiguous or
// misspelt stays as it is, for a [Checker] to refuse.
func Normalize(arguments json.RawMessage, schema *jsonschema.Schema, find Capabilities) json.RawMessage {
	value, err := decode(arguments)
	if err != nil {
		return arguments
	}
	normal, err := encode(normalizeParams(value, schema, find))
	if err != nil {
		return arguments
	}
	return normal
}

func normalizeParams(value any, declared *jsonschema.Schema, find Capabilities) any {
	text, isText := value.(string)
	list, isList := value.([]any) // as PHP and Lua write an empty object
	if value == nil || isText && strings.TrimSpace(text) == "" || isList && len(list) == 0 {
		return map[string]any{}
	}
	var root jsonschema.Schema
	if declared != nil {
		root = *declared
	}
	root.Type, root.Types = "object", nil
	value = normalizer{&root, find}.value(&root, value)
	if object, ok := value.(map[string]any); ok && declared != nil {
		dropChatTrigger(object, &root)
		maps.DeleteFunc(object, func(key string, _ any) bool {
			return root.Properties[key] == nil && (slices.Contains(clientKeys, key) || strings.HasPrefix(key, "_") && !isOpen(&root))
		})
	}
	return value
}

// dropChatTrigger leaves out what n8n copies into a call from the chat message that started its workflow.
func dropChatTrigger(object map[string]any, s *jsonschema.Schema) {
	if object["toolCallId"] == nil {
		return
	}
	if object["action"] == "sendMessage" && !slices.Contains(s.Required, "action") {
		delete(object, "action")
	}
	for _, key := range []string{"sessionId", "chatInput"} {
		if s.Properties[key] == nil {
			delete(object, key)
		}
	}
}

// isOpen reports whether an object's schema takes keys that it does not list, as [NewChecker] reads it.
func isOpen(s *jsonschema.Schema) bool {
	if s.AdditionalProperties != nil {
		return s.AdditionalProperties.Not == nil
	}
	return len(s.Properties) == 0
}

type normalizer struct {
	root *jsonschema.Schema
	find Capabilities
}

func (n normalizer) value(s *jsonschema.Schema, value any) any {
	forms := n.forms(s)
	if !slices.ContainsFunc(forms, takes(value)) {
		if meant, ok := otherReading(value); ok && slices.ContainsFunc(forms, takes(meant)) {
			value = meant
		}
	}
	forms = slices.DeleteFunc(forms, func(form *jsonschema.Schema) bool { return !takes(value)(form) })
	if len(forms) != 1 { // of several shapes, none can be assumed
		return value
	}
	switch v := value.(type) {
	case []any:
		for i := range v {
			v[i] = n.value(forms[0].Items, v[i])
		}
	case map[string]any:
		n.object(forms[0], v)
	}
	return value
}

func (n normalizer) object(s *jsonschema.Schema, object map[string]any) {
	for key, value := range object {
		property := s.Properties[key]
		if property == nil {
			object[key] = n.value(s.AdditionalProperties, value)
			continue
		}
		object[key] = n.value(property, value)
		if !slices.Contains(s.Required, key) && n.isFiller(property, object[key]) {
			delete(object, key)
		}
	}
	name, _ := object["capability"].(string)
	if params, given := object["params"]; given && s.Properties["capability"] != nil && s.Properties["params"] != nil {
		object["params"] = normalizeParams(params, n.find(name), n.find)
	}
}

// isFiller reports whether a value is empty and cannot be meant, since its schema refuses it.
func (n normalizer) isFiller(s *jsonschema.Schema, value any) bool {
	empty := value == nil
	switch v := value.(type) {
	case string:
		empty = v == "" || v == "null"
	case json.Number:
		f, err := v.Float64()
		empty = err == nil && f == 0
		value = int64(0) // the validator would take a json.Number for a string
	case []any:
		empty = len(v) == 0
	case map[string]any:
		empty = len(v) == 0
	}
	return empty && !slices.ContainsFunc(n.forms(s), func(form *jsonschema.Schema) bool { return fits(form, value) })
}

// forms lists the plain schemas that s stands for, through its references and alternatives.
func (n normalizer) forms(s *jsonschema.Schema) (forms []*jsonschema.Schema) {
	queue := []*jsonschema.Schema{s}
	for i := 0; i < min(len(queue), maxAlternatives); i++ {
		switch s := queue[i]; {
		case s == nil:
			forms = append(forms, &jsonschema.Schema{})
		case s.Type == "" && s.Ref != "":
			name := s.Ref[strings.LastIndexByte(s.Ref, '/')+1:]
			queue = append(queue, cmp.Or(n.root.Defs[name], n.root.Definitions[name]))
		case s.Type == "" && len(s.AnyOf)+len(s.OneOf) > 0:
			queue = slices.Concat(queue, s.AnyOf, s.OneOf)
		case s.Type == "" && len(s.AllOf) == 1:
			queue = append(queue, s.AllOf[0])
		default:
			forms = append(forms, s)
		}
	}
	return forms
}

// takes returns a test of whether a schema allows values of that type.
func takes(value any) func(*jsonschema.Schema) bool {
	kind := family(typeOf(value))
	return func(s *jsonschema.Schema) bool {
		allowed := slices.Clone(s.Types)
		if s.Type != "" {
			allowed = append(allowed, s.Type)
		}
		for _, choice := range s.Enum {
			allowed = append(allowed, typeOf(choice))
		}
		return len(allowed) == 0 || slices.ContainsFunc(allowed, func(name string) bool { return family(name) == kind })
	}
}

func family(kind string) string {
	if kind == "integer" || kind == "decimal number" {
		return "number"
	}
	return kind
}

// otherReading is the one other value that this one could stand for.
func otherReading(value any) (meant any, ok bool) {
	switch v := value.(type) {
	case json.Number:
		return v.String(), exactInteger.MatchString(v.String())
	case bool:
		return strconv.FormatBool(v), true
	case string:
		if word := strings.ToLower(strings.TrimSpace(v)); word == "true" || word == "false" {
			return word == "true", true
		}
		meant, err := decode([]byte(v))
		return meant, err == nil
	}
	return nil, false
}
