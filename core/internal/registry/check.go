package registry

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

const (
	maxParams   = 1 << 20 // bytes
	maxProblems = 5       // named in one error
)

// A checker holds parameters or settings to an object schema.
type checker struct {
	schema   *jsonschema.Schema
	resolved *jsonschema.Resolved
	noun     string // what a key is called
}

func anyObject() *jsonschema.Schema { return &jsonschema.Schema{Type: "object"} }

// newChecker takes nil to mean no keys at all. A schema that lists its keys
// allows no others unless it says so: a misspelt key must not pass for an absent one.
func newChecker(declared *jsonschema.Schema, noun string) (*checker, error) {
	schema := declared.CloneSchemas()
	if schema == nil {
		schema = anyObject()
	}
	if schema.Type == "" && schema.Types == nil {
		schema.Type = "object"
	}
	if schema.Type != "object" {
		return nil, errors.New(`its type must be "object"`)
	}
	if (declared == nil || len(schema.Properties) > 0) && schema.AdditionalProperties == nil {
		schema.AdditionalProperties = &jsonschema.Schema{Not: &jsonschema.Schema{}}
	}
	resolved, err := schema.Resolve(&jsonschema.ResolveOptions{ValidateDefaults: true})
	return &checker{schema: schema, resolved: resolved, noun: noun}, err
}

// check fills in defaults and returns canonical JSON. If values may be secret, its errors quote none.
func (c *checker) check(values map[string]any, secret bool) (json.RawMessage, error) {
	for name, value := range values {
		// Models and YAML both write null for a key that is left out.
		if property := c.schema.Properties[name]; value == nil && property != nil && !fits(property, nil) {
			delete(values, name)
		}
	}
	err := c.resolved.ApplyDefaults(&values)
	if err == nil {
		err = c.resolved.Validate(values)
	}
	if err != nil {
		problems := c.problemsOfObject("", c.schema, values)
		switch {
		case len(problems) > 0:
			return nil, errors.New(strings.Join(problems[:min(len(problems), maxProblems)], "; "))
		case secret:
			return nil, fmt.Errorf("the %ss do not fit their schema", c.noun)
		}
		return nil, fmt.Errorf("the %ss do not fit their schema: %.300s", c.noun, err.Error())
	}
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err = encoder.Encode(values)
	return bytes.TrimSpace(out.Bytes()), err
}

// decodeObject reads a JSON object, keeping integers exact. Nothing, or null, is an empty one.
func decodeObject(data json.RawMessage) (map[string]any, error) {
	if len(data) > maxParams {
		return nil, fmt.Errorf("the JSON is %d bytes, and the limit is %d", len(data), maxParams)
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var value any
	if err := decoder.Decode(&value); err != nil && !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("expected a JSON object: %w", err)
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return nil, errors.New("expected one JSON object, and more follows it")
	}
	if value == nil {
		return map[string]any{}, nil
	}
	object, ok := withNumbers(value).(map[string]any)
	if !ok {
		return nil, fmt.Errorf("expected a JSON object, not %s", withArticle(typeOf(value)))
	}
	return object, nil
}

// withNumbers replaces each json.Number, which the validator would take for a string.
func withNumbers(value any) any {
	switch v := value.(type) {
	case json.Number:
		if n, err := v.Int64(); err == nil {
			return n
		}
		f, _ := v.Float64() // out of range is an infinity, which cannot be encoded again
		return f
	case []any:
		for i := range v {
			v[i] = withNumbers(v[i])
		}
	case map[string]any:
		for key := range v {
			v[key] = withNumbers(v[key])
		}
	}
	return value
}
