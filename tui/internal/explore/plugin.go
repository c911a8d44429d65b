package explore

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/internal/base/flow"
	"github.com/tapgate/tapgate/internal/base/flowplugin"
	"github.com/tapgate/tapgate/tui/internal/canvas"
	"github.com/tapgate/tapgate/tui/internal/keys"
	"github.com/tapgate/tapgate/tui/internal/page"
	"github.com/tapgate/tapgate/tui/internal/widget"
)

// pluginCommand works on the recording that is under way, or else on the one that was last saved.
func (rec *recorder) pluginCommand(unfinished string) page.Command {
	r := cmp.Or(rec.recording, rec.lastRecording, &recording{})
	starts := page.When(rec.recording == nil, "; "+rec.env.Keys.Key(keys.Record)+" starts")
	cannot := cmp.Or(page.When(len(r.steps) == 0, "no step has been recorded"+starts), unfinished)
	return page.Command{Action: keys.MakePlugin, Hint: true, Run: func() { rec.askPlugin(r) }, Disabled: cannot}
}

// askRead records the reading of the selected element, which is found by anything but the words that it has now.
func (rec *recorder) askRead() {
	n, tree, r := rec.outline.node(), rec.tree(), rec.recording
	target := flow.SelectorFor(tree, n)
	if byID := (screen.Selector{ResourceID: n.LastingID()}); len(tree.FindAll(byID)) == 1 {
		target = &flow.Selector{ID: flow.Exactly(byID.ResourceID), Seen: byID}
	}
	if target == nil || !target.Text.IsZero() || n.Password {
		rec.env.Fail(fmt.Errorf("nothing was recorded: this %s can be found only by the text that would be read; choose the element around it", n.Kind()))
		return
	}
	rec.env.Open(&widget.Prompt{Title: fmt.Sprintf("Return %.20q as", n.Label()), Placeholder: cmp.Or(n.LastingID(), "text"), OnSubmit: func(name string) {
		read := flow.Step{Command: flow.CopyTextFrom, Target: target, Variable: cmp.Or(strings.TrimSpace(name), n.LastingID(), "text")}
		rec.env.Toast("✓ " + read.String() + r.add(recorded{Step: read, on: tree}))
	}})
}

func (rec *recorder) askPlugin(r *recording) {
	f := r.flow()
	var places []string
	for _, step := range f.Steps {
		if place := "{" + step.Variable + "}"; step.Command == flow.InputText && step.Variable != "" && !slices.Contains(places, place) {
			places = append(places, place)
		}
	}
	about := "Its parameters are " + strings.Join(places, ", ") + "."
	if places == nil {
		about = "It has no parameters. " + rec.env.Keys.Key(keys.Parameter) + " makes one of typed text."
	}
	form := &widget.Form{Title: "Make a plugin of " + widget.Count(len(r.steps), "step"), About: about, Submit: "Make", Schema: &jsonschema.Schema{
		Required: []string{"name", "summary"}, PropertyOrder: []string{"description"},
		Properties: map[string]*jsonschema.Schema{
			"name":        {Type: "string", Description: "PLUGIN.ACTION, such as pocket.pay. A plugin that you have made here gains the action."},
			"summary":     {Type: "string", Description: `What you will be asked to approve, such as: Send "{text}" to {to}`},
			"description": {Type: "string", Description: "What agents read when they look for an action. By default it is the summary."},
		},
	}}
	form.OnSubmit = func(values json.RawMessage) {
		var typed struct{ Name, Summary, Description string }
		_ = json.Unmarshal(values, &typed) // the form holds them to its schema
		d := flowplugin.Draft{Summary: typed.Summary, Description: typed.Description}
		d.Plugin, d.Action, _ = strings.Cut(strings.ToLower(strings.TrimSpace(typed.Name)), ".")
		dir := filepath.Join(rec.env.Home, "plugins", d.Plugin)
		err := r.addTo(&d)
		page.Do(rec.env, func(ctx context.Context) (flowplugin.Written, error) {
			if err := cmp.Or(err, rec.checkPluginName(ctx, d, dir)); err != nil {
				return flowplugin.Written{}, err
			}
			return d.Write(dir)
		}, func(written flowplugin.Written, err error) {
			if err != nil {
				rec.env.Open(form.Refused(err))
				return
			}
			rec.lastRecording = nil
			if rec.recording == r {
				rec.recording = nil
			}
			rec.offerPlugin(d, dir, written.Notes)
		})
	}
	rec.env.Open(form)
}

// addTo gives a draft the recording's flow, and what was seen at each step.
func (r *recording) addTo(d *flowplugin.Draft) error {
	text, err := r.flow().Marshal()
	d.Source = flow.Source{File: "recording.yaml", Files: map[string]string{"recording.yaml": string(text)}}
	for _, step := range r.steps {
		target := cmp.Or(step.Target, &flow.Selector{})
		d.Recorded = append(d.Recorded, flowplugin.Recorded{On: step.on, Target: target.Seen, Commits: step.commits, Unsure: step.unsure})
	}
	return err
}

// checkPluginName keeps a new plugin from taking the place of another.
func (rec *recorder) checkPluginName(ctx context.Context, d flowplugin.Draft, dir string) error {
	if d.Action == "" {
		return fmt.Errorf("name the plugin and its action, with a dot between them: %s.send", cmp.Or(d.Plugin, "myapp"))
	}
	plugins, err := rec.env.Plugins(ctx)
	if _, absent := os.Stat(dir); absent != nil && slices.ContainsFunc(plugins, func(p door.Plugin) bool { return p.Name == d.Plugin }) {
		return fmt.Errorf("there is a plugin %s already; choose another name, such as my%[1]s", d.Plugin)
	}
	return err
}

func (rec *recorder) offerPlugin(d flowplugin.Draft, dir string, notes []string) {
	action := d.Plugin + "." + d.Action
	text := widget.Say(canvas.Plain("It is written in " + dir))
	for _, note := range notes {
		text.Item(canvas.Muted.Text("• "), canvas.Plain(note))
	}
	if rec.env.EnablePlugin == nil {
		text.Add(canvas.Plain("To enable it, run `tapgate plugin install` on that folder, on the runtime's own computer."))
		rec.env.Open(&widget.Confirm{Title: "Made " + action, Text: text, Yes: "OK"})
		return
	}
	rec.env.Open(&widget.Confirm{
		Title: "Offer " + action + " to agents?", Text: text, Yes: "Enable",
		OnYes: func() {
			rec.env.Tell("Agents can now propose "+action+".", func(ctx context.Context) error { return rec.env.EnablePlugin(ctx, dir) })
		},
		OnNo: func() { rec.env.Toast("To enable it: tapgate plugin install " + dir) },
	})
}
