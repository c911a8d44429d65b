package explore

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/tapgate/tapgate/internal/base/flow"
	"github.com/tapgate/tapgate/internal/base/otp"
	"github.com/tapgate/tapgate/tui/internal/keys"
	"github.com/tapgate/tapgate/tui/internal/widget"
)

// macros is the data of android.macro's list.
type macros struct {
	Macros []macro
}

type macro struct {
	Name, Description, Problem string
	Steps                      int
	Needs                      []string
}

func (s *Screen) chooseMacro() {
	act := s.onThisPhone()
	fetch(s, android("macro", params{Action: "list"}), func(list macros) {
		if len(list.Macros) == 0 {
			s.env.Toast("There is no macro yet. " + s.env.Keys.Key(keys.Record) + " records one.")
			return
		}
		picker := &widget.Picker{Title: "Replay on " + s.env.State.DeviceName(s.device.ID)}
		for _, m := range list.Macros {
			picker.Choices = append(picker.Choices, widget.Choice{
				Label: m.Name, Detail: cmp.Or(m.Problem, m.Description), Tag: widget.Count(m.Steps, "step"),
				Pick: func() {
					s.askVariables(m, func(env []string) {
						act(android("macro", params{Action: "run", Name: m.Name, Env: env}).recordedAs(flow.Step{Command: flow.RunFlow}))
					})
				},
			})
		}
		s.env.Open(picker)
	})
}

func (s *Screen) askVariables(m macro, run func(env []string)) {
	if len(m.Needs) == 0 {
		run(nil)
		return
	}
	schema := &jsonschema.Schema{Required: m.Needs, Properties: map[string]*jsonschema.Schema{}}
	for _, name := range m.Needs {
		schema.Properties[name] = &jsonschema.Schema{Type: "string"}
	}
	secret := slices.DeleteFunc(slices.Clone(m.Needs), func(name string) bool { return !otp.NamesSecret(name) })
	s.env.Open(&widget.Form{Title: m.Name, Submit: "Replay", Schema: schema, Secret: secret, OnSubmit: func(p json.RawMessage) {
		var values map[string]string
		_ = json.Unmarshal(p, &values) // the form's fields are all text
		var env []string
		for _, name := range m.Needs {
			env = append(env, name+"="+values[name])
		}
		run(env)
	}})
}
