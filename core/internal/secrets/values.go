// Package secrets keeps one invariant: what is sealed or masked reaches no
// agent, log or screen.
package secrets

import (
	"bytes"
	"encoding/json"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tapgate/tapgate/core"
)

// Mask stands for a hidden value, whatever its length.
const Mask = "••••"

// Values is a set of values that must not be recorded or shown.
type Values []string

// InParams returns the values of the named parameters.
func InParams(names []string, params json.RawMessage) Values {
	var byName map[string]json.RawMessage
	if len(names) == 0 || json.Unmarshal(params, &byName) != nil {
		return nil
	}
	var values Values
	for _, name := range names {
		values = append(values, StringsIn(byName[name])...)
	}
	return values
}

func (h Values) Scrub(text string) string {
	for _, value := range h {
		// A password and the Enter after it are typed together, but may be shown apart.
		for part := range strings.FieldsFuncSeq(value, func(r rune) bool { return strings.ContainsRune(focusKeys, r) }) {
			for _, spelling := range spellings(part) {
				text = strings.ReplaceAll(text, spelling, Mask)
			}
		}
	}
	return text
}

var unescapeHTML = strings.NewReplacer(`\u003c`, "<", `\u003e`, ">", `\u0026`, "&")

// spellings are the ways in which a value shows: between JSON's or Go's quotes, or bare.
func spellings(value string) []string {
	inJSON, _ := json.Marshal(value) // a string always encodes
	inside := func(quoted string) string { return quoted[1 : len(quoted)-1] }
	return slices.Compact([]string{inside(string(inJSON)), unescapeHTML.Replace(inside(string(inJSON))), inside(strconv.Quote(value)), value})
}

func (h Values) ScrubAll(texts []string) []string {
	scrubbed := slices.Clone(texts)
	for i, text := range texts {
		scrubbed[i] = h.Scrub(text)
	}
	return scrubbed
}

// ScrubRequest scrubs all that a request says in an agent's words, and reports whether that changed it.
func (h Values) ScrubRequest(req *core.Request) bool {
	was := *req
	req.Params, req.Details = h.ScrubJSON(req.Params), h.ScrubAll(req.Details)
	req.Proposed, req.Inputs = h.ScrubJSON(req.Proposed), h.ScrubAll(req.Inputs)
	req.Summary, req.Reason = h.Scrub(req.Summary), h.Scrub(req.Reason)
	return !reflect.DeepEqual(was, *req)
}

// jsonString matches a string in valid JSON, with the colon after it if it is a key.
var jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"(?:\s*:)?`)

// ScrubJSON scrubs the string values of a document, and leaves the rest byte for byte.
func (h Values) ScrubJSON(data json.RawMessage) json.RawMessage {
	if len(h) == 0 {
		return data
	}
	return jsonString.ReplaceAllFunc(data, func(literal []byte) []byte {
		var text string
		if json.Unmarshal(literal, &text) != nil || h.Scrub(text) == text {
			return literal
		}
		scrubbed, _ := json.Marshal(h.Scrub(text)) // a string always encodes
		return scrubbed
	})
}

// StringsIn returns every string value in a JSON document.
func StringsIn(data json.RawMessage) []string {
	var document any
	_ = json.Unmarshal(data, &document) // what is not JSON holds no strings
	var found []string
	var walk func(any)
	walk = func(v any) {
		switch v := v.(type) {
		case string:
			found = append(found, v)
		case []any:
			for _, item := range v {
				walk(item)
			}
		case map[string]any:
			for _, item := range v {
				walk(item)
			}
		}
	}
	walk(document)
	return found
}

func IsMasked(params json.RawMessage) bool { return bytes.Contains(params, []byte(Mask)) }

// scrubbedError still matches its cause in errors.Is, but does not give its words away.
type scrubbedError struct {
	message string
	cause   error
}

func (e scrubbedError) Error() string { return e.message }
func (e scrubbedError) Unwrap() error { return e.cause }

func (h Values) ScrubError(err error) error {
	if err == nil || h.Scrub(err.Error()) == err.Error() {
		return err
	}
	return scrubbedError{h.Scrub(err.Error()), err}
}
