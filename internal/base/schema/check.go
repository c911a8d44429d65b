// Package schema holds JSON values to a JSON Schema, and says in plain words why one does not fit.
package schema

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

// A Checker holds parameters or settings to an object schema.
type Checker struct {
	Schema   *jsonschema.Schema
	resolved *jsonschema.Resolved
	noun     string // what a key is called
}

// NewChecker takes nil to mean no keys at all. A schema that lists its keys
// allows no others unless it says so: a misspelt key must not pass for an absent one.
func NewChecker(declared *jsonschema.Schema, noun string) (*Checker, error) {
	schema := declared.CloneSchemas()
	if schema == nil {
		schema = &jsonschema.Schema{Type: "object"}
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
	return &Checker{Schema: schema, resolved: resolved, noun: noun}, err
}

// CheckJSON is [Checker.Check] for an object that is yet to be read.
func (c *Checker) CheckJSON(data json.RawMessage, secret bool) (json.RawMessage, error) {
	values, err := DecodeObject(data)
	if err != nil {
		return nil, err
	}
	return c.Check(values, secret)
}

// Check fills in defaults and returns canonical JSON. If values may be secret, its errors quote none.
func (c *Checker) Check(values map[string]any, secret bool) (json.RawMessage, error) {
	for name, value := range values {
		// Models and YAML both write null for a key that is left out.
		if property := c.Schema.Properties[name]; value == nil && property != nil && !fits(property, nil) {
			delete(values, name)
		}
	}
	err := c.resolved.ApplyDefaults(&values)
	if err == nil {
		err = c.resolved.Validate(values)
	}
	if err != nil {
		problems := complaint{c.noun, secret}.problemsOfObject("", c.Schema, values)
		switch {
		case len(problems) > 0:
			return nil, errors.New(strings.Join(problems[:min(len(problems), maxProblems)], "; "))
		case secret:
			return nil, fmt.Errorf("the %ss do not fit their schema", c.noun)
		}
		return nil, fmt.Errorf("the %ss do not fit their schema: %.300s", c.noun, err.Error())
	}
	return encode(values)
}

func encode(value any) (json.RawMessage, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSpace(out.Bytes()), err
}

// DecodeObject reads a JSON object, keeping integers exact. Nothing, or null, is an empty one.
func DecodeObject(data json.RawMessage) (map[string]any, error) {
	if len(data) > maxParams {
		return nil, fmt.Errorf("the JSON is %d bytes, and the limit is %d", len(data), maxParams)
	}
	value, err := decode(data)
	if err != nil {
		return nil, err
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

// decode reads one value, with its numbers as [json.Number]. Nothing at all is null.
func decode(data []byte) (value any, err error) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil && !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("expected a JSON object: %w", err)
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return nil, errors.New("expected one JSON object, and more follows it")
	}
	return value, nil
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
