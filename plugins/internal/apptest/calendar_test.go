package apptest

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/core"
)

// inLosAngeles starts a phone on Friday 5 March 2027 at 20:00, which is Saturday in UTC.
func inLosAngeles(t *testing.T, phone sim.Options) lab {
	t.Helper()
	phone.Now = func() time.Time { return time.Date(2027, 3, 6, 4, 0, 0, 0, time.UTC) }
	l := start(t, "calendar", phone)
	l.Phone.SetProp("persist.sys.timezone", "America/Los_Angeles")
	return l
}

func utcMillis(month time.Month, day, hour int) string {
	return fmt.Sprint(time.Date(2027, month, day, hour, 0, 0, 0, time.UTC).UnixMilli())
}

func TestCalendar(t *testing.T) {
	t.Parallel()
	for _, phone := range []sim.Options{sim.Pixel8(), sim.GalaxyS9()} {
		l := inLosAngeles(t, phone)
		l.approved(`Add "Dentist" on Sat 6 Mar 2027, 15:00 to 16:00 PST, to the calendar "Personal"`,
			"calendar.create", "title", "Dentist", "start", "tomorrow 3pm", "location", "1 High St: rear, title=x", "description", awkward)
		l.approved(`Add "Trip" on Sun 7 Mar 2027 to Mon 8 Mar 2027, all day, to the calendar "Personal"`,
			"calendar.create", "title", "Trip", "start", "Sunday", "end", "Monday")
		l.inside(sim.SettingsPackage, func(c *sim.Context) {
			var got []string
			for _, e := range c.Rows("events") {
				got = append(got, e["calendar_id"], e["dtstart"], e["dtend"], e["allDay"], e["eventTimezone"])
			}
			wantSame(t, "the stored events", got, []string{
				"1", utcMillis(3, 6, 23), utcMillis(3, 7, 0), "0", "America/Los_Angeles",
				"1", utcMillis(3, 7, 0), utcMillis(3, 9, 0), "1", "UTC",
			})
			c.Insert("events", sim.Row{"calendar_id": "1", "title": "Choir", "dtstart": utcMillis(1, 2, 2), "duration": "P3600S", "rrule": "FREQ=WEEKLY"})
			c.Insert("calendars", sim.Row{"visible": "0"})
			c.Insert("events", sim.Row{"calendar_id": "2", "title": "Hidden", "dtstart": utcMillis(3, 6, 20), "dtend": utcMillis(3, 6, 21)})
		})
		req := l.free("calendar.agenda")
		wantColumn(t, req, "title", "Choir", "Dentist", "Trip")
		wantColumn(t, req, "start", "2027-03-05T18:00:00-08:00", "2027-03-06T15:00:00-08:00", "2027-03-07")
		wantColumn(t, req, "location", "", "1 High St: rear, title=x", "")
		wantColumn(t, req, "description", "", awkward, "")
		wantColumn(t, l.free("calendar.agenda", "from", "now"), "title", "Dentist", "Trip")
		wantColumn(t, l.free("calendar.agenda", "from", "tomorrow", "days", 1), "title", "Dentist")
		wantColumn(t, l.free("calendar.agenda", "from", "8 March", "days", 1), "end", "2027-03-08")
	}
}

func TestDatesAsPeopleWriteThem(t *testing.T) {
	t.Parallel()
	l := inLosAngeles(t, sim.Pixel8())
	for _, tt := range [][3]string{
		{"2027-03-09 14:00", "14:30", "Tue 9 Mar 2027, 14:00 to 14:30 PST"},
		{"2027-03-09T14:00:00", "", "Tue 9 Mar 2027, 14:00 to 15:00 PST"},
		{"2027-03-09T14:00:00+01:00", "", "Tue 9 Mar 2027, 05:00 to 06:00 PST"},
		{"Tuesday, March 9th at 2:05\u202fP.M.", "", "Tue 9 Mar 2027, 14:05 to 15:05 PST"},
		{"12am on the 9th of mar", "noon", "Tue 9 Mar 2027, 00:00 to 12:00 PST"},
		{"9.3.2027 9h30", "", "Tue 9 Mar 2027, 09:30 to 10:30 PST"},
		{"friday 22:00", "1am", "Fri 5 Mar 2027, 22:00 to Sat 6 Mar 2027, 01:00 PST"},
		{"tomorrow 3pm", "4:30", "Sat 6 Mar 2027, 15:00 to 16:30 PST"},
		{"tomorrow 10pm", "1:30", "Sat 6 Mar 2027, 22:00 to Sun 7 Mar 2027, 01:30 PST"},
		{"tomorrow 3pm", "04:30", "Sat 6 Mar 2027, 15:00 to Sun 7 Mar 2027, 04:30 PST"},
		{"tonight 9:30", "11pm", "Fri 5 Mar 2027, 21:30 to 23:00 PST"},
		{"2027-03-09 14:00:00+01:00", "2027-03-09T23:59:59", "Tue 9 Mar 2027, 05:00 to 23:59 PST"},
		{"the day after tomorrow", "", "Sun 7 Mar 2027, all day"},
		{"next Fri", "", "Fri 12 Mar 2027, all day"},
		{"in 2 weeks 12pm", "", "Fri 19 Mar 2027, 12:00 to 13:00 PDT"},
		{"3/14/2027", "", "Sun 14 Mar 2027, all day"},
		{"14/3/2027 1:30am", "", "Sun 14 Mar 2027, 01:30 to 03:30 PDT"},
		{"Dec 31", "Jan 1", "Fri 31 Dec 2027 to Sat 1 Jan 2028, all day"},
		{"29 February", "", "Tue 29 Feb 2028, all day"},
	} {
		req := l.Propose("calendar.create", params("title", "x", "start", tt[0], "end", tt[1]))
		if !strings.Contains(req.Summary, " on "+tt[2]+", to") {
			t.Errorf("%q to %q reads as %s, want %s", tt[0], tt[1], req.Summary, tt[2])
		}
		l.Deny(req, "")
	}
	for _, tt := range [][3]string{
		{"3/4/2027", "", "day or the month first"},
		{"30 Feb 2027", "", "not in the calendar"},
		{"Monday 9 March", "", "that is a Tuesday"},
		{"14 March 2:30am", "", "clocks change"},
		{"tomorrow at 3", "", "not a date"},
		{"tomorrow 3pm EST", "", "not a date"},
		{"tonight 1am", "", "today or tomorrow"},
		{"13pm", "", "not a time of day"},
		{"tomorrow 25:00", "", "not a time of day"},
		{"tomorrow 3pm", "today 4pm", "not after"},
		{"tomorrow", "5pm", "only one of"},
	} {
		l.refused(tt[2], "calendar.create", "title", "x", "start", tt[0], "end", tt[1])
	}
}

func TestChoosingACalendar(t *testing.T) {
	t.Parallel()
	l := inLosAngeles(t, sim.Pixel8())
	add := func(name, account, owner, access string) {
		l.inside(sim.SettingsPackage, func(c *sim.Context) {
			c.Insert("calendars", sim.Row{"calendar_displayName": name, "account_name": account, "ownerAccount": owner, "calendar_access_level": access, "visible": "1"})
		})
	}
	add("Holidays", "owner@example.com", "holidays@example.com", "200")
	add("Family", "owner@example.com", "family@example.com", "700")
	l.says(l.ends(core.Succeeded, "", "calendar.create", "title", "x", "start", "today"), `"Personal"`)
	l.says(l.ends(core.Succeeded, "", "calendar.create", "title", "x", "start", "today", "calendar", "family"), `"Family"`)
	l.refused("give one of these", "calendar.create", "title", "x", "start", "today", "calendar", "Holidays")
	add("Work", "me@example.org", "me@example.org", "700")
	l.refused(`"Personal" of "owner@example.com"; "Work"`, "calendar.create", "title", "x", "start", "today")

	l.wantStatus(true, "")
	l.inside(sim.SettingsPackage, func(c *sim.Context) {
		for _, row := range c.Rows("calendars") {
			c.Delete("calendars", row)
		}
	})
	l.wantStatus(false, "signed out")
}
