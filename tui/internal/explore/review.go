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
	recorder *recorder
	steps    []flow.Step
	deleted  map[int]bool
}

func newReview(rec *recorder) *review {
	r := &review{recorder: rec, steps: rec.recording.flow().Steps, deleted: map[int]bool{}}
	r.ID, r.Row = strconv.Itoa, r.drawStep
	rows := make([]int, len(r.steps))
	for i := range rows {
		rows[i] = i
	}
	r.Set(rows)
	return r
}

func (r *review) drawStep(c canvas.Canvas, i int) {
	words := canvas.Plain(r.steps[i].String())
	if r.deleted[i] {
		c, words = c.Right(0, canvas.Danger.Text("deleted")), canvas.Muted.Text(r.steps[i].String())
	} else if r.recorder.recording.steps[i].commits {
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
	switch rec := r.recorder; {
	case m.Is(key, keys.DeleteStep):
		r.deleted[i] = !r.deleted[i]
		return false
	case m.Is(key, keys.Parameter) && r.steps[i].Command == flow.InputText && r.steps[i].Text != "" && !r.deleted[i]:
		rec.askParameter(r.apply(i), func() { rec.env.Open(newReview(rec)) })
	case m.Is(key, keys.Open), m.Is(key, keys.Record):
		r.apply(0)
		rec.toggle()
	case m.Is(key, keys.Back), m.Is(key, keys.Review), m.Is(key, keys.Quit):
		r.apply(0)
	default:
		widget.MoveByKey(r, key, m)
		return false
	}
	return true
}

// apply deletes for good, and returns where the step that was at index now is.
func (r *review) apply(index int) (now int) {
	var kept []recorded
	for i, s := range r.recorder.recording.steps {
		if i == index {
			now = len(kept)
		}
		if !r.deleted[i] {
			kept = append(kept, s)
		}
	}
	r.recorder.recording.steps = kept
	return now
}
