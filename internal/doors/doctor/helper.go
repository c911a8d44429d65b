package doctor

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/internal/plugins/android"
)

// tryHelper reads the screen through the helper, if the person has installed it.
func (o Options) tryHelper(ctx context.Context, phone *adb.Device) []android.Check {
	if status, err := phone.HelperStatus(ctx); err != nil || status.Version == "" {
		return nil
	}
	start := time.Now()
	look, err := o.look(ctx, adb.Fastest(phone), adb.ObserveOptions{Tree: true, Picture: true})
	took := time.Since(start)
	status, _ := phone.HelperStatus(ctx) // it answered a moment ago

	var c android.Check
	switch {
	case err != nil, !look.State.Awake:
		c = warn("helper", "not tried", "go to the home screen, and check again")
	case status.Sound() && look.Tree != nil && look.Picture != nil:
		c = pass("helper", fmt.Sprintf("a tree and a picture in %d ms", took.Milliseconds()))
	case errors.Is(look.TreeErr, adb.ErrAutomationBusy):
		c = warn("helper", "not tried: another tool is reading the phone", "stop that tool, and check again")
	default:
		c = fail("helper", "it did not start, or did not read the screen", "put this report in a bug ticket, or run `tapgate helper remove`")
	}
	return []android.Check{c}
}
