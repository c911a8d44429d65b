package apptest

import (
	"testing"

	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/plugins/internal/kit/messenger"
)

func TestMessages(t *testing.T) {
	onBothPhones(t, "messages", func(t *testing.T, l lab) {
		for _, denied := range []bool{false, true} {
			l.Phone.SetFault(sim.ContentDenied, denied)
			for _, name := range []string{"messages.conversations", "messages.inbox"} {
				wantColumn(t, l.free(name), "name", "Team A", "Alex Rivera", "Sam Lee")
			}
			req := l.free("messages.read", "to", "alex")
			wantColumn(t, req, "text", "Lunch on Friday?", "Sounds good")
			wantColumn(t, req, "direction", "in", "out")
			if opened := l.Phone.Foreground() == sim.MessagesPackage; opened != denied {
				t.Errorf("with the store denied: %t, the app was opened: %t", denied, opened)
			}
		}
		l.Phone.SetFault(sim.ContentDenied, false)

		l.approved(`Send "see you at six" to +1 555 0100 (Team A) in Messages`, "messages.send", "to", "+1 555 0100", "text", "see you at six")
		l.did("sent", "to", "+15550100", "text", "see you at six")
		l.ends(core.Succeeded, "", "messages.send", "to", "+44 (0)20 7946 0000", "text", awkward)
		l.did("sent", "to", "+442079460000", "text", awkward)

		l.Phone.ReceiveSMS("O'BANK", awkward)
		req := l.free("messages.read", "to", "O'BANK")
		wantColumn(t, req, "text", awkward)
		wantColumn(t, req, "direction", "in")
		if first := data[[]messenger.Conversation](t, l.free("messages.inbox", "limit", 2)); len(first) != 2 || first[0].Last != awkward {
			t.Errorf("the newest conversations are %+v", first)
		}
	})
}
