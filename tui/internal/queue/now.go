package queue

import (
	"context"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/tui/internal/canvas"
	"github.com/tapgate/tapgate/tui/internal/keys"
	"github.com/tapgate/tapgate/tui/internal/page"
	"github.com/tapgate/tapgate/tui/internal/phoneview"
	"github.com/tapgate/tapgate/tui/internal/widget"
)

// stillNow is how long a picture is called "now". After that it shows its time.
const stillNow = 10 * time.Second

// phoneNow is a fresh look at a phone, in place of the screen that a request was made on.
type phoneNow struct {
	env     *page.Env
	device  string // empty while it is hidden
	view    phoneview.View
	since   time.Time // when the picture was first drawn
	problem error
	looks   page.Latest[*phoneview.Picture]
}

func (n *phoneNow) shown() bool { return n.device != "" }

func (n *phoneNow) hide() { n.device, n.view.Picture, n.problem = "", nil, nil }

func (n *phoneNow) look(device string) {
	n.device = device
	n.looks.Do(n.env, func(ctx context.Context) (*phoneview.Picture, error) {
		return n.env.Look(ctx, device)
	}, func(picture *phoneview.Picture, err error) {
		if n.shown() {
			n.view.Picture, n.problem, n.since = picture, err, time.Time{}
		}
	})
}

func (n *phoneNow) draw(c canvas.Canvas) {
	panel := widget.Panel{Title: "Now", Note: n.env.State.DeviceName(n.device), Color: canvas.Success}
	if n.since.IsZero() {
		n.since = c.Now()
	}
	c.RedrawAt(n.since.Add(stillNow))
	if n.view.Picture != nil && c.Now().Sub(n.since) >= stillNow {
		panel.Title, panel.Color = "At "+n.since.Format("15:04"), canvas.Muted
	}
	c = panel.Draw(c)
	switch {
	case n.problem != nil:
		widget.Empty(c, "No picture", canvas.Danger.Text(n.problem.Error()))
	case n.view.Picture == nil:
		widget.Empty(c, "", canvas.Muted.Text("Reading the phone…"))
	default:
		n.view.Draw(c, n.env.Picture, phoneview.Marks{})
	}
}

// commands look at a request's phone or, without one, at the chosen phone.
func (n *phoneNow) commands(r *core.Request) []page.Command {
	if n.shown() {
		return []page.Command{
			{Action: keys.PhoneNow, Hint: true, Label: "back", Run: n.hide},
			{Action: keys.Back, Run: n.hide},
			{Action: keys.Refresh, Hint: true, Label: "look again", Run: func() { n.look(n.device) }},
		}
	}
	phone, _ := n.env.Phone()
	device := phone.ID
	if r != nil && r.Device != "" {
		device = r.Device
	}
	return []page.Command{{Action: keys.PhoneNow, Hint: true, Disabled: page.When(device == "", "no phone is ready"), Run: func() { n.look(device) }}}
}
