package queue

import (
	"strings"
	"time"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/tui/internal/canvas"
	"github.com/tapgate/tapgate/tui/internal/keys"
	"github.com/tapgate/tapgate/tui/internal/page"
	"github.com/tapgate/tapgate/tui/internal/request"
	"github.com/tapgate/tapgate/tui/internal/widget"
)

// review shows one request and decides it. It approves only the revision on
// show, and only once that has been in sight, whole, for long enough to read.
type review struct {
	env *page.Env
	// onDecide hears that the person is deciding something.
	onDecide    func()
	grantLength time.Duration

	request *core.Request
	phone   request.Phone
	now     phoneNow
	pager   widget.Pager
	written textInputs
	// toRead is the part of the text that an approval is about. The context follows it.
	toRead widget.Pager
	// hasScreen says that there is a screen to show. It stands while the next one loads.
	hasScreen bool

	grace      widget.Grace
	whole      bool // its last line has been in sight
	confirming bool // the first of a commit's two keys has been pressed
	decided    bool // this console has sent a decision on it
}

// textInputs is all that the pager's text depends on.
type textInputs struct {
	request      *core.Request
	tree         *screen.Tree
	news, device string
	locked       bool
}

func (v *review) key() request.Key { return request.KeyOf(v.request) }

func (v *review) pending() bool { return v.request != nil && v.request.State == core.Pending }

func (v *review) show(r *core.Request) {
	if request.KeyOf(r) != v.key() {
		v.outOfSight()
		v.pager.Rewind()
		v.whole, v.decided = false, false
	}
	v.request = r
	v.confirming = v.confirming && v.pending()
	v.phone.Show(r)
	if v.phone.Ready() {
		v.hasScreen = !v.phone.Missing()
	}
}

// decidedHere reports that this console's decision was the one that counted.
// Another person's may be heard of while this one is still on its way.
func (v *review) decidedHere() bool {
	r := v.env.State.Request(v.key().ID)
	return v.decided && r != nil && r.Decision != nil && r.Decision.By == v.env.State.Status.You.Name
}

func (v *review) outOfSight() { v.grace, v.confirming = widget.Grace{}, false }

func (v *review) describe(r *core.Request) widget.Text {
	if r.State != core.Pending {
		return request.Past(v.env.State, r, v.phone.Tree(), widget.Text{{}})
	}
	return append(v.describeEffect(r), request.Context(r)...)
}

func (v *review) describeEffect(r *core.Request) widget.Text {
	state := v.env.State
	text := request.Describe(state, r, v.phone.Tree())
	if device, _ := state.Device(r.Device); device.Locked {
		text.Warn("The phone is locked.")
	}
	return text
}

// drawFrame brings the text up to date, and returns the place for it.
func (v *review) drawFrame(c canvas.Canvas) canvas.Canvas {
	r, state := v.request, v.env.State
	device, _ := state.Device(r.Device)
	if now := (textInputs{r, v.phone.Tree(), request.News(state, r), device.Name(), device.Locked}); now != v.written {
		v.written = now
		v.pager.Set(v.describe(r))
		v.toRead.Set(v.describeEffect(r))
	}
	frame := widget.Panel{Title: "Last request"}
	if v.pending() {
		frame = widget.Panel{Title: "Request", Note: riskInWords(r), Color: request.Color(r)}
	}
	if v.confirming {
		frame.Title, frame.Note, frame.Focused = "Are you sure? It may be final.", "", true
	}
	return frame.Draw(c).Pad(1)
}

// drawUnselected shows the last request, which no key decides. With more, it says how to go on.
func (v *review) drawUnselected(c canvas.Canvas, more bool) {
	body := v.drawFrame(c)
	if more {
		body.Text(0, body.H-1, v.env.Key(keys.Down), canvas.Plain(" goes to the next request"))
		body, _ = body.SplitY(body.H - 1)
	}
	v.pager.Draw(body, v.env.Keys.Key(keys.PageDown))
}

// draw notes how much has been in sight. While requests are marked, its buttons decide those.
func (v *review) draw(c canvas.Canvas, marked int) {
	body := v.drawFrame(c)
	body, buttons := body.SplitY(min(body.H-1, max(v.pager.Height(body.W)+1, 10)))
	body = v.pinContext(body)
	v.pager.Draw(body, v.env.Keys.Key(keys.PageDown))
	if v.phone.Ready() && !v.env.Covered() && !v.screenHidden() {
		v.grace.InSight(body)
		v.whole = v.whole || body.W > 0 && v.pager.Bottom() >= v.toRead.Height(body.W)
	}
	v.drawButtons(buttons.Row(0), marked)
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
func (v *review) screenHidden() bool { return v.now.shown() && v.hasScreen }

// riskInWords says in a few words what approving would risk.
func riskInWords(r *core.Request) string {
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

func (v *review) drawButtons(c canvas.Canvas, marked int) {
	x := 0
	button := func(action keys.Action, label string, color canvas.Color) {
		key := v.env.Keys.Key(action)
		if x == 0 || x+len(key)+len(label)+3 <= c.W {
			x = widget.Button(c, x, key, label, color, func() { v.env.Perform(action) })
		}
	}
	approve := canvas.Success
	if !v.grace.Over() {
		approve = canvas.Muted
	}
	switch {
	case v.env.State.CannotDecide() != "":
		c.Text(0, 0, canvas.Muted.Text("Read only"))
	case v.confirming: // Cancel lies where Approve was, so a double click commits nothing
		button(keys.Back, "Cancel", canvas.Muted)
		button(keys.Confirm, "Yes, do it", canvas.Danger)
	case marked > 0:
		button(keys.Approve, "Approve "+widget.Count(marked, "act"), canvas.Success)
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
			button(keys.Grant, "Allow acts for "+strings.Replace(inWords(v.grantLength), "minutes", "min", 1), canvas.Muted)
		}
		if cannotAlways(v.env.State, v.request) == "" {
			button(keys.Always, "Always", canvas.Muted)
		}
	}
}
