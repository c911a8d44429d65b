package repeats

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/internal/secrets"
)

// An unknown outcome is remembered for a day against the same request, and
// for a quarter of an hour against any other commit in its app.
const (
	doubtSameRequest = 24 * time.Hour
	doubtSameApp     = 15 * time.Minute
	lookBack         = 50 // requests
)

// Duplicate says that a commit may do again what one with an unknown outcome did. The zero value says no.
type Duplicate struct {
	Warning string
	// Exact says that it is that very request, so that no rule may allow it.
	Exact bool
}

// Suspect holds a commit that is yet to be recorded, with those values masked, against the journal.
func (ix *Index) Suspect(ctx context.Context, req core.Request, hidden secrets.Values) (d Duplicate, err error) {
	same := func(earlier core.Request) bool {
		// Typed text that the earlier one shows is as yet masked in this one.
		return earlier.Capability == req.Capability && hidden.Scrub(earlier.Summary) == req.Summary && slices.Equal(hidden.ScrubAll(earlier.Details), req.Details)
	}
	doubtful, err := ix.requests.List(ctx, core.Query{States: []core.State{core.Unknown}, Device: req.Device, Limit: lookBack})
	for _, earlier := range doubtful {
		age := time.Since(earlier.UpdatedAt).Round(time.Second)
		switch {
		case earlier.Risk != core.Commit:
		case same(earlier) && age < doubtSameRequest:
			done, err := ix.Succeeded(ctx, req)
			if err != nil || slices.ContainsFunc(done, func(r core.Request) bool { return same(r) && r.CreatedAt.After(earlier.CreatedAt) }) {
				return d, err // a person has been warned of that one, and went ahead
			}
			const warning = "This may be a duplicate: the same request (%s) was cut off %s ago, and may have gone through. Check the phone first."
			return Duplicate{Warning: fmt.Sprintf(warning, earlier.ID, age), Exact: true}, nil
		case d.Warning == "" && req.App != "" && earlier.App == req.App && age < doubtSameApp:
			d.Warning = fmt.Sprintf("This may be a duplicate: request %s in this app (%s) was cut off %s ago, and may have gone through.", earlier.ID, earlier.Summary, age)
		}
	}
	return d, err
}

// Succeeded lists the latest requests that succeeded with the capability and the phone of like.
func (ix *Index) Succeeded(ctx context.Context, like core.Request) ([]core.Request, error) {
	return ix.requests.List(ctx, core.Query{States: []core.State{core.Succeeded}, Device: like.Device, Capability: like.Capability, Limit: lookBack})
}
