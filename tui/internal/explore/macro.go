package explore

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/tapgate/tapgate/internal/base/flow"
	"github.com/tapgate/tapgate/internal/base/otp"
	"github.com/tapgate/tapgate/tui/internal/keys"
	"github.com/tapgate/tapgate/tui/internal/request"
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

func (d *driver) chooseMacro() {
	act := d.onThisPhone()
	fetch(d, android("macro", request.Params{Action: "list"}), func(list macros) {
		if len(list.Macros) == 0 {
			d.env.Toast("There is no macro yet. " + d.env.Keys.Key(keys.Record) + " records one.")
			return
		}
		picker := &widget.Picker{Title: "Replay on " + d.env.State.DeviceName(d.device.ID)}
		for _, m := range list.Macros {
			picker.Choices = append(picker.Choices, widget.Choice{
				Label: m.Name, Detail: cmp.Or(m.Problem, m.Description), Tag: widget.Count(m.Steps, "step"),
				Pick: func() {
					d.askVariables(m, func(env []string) {
						act(android("macro", request.Params{Action: "run", Name: m.Name, Env: env}).recordedAs(flow.Step{Command: flow.RunFlow}))
					})
				},
			})
		}
		d.env.Open(picker)
	})
}

func (d *driver) askVariables(m macro, run func(env []string)) {
	if len(m.Needs) == 0 {
		run(nil)
		return
	}
	schema := &jsonschema.Schema{Required: m.Needs, Properties: map[string]*jsonschema.Schema{}}
	for _, name := range m.Needs {
		schema.Properties[name] = &jsonschema.Schema{Type: "string"}
	}
	secret := slices.DeleteFunc(slices.Clone(m.Needs), func(name string) bool { return !otp.NamesSecret(name) })
	d.env.Open(&widget.Form{Title: m.Name, Submit: "Replay", Schema: schema, Secret: secret, OnSubmit: func(p json.RawMessage) {
		var values map[string]string
		_ = json.Unmarshal(p, &values) // the form's fields are all text
		var env []string
		for _, name := range m.Needs {
			env = append(env, name+"="+values[name])
		}
		run(env)
	}})
}
