package queue

import (
	"cmp"
	"fmt"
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
	env      *page.Env
	all      []door.Capability
	list     widget.List[entry]
	search   string
	listings page.Latest[[]door.Plugin]
	// folded lists a row for each plugin, and the capabilities of the opened one alone.
	folded bool
	opened string
}

// entry is a row of the panel: a capability, or a plugin that stands for all of its own.
type entry struct {
	plugin       string
	capabilities []door.Capability
}

func (e entry) name() string { return cmp.Or(e.plugin, e.capabilities[0].Name) }

func pluginOf(c door.Capability) string {
	plugin, _, _ := strings.Cut(c.Name, ".")
	return plugin
}

func (cs *capabilities) load() {
	cs.listings.Do(cs.env, cs.env.Plugins, func(plugins []door.Plugin, err error) {
		if err != nil {
			cs.env.Fail(err)
			return
		}
		cs.all = request.Capabilities(plugins)
		cs.relist()
	})
}

func (cs *capabilities) byPlugin() bool { return cs.folded && cs.search == "" }

func (cs *capabilities) relist() {
	var rows []entry
	heading := -1
	for _, i := range widget.Search(cs.search, request.Choices(cs.all, nil)) {
		c := cs.all[i]
		if cs.byPlugin() {
			if heading < 0 || rows[heading].plugin != pluginOf(c) {
				heading, rows = len(rows), append(rows, entry{plugin: pluginOf(c)})
			}
			rows[heading].capabilities = append(rows[heading].capabilities, c)
		}
		if !cs.byPlugin() || pluginOf(c) == cs.opened {
			rows = append(rows, entry{capabilities: []door.Capability{c}})
		}
	}
	cs.list.Set(rows)
}

func (cs *capabilities) fold(folded bool) {
	if folded != cs.folded {
		cs.folded = folded
		cs.relist()
	}
}

func (cs *capabilities) toggle(plugin string) {
	if cs.opened == plugin {
		plugin = ""
	}
	cs.opened = plugin
	cs.relist()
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

func (cs *capabilities) draw(c canvas.Canvas, frame widget.Panel) {
	frame.Note = widget.FilterNote(cs.search)
	c = frame.Draw(c)
	cs.list.Draw(c, frame.Focused)
	if len(cs.list.Items()) == 0 && cs.search != "" {
		widget.Empty(c, "Nothing matches.")
	}
}

func (cs *capabilities) row(c canvas.Canvas, e entry) {
	if e.plugin != "" {
		c.Right(0, canvas.Muted.Text(fmt.Sprint(len(e.capabilities)))).Text(0, 0, canvas.Plain(e.plugin))
		return
	}
	name := e.name()
	if cs.byPlugin() {
		name = strings.Replace(name, cs.opened+".", "  ", 1)
	} else if c.W < roomForPrefix {
		name = strings.TrimPrefix(name, request.GenericPrefix)
	}
	if tag, _ := asks(e.capabilities[0]); tag.Text != "" {
		c = c.Right(0, tag)
	}
	c.Text(0, 0, canvas.Plain(name))
}

func (e entry) describe() (title string, text widget.Text) {
	if e.plugin == "" {
		return "Capability", describeCapability(e.capabilities[0])
	}
	for _, c := range e.capabilities {
		text.Item(canvas.Muted.Text("· "), canvas.Strong(c.Name+" "), canvas.Plain(c.Description))
	}
	return e.plugin, text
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

func (cs *capabilities) commands() []page.Command {
	commands := cs.env.Filter("Find a capability", cs.search, cs.setSearch)
	e, ok := cs.list.Selected()
	if !ok {
		return commands
	}
	open := page.Command{Action: keys.Open, Hint: true, Label: "fold/unfold", Run: func() { cs.toggle(e.plugin) }}
	if e.plugin == "" {
		phone, _ := cs.env.Phone()
		open.Label, open.Disabled = "run", cs.env.State.CannotDecide()
		open.Run = func() { request.Form(cs.env, phone.ID, e.capabilities[0]) }
	}
	return slices.Insert(commands, 0, open)
}

func (cs *capabilities) runCommand(hint bool) page.Command {
	phone, _ := cs.env.Phone()
	return page.Command{Action: keys.Run, Hint: hint, Disabled: cs.env.State.CannotDecide(), Run: func() { request.Pick(cs.env, phone.ID, cs.all) }}
}
