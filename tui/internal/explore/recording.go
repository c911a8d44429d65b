package explore

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/internal/base/flow"
	"github.com/tapgate/tapgate/internal/base/otp"
	"github.com/tapgate/tapgate/tui/internal/page"
)

// recording is the steps that succeeded since the person began to record.
type recording struct {
	app   string // the one in front at the start
	steps []recorded
	// outside are the requests that changed the phone from elsewhere, and reported the IDs that the person has heard of.
	outside  []core.Request
	reported map[string]bool
}

// recorded is a step, with what the gate judged it to be and the screen that it was taken on.
type recorded struct {
	flow.Step
	commits bool
	unsure  bool // it was a commit only for not being recognised
	on      *screen.Tree
}

const notRecorded = " · not recorded: "

// add keeps a step, and returns what to say of that. A nil recording keeps nothing.
func (r *recording) add(s recorded) (remark string) {
	switch {
	case r == nil || s.Command == "":
		return ""
	case s.Command == flow.RunFlow:
		return notRecorded + "a recording cannot hold a macro"
	case len(r.steps) == flow.MaxSteps:
		return fmt.Sprintf("%sa flow has at most %d steps", notRecorded, flow.MaxSteps)
	case s.Variable != "":
		s.Variable = r.unused(s.Variable)
		remark = ", as " + page.When(s.Command == flow.InputText, "the parameter ") + s.Variable
	case s.Point != nil:
		remark = ", by its place: it may miss on another phone"
	}
	target := s.Target
	if s.Command == flow.AssertVisible {
		target = s.When.Visible
	}
	if target != nil && target.Index == nil {
		remark += page.When(r.scrollTo(target), ", after scrolling to it")
	}
	r.steps = append(r.steps, s)
	return fmt.Sprintf(" · step %d%s", len(r.steps), remark)
}

// scrollTo turns the scrolls that led to an element into a search for it, since another phone needs more or fewer.
func (r *recording) scrollTo(target *flow.Selector) bool {
	direction := func(s recorded) flow.Direction {
		if s.Command == flow.Swipe && s.Direction == flow.Down {
			return flow.Up
		}
		return flow.Direction(page.When(s.Command == flow.Scroll, string(flow.Down)))
	}
	first := len(r.steps)
	for first > 0 && direction(r.steps[first-1]) != "" && direction(r.steps[first-1]) == direction(r.steps[len(r.steps)-1]) {
		first--
	}
	if first == len(r.steps) {
		return false
	}
	r.steps = append(r.steps[:first], recorded{Step: flow.Step{Command: flow.ScrollUntilVisible, Target: target, Direction: direction(r.steps[first])}})
	return true
}

func (r *recording) unused(name string) string {
	free := name
	for n := 2; slices.ContainsFunc(r.steps, func(s recorded) bool { return s.Variable == free }); n++ {
		free = fmt.Sprintf("%s_%d", name, n)
	}
	return free
}

// addRequest keeps a capability that the person ran by its name.
func (r *recording) addRequest(c door.Capability, ran core.Request) (remark string) {
	var p struct {
		Text, Selector string
		ResourceID     string `json:"resource_id"`
		TimeoutMS      int    `json:"timeout_ms"`
		Gone, Scaled   bool
		Element        int
	}
	_ = json.Unmarshal(ran.Params, &p) // other capabilities may give these names other types
	switch {
	case slices.Contains([]string{"android.macro", "android.plan", "android.flow"}, c.Name):
		return r.add(recorded{Step: flow.Step{Command: flow.RunFlow}})
	case len(c.Secret) > 0 || strings.Contains(string(ran.Params), "••••"):
		return notRecorded + "it holds a secret"
	case p.Element != 0 || p.Scaled:
		return notRecorded + "its numbers belong to this one screen"
	case c.Name != "android.wait" || p.Selector != "":
		return r.add(recorded{Step: flow.Step{Command: flow.RunCapability, Text: c.Name, Params: ran.Params}, commits: ran.Risk == core.Commit})
	}
	wait := flow.Step{Command: flow.ExtendedWaitUntil, Timeout: time.Duration(p.TimeoutMS) * time.Millisecond}
	sought := &flow.Selector{}
	if p.Text != "" {
		sought.Text = flow.Containing(p.Text)
	}
	if p.ResourceID != "" {
		sought.ID = flow.Exactly(p.ResourceID)
	}
	switch {
	case p.Text+p.ResourceID == "":
		wait.Command = flow.WaitForAnimationToEnd
	case p.Gone:
		wait.When = &flow.Condition{NotVisible: sought}
	default:
		wait.When = &flow.Condition{Visible: sought}
	}
	return r.add(recorded{Step: wait})
}

// lastTyped is the index of the last step that types fixed text, or -1.
func (r *recording) lastTyped() int {
	for i, s := range slices.Backward(r.steps) {
		if s.Command == flow.InputText && s.Variable == "" {
			return i
		}
	}
	return -1
}

// flow gives each parameter the text that was typed as its default, unless its name says that it is a secret.
func (r *recording) flow() *flow.Flow {
	f := &flow.Flow{App: cmp.Or(r.app, "android"), Defaults: map[string]string{}}
	if i := slices.IndexFunc(r.steps, func(s recorded) bool { return s.Command == flow.LaunchApp }); i >= 0 {
		f.App = r.steps[i].App
	}
	for _, s := range r.steps {
		if s.Variable != "" && s.Text != "" && !otp.NamesSecret(s.Variable) {
			f.Defaults[s.Variable] = s.Text
		}
		// A later step that names the typed text means whatever was typed.
		typed := flow.Samples(f.Defaults)
		s.Target = typed.InSelector(s.Target)
		if s.When != nil {
			s.When = &flow.Condition{Visible: typed.InSelector(s.When.Visible), NotVisible: typed.InSelector(s.When.NotVisible)}
		}
		f.Steps = append(f.Steps, s.Step)
	}
	return f
}
