package tui_test

import (
	"testing"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/tui/internal/consoletest"
	"github.com/tapgate/tapgate/tui/internal/keys"
)

// journalShows opens the Journal on its newest request, once that shows a text.
func journalShows(c *consoletest.Console, text string) *consoletest.Console {
	return c.Press(keys.ShowJournal).Until(text, func() bool { return c.Pass(time.Second).Press(keys.First).Has(text) })
}

func TestOneKeyProposesAnExpiredRequestAgain(t *testing.T) {
	c := atTill(t)
	c.SetConfig("approval: {timeout: 1s}")
	wantState(t, c, c.Propose("errands.post", `{"text":"parcel"}`), core.Expired)
	c.SetConfig("")
	journalShows(c, "P proposes it again").Press(keys.UndoRequest).Want("no way back")
	c.Press(keys.Retry).Want("waits in the Queue")
	again := c.NextPending()
	c.Press(keys.ShowQueue).Want(`Errand "parcel"`, "Proposed again by tester").Read().Press(keys.Approve).Read().Press(keys.Confirm)
	wantState(t, c, again, core.Succeeded)
	journalShows(c, "succeeded").Press(keys.Retry).Want("has not expired").Press(keys.Down).Want("Proposed again as " + again.ID)
}

func TestTheJournalLeadsWithWhoAndWhat(t *testing.T) {
	t.Parallel()
	c := consoletest.Open(t, tillGate(t, chats{}), consoletest.Options{})
	req := c.Propose("chats.send", `{"to":"Ana","text":"Thursday?"}`)
	c.Want("Thursday?").Read().Press(keys.Revise).Type("say Friday").Key("enter")
	wantState(t, c, req, core.Denied)
	journalShows(c, "sent back").Want(`COMMIT Ana  Send "Thursday?"`).WantNo("denied")
	c.Resize(160, 48).Want(`COMMIT test-agent  Ana  Send "Thursday?"`)
}

func TestTheJournalUndoesASetting(t *testing.T) {
	c := atTill(t)
	timeout := func(action, value string) core.Request {
		return c.Run("android.settings", `{"setting":"screen_timeout","action":"`+action+`","value":"`+value+`"}`)
	}
	timeout("set", "15000")
	timeout("set", "600000")
	journalShows(c, "u undoes it: Set screen_timeout (ms) to 15000")
	c.Press(keys.UndoRequest).Want("Confirm", "to 15000", "It undoes request").Read().Press(keys.Confirm).Want("✓ Undone")
	if now := timeout("get", "").Result.Text; now != `screen_timeout (ms) is "15000"` {
		t.Errorf("after the undo, %s", now)
	}

	timeout("set", "30000")
	timeout("set", "45000")
	journalShows(c, "undoes it: Set screen_timeout (ms) to 30000").Press(keys.Down, keys.UndoRequest).Want("has changed since").WantNo("Confirm")
}

func TestTheJournalShowsTheScreensAroundACommit(t *testing.T) {
	c := atTill(t)
	c.Run("android.tap", `{"text":"Pay"}`)
	journalShows(c, " after ").Want("b before").WantNo("┏━")
	c.Press(keys.FlipScreen).Want(" before ", "b after", "┏━")

	stale := c.Propose("android.tap", `{"text":"Pay"}`)
	c.Run("android.key", `{"key":"home"}`)
	wantState(t, c, c.Approve(stale), core.Stale)
	journalShows(c, "stale").Press(keys.Down).Want(" at end ")
}
