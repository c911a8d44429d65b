package gate

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/tapgate/tapgate/core"
)

const (
	// An unknown outcome is remembered for a day against the same request, and
	// for a quarter of an hour against any other commit in its app.
	doubtSameRequest = 24 * time.Hour
	doubtSameApp     = 15 * time.Minute
	doubtLookBack    = 50
)

// suspectDuplicate makes a commit ask, with a warning, if it may do again what
// an earlier one with an unknown outcome did.
func (r *Runtime) suspectDuplicate(ctx context.Context, j *job) error {
	if j.risk != core.Commit {
		return nil
	}
	var req core.Request
	r.describe(&req, j)
	same := func(earlier core.Request) bool {
		// Typed text that the earlier one shows is as yet masked in this one.
		return earlier.Capability == j.entry.Name && j.hidden.Scrub(earlier.Summary) == req.Summary && slices.Equal(j.hidden.ScrubAll(earlier.Details), req.Details)
	}
	doubtful, err := r.store.List(ctx, core.Query{States: []core.State{core.Unknown}, Device: j.device, Limit: doubtLookBack})
	for _, earlier := range doubtful {
		age := time.Since(earlier.UpdatedAt).Round(time.Second)
		switch {
		case earlier.Risk != core.Commit:
		case same(earlier) && age < doubtSameRequest:
			done, err := r.store.List(ctx, core.Query{States: []core.State{core.Succeeded}, Device: j.device, Capability: j.entry.Name, Limit: doubtLookBack})
			if err != nil || slices.ContainsFunc(done, func(d core.Request) bool { return same(d) && d.CreatedAt.After(earlier.CreatedAt) }) {
				return err // a person has been warned of that one, and went ahead
			}
			j.duplicate = fmt.Sprintf("This may be a duplicate: the same request (%s) was cut off %s ago, and may have gone through. Check the phone first.", earlier.ID, age)
			j.repeatsUnknown = true
			return nil
		case j.duplicate == "" && j.app != "" && earlier.App == j.app && age < doubtSameApp:
			j.duplicate = fmt.Sprintf("This may be a duplicate: request %s in this app (%s) was cut off %s ago, and may have gone through.", earlier.ID, earlier.Summary, age)
		}
	}
	return err
}
