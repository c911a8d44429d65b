package explore

import (
	"cmp"
	"fmt"
	"os"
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

func (s *Screen) recordingCommands() []page.Command {
	r, unfinished := s.recording, page.When(s.acting, s.busy())
	empty := cmp.Or(unfinished, page.When(len(r.steps) == 0, "no step has been recorded"))
	return []page.Command{
		{Action: keys.Record, Label: "stop", Hint: true, Run: s.toggleRecording, Disabled: unfinished},
		{Action: keys.Assert, Hint: true, Run: s.assert, Disabled: cmp.Or(s.busy(), s.cannotCopy())},
		{Action: keys.Parameter, Label: "parameterize", Hint: r.lastTyped() >= 0, Run: func() { s.askParameter(r.lastTyped(), func() {}) },
			Disabled: cmp.Or(unfinished, page.When(r.lastTyped() < 0, "no text has been typed"))},
		{Action: keys.Review, Label: "review", Hint: len(r.steps) > 0, Run: func() { s.env.Open(newReview(s)) }, Disabled: empty},
		{Action: keys.DeleteStep, Disabled: empty, Run: func() {
			s.env.Toast("Deleted from the recording: " + r.steps[len(r.steps)-1].String())
			r.steps = r.steps[:len(r.steps)-1]
		}},
	}
}

func (s *Screen) toggleRecording() {
	switch r := s.recording; {
	case r == nil:
		s.recording = &recording{app: s.tree().Package(), told: map[string]bool{}}
		s.env.Toast("Recording. Begin with " + s.env.Keys.Key(keys.Launch) + " to open the app afresh; " + s.env.Keys.Key(keys.Record) + " stops and saves.")
	case len(r.steps) == 0:
		s.recording = nil
		s.env.Toast("Nothing was recorded.")
	default:
		s.env.Open(&widget.Prompt{Title: "Save " + widget.Count(len(r.steps), "step") + " as", Placeholder: "a name or FILE.yaml; none discards them", OnSubmit: s.saveRecording})
	}
}

// assert checks an element's words too, where a tap would only need to find it.
func (s *Screen) assert() {
	n := s.outline.node()
	target := flow.SelectorFor(s.tree(), n)
	if target == nil {
		s.env.Fail(fmt.Errorf("nothing was recorded: this %s has no text or id to check", n.Kind()))
		return
	}
	if text := screen.Plain(flow.TextOf(n)); text != "" && !n.Checkable && (flow.Screen{Tree: s.tree()}).Find(target) == n {
		seen := target.Seen
		if target.Text = flow.Exactly(text); target.Index != nil {
			target = &flow.Selector{Text: target.Text, Seen: seen}
		}
	}
	check := flow.Step{Command: flow.AssertVisible, When: &flow.Condition{Visible: target}}
	s.env.Toast("✓ " + check.String() + s.recording.add(recorded{Step: check, on: s.tree()}))
}

func (s *Screen) askParameter(i int, then func()) {
	r := s.recording
	s.env.Open(&widget.Prompt{Title: fmt.Sprintf("Name the parameter for %.20q", r.steps[i].Text), Placeholder: "such as TEXT", OnSubmit: func(name string) {
		defer then()
		name = strings.TrimSpace(name)
		clashes := func(other recorded) bool { return other.Variable == name && other.Text != r.steps[i].Text }
		switch {
		case !flow.IsVariable(name):
			s.env.Fail(fmt.Errorf("%q cannot name a parameter; use letters, digits and underscores", name))
		case slices.ContainsFunc(r.steps, clashes):
			s.env.Fail(fmt.Errorf("%s already stands for another text; choose another name", name))
		case strings.ContainsAny(r.steps[i].Text, "\r\n\t"):
			s.env.Fail(fmt.Errorf("step %d presses Enter or Tab, which a parameter never does", i+1))
		default:
			r.steps[i].Variable = name
			s.env.Toast(fmt.Sprintf("Step %d now types ${%s}.", i+1, name))
		}
	}})
}

// saveRecording goes on recording until the flow is safe, so a refused name loses nothing.
func (s *Screen) saveRecording(name string) {
	if name = strings.TrimSpace(name); name == "" {
		s.confirmDiscard()
		return
	}
	text, err := s.recording.flow().Marshal()
	extension := strings.ToLower(filepath.Ext(name))
	switch {
	case err != nil:
		s.env.Fail(err)
	case extension == ".yaml" || extension == ".yml":
		if err := saveFlow(expand(name), text); err != nil {
			s.env.Fail(err)
			return
		}
		s.finishRecording("Saved. To run it: tapgate test " + name)
	default:
		// The gate asks before it replaces a macro.
		save := android("macro", params{Action: "save", Name: name, Macro: string(text), Overwrite: true})
		request.Run(s.env, s.device.ID, save.Capability, save.Params, func(r core.Request, err error) {
			if err == nil {
				s.finishRecording(fmt.Sprintf("Saved the macro %q. %s replays it, on any phone.", name, s.env.Keys.Key(keys.Replay)))
			} else if r.State != core.Cancelled {
				s.env.Fail(err)
			}
		})
	}
}

func (s *Screen) finishRecording(news string) {
	s.recording, s.lastRecording = nil, s.recording
	s.env.Toast(news)
}

func (s *Screen) confirmDiscard() {
	var text widget.Text
	text.Add(canvas.Plain("The " + widget.Count(len(s.recording.steps), "step") + " will not be saved."))
	s.env.Open(&widget.Confirm{Title: "Discard the recording?", Text: text, Yes: "Discard", OnAnswer: func(yes bool) {
		if yes {
			s.recording = nil
		}
	}})
}

// saveFlow replaces nothing.
func saveFlow(path string, text []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return create(path, text)
}

// Keep implements [page.Keeper].
func (s *Screen) Keep() string {
	r := s.recording
	if s.recording = nil; r == nil || len(r.steps) == 0 {
		return ""
	}
	path := filepath.Join(s.env.Home, "recordings", time.Now().Format("20060102-150405.000")+".yaml")
	text, err := r.flow().Marshal()
	if err == nil {
		err = saveFlow(path, text)
	}
	if err != nil {
		return fmt.Sprintf("Your unsaved recording could not be kept (%v), so here it is:\n%s", err, text)
	}
	return "Your unsaved recording is kept in " + path
}
