package explore

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/flow"
	"github.com/tapgate/tapgate/tui/internal/canvas"
	"github.com/tapgate/tapgate/tui/internal/keys"
	"github.com/tapgate/tapgate/tui/internal/page"
	"github.com/tapgate/tapgate/tui/internal/request"
	"github.com/tapgate/tapgate/tui/internal/widget"
)

// recorder turns the person's steps into a flow, and the flow into a macro, a file or a plugin.
type recorder struct {
	*inspector
	recording *recording // nil unless one is under way
	// lastRecording was saved, and can still become a plugin.
	lastRecording *recording
}

// commands take why the picture may be behind the phone, and why a step may yet be added.
func (rec *recorder) commands(busy, unfinished string) []page.Command {
	r := rec.recording
	if r == nil {
		idle := "nothing is being recorded; " + rec.env.Keys.Key(keys.Record) + " starts"
		return []page.Command{
			{Action: keys.Assert, Disabled: idle}, {Action: keys.Parameter, Disabled: idle},
			{Action: keys.Review, Disabled: idle}, {Action: keys.DeleteStep, Disabled: idle}, {Action: keys.ReadText, Disabled: idle},
		}
	}
	empty := cmp.Or(unfinished, page.When(len(r.steps) == 0, "no step has been recorded"))
	return []page.Command{
		{Action: keys.Record, Label: "stop", Hint: true, Run: rec.toggle, Disabled: unfinished},
		{Action: keys.Assert, Hint: true, Run: rec.assert, Disabled: cmp.Or(busy, rec.cannotCopy())},
		{Action: keys.ReadText, Run: rec.askRead, Disabled: cmp.Or(busy, rec.cannotCopy())},
		{Action: keys.Parameter, Label: "parameterize", Hint: r.lastTyped() >= 0, Run: func() { rec.askParameter(r.lastTyped(), func() {}) },
			Disabled: cmp.Or(unfinished, page.When(r.lastTyped() < 0, "no text has been typed"))},
		{Action: keys.Review, Label: "review", Hint: len(r.steps) > 0, Run: func() { rec.env.Open(newReview(rec)) }, Disabled: empty},
		{Action: keys.DeleteStep, Disabled: empty, Run: func() {
			rec.env.Toast("Deleted from the recording: " + r.steps[len(r.steps)-1].String())
			r.steps = r.steps[:len(r.steps)-1]
		}},
	}
}

func (rec *recorder) toggle() {
	switch r := rec.recording; {
	case r == nil:
		rec.recording = &recording{app: rec.tree().Package(), reported: map[string]bool{}}
		rec.env.Toast("Recording. Begin with " + rec.env.Keys.Key(keys.Launch) + " to open the app afresh; " + rec.env.Keys.Key(keys.Record) + " stops and saves.")
	case len(r.steps) == 0:
		rec.recording = nil
		rec.env.Toast("Nothing was recorded.")
	default:
		rec.env.Open(&widget.Prompt{Title: "Save " + widget.Count(len(r.steps), "step") + " as", Placeholder: "a name or FILE.yaml; none discards them", OnSubmit: rec.save})
	}
}

// assert checks an element's words too, where a tap would only need to find it.
func (rec *recorder) assert() {
	n := rec.outline.node()
	target := flow.SelectorFor(rec.tree(), n)
	if target == nil {
		rec.env.Fail(fmt.Errorf("nothing was recorded: this %s has no text or id to check", n.Kind()))
		return
	}
	if text := screen.Plain(flow.TextOf(n)); text != "" && !n.Checkable && (flow.Screen{Tree: rec.tree()}).Find(target) == n {
		seen := target.Seen
		target.Text = flow.Exactly(text)
		if target.Index != nil {
			target = &flow.Selector{Text: target.Text, Seen: seen}
		}
	}
	check := flow.Step{Command: flow.AssertVisible, When: &flow.Condition{Visible: target}}
	rec.env.Toast("✓ " + check.String() + rec.recording.add(recorded{Step: check, on: rec.tree()}))
}

func (rec *recorder) askParameter(i int, then func()) {
	r := rec.recording
	rec.env.Open(&widget.Prompt{Title: fmt.Sprintf("Name the parameter for %.20q", r.steps[i].Text), Placeholder: "such as TEXT", OnSubmit: func(name string) {
		defer then()
		name = strings.TrimSpace(name)
		clashes := func(other recorded) bool { return other.Variable == name && other.Text != r.steps[i].Text }
		switch {
		case !flow.IsVariable(name):
			rec.env.Fail(fmt.Errorf("%q cannot name a parameter; use letters, digits and underscores", name))
		case slices.ContainsFunc(r.steps, clashes):
			rec.env.Fail(fmt.Errorf("%s already stands for another text; choose another name", name))
		case strings.ContainsAny(r.steps[i].Text, "\r\n\t"):
			rec.env.Fail(fmt.Errorf("step %d presses Enter or Tab, which a parameter never does", i+1))
		default:
			r.steps[i].Variable = name
			rec.env.Toast(fmt.Sprintf("Step %d now types ${%s}.", i+1, name))
		}
	}})
}

// save goes on recording until the flow is safe, so a refused name loses nothing.
func (rec *recorder) save(name string) {
	name = strings.TrimSpace(name)
	if name == "" {
		rec.confirmDiscard()
		return
	}
	text, err := rec.recording.flow().Marshal()
	extension := strings.ToLower(filepath.Ext(name))
	switch {
	case err != nil:
		rec.env.Fail(err)
	case extension == ".yaml" || extension == ".yml":
		if err := create(expand(name), text); err != nil {
			rec.env.Fail(err)
			return
		}
		rec.finish("Saved. To run it: tapgate test " + name)
	default:
		// The gate asks before it replaces a macro.
		call := android("macro", request.Params{Action: "save", Name: name, Macro: string(text), Overwrite: true})
		request.Run(rec.env, rec.device.ID, call.Capability, call.Params, func(r core.Request, err error) {
			if err == nil {
				rec.finish(fmt.Sprintf("Saved the macro %q. %s replays it, on any phone.", name, rec.env.Keys.Key(keys.Replay)))
			} else if r.State != core.Cancelled {
				rec.env.Fail(err)
			}
		})
	}
}

func (rec *recorder) finish(news string) {
	rec.recording, rec.lastRecording = nil, rec.recording
	rec.env.Toast(news)
}

func (rec *recorder) confirmDiscard() {
	text := widget.Say(canvas.Plain("The " + widget.Count(len(rec.recording.steps), "step") + " will not be saved."))
	rec.env.Open(&widget.Confirm{Title: "Discard the recording?", Text: text, Yes: "Discard", OnYes: func() { rec.recording = nil }})
}

// keep saves an unsaved recording, and returns what to tell the person.
func (rec *recorder) keep() string {
	r := rec.recording
	rec.recording = nil
	if r == nil || len(r.steps) == 0 {
		return ""
	}
	path := filepath.Join(rec.env.Home, "recordings", time.Now().Format("20060102-150405.000")+".yaml")
	text, err := r.flow().Marshal()
	if err == nil {
		err = create(path, text)
	}
	if err != nil {
		return fmt.Sprintf("Your unsaved recording could not be kept (%v), so here it is:\n%s", err, text)
	}
	return "Your unsaved recording is kept in " + path
}
