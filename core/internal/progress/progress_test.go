package progress_test

import (
	"context"
	"slices"
	"testing"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/internal/progress"
)

func TestAWaiterHearsEachMessageOfProgress(t *testing.T) {
	var feeds progress.Feeds
	defer feeds.Keep("r")()
	pending := func(context.Context, string) (core.Request, error) { return core.Request{State: core.Pending}, nil }
	for _, tt := range []struct{ posted, heard []string }{
		{[]string{"a", "b", "b", "c"}, []string{"a", "b", "c"}},
		{[]string{"d", "e"}, []string{"d", "e"}},
		{nil, []string{"e"}},
	} {
		for _, message := range tt.posted {
			feeds.Post("r", message)
		}
		var heard []string
		if _, err := feeds.Wait(t.Context(), "r", -1, pending, func(message string) { heard = append(heard, message) }); err != nil || !slices.Equal(heard, tt.heard) {
			t.Errorf("after %q it heard %q (%v), want %q", tt.posted, heard, err, tt.heard)
		}
	}
}
