package doctor

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/plugins/android"
)

// tryHelper starts the helper, if the person has installed it, and reads the screen through it.
func (o Options) tryHelper(ctx context.Context, phone *adb.Device) []android.Check {
	if status, err := phone.HelperStatus(ctx); err != nil || !status.Enabled {
		return nil
	}
	rig := adb.Fastest(phone)
	defer rig.Close()
	look, err := o.look(ctx, rig, adb.ObserveOptions{Tree: true})
	start := time.Now()
	if err == nil && rig.Quick() {
		look, err = o.look(ctx, rig, adb.ObserveOptions{Tree: true, Picture: true})
	}
	took := time.Since(start)
	status, _ := phone.HelperStatus(ctx) // it answered a moment ago

	var c android.Check
	switch {
	case err != nil, !look.State.Awake:
		c = warn("helper", "not tried", "go to the home screen, and check again")
	case status.Running && look.Tree != nil && look.Picture != nil:
		c = pass("helper", fmt.Sprintf("a tree and a picture in %d ms", took.Milliseconds()))
	case strings.Contains(status.Problem, "already listens"):
		c = warn("helper", "not tried: the runtime or another tool is using it", "run `tapgate stop`, and check again")
	default:
		c = fail("helper", "it did not start, or did not read the screen", "put this report in a bug ticket, or run `tapgate helper remove`")
	}
	return []android.Check{c}
}
