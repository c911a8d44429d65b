package android

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/flow"
	"github.com/tapgate/tapgate/internal/base/otp"
)

// mask has the gate mask a text as one that may be typed. It fails if the policy denies typing.
func mask(call *core.Call, text string) error {
	typing := stepOf("type", typeParams{Text: text})
	return call.Validate(typing.name(), typing.Params)
}

// maskTyped tells the gate what will be typed, in each form in which the parameters hold it.
func maskTyped(call *core.Call, source flow.Source, text string) error {
	forms, files, written := []string{text}, slices.Collect(maps.Values(source.Files)), text
	for _, name := range slices.Sorted(maps.Keys(source.Env)) {
		if value := source.Env[name]; value != "" && strings.Contains(text, value) {
			forms, written = append(forms, value), strings.Replace(written, value, "", 1)
		}
	}
	inFiles := func(text string) bool {
		return slices.ContainsFunc(files, func(file string) bool { return strings.Contains(file, text) })
	}
	switch {
	case written == "", inFiles(text):
	case inFiles(written):
		forms = append(forms, written)
	default: // it is pieced together, or YAML spells it another way
		forms = append(forms, files...)
	}
	for _, form := range forms {
		if err := mask(call, form); err != nil {
			return err
		}
	}
	return nil
}

// maskPassed covers the passwords that a step hands to a capability or an app.
// Errors are let pass, since such a step is checked by its own rules.
func maskPassed(call *core.Call, source flow.Source, s *flow.Step) {
	var typing typeParams
	if s.Text == pluginName+".type" && json.Unmarshal(s.Params, &typing) == nil {
		_ = maskTyped(call, source, typing.Text)
	}
	if s.Command == flow.RunCapability && call.HasSecret(s.Text, s.Params) {
		for _, name := range s.Uses {
			_ = mask(call, source.Env[name])
		}
	}
	for _, extra := range s.Extras {
		if otp.NamesSecret(extra.Key) {
			_ = maskTyped(call, source, extra.Value)
		}
	}
}

// maskVariables covers the variables that are named as passwords, and those that the flow never reads.
func maskVariables(call *core.Call, given map[string]string, f *flow.Flow) {
	for name, value := range given {
		if _, read := f.Source.Env[name]; !read || otp.NamesSecret(name) {
			_ = mask(call, value) // masking needs no leave to type
		}
	}
}
