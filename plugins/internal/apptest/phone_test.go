package apptest

import (
	"strconv"
	"testing"

	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/plugins/internal/kit"
)

const dialer = "com.google.android.dialer"

func TestCalls(t *testing.T) {
	onBothPhones(t, "phone", func(t *testing.T, l lab) {
		l.Phone.SetProp("persist.sys.timezone", "Asia/Kolkata")
		l.inside(dialer, func(c *sim.Context) {
			c.Insert("calls", sim.Row{"number": "+15550199", "name": awkward, "type": "3", "date": "1700000000000", "duration": "0"})
		})
		wantColumn(t, l.free("phone.call_log"), "name", "Alex Rivera", awkward)
		wantColumn(t, l.free("phone.call_log", "missed", true), "time", "2023-11-15T03:43:20+05:30")

		l.free("phone.dial", "to", "0044 (0)20 7946 0000")
		l.shows("+442079460000")
		l.didNothing()

		l.refused("no call to hang up", "phone.hang_up")
		l.approved("Call Sam Lee (+15550102)", "phone.call", "to", "sam")
		l.did("called", "number", "+15550102")
		l.refused("has a call already", "phone.call", "to", "alex")
		l.approved("Hang up the call in progress", "phone.hang_up")
		l.did("hung_up")
		l.Phone.Ring()
		l.approved("Reject the call that is ringing", "phone.hang_up")
		l.did("hung_up")

		l.Phone.SetFault(sim.ContentDenied, true)
		l.ends(core.Failed, "does not let adb read its call log", "phone.call_log")
	})
}

func TestCallsThatAreNotMade(t *testing.T) {
	t.Parallel()
	l := start(t, "phone", sim.Pixel8())
	l.Phone.AddContact("Police", "112")
	l.Phone.AddContact("Sam Okafor", "+15550177")
	for _, to := range []string{"911", "1 1 2", "١١٢", "+1 911", "116117", "Police"} {
		l.refused("emergency", "phone.call", "to", to)
	}
	for _, capability := range []string{"phone.call", "phone.dial"} {
		for _, to := range []string{"*#06#", "**21*+15550100#", "tel:*#*#4636#*#*"} {
			l.refused("carrier code", capability, "to", to)
		}
		l.refused("not a phone number", capability, "to", "+15550100,,1234")
		l.refused("Sam Lee (+15550102); Sam Okafor (+15550177)", capability, "to", "Sam")
	}
	l.free("phone.dial", "to", "112")
	l.shows("112")
	l.didNothing()

	// A call that comes in while the person decides is not the one that they meant to end.
	l.ends(core.Succeeded, "", "phone.call", "to", "Team A")
	req := l.Propose("phone.hang_up", "")
	l.Phone.Ring()
	if req = l.Wait(l.Approve(req)); req.State != core.Stale {
		t.Errorf("%s is %s", req.Summary, req.State)
	}
}

func TestACallThatDoesNotBeginIsUnknown(t *testing.T) {
	t.Parallel()
	l := start(t, "phone", sim.Options{Apps: []sim.App{{
		Package: dialer, Screens: map[string]sim.Screen{"main": blank},
		Filters: []sim.Filter{{Action: "CALL", Open: func(c *sim.Context) {
			c.Ask(sim.Dialog{Title: "Call with", Buttons: []string{"SIM 1", "SIM 2"}})
		}}},
	}}})
	l.ends(core.Unknown, "no call has begun", "phone.call", "to", "Team A")
	l.touchedNothing()
}

// wantBook checks every stored name and number.
func (l lab) wantBook(want ...string) {
	l.t.Helper()
	l.inside(dialer, func(c *sim.Context) {
		got := kit.Map(c.Rows("phones"), func(row sim.Row) string { return row["display_name"] + " " + row["data1"] })
		wantSame(l.t, "the contacts", got, want)
	})
}

func TestKeepingContacts(t *testing.T) {
	onBothPhones(t, "phone", func(t *testing.T, l lab) {
		const team, odd = "Team A +15550100", `O'Neil, data1=x: \ "🙂"`
		l.approved("Add "+strconv.Quote(odd)+" (+442079460000) to the contacts", "phone.add_contact", "name", odd, "number", "+44 20 7946 0000")
		l.wantBook(team, "Alex Rivera +15550101", "Sam Lee +15550102", odd+" +442079460000")
		l.refused("already", "phone.add_contact", "name", "sam lee", "number", "+1 555 0102")
		wantColumn(t, l.free("phone.find_contact", "query", "020 7946 0000"), "name", odd)
		wantColumn(t, l.free("phone.find_contact", "query", "nobody"), "name")

		l.inside(dialer, func(c *sim.Context) {
			c.Insert("data", sim.Row{"raw_contact_id": "3", "mimetype": "vnd.android.cursor.item/phone_v2", "data1": "+15550133"})
		})
		l.says(l.free("phone.find_contact", "query", "sam"), `{"name":"Sam Lee","numbers":["+15550102","+15550133"]}`)
		l.refused("+15550102; +15550133", "phone.edit_contact", "contact", "Sam", "number", "+15550144")
		l.refused("nothing to change", "phone.edit_contact", "contact", "Sam")
		l.approved(`Change the name to "Alex Lee" and the number +15550133 to +15550144 in the contact "Sam Lee"`,
			"phone.edit_contact", "contact", "+1 555 0133", "name", "Alex Lee", "number", "+1 555 0144")
		l.wantBook(team, "Alex Rivera +15550101", "Alex Lee +15550102", odd+" +442079460000", "Alex Lee +15550144")

		l.refused(`"Alex Rivera" (+15550101); "Alex Lee"`, "phone.delete_contact", "contact", "Alex")
		l.refused("no contact", "phone.delete_contact", "contact", "x' OR '1'='1")
		l.approved(`Delete the contact "Alex Lee" (+15550102, +15550144)`, "phone.delete_contact", "contact", "Alex Lee")
		l.wantBook(team, "Alex Rivera +15550101", odd+" +442079460000")
	})
}
