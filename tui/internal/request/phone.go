package request

import (
	"cmp"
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
// Once the request has ended, it shows the screen after it, if one is kept.
// It never shows one request's target on another's screen.
type Phone struct {
	Env *page.Env

	request  *core.Request
	view     phoneview.View
	loaded   Key
	fetching bool
	problem  error
	// before and after may each be nil. The view holds one of them.
	before, after *phoneview.Picture
}

// ended reports whether a request, which may be nil, has all the screens that it will get.
func ended(r *core.Request) bool { return r != nil && r.State.Settled() }

// Show turns to a request, or with nil to none.
func (p *Phone) Show(r *core.Request) {
	if KeyOf(r) != KeyOf(p.request) || ended(r) != ended(p.request) {
		p.Forget()
	}
	p.request = r
	p.fetch()
}

// Forget drops the picture, so that the next Show fetches it again.
func (p *Phone) Forget() {
	p.view.Picture, p.before, p.after, p.problem, p.loaded = nil, nil, nil, nil, Key{}
}

// fetch keeps one call in flight, however fast the selection moves.
func (p *Phone) fetch() {
	if p.fetching || p.Ready() {
		return
	}
	p.fetching = true
	key, over := KeyOf(p.request), ended(p.request)
	page.Do(p.Env, func(ctx context.Context) ([2]*phoneview.Picture, error) {
		screens, err := p.read(ctx, key.ID, over)
		return [2]*phoneview.Picture{load(screens.Before), load(screens.After)}, err
	}, func(pictures [2]*phoneview.Picture, err error) {
		p.fetching = false
		if key == KeyOf(p.request) && over == ended(p.request) {
			p.loaded, p.before, p.after, p.problem = key, pictures[0], pictures[1], err
			p.view.Picture = cmp.Or(p.after, p.before)
		}
		p.fetch()
	})
}

// read gives [core.NotFound] for a request with no screen.
func (p *Phone) read(ctx context.Context, id string, over bool) (core.Screens, error) {
	if over {
		screens, err := p.Env.Operator.Screens(ctx, id)
		if err == nil && screens == (core.Screens{}) {
			err = core.NotFound
		}
		return screens, err
	}
	snapshot, err := p.Env.Operator.Snapshot(ctx, id)
	if err != nil {
		return core.Screens{}, err
	}
	return core.Screens{Before: &snapshot}, nil
}

func load(s *core.Snapshot) *phoneview.Picture {
	if s == nil {
		return nil
	}
	return phoneview.Load(*s)
}

// other names the screen that [Phone.flip] would turn to, or is empty if there is none.
func (p *Phone) other() string {
	switch {
	case p.before == nil || p.after == nil:
		return ""
	case p.view.Picture == p.after:
		return "before"
	}
	return "after"
}

// flip turns between the screens before and after.
func (p *Phone) flip() {
	if p.view.Picture == p.after {
		p.view.Picture = cmp.Or(p.before, p.after)
	} else {
		p.view.Picture = cmp.Or(p.after, p.before)
	}
}

// Ready reports whether the screen has come, or is known to be missing.
func (p *Phone) Ready() bool { return p.loaded == KeyOf(p.request) }

// Missing reports that there is no screen to show, and nothing to say about that.
func (p *Phone) Missing() bool { return p.request == nil || errors.Is(p.problem, core.NotFound) }

// Tree is the elements of the screen before, or nil.
func (p *Phone) Tree() *screen.Tree {
	if p.before == nil {
		return nil
	}
	return p.before.Snapshot.Tree
}

// Width is how many of c's columns the panel takes.
func (p *Phone) Width(c canvas.Canvas) int { return p.view.PanelWidth(c) }

// Draw draws the screen in a panel that is named for the phone.
func (p *Phone) Draw(c canvas.Canvas) {
	r, panel := p.request, widget.Panel{Title: "Phone"}
	if r != nil && r.Device != "" {
		panel.Title = p.Env.State.DeviceName(r.Device)
	}
	switch {
	case p.view.Picture == nil || r.State == core.Pending:
	case p.view.Picture == p.before:
		panel.Note = "before"
	case r.State == core.Succeeded:
		panel.Note = "after"
	default:
		panel.Note = "at end"
	}
	c = panel.Draw(c)
	switch {
	case r == nil:
		widget.Empty(c, "", canvas.Muted.Text("A request's screen appears here, with its target marked."))
	case errors.Is(p.problem, core.NotFound):
		widget.Empty(c, "", canvas.Muted.Text("No screen is kept with this request."))
	case p.problem != nil:
		widget.Empty(c, "No picture", canvas.Danger.Text(p.problem.Error()))
	case p.view.Picture != p.before:
		p.view.Draw(c, p.Env.Picture, phoneview.Marks{})
	default:
		p.view.Draw(c, p.Env.Picture, phoneview.Marks{Target: r.Target, Color: Color(r), Highlights: phoneview.Changed(r.Changes)})
	}
}
