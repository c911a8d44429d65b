package schema

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/tapgate/tapgate/internal/base/typo"
)

// complaint only puts the validator's refusal into words that name the key and
// what is allowed. It quotes no value but a wrong choice, and none that may be secret.
type complaint struct {
	noun   string
	secret bool
}

func (c complaint) problems(path string, schema *jsonschema.Schema, value any) []string {
	if schema == nil || fits(schema, value) {
		return nil
	}
	var problems []string
	switch v := value.(type) {
	case map[string]any:
		problems = c.problemsOfObject(path+".", schema, v)
	case []any:
		for i := 0; i < len(v) && len(problems) == 0; i++ {
			problems = c.problems(fmt.Sprintf("%s[%d]", path, i), schema.Items, v[i])
		}
	}
	if len(problems) > 0 {
		return problems
	}
	problem := fmt.Sprintf("%s %q must be %s", c.noun, path, allowed(schema))
	if got := typeOf(value); schema.Type != "" && !fits(&jsonschema.Schema{Type: schema.Type}, value) {
		problem += ", not " + withArticle(got)
		if (schema.Type == "array" || schema.Type == "object") && isBrokenJSON(value) {
			problem += " of broken JSON"
		}
	} else if text, ok := value.(string); ok && len(schema.Enum) > 0 && !c.secret {
		problem += fmt.Sprintf(", not %.40q", text)
	}
	return []string{problem}
}

func isBrokenJSON(value any) bool {
	text, _ := value.(string)
	return strings.IndexAny(strings.TrimSpace(text), "[{") == 0 && !json.Valid([]byte(text))
}

func (c complaint) problemsOfObject(prefix string, schema *jsonschema.Schema, object map[string]any) []string {
	var problems []string
	known := slices.Sorted(maps.Keys(schema.Properties))
	for _, name := range slices.Sorted(maps.Keys(object)) {
		switch property, other := schema.Properties[name], schema.AdditionalProperties; {
		case len(problems) >= maxProblems:
			return problems
		case property != nil:
			problems = append(problems, c.problems(prefix+name, property, object[name])...)
		case other != nil && other.Not != nil:
			problems = append(problems, fmt.Sprintf("there is no %s %.100q%s", c.noun, prefix+name, choices(name, known)))
		default:
			problems = append(problems, c.problems(prefix+name, other, object[name])...)
		}
	}
	for _, name := range schema.Required {
		if _, ok := object[name]; !ok {
			problems = append(problems, fmt.Sprintf("%s %q is required: %s", c.noun, prefix+name, allowed(schema.Properties[name])))
		}
	}
	return problems
}

func choices(name string, known []string) string {
	if len(known) == 0 {
		return " (it takes none)"
	}
	if near := typo.Nearest(name, known); len(near) > 0 {
		return fmt.Sprintf(" (did you mean %q?)", near[0])
	}
	return " (it takes " + strings.Join(known, ", ") + ")"
}

// fits gives a part that cannot be checked alone, such as a reference, the benefit of the doubt.
func fits(schema *jsonschema.Schema, value any) bool {
	resolved, err := schema.Resolve(nil)
	return err != nil || resolved.Validate(value) == nil
}

// allowed describes the values of a schema.
func allowed(s *jsonschema.Schema) string {
	if s == nil {
		return "any value"
	}
	if len(s.Enum) > 0 {
		values := make([]string, len(s.Enum))
		for i, value := range s.Enum {
			text, _ := json.Marshal(value) // the schema was marshalled when it loaded
			values[i] = string(text)
		}
		return "one of " + strings.Join(values, ", ")
	}
	text := "a value that fits its schema"
	if s.Type != "" {
		text = withArticle(s.Type)
	} else if len(s.Types) > 0 {
		text = withArticle(strings.Join(s.Types, " or "))
	}
	text += bounds(s.Minimum, s.Maximum, "") + bounds(s.MinLength, s.MaxLength, " characters") + bounds(s.MinItems, s.MaxItems, " items")
	if s.ExclusiveMinimum != nil {
		text += fmt.Sprint(" above ", *s.ExclusiveMinimum)
	}
	if s.ExclusiveMaximum != nil {
		text += fmt.Sprint(" below ", *s.ExclusiveMaximum)
	}
	if s.Pattern != "" {
		text += " that matches " + s.Pattern
	}
	if s.UniqueItems {
		text += " with no repeats"
	}
	return text
}

func bounds[N int | float64](least, most *N, unit string) string {
	plain := func(n *N) []byte {
		text, _ := json.Marshal(*n) // no exponent, unlike %v
		return text
	}
	switch {
	case least != nil && most != nil:
		return fmt.Sprintf(" of %s to %s%s", plain(least), plain(most), unit)
	case least != nil:
		return fmt.Sprintf(" of %s or more%s", plain(least), unit)
	case most != nil:
		return fmt.Sprintf(" of at most %s%s", plain(most), unit)
	}
	return ""
}

func typeOf(value any) string {
	switch value.(type) {
	case nil:
		return "null"
	case bool:
		return "boolean"
	case string:
		return "string"
	case []any:
		return "array"
	case map[string]any:
		return "object"
	case float64:
		return "decimal number"
	}
	return "number"
}

func withArticle(kind string) string {
	switch {
	case kind == "null":
		return kind
	case strings.IndexAny(kind, "aeiou") == 0:
		return "an " + kind
	}
	return "a " + kind
}
