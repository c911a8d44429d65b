package manifest

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var placeholder = regexp.MustCompile(`\{([A-Za-z_][\w-]*)\}`)

// checkCommand refuses a mapping under which a parameter could choose an option.
func (t Tool) checkCommand() error {
	schema, err := t.Schema()
	switch {
	case placeholder.MatchString(t.Command):
		return fmt.Errorf("the command of %s holds a parameter: move it to args", t.Name)
	case err != nil:
		return nil //nolint:nilerr // CheckTools reports it
	}
	for _, group := range t.Args {
		for _, word := range group {
			for _, at := range placeholder.FindAllStringSubmatchIndex(word, -1) {
				name := word[at[2]:at[3]]
				if schema == nil || schema.Properties[name] == nil {
					return fmt.Errorf("the args of %s use {%s}, which is not among its parameters", t.Name, name)
				}
				option := strings.HasPrefix(word, "-")
				if option && !strings.Contains(word[:at[0]], "=") {
					return fmt.Errorf("in %s, %q would let a parameter name an option: write \"--option={%s}\"", t.Name, word, name)
				}
				always := slices.Contains(schema.Required, name) || schema.Properties[name].Default != nil
				if !always && !option && len(group) == 1 && !slices.Equal(group, t.Args[len(t.Args)-1]) {
					return fmt.Errorf("in %s, leaving out {%s} would shift the arguments after it: require it, put it last, or group it as [\"--option\", \"{%[2]s}\"]", t.Name, name)
				}
			}
		}
	}
	return t.checkShorthand(schema)
}

// Argv returns the arguments for a call. A value never adds an argument, except
// as an item of a list, and never starts one with "-" unless "--" precedes it.
// A group that uses an absent parameter is left out.
func (t Tool) Argv(params json.RawMessage) ([]string, error) {
	var values map[string]json.RawMessage
	if err := json.Unmarshal(params, &values); err != nil {
		return nil, err
	}
	argv := strings.Fields(t.Command)
	optionsEnded := slices.Contains(argv, "--")
	for _, group := range t.Args {
		if slices.ContainsFunc(group, func(word string) bool { return usesAbsent(word, values) }) {
			continue
		}
		for _, word := range group {
			for _, arg := range fill(word, values) {
				switch {
				case strings.ContainsRune(arg, 0):
					return nil, fmt.Errorf("%s holds a NUL character, which no argument can", word)
				case strings.HasPrefix(arg, "-") && !strings.HasPrefix(word, "-") && !optionsEnded:
					return nil, fmt.Errorf(`%s starts with "-", so the program would take it for an option; give a value that does not`, word)
				}
				argv = append(argv, arg)
			}
			optionsEnded = optionsEnded || word == "--"
		}
	}
	return argv, nil
}

func usesAbsent(word string, values map[string]json.RawMessage) bool {
	return slices.ContainsFunc(placeholder.FindAllStringSubmatch(word, -1), func(match []string) bool {
		return values[match[1]] == nil || string(values[match[1]]) == "null"
	})
}

// fill gives one argument, or one for each item if word is only a list's placeholder.
func fill(word string, values map[string]json.RawMessage) (args []string) {
	valueOf := func(match string) json.RawMessage { return values[match[1:len(match)-1]] }
	var items []json.RawMessage
	if word != "" && placeholder.FindString(word) == word && json.Unmarshal(valueOf(word), &items) == nil {
		for _, item := range items {
			args = append(args, Plain(item))
		}
		return args
	}
	return []string{placeholder.ReplaceAllStringFunc(word, func(match string) string { return Plain(valueOf(match)) })}
}

// Plain is a string without its quotes, and any other value as JSON.
func Plain(value json.RawMessage) string {
	text := string(value)
	_ = json.Unmarshal(value, &text)
	return text
}
