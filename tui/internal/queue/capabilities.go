package queue

import (
	"cmp"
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
const roomForPrefix = 26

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
	request.Capabilities(env, func(all []door.Capability) {
		if asked == cs.asked {
			cs.all = all
			cs.relist()
		}
	})
}

func (cs *capabilities) relist() {
	var found []door.Capability
	for _, i := range widget.Search(cs.search, request.Choices(cs.all, nil)) {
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
		name = strings.TrimPrefix(name, request.GenericPrefix)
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
	s.env.Open(&widget.Picker{Title: "Run a capability", Choices: request.Choices(s.capabilities.all, s.run)})
}

func (s *Screen) run(c door.Capability) {
	phone, _ := s.env.Phone()
	request.Form(s.env, phone.ID, c, func(r core.Request, err error) { request.Report(s.env, r, err) })
}
