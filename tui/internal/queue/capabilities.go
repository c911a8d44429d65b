package queue

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/tui/internal/canvas"
	"github.com/tapgate/tapgate/tui/internal/keys"
	"github.com/tapgate/tapgate/tui/internal/page"
	"github.com/tapgate/tapgate/tui/internal/request"
	"github.com/tapgate/tapgate/tui/internal/widget"
)

// A narrow panel leaves out the prefix that most capabilities share.
const (
	genericPrefix = "android."
	roomForPrefix = 26
)

// capabilities is what the running plugins can do, narrowed by a search.
type capabilities struct {
	all    []door.Capability
	list   widget.List[door.Capability]
	search string
	asked  int // only the last answer counts
}

func (cs *capabilities) load(env *page.Env) {
	cs.asked++
	asked := cs.asked
	page.Do(env, func(ctx context.Context) ([]door.Plugin, error) {
		return env.Operator.Plugins(ctx, door.PluginQuery{})
	}, func(plugins []door.Plugin, err error) {
		if err != nil {
			env.Fail(err)
		}
		if err != nil || asked != cs.asked {
			return
		}
		var apps, generic []door.Capability
		for _, p := range plugins {
			switch {
			case !p.Enabled || p.Error != "":
			case p.Name+"." == genericPrefix:
				generic = p.Capabilities
			default:
				apps = append(apps, p.Capabilities...)
			}
		}
		cs.all = append(apps, generic...)
		cs.relist()
	})
}

func (cs *capabilities) choices(pick func(door.Capability)) []widget.Choice {
	choices := make([]widget.Choice, len(cs.all))
	for i, c := range cs.all {
		words := slices.Concat(c.Similes, c.Keywords)
		for _, example := range c.Examples {
			words = append(words, example.Goal)
		}
		choices[i] = widget.Choice{Label: c.Name, Detail: c.Description, Keywords: strings.Join(words, " "), Pick: func() { pick(c) }}
	}
	return choices
}

func (cs *capabilities) relist() {
	var found []door.Capability
	for _, i := range widget.Search(cs.search, cs.choices(nil)) {
		found = append(found, cs.all[i])
	}
	cs.list.Set(found)
}

func (cs *capabilities) setSearch(search string) {
	cs.search = search
	cs.relist()
	cs.list.Move(-len(cs.all))
}

func (cs *capabilities) named(name string) door.Capability {
	if i := slices.IndexFunc(cs.all, func(c door.Capability) bool { return c.Name == name }); i >= 0 {
		return cs.all[i]
	}
	return door.Capability{Name: name}
}

// asks says when a capability needs a person, unless the policy says otherwise.
func asks(c door.Capability) (tag canvas.Span, when string) {
	switch {
	case c.RequiresApproval || c.Risk == core.Commit:
		return canvas.Danger.Text("ASK"), "every time"
	case c.Risk == core.Read && (c.Tool == nil || !c.Tool.MaxRisk.Above(core.Read)):
		return canvas.Span{}, "no, it only reads"
	case c.Generic:
		return canvas.Muted.Text("ask"), "for a commit; for an act, unless a grant or a rule allows it"
	}
	return canvas.Span{}, "only if a step commits"
}

func capabilityRow(c canvas.Canvas, capability door.Capability) {
	tag, _ := asks(capability)
	name := capability.Name
	if c.W < roomForPrefix {
		name = strings.TrimPrefix(name, genericPrefix)
	}
	if tag.Text != "" {
		c = c.Right(0, tag)
	}
	c.Text(0, 0, canvas.Plain(name))
}

func describeCapability(c door.Capability) (text widget.Text) {
	_, when := asks(c)
	text.Add(canvas.Strong(c.Name))
	text.Add(canvas.Plain(c.Description))
	text.Add(canvas.Muted.Text("Asks: " + when))
	if c.Parameters == nil || len(c.Parameters.Properties) == 0 {
		return text
	}
	text.Heading("Parameters")
	for _, name := range slices.Sorted(maps.Keys(c.Parameters.Properties)) {
		property := c.Parameters.Properties[name]
		about := cmp.Or(property.Description, property.Type)
		if slices.Contains(c.Parameters.Required, name) {
			about += " (required)"
		}
		text.Item(canvas.Muted.Text("· "), canvas.Plain(name+" "), canvas.Muted.Text(about))
	}
	return text
}

func (s *Screen) capabilityCommands() []page.Command {
	cs := &s.capabilities
	commands := s.env.Filter("Find a capability", cs.search, cs.setSearch)
	if c, ok := cs.list.Selected(); ok {
		commands = slices.Insert(commands, 0, page.Command{
			Action: keys.Open, Hint: true, Label: "run", Disabled: s.env.State.CannotDecide(), Run: func() { s.run(c) },
		})
	}
	return append(commands, page.Browse(&cs.list, &s.about)...)
}

func (s *Screen) pickCapability() {
	s.env.Open(&widget.Picker{Title: "Run a capability", Choices: s.capabilities.choices(s.run)})
}

func (s *Screen) run(c door.Capability) {
	phone, _ := s.env.Phone()
	request.Form(s.env, phone.ID, c, func(r core.Request, err error) {
		result := request.Result(&r)
		switch {
		case err != nil:
			s.env.Fail(err)
		case len(result) == 0 || s.env.Covered():
			s.env.Toast("Done: " + r.Summary)
		default:
			s.env.Open(&widget.Confirm{Title: r.Summary, Text: result})
		}
	})
}
