package queue

import (
	"strings"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/tui/internal/canvas"
	"github.com/tapgate/tapgate/tui/internal/keys"
	"github.com/tapgate/tapgate/tui/internal/request"
	"github.com/tapgate/tapgate/tui/internal/widget"
)

// review is the request on show, and how much of it the person can have read.
type review struct {
	request *core.Request
	phone   request.Phone
	pager   widget.Pager
	written wording
	// toRead is the part of the text that an approval is about. The context follows it.
	toRead widget.Pager
	// pictured says that there is a screen to show. It stands while the next one loads.
	pictured bool

	grace      widget.Grace
	whole      bool // its last line has been in sight
	confirming bool // the first of a commit's two keys has been pressed
	decided    bool // by this console
}

// wording is all that the pager's text depends on.
type wording struct {
	request      *core.Request
	tree         *screen.Tree
	news, device string
	locked       bool
}

func (v *review) key() request.Key { return request.KeyOf(v.request) }

func (v *review) pending() bool { return v.request != nil && v.request.State == core.Pending }

func (v *review) turnTo(r *core.Request) {
	if request.KeyOf(r) != v.key() {
		v.outOfSight()
		v.pager.Rewind()
		v.whole, v.decided = false, false
	}
	v.request = r
	v.confirming = v.confirming && v.pending()
	if v.phone.Show(r); v.phone.Ready() {
		v.pictured = !v.phone.Missing()
	}
}

func (v *review) outOfSight() { v.grace, v.confirming = widget.Grace{}, false }

func (s *Screen) describe(r *core.Request) widget.Text {
	if r.State != core.Pending {
		return request.Past(s.env.State, r, s.review.phone.Tree(), widget.Text{{}})
	}
	return append(s.describeEffect(r), request.Context(r)...)
}

func (s *Screen) describeEffect(r *core.Request) widget.Text {
	state := s.env.State
	text := request.Describe(state, r, s.review.phone.Tree())
	if device, _ := state.Device(r.Device); device.Locked {
		text.Item(canvas.Warning.Strong("! "), canvas.Warning.Text("The phone is locked."))
	}
	return text
}

func (s *Screen) drawReview(c canvas.Canvas) {
	v, state := &s.review, s.env.State
	r := v.request
	device, _ := state.Device(r.Device)
	if now := (wording{r, v.phone.Tree(), request.News(state, r), device.Name(), device.Locked}); now != v.written {
		v.written = now
		v.pager.Set(s.describe(r))
		v.toRead.Set(s.describeEffect(r))
	}
	frame := widget.Panel{Title: "Last request"}
	if v.pending() {
		frame = widget.Panel{Title: "Request", Note: stakes(r), Color: request.Color(r)}
	}
	if v.confirming {
		frame.Title, frame.Note, frame.Focused = "Are you sure? It may be final.", "", true
	}
	body := frame.Draw(c).Pad(1)
	if _, selected := s.waiting.Selected(); !selected {
		if s.adrift {
			var advice canvas.Canvas
			body, advice = body.SplitY(body.H - 1)
			advice.Text(0, 0, s.env.Key(keys.Down), canvas.Plain(" goes to the next request"))
		}
		v.pager.Draw(body, s.env.Keys.Key(keys.PageDown))
		return
	}
	body, buttons := body.SplitY(min(body.H-1, max(v.pager.Height(body.W)+1, 10)))
	body = v.pinContext(body)
	v.pager.Draw(body, s.env.Keys.Key(keys.PageDown))
	if v.phone.Ready() && !s.env.Covered() && !s.screenHidden() {
		v.grace.InSight(body)
		v.whole = v.whole || body.W > 0 && v.pager.Bottom() >= v.toRead.Height(body.W)
	}
	s.drawButtons(buttons.Row(0))
}

// pinContext keeps the newest of a request's context on the last rows of c, if
// the request would push all of it out of sight. It returns the other rows.
func (v *review) pinContext(c canvas.Canvas) canvas.Canvas {
	const leastContext = 3 // a blank row, one of context, and the row that says that there is more
	context := v.request.Context
	if len(context) == 0 || v.pager.Height(c.W) <= c.H || v.toRead.Height(c.W)+leastContext <= c.H {
		return c
	}
	lines := widget.Text{request.Fact(context[len(context)-1])}.Wrap(c.W)
	rest, pinned := c.SplitY(c.H - min(len(lines), c.H/4))
	pinned.Lines(lines)
	if len(lines) > pinned.H {
		pinned.Right(pinned.H-1, canvas.Muted.Text("…"))
	}
	return rest
}

// screenHidden reports that the phone as it is now covers the screen that the request was made on.
func (s *Screen) screenHidden() bool { return s.now.shown() && s.review.pictured }

// stakes says in a few words what approving would risk.
func stakes(r *core.Request) string {
	switch {
	case len(r.Options) > 0:
		return "a question"
	case r.Unrecognised != nil:
		return "not recognised"
	case r.Risk == core.Commit:
		return "COMMIT: may be final"
	case r.Risk == core.Act:
		return "act: navigates or types"
	}
	return "read: changes nothing"
}

func (s *Screen) drawButtons(c canvas.Canvas) {
	v, x := &s.review, 0
	button := func(action keys.Action, label string, color canvas.Color) {
		key := s.env.Keys.Key(action)
		if x == 0 || x+len(key)+len(label)+3 <= c.W {
			x = widget.Button(c, x, key, label, color, func() { s.env.Perform(action) })
		}
	}
	approve := canvas.Success
	if !v.grace.Over() {
		approve = canvas.Muted
	}
	switch {
	case s.env.State.CannotDecide() != "":
		c.Text(0, 0, canvas.Muted.Text("Read only"))
	case v.confirming: // Cancel lies where Approve was, so a double click commits nothing
		button(keys.Back, "Cancel", canvas.Muted)
		button(keys.Confirm, "Yes, do it", canvas.Danger)
	case len(s.marked) > 0:
		button(keys.Approve, "Approve "+widget.Count(len(s.marked), "act"), canvas.Success)
		button(keys.Deny, "Deny", canvas.Danger)
	case len(v.request.Options) > 1:
		button(keys.Approve, "Answer", approve)
		button(keys.Deny, "Deny", canvas.Danger)
	default:
		button(keys.Approve, "Approve", approve)
		button(keys.Deny, "Deny", canvas.Danger)
		if cannotCallHarmless(v.request) == "" {
			button(keys.Harmless, "Harmless", approve)
		}
		if cannotEdit(v.request) == "" {
			button(keys.Edit, "Edit", canvas.Muted)
		}
		if cannotRevise(v.request) == "" {
			button(keys.Revise, "Revise", canvas.Muted)
		}
		if cannotGrant(v.request) == "" {
			button(keys.Grant, "Allow acts for "+strings.Replace(inWords(s.grantLength()), "minutes", "min", 1), canvas.Muted)
		}
		if s.cannotAlways(v.request) == "" {
			button(keys.Always, "Always", canvas.Muted)
		}
	}
}
