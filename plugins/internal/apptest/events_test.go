package apptest

import (
	"maps"
	"testing"

	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/core"
)

func (l lab) addEvent(event sim.Row, guests ...string) {
	l.inside(sim.SettingsPackage, func(c *sim.Context) {
		row := sim.Row{"calendar_id": "1", "deleted": "0"}
		maps.Copy(row, event)
		c.Insert("events", row)
		all := c.Rows("events")
		for _, guest := range guests {
			c.Insert("attendees", sim.Row{"event_id": all[len(all)-1]["_id"], "attendeeEmail": guest})
		}
	})
}

// listed returns one key of each row that a capability lists.
func (l lab) listed(key, capability string, pairs ...any) (values []string) {
	l.t.Helper()
	for _, row := range data[[]map[string]any](l.t, l.free(capability, pairs...)) {
		text, _ := row[key].(string)
		values = append(values, text)
	}
	return values
}

func TestChangingAndDeletingAnEvent(t *testing.T) {
	t.Parallel()
	for _, phone := range []sim.Options{sim.Pixel8(), sim.GalaxyS9()} {
		l := inLosAngeles(t, phone)
		l.says(l.ends(core.Succeeded, "", "calendar.create", "title", "Dentist", "start", "Tuesday 3pm", "end", "3:30pm", "location", "High St"), "Its id is 1.")
		for _, tt := range []struct {
			summary string
			params  []any
		}{
			{`"Dentist" on Tue 9 Mar 2027, 15:00 to 15:30 PST: move it to Tue 9 Mar 2027, 16:00 to 16:30 PST`, []any{"start", "4pm"}},
			{`"Dentist" on Tue 9 Mar 2027, 16:00 to 16:30 PST: move it to Mon 15 Mar 2027, 16:00 to 16:30 PDT`, []any{"start", "15 March"}},
			{`"Dentist" on Mon 15 Mar 2027, 16:00 to 16:30 PDT: move it to Mon 15 Mar 2027, 16:00 to 17:15 PDT; remove its place`, []any{"end", "5:15", "location", ""}},
			{`"Dentist" on Mon 15 Mar 2027, 16:00 to 17:15 PDT: move it to Sat 13 Mar 2027 to Sun 14 Mar 2027, all day`, []any{"start", "13 March", "end", "14 March", "all_day", true}},
			{`"Dentist" on Sat 13 Mar 2027 to Sun 14 Mar 2027, all day: move it to Sun 7 Mar 2027 to Mon 8 Mar 2027, all day`, []any{"start", "Sunday"}},
			{`"Dentist" on Sun 7 Mar 2027 to Mon 8 Mar 2027, all day: move it to Sun 7 Mar 2027, 09:00 to 10:00 PST; set its title to "Teeth"`, []any{"start", "9am", "title", "Teeth"}},
		} {
			l.approved("Change "+tt.summary, "calendar.change", append(tt.params, "id", "1")...)
		}
		l.ends(core.Succeeded, "", "calendar.change", "id", "1", "description", awkward)
		req := l.free("calendar.agenda")
		wantColumn(t, req, "start", "2027-03-07T09:00:00-08:00")
		wantColumn(t, req, "location", "")
		wantColumn(t, req, "description", awkward)
		l.refused("change nothing", "calendar.change", "id", "1", "title", "Teeth", "start", "9am")
		l.refused("not the id of an event", "calendar.delete", "id", "1 OR 1=1")

		l.approved(`Delete "Teeth" on Sun 7 Mar 2027, 09:00 to 10:00 PST`, "calendar.delete", "id", l.listed("id", "calendar.agenda")[0])
		wantColumn(t, l.free("calendar.agenda"), "title")
		l.refused("read the agenda again", "calendar.delete", "id", "1")
	}
}

func TestOccurrencesOfARepeatingEvent(t *testing.T) {
	t.Parallel()
	l := inLosAngeles(t, sim.Pixel8())
	l.addEvent(sim.Row{"title": "Run", "dtstart": utcMillis(3, 1, 15), "duration": "P1800S", "rrule": "FREQ=DAILY", "_sync_id": "abc"})
	week := func(key string) []string { return l.listed(key, "calendar.agenda", "from", "Monday", "days", 3) }
	ids := week("id")

	l.approved(`Delete one occurrence of "Run", on Mon 8 Mar 2027, 07:00 to 07:30 PST`, "calendar.delete", "id", ids[0])
	l.approved(`Change one occurrence of "Run", on Tue 9 Mar 2027, 07:00 to 07:30 PST: move it to Tue 9 Mar 2027, 18:00 to 18:30 PST`, "calendar.change", "id", ids[1], "start", "6pm")
	wantSame(t, "the starts", week("start"), []string{"2027-03-09T18:00:00-08:00", "2027-03-10T07:00:00-08:00"})
	l.refused("read the agenda again", "calendar.delete", "id", ids[0])
	l.refused("read the agenda again", "calendar.delete", "id", "1") // no id stands for all of it

	moved := week("id")[0]
	l.approved(`Change every occurrence of "Run", past and future: set its title to "Jog"`, "calendar.change", "id", moved, "series", true, "title", "Jog")
	wantSame(t, "the titles", week("title"), []string{"Run", "Jog"})
	l.refused("series cannot be moved", "calendar.change", "id", ids[2], "series", true, "start", "8am")

	l.approved(`Delete one occurrence of "Run", on Tue 9 Mar 2027, 18:00 to 18:30 PST`, "calendar.delete", "id", moved)
	wantSame(t, "the starts", week("start"), []string{"2027-03-10T07:00:00-08:00"})
	l.approved(`Delete every occurrence of "Jog", past and future`, "calendar.delete", "id", ids[2], "series", true)
	wantSame(t, "the titles", week("title"), nil)

	l.addEvent(sim.Row{"title": "Bins", "dtstart": utcMillis(3, 2, 0), "duration": "P1D", "allDay": "1", "rrule": "FREQ=WEEKLY", "_sync_id": "def"})
	l.approved(`Change one occurrence of "Bins", on Tue 9 Mar 2027, all day: move it to Wed 10 Mar 2027, all day`, "calendar.change", "id", week("id")[0], "start", "Wednesday")
	wantSame(t, "the starts", week("start"), []string{"2027-03-10"})
}

func TestEventsThatCannotBeChanged(t *testing.T) {
	t.Parallel()
	l := inLosAngeles(t, sim.Pixel8())
	l.inside(sim.SettingsPackage, func(c *sim.Context) { c.Insert("calendars", sim.Row{"visible": "1", "calendar_access_level": "200"}) })
	l.addEvent(sim.Row{"title": "Holiday", "calendar_id": "2", "dtstart": utcMillis(3, 8, 18), "dtend": utcMillis(3, 8, 19)})
	l.addEvent(sim.Row{"title": "Review", "organizer": "kim@example.org", "dtstart": utcMillis(3, 8, 19), "dtend": utcMillis(3, 8, 20)})
	l.addEvent(sim.Row{"title": "Local", "dtstart": utcMillis(3, 8, 20), "duration": "P60S", "rrule": "FREQ=WEEKLY"})
	ids := l.listed("id", "calendar.agenda")
	l.refused("can only be read", "calendar.delete", "id", ids[0])
	l.refused("only its organizer", "calendar.change", "id", ids[1], "start", "4pm")
	l.refused("never been synced", "calendar.delete", "id", ids[2])
	l.ends(core.Succeeded, "", "calendar.delete", "id", ids[2], "series", true)
}

func TestAnEventThatMovesWhileItWaitsIsNotDeleted(t *testing.T) {
	t.Parallel()
	l := inLosAngeles(t, sim.Pixel8())
	l.addEvent(sim.Row{"title": "Review", "dtstart": utcMillis(3, 8, 19), "dtend": utcMillis(3, 8, 20)})
	req := l.Propose("calendar.delete", params("id", "1"))
	l.inside(sim.SettingsPackage, func(c *sim.Context) { c.Rows("events")[0]["dtstart"] = utcMillis(3, 8, 18) })
	if req = l.Wait(l.Approve(req)); req.State != core.Stale {
		t.Errorf("it is %s, want stale", req.State)
	}
	wantColumn(t, l.free("calendar.agenda"), "title", "Review")
}

func TestTheOperatorSeesClashesAndGuests(t *testing.T) {
	t.Parallel()
	l := inLosAngeles(t, sim.Pixel8())
	l.addEvent(sim.Row{"title": "Review", "dtstart": utcMillis(3, 8, 18), "dtend": utcMillis(3, 8, 19)}, "owner@example.com", "sam@example.com", "kim@example.org")
	l.addEvent(sim.Row{"title": "Lunch", "dtstart": utcMillis(3, 1, 20), "duration": "P3600S", "rrule": "FREQ=DAILY"})
	const review, lunch = `Clashes: "Review", Mon 8 Mar 2027, 10:00 to 11:00 PST`, `Clashes: "Lunch", Mon 8 Mar 2027, 12:00 to 13:00 PST`
	l.wantContext(l.asks("calendar.create", "title", "x", "start", "Monday 10:30", "end", "12:30"), review, lunch)
	l.wantContext(l.asks("calendar.create", "title", "x", "start", "Monday 11:00"), "Clashes: nothing else is in the calendar then")

	req := l.asks("calendar.change", "id", "1", "end", "12:15")
	if l.wantContext(req, lunch); req.To != "kim@example.org, sam@example.com" || len(req.Warnings) != 1 {
		t.Errorf("it is to %q, with the warnings %q", req.To, req.Warnings)
	}
}
