package secrets

import (
	"encoding/json"
	"reflect"
	"regexp"
	"slices"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/otp"
)

// jsonString matches a string in valid JSON, with the colon after it if it is a key.
var jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"(?:\s*:)?`)

// mapStrings changes the string values of a document, in order, and leaves the rest byte for byte.
func mapStrings(data json.RawMessage, f func(string) string) json.RawMessage {
	return jsonString.ReplaceAllFunc(data, func(literal []byte) []byte {
		var text string
		if json.Unmarshal(literal, &text) != nil {
			return literal
		}
		if changed := f(text); changed != text {
			literal, _ = json.Marshal(changed) // a string always encodes
		}
		return literal
	})
}

// StringsIn returns every string value in a JSON document, in order.
func StringsIn(data json.RawMessage) (found []string) {
	mapStrings(data, func(text string) string {
		found = append(found, text)
		return text
	})
	return found
}

// stringsUnder returns the string values of a key at any depth, and their places in [StringsIn].
func stringsUnder(key string, data json.RawMessage) (places []int, found []string) {
	var before []byte
	place := 0
	for _, literal := range jsonString.FindAll(data, -1) {
		var text string
		if json.Unmarshal(literal, &text) == nil {
			if string(before) == `"`+key+`":` {
				places, found = append(places, place), append(found, text)
			}
			place++
		}
		before = literal
	}
	return places, found
}

// ScrubJSON scrubs the string values of parameters.
func (h Values) ScrubJSON(params json.RawMessage) json.RawMessage {
	return mapStrings(params, h.scrubAgentsWords)
}

// scrubAgentsWords is Scrub for what an agent wrote, where typed text need not stand in quotes.
func (h Values) scrubAgentsWords(text string) string { return otp.Hide(h.mask(text, unplaced)) }

// named returns the strings under some keys of a document, at any depth.
func named(keys []string, data json.RawMessage) (found []string) {
	var document any
	if len(keys) == 0 || json.Unmarshal(data, &document) != nil {
		return nil
	}
	var walk func(v any, wanted bool)
	walk = func(v any, wanted bool) {
		switch v := v.(type) {
		case string:
			if wanted {
				found = append(found, v)
			}
		case []any:
			for _, item := range v {
				walk(item, wanted)
			}
		case map[string]any:
			for key, item := range v {
				walk(item, wanted || slices.Contains(keys, key))
			}
		}
	}
	walk(document, false)
	return found
}

// WithoutCodes returns data itself, or a copy of the same type with its one-time codes masked.
func WithoutCodes(data any) any {
	encoded, err := json.Marshal(data)
	if err != nil {
		return data // no channel can pass it on
	}
	result := core.Result{Data: json.RawMessage(encoded)}
	if len(Values{}.ScrubResult(&result, nil)) == 0 {
		return data
	}
	masked := reflect.New(reflect.TypeOf(data))
	if result.Decode(masked.Interface()) != nil {
		return result.Data
	}
	return masked.Elem().Interface()
}
