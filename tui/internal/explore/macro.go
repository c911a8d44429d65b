package explore

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/tui/internal/canvas"
	"github.com/tapgate/tapgate/tui/internal/keys"
	"github.com/tapgate/tapgate/tui/internal/page"
	"github.com/tapgate/tapgate/tui/internal/request"
	"github.com/tapgate/tapgate/tui/internal/widget"
)

// maxSteps is the most that android.macro runs.
const maxSteps = 50

// recording is the steps that succeeded since the person began to record.
type recording struct {
	Description string `json:"description"`
	Steps       []step `json:"steps"`
}

// add keeps a step, and returns what to say of that. A nil recording keeps nothing.
func (r *recording) add(s step) (remark string) {
	switch {
	case r == nil:
		return ""
	case s.secret:
		return " · not recorded: it holds a secret"
	case s.Capability == "android.macro" || s.Capability == "android.plan":
		return " · not recorded: a macro cannot hold another"
	case len(r.Steps) == maxSteps:
		return fmt.Sprintf(" · not recorded: a macro has at most %d steps", maxSteps)
	}
	r.Steps = append(r.Steps, s)
	return fmt.Sprintf(" · step %d", len(r.Steps)) + page.When(s.byPixels, ", by pixels: it may miss on another phone")
}

// macros is the data of android.macro's list.
type macros struct {
	Macros []macro
}

type macro struct {
	Name, Description, Problem string
	Steps                      int
}

func (s *Screen) toggleRecording() {
	switch r := s.recording; {
	case r == nil:
		s.recording = &recording{Description: "Recorded on " + s.device.Name()}
		s.env.Toast("Recording what you do. " + s.env.Keys.Key(keys.Record) + " stops and saves it.")
	case len(r.Steps) == 0:
		s.recording = nil
		s.env.Toast("Nothing was recorded.")
	default:
		s.env.Open(&widget.Prompt{Title: "Save " + widget.Count(len(r.Steps), "step") + " as", Placeholder: "a name; none discards them", OnSubmit: s.saveMacro})
	}
}

// saveMacro goes on recording until the macro is safe, so a refused name loses nothing.
func (s *Screen) saveMacro(name string) {
	if name = strings.TrimSpace(name); name == "" {
		var text widget.Text
		text.Add(canvas.Plain("The " + widget.Count(len(s.recording.Steps), "step") + " will not be saved."))
		s.env.Open(&widget.Confirm{Title: "Discard the recording?", Text: text, Yes: "Discard", OnAnswer: func(yes bool) {
			if yes {
				s.recording = nil
			}
		}})
		return
	}
	encoded, _ := json.Marshal(s.recording) // each step has been sent as JSON
	// The gate asks before it replaces a macro.
	save := android("macro", params{Action: "save", Name: name, Macro: string(encoded), Overwrite: true})
	request.Run(s.env, s.device.ID, save.Capability, save.Params, func(r core.Request, err error) {
		if err == nil {
			s.recording = nil
			s.env.Toast(fmt.Sprintf("Saved the macro %q. %s replays it, on any phone.", name, s.env.Keys.Key(keys.Replay)))
		} else if r.State != core.Cancelled {
			s.env.Fail(err)
		}
	})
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
				Pick: func() { act(android("macro", params{Action: "run", Name: m.Name})) },
			})
		}
		s.env.Open(picker)
	})
}
