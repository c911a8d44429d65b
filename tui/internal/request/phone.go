package request

import (
	"context"
	"errors"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/tui/internal/canvas"
	"github.com/tapgate/tapgate/tui/internal/page"
	"github.com/tapgate/tapgate/tui/internal/phoneview"
	"github.com/tapgate/tapgate/tui/internal/widget"
)

// Key names a request as a person saw it.
type Key struct {
	ID       string
	Revision int
}

// KeyOf returns a request's key; for nil, the zero Key.
func KeyOf(r *core.Request) Key {
	if r == nil {
		return Key{}
	}
	return Key{r.ID, r.Revision}
}

// Phone shows the screen that a request is decided on, with its target marked.
// It never shows one request's target on another's screen.
type Phone struct {
	Env *page.Env

	request  *core.Request
	view     phoneview.View
	loaded   Key
	fetching bool
	problem  error
}

// Show turns to a request, or with nil to none.
func (p *Phone) Show(r *core.Request) {
	if KeyOf(r) != KeyOf(p.request) {
		p.Forget()
	}
	p.request = r
	p.fetch()
}

// Forget drops the picture, so that the next Show fetches it again.
func (p *Phone) Forget() { p.view.Picture, p.problem, p.loaded = nil, nil, Key{} }

// fetch keeps one call in flight, however fast the selection moves.
func (p *Phone) fetch() {
	if p.fetching || p.Ready() {
		return
	}
	p.fetching = true
	key := KeyOf(p.request)
	page.Do(p.Env, func(ctx context.Context) (*phoneview.Picture, error) {
		snapshot, err := p.Env.Operator.Snapshot(ctx, key.ID)
		if err != nil {
			return nil, err
		}
		return phoneview.Load(snapshot), nil
	}, func(picture *phoneview.Picture, err error) {
		if p.fetching = false; key == KeyOf(p.request) {
			p.loaded, p.view.Picture, p.problem = key, picture, err
		}
		p.fetch()
	})
}

// Ready reports whether the screen has come, or is known to be missing.
func (p *Phone) Ready() bool { return p.loaded == KeyOf(p.request) }

// Missing reports that there is no screen to show, and nothing to say about that.
func (p *Phone) Missing() bool { return p.request == nil || errors.Is(p.problem, core.NotFound) }

// Tree is the screen's elements, or nil.
func (p *Phone) Tree() *screen.Tree {
	if p.view.Picture == nil {
		return nil
	}
	return p.view.Picture.Snapshot.Tree
}

// Width is how many columns the panel takes at that height.
func (p *Phone) Width(height int) int { return p.view.Width(height-2) + 2 }

// Draw draws the screen in a panel that is named for the phone.
func (p *Phone) Draw(c canvas.Canvas) {
	r, panel := p.request, widget.Panel{Title: "Phone"}
	if r != nil && r.Device != "" {
		panel.Title = p.Env.State.DeviceName(r.Device)
	}
	if p.view.Picture != nil && r.State != core.Pending {
		panel.Note = "before"
	}
	c = panel.Draw(c)
	switch {
	case r == nil:
		widget.Empty(c, "", canvas.Muted.Text("A request's screen appears here, with its target marked."))
	case errors.Is(p.problem, core.NotFound):
		widget.Empty(c, "", canvas.Muted.Text("No screen is kept with this request."))
	case p.problem != nil:
		widget.Empty(c, "No picture", canvas.Danger.Text(p.problem.Error()))
	default:
		marks := phoneview.Marks{Target: r.Target, Color: Color(r)}
		for _, change := range r.Changes {
			if change.Kind != screen.Removed {
				marks.Highlights = append(marks.Highlights, change.Bounds)
			}
		}
		p.view.Draw(c, p.Env.Picture, marks)
	}
}
