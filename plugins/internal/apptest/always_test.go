package apptest

import (
	"testing"

	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
)

func TestAlwaysAllowsAContactsNumberAndNoOther(t *testing.T) {
	for _, plugin := range []string{"messages", "whatsapp"} {
		t.Run(plugin, func(t *testing.T) {
			l, send := start(t, plugin, sim.Pixel8()), plugin+".send"
			first := l.Propose(send, params("to", "Sam", "text", "one"))
			_, err := l.Operator.AllowAlways(t.Context(), door.Allowing{ID: first.ID, Revision: first.Revision})
			l.check(err)
			l.Wait(first)
			if next := l.Propose(send, params("to", "+1 555 0102", "text", "two")); next.State != core.Approved || l.Wait(next).State != core.Succeeded {
				t.Errorf("a second text to that number is %s: %s", next.State, l.Wait(next).Error)
			}
			others := []string{params("to", "Alex", "text", "three")}
			if plugin != "messages" {
				others = append(others, params("to", "+15550102", "group", true, "text", "anyone can give a group that name"))
			}
			for _, other := range others {
				if req := l.Propose(send, other); req.State != core.Pending {
					t.Errorf("%s is %s", req.Summary, req.State)
				}
			}
		})
	}
}
