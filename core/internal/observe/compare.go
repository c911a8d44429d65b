package observe

import (
	"slices"
	"time"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/internal/ledger"
)

// Changes returns the text of app that differs between two trees read that long
// apart, less the clocks that only ticked. The main window counts whoever owns
// it, since a permission prompt belongs to another package than its app.
func Changes(before, after *screen.Tree, elapsed time.Duration, app string) []screen.Change {
	owners := []string{app, before.Package(), after.Package(), ""}
	return slices.DeleteFunc(screen.Diff(before, after, elapsed), func(c screen.Change) bool {
		return c.Tick || app != "" && !slices.Contains(owners, c.Package)
	})
}

// Moved refuses a screen whose app, lock or geometry is not that of an earlier one.
func Moved(before, now *Screen) error {
	switch was, is := before.State, now.State; {
	case was.Locked != is.Locked:
		return ledger.LookAgain("the phone's lock screen has come or gone")
	case was.App != is.App:
		return ledger.LookAgain("another app is now in front")
	case GeometryDiffers(was, is):
		return ledger.LookAgain("the screen was %s, rotation %d, and is now %s, rotation %d", was.Size, was.Rotation, is.Size, is.Rotation)
	}
	return nil
}

// GeometryDiffers reports whether a point may mean another place now.
func GeometryDiffers(was, is adb.State) bool {
	return was.Size != is.Size || was.Rotation != is.Rotation || was.Density != is.Density
}

// SameText reports whether two trees are known to say the same.
func (s *Screen) SameText(now *Screen) bool {
	return s != nil && s.Tree != nil && now.Tree != nil && s.App() == now.App() &&
		len(Changes(s.Tree, now.Tree, now.At.Sub(s.At), s.App())) == 0
}

// OnScreen refuses a point that lies off a screen of that size.
func OnScreen(size screen.Size, points ...screen.Point) error {
	display := screen.Rect{Right: size.Width, Bottom: size.Height}
	for _, p := range points {
		if !display.Contains(p) {
			return core.Errorf(core.Invalid, "the point %s is off the screen, which is %s; give phone pixels within it", p, size)
		}
	}
	return nil
}
