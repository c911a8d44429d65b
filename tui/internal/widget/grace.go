package widget

import (
	"time"

	"github.com/tapgate/tapgate/tui/internal/canvas"
)

// ReadingTime is how long something must be in sight before a key can approve
// it. It is longer than the usual delays before a held key repeats.
const ReadingTime = 700 * time.Millisecond

// Grace keeps a key that was already on its way from approving something. Its
// zero value has not been in sight yet; assign that to start again.
type Grace struct {
	since time.Time
	over  bool
}

// InSight notes that the thing is being drawn on c.
func (g *Grace) InSight(c canvas.Canvas) {
	if g.since.IsZero() {
		g.since = c.Now()
	}
	g.over = c.Now().Sub(g.since) >= ReadingTime
	c.RedrawAt(g.since.Add(ReadingTime))
}

// Over reports whether the last frame came after enough time to read.
func (g *Grace) Over() bool { return g.over }
