package api

import (
	"testing"

	"github.com/tapgate/tapgate/core"
)

func TestStatusSaysWhatWasPruned(t *testing.T) {
	s := newSite(t, Remote{})
	s.Run("android.look", "")
	must(s.Runtime.Store().Prune(t.Context(), 0, 1))(t)
	pruned := must(s.as(core.Viewer).Status(t.Context()))(t).Pruned
	if pruned.String() != "1 read" || pruned.Limit != "journal.max_size" || pruned.At.IsZero() {
		t.Errorf("the status says that %+v was pruned, want the one read", pruned)
	}
}
