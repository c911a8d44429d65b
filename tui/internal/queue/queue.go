// Package queue is the console's first screen: the requests that wait for a person.
package queue

import (
	"github.com/tapgate/tapgate/tui/internal/canvas"
	"github.com/tapgate/tapgate/tui/internal/page"
	"github.com/tapgate/tapgate/tui/internal/widget"
)

// Screen is the Queue.
type Screen struct{ env *page.Env }

// New returns the screen.
func New(env *page.Env) *Screen { return &Screen{env} }

// Commands implements [page.Screen].
func (s *Screen) Commands() []page.Command { return nil }

// Draw implements [page.Screen].
func (s *Screen) Draw(c canvas.Canvas) {
	c = widget.Panel{Title: "Waiting"}.Draw(c)
	for y, r := range s.env.State.Pending {
		c.Text(1, y, canvas.Plain(r.Summary))
	}
}
