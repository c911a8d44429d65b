package manifest

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/tapgate/tapgate/internal/base/otp"
	"github.com/tapgate/tapgate/internal/base/printable"
)

const (
	longestSummary = 300 // bytes, before the values are filled in
	// mask stands for a secret's value.
	mask = "••••"
)

func (t Tool) checkSummary(schema *jsonschema.Schema) error {
	switch {
	case len(t.Summary) > longestSummary:
		return fmt.Errorf("its summary is longer than %d bytes; the rest belongs in its description", longestSummary)
	case printable.Line(t.Summary) != t.Summary:
		return errors.New("its summary has a line break or an invisible character; write it as one plain line")
	}
	for _, match := range placeholder.FindAllStringSubmatch(t.Summary, -1) {
		if schema == nil || schema.Properties[match[1]] == nil {
			return fmt.Errorf("its summary uses %s, which is not among its parameters", match[0])
		}
	}
	return nil
}

// Summarize words a call for the operator, or returns "" if the tool has no
// summary. Every parameter is in it: those that the summary leaves out follow
// it by name. No value can close the quotes around it.
func (t Tool) Summarize(params json.RawMessage) string {
	var values map[string]json.RawMessage
	if strings.TrimSpace(t.Summary) == "" || json.Unmarshal(params, &values) != nil {
		return ""
	}
	var b strings.Builder
	unnamed, end := maps.Clone(values), 0
	for _, at := range placeholder.FindAllStringSubmatchIndex(t.Summary, -1) {
		name := t.Summary[at[2]:at[3]]
		words := t.word(name, values[name])
		inQuotes, isText := strings.Count(t.Summary[:at[0]], `"`)%2 == 1, words[0] == '"'
		if inQuotes && !isText {
			words = strconv.Quote(words) // a list has quotes of its own
		}
		// A password keeps its quotes, by which the gate finds it to mask it.
		if inQuotes || isText && !otp.NamesSecret(name) && t.readsAsAName(words[1:len(words)-1]) {
			words = words[1 : len(words)-1]
		}
		b.WriteString(t.Summary[end:at[0]] + words)
		end = at[1]
		delete(unnamed, name)
	}
	b.WriteString(t.Summary[end:])
	joint := ", with "
	for _, name := range slices.Sorted(maps.Keys(unnamed)) {
		label := name
		if !actionName.MatchString(name) { // an action with no schema takes any key
			label = strconv.Quote(name)
		}
		fmt.Fprintf(&b, "%s%s=%s", joint, label, t.word(name, values[name]))
		joint = ", "
	}
	return printable.Line(strings.TrimSpace(b.String()))
}

// word is text in quotes, and any other value as JSON.
func (t Tool) word(name string, value json.RawMessage) string {
	switch {
	case value == nil:
		return "(none)"
	case slices.Contains(t.Secret, name):
		return mask
	case value[0] == '"':
		return strconv.Quote(Plain(value))
	}
	return string(value)
}

var shortName = regexp.MustCompile(`^[\pL\pM\pN+@._-]+( [\pL\pM\pN+@._-]+){0,2}$`)

// readsAsAName reports whether a text can go without quotes, and not pass for a part of the sentence.
func (t Tool) readsAsAName(text string) bool {
	sentence := strings.Fields(fold(t.Summary))
	return shortName.MatchString(text) && !slices.ContainsFunc(strings.Fields(fold(text)), func(word string) bool { return slices.Contains(sentence, word) })
}
