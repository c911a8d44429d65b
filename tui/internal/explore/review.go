package explore

import (
	"fmt"
	"strconv"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/tapgate/tapgate/internal/base/flow"
	"github.com/tapgate/tapgate/tui/internal/canvas"
	"github.com/tapgate/tapgate/tui/internal/keys"
	"github.com/tapgate/tapgate/tui/internal/widget"
)

// review is the dialog that lists a recording's steps. A deleted one can come back until it closes.
type review struct {
	widget.List[int]
	screen  *Screen
	steps   []flow.Step
	commits []bool
	deleted map[int]bool
}

func newReview(s *Screen) *review {
	r := &review{screen: s, steps: s.recording.flow().Steps, deleted: map[int]bool{}}
	r.ID, r.Row = strconv.Itoa, r.drawStep
	rows := make([]int, len(r.steps))
	for i := range rows {
		rows[i], r.commits = i, append(r.commits, s.recording.steps[i].commits)
	}
	r.Set(rows)
	return r
}

func (r *review) drawStep(c canvas.Canvas, i int) {
	words := canvas.Plain(r.steps[i].String())
	if r.deleted[i] {
		c, words = c.Right(0, canvas.Danger.Text("deleted")), canvas.Muted.Text(r.steps[i].String())
	} else if r.commits[i] {
		c = c.Right(0, canvas.Muted.Text("commit"))
	}
	c.Text(0, 0, canvas.Muted.Text(fmt.Sprintf("%2d ", i+1)), words)
}

// Draw implements [widget.Dialog].
func (r *review) Draw(c canvas.Canvas, m keys.Map, _ func(string)) {
	note := fmt.Sprintf("%s deletes · %s parameter · enter saves · esc goes on", m.Key(keys.DeleteStep), m.Key(keys.Parameter))
	r.List.Draw(widget.DialogBox(c, widget.Panel{Title: "Recording", Note: note}, min(len(r.steps), c.H-6)), true)
}

// Key implements [widget.Dialog].
func (r *review) Key(key tea.KeyMsg, m keys.Map) bool {
	i, _ := r.Selected()
	switch s := r.screen; {
	case m.Is(key, keys.DeleteStep):
		r.deleted[i] = !r.deleted[i]
		return false
	case m.Is(key, keys.Parameter) && r.steps[i].Command == flow.InputText && r.steps[i].Text != "" && !r.deleted[i]:
		s.askParameter(r.apply(i), func() { s.env.Open(newReview(s)) })
	case m.Is(key, keys.Open), m.Is(key, keys.Record):
		r.apply(0)
		s.toggleRecording()
	case m.Is(key, keys.Back), m.Is(key, keys.Review), m.Is(key, keys.Quit):
		r.apply(0)
	default:
		for action, move := range widget.Movements(r) {
			if m.Is(key, action) {
				move()
			}
		}
		return false
	}
	return true
}

// apply deletes for good, and returns where the step that was at index now is.
func (r *review) apply(index int) (now int) {
	var kept []recorded
	for i, s := range r.screen.recording.steps {
		if i == index {
			now = len(kept)
		}
		if !r.deleted[i] {
			kept = append(kept, s)
		}
	}
	r.screen.recording.steps = kept
	return now
}
