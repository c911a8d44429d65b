package request

import (
	"slices"
	"strings"

	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/tui/internal/page"
	"github.com/tapgate/tapgate/tui/internal/widget"
)

// GenericPrefix begins the name of each generic tool.
const GenericPrefix = "android."

// Capabilities lists what the running plugins can do, with the generic tools last.
func Capabilities(plugins []door.Plugin) []door.Capability {
	var apps, generic []door.Capability
	for _, p := range plugins {
		switch {
		case !p.Enabled || p.Error != "":
		case p.Name+"." == GenericPrefix:
			generic = p.Capabilities
		default:
			apps = append(apps, p.Capabilities...)
		}
	}
	return append(apps, generic...)
}

// Pick asks which capability to run on a phone, and then for its parameters.
func Pick(env *page.Env, device string, all []door.Capability) {
	env.Open(&widget.Picker{Title: "Run a capability", Choices: Choices(all, func(c door.Capability) { Form(env, device, c) })})
}

// Choices offers capabilities to a search.
func Choices(all []door.Capability, pick func(door.Capability)) []widget.Choice {
	choices := make([]widget.Choice, len(all))
	for i, c := range all {
		words := slices.Concat(c.Similes, c.Keywords)
		for _, example := range c.Examples {
			words = append(words, example.Goal)
		}
		choices[i] = widget.Choice{Label: c.Name, Detail: c.Description, Keywords: strings.Join(words, " "), Pick: func() { pick(c) }}
	}
	return choices
}

// Params are those of the capabilities that Explore and Calibrate run.
type Params struct {
	Selector    string   `json:"selector,omitempty"`
	Point       string   `json:"point,omitempty"`
	To          string   `json:"to,omitempty"`
	X           *int     `json:"x,omitempty"`
	Y           *int     `json:"y,omitempty"`
	LongPressMS int      `json:"long_press_ms,omitempty"`
	Text        string   `json:"text,omitempty"`
	Key         string   `json:"key,omitempty"`
	Direction   string   `json:"direction,omitempty"`
	Action      string   `json:"action,omitempty"`
	Package     string   `json:"package,omitempty"`
	What        string   `json:"what,omitempty"`
	Name        string   `json:"name,omitempty"`
	Macro       string   `json:"macro,omitempty"`
	Env         []string `json:"env,omitempty"`
	Overwrite   bool     `json:"overwrite,omitempty"`
}
