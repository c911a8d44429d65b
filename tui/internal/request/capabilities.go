package request

import (
	"context"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/tui/internal/page"
	"github.com/tapgate/tapgate/tui/internal/widget"
)

// GenericPrefix begins the name of each generic tool.
const GenericPrefix = "android."

// Capabilities fetches what the running plugins can do, with the generic tools last.
func Capabilities(env *page.Env, done func([]door.Capability)) {
	page.Do(env, func(ctx context.Context) ([]door.Plugin, error) {
		return env.Operator.Plugins(ctx, door.PluginQuery{})
	}, func(plugins []door.Plugin, err error) {
		if err != nil {
			env.Fail(err)
			return
		}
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
		done(append(apps, generic...))
	})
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

// Report tells the person how their own request ended.
func Report(env *page.Env, r core.Request, err error) {
	result := Result(&r)
	switch {
	case err != nil:
		env.Fail(err)
	case len(result) == 0 || env.Covered():
		env.Toast("Done: " + r.Summary)
	default:
		env.Open(&widget.Confirm{Title: r.Summary, Text: result})
	}
}
