package queue

import (
	"context"
	"time"

	"github.com/tapgate/tapgate/core/door"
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
	asked   int // only the last answer counts
}

func (n *phoneNow) shown() bool { return n.device != "" }

func (n *phoneNow) hide() { n.device, n.view.Picture, n.problem = "", nil, nil }

func (n *phoneNow) look(device string) {
	n.device = device
	n.asked++
	asked := n.asked
	page.Do(n.env, func(ctx context.Context) (*phoneview.Picture, error) {
		snapshot, err := n.env.Operator.Look(ctx, door.Looking{Device: device, Picture: true})
		if err != nil {
			return nil, err
		}
		return phoneview.Load(snapshot), nil
	}, func(picture *phoneview.Picture, err error) {
		if asked == n.asked && n.shown() {
			n.view.Picture, n.problem, n.since = picture, err, time.Time{}
		}
	})
}

func (n *phoneNow) width(height int) int { return n.view.Width(height-2) + 2 }

func (n *phoneNow) draw(c canvas.Canvas) {
	panel := widget.Panel{Title: "Now", Note: n.env.State.DeviceName(n.device), Color: canvas.Success}
	if n.since.IsZero() {
		n.since = c.Now()
	}
	if c.RedrawAt(n.since.Add(stillNow)); n.view.Picture != nil && c.Now().Sub(n.since) >= stillNow {
		panel.Title, panel.Color = "At "+n.since.Format("15:04"), canvas.Muted
	}
	switch c = panel.Draw(c); {
	case n.problem != nil:
		widget.Empty(c, "No picture", canvas.Danger.Text(n.problem.Error()))
	case n.view.Picture == nil:
		widget.Empty(c, "", canvas.Muted.Text("Reading the phone…"))
	default:
		n.view.Draw(c, n.env.Picture, phoneview.Marks{})
	}
}

// nowCommands look at the phone of the request on show or, without one, at the chosen phone.
func (s *Screen) nowCommands() []page.Command {
	if s.now.shown() {
		return []page.Command{
			{Action: keys.PhoneNow, Hint: true, Label: "back", Run: s.now.hide},
			{Action: keys.Back, Run: s.now.hide},
			{Action: keys.Refresh, Hint: true, Label: "look again", Run: func() { s.now.look(s.now.device) }},
		}
	}
	phone, _ := s.env.Phone()
	device := phone.ID
	if r := s.review.request; r != nil && r.Device != "" && s.focus == waitingPanel {
		device = r.Device
	}
	return []page.Command{{
		Action: keys.PhoneNow, Label: "phone now", Hint: true, Disabled: page.When(device == "", "no phone is ready"),
		Run: func() { s.now.look(device) },
	}}
}
