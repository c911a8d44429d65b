package operation

import (
	"context"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
)

var recap = define("GET /v1/recap", core.Viewer, Here, "Sum up what has happened since a time, or since you last looked", door.Operator.Recap)

func (j journal) Recap(ctx context.Context, q core.Query) (door.Recap, error) {
	return recap.Call(ctx, j.carry, q)
}

type seeing struct {
	Until time.Time `json:"until,omitzero"`
}

var markSeen = define("PUT /v1/recap/seen", core.Viewer, Here, "Record that you have looked",
	NoOutput(func(o door.Operator, ctx context.Context, in seeing) error { return o.MarkSeen(ctx, in.Until) }))

func (j journal) MarkSeen(ctx context.Context, until time.Time) error {
	return markSeen.Send(ctx, j.carry, seeing{until})
}
