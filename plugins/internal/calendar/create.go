package calendar

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/plugins/appkit"
	"github.com/tapgate/tapgate/plugins/internal/kit"
)

const (
	dayLayout  = "Mon 2 Jan 2006"
	nameColumn = "calendar_displayName"
)

func (sp span) days() string {
	first, last := sp.begin.Format(dayLayout), sp.lastDay().Format(dayLayout)
	if first == last {
		return first
	}
	return first + " to " + last
}

func (sp span) String() string {
	switch {
	case sp.allDay:
		return sp.days() + ", all day"
	case sp.begin.Format(dayLayout) == sp.end.Format(dayLayout):
		return sp.begin.Format(dayLayout+", 15:04 to ") + sp.end.Format("15:04 MST")
	}
	return sp.begin.Format(dayLayout+", 15:04 to ") + sp.end.Format(dayLayout+", 15:04 MST")
}

// values gives the columns of a span. Android wants an all-day event in UTC.
func (sp span) values() []adb.Value {
	var allDay int64
	if sp.allDay {
		sp.begin, sp.end, allDay = midnight(sp.begin, time.UTC), midnight(sp.end, time.UTC), 1
	}
	return []adb.Value{
		adb.Number("dtstart", sp.begin.UnixMilli()), adb.Number("dtend", sp.end.UnixMilli()),
		adb.Number("allDay", allDay), adb.Text("eventTimezone", sp.begin.Location().String()),
	}
}

func writable(s *appkit.Session) ([]adb.Row, error) {
	const contributor = "500"
	rows := query(s, calendarsURI, "visible=1 AND calendar_access_level>="+contributor, "account_name", "ownerAccount", nameColumn)
	if len(rows) == 0 {
		return nil, core.Errorf(core.Unavailable, "the phone is signed out of every calendar that takes events; ask the person to add an account")
	}
	return rows, nil
}

// choose returns the calendar of that name or account or, with none given, an account's own.
func choose(s *appkit.Session, name string) (adb.Row, error) {
	all, err := writable(s)
	if err != nil {
		return nil, err
	}
	own := func(c adb.Row) bool { return c["ownerAccount"] == c["account_name"] }
	found := slices.DeleteFunc(slices.Clone(all), func(c adb.Row) bool {
		if name == "" {
			return !own(c) && len(all) > 1
		}
		return !kit.SameName(c[nameColumn], name) && (!own(c) || !kit.SameName(c["account_name"], name))
	})
	describe := func(c adb.Row) string { return appkit.Quote(c[nameColumn]) + " of " + appkit.Quote(c["account_name"]) }
	if len(found) == 0 {
		return nil, core.Errorf(core.NotFound, "give one of these as calendar: %s", strings.Join(kit.Map(all, describe), "; "))
	}
	return kit.OneOf(found, "the calendar", "give its name or account as calendar", describe)
}

type createParams struct {
	Title       string `json:"title" jsonschema:"what the event is" range:"1 200"`
	Start       string `json:"start" jsonschema:"a date and time, or only a date for an all-day event" range:"1 100"`
	End         string `json:"end,omitempty" jsonschema:"a time, or an all-day event's last day; an hour or a day if left out" range:"0 100"`
	Location    string `json:"location,omitempty" jsonschema:"where it is" range:"0 500"`
	Description string `json:"description,omitempty" jsonschema:"notes" range:"0 4000"`
	Calendar    string `json:"calendar,omitempty" jsonschema:"a calendar's name or account; the main one if left out" range:"0 200"`
}

func (p createParams) span(now time.Time) (span, error) {
	start, err := parseWhen(p.Start, now, now)
	switch {
	case err != nil:
		return span{}, err
	case p.End == "" && start.timed:
		return span{start.Time, start.Add(time.Hour), false}, nil
	case p.End == "":
		return span{start.Time, daysAfter(start.Time, 1), true}, nil
	}
	end, err := parseWhen(p.End, now, start.Time)
	if pm := end.Add(12 * time.Hour); start.hasHalf && end.eitherHalf && end.Before(start.Time) && pm.After(start.Time) { // 3pm to 4:30
		end.Time = time.Date(end.Year(), end.Month(), end.Day(), end.Hour()+12, end.Minute(), 0, 0, end.Location())
	}
	if err == nil && !end.dated && end.Before(start.Time) { // 22:00 to 01:00
		end, err = parseWhen(p.End, now, daysAfter(start.Time, 1))
	}
	if !end.timed {
		end.Time = daysAfter(end.Time, 1)
	}
	switch {
	case err != nil:
	case start.timed != end.timed:
		err = core.Errorf(core.Invalid, "only one of start and end has a time; give both one, or neither for an all-day event")
	case !end.After(start.Time):
		err = core.Errorf(core.Invalid, "the end, %s, is not after the start, %s", appkit.Quote(p.End), appkit.Quote(p.Start))
	}
	return span{start.Time, end.Time, !start.timed}, err
}

func create(s *appkit.Session, p createParams) (appkit.Plan, error) {
	now, title := phoneTime(s), appkit.Tidy(p.Title)
	when, err := p.span(now)
	if err != nil {
		return appkit.Plan{}, err
	}
	calendar, err := choose(s, p.Calendar)
	if err != nil {
		return appkit.Plan{}, err
	}
	what := fmt.Sprintf("%s on %s, to the calendar %s", appkit.Quote(title), when, appkit.Quote(calendar[nameColumn]))
	plan := appkit.Plan{Summary: "Add " + what, Details: []string{"Account: " + appkit.Quote(calendar["account_name"])}}
	calendarID, err := strconv.ParseInt(calendar["_id"], 10, 64)
	values := append(when.values(), adb.Number("calendar_id", calendarID), adb.Text("title", title))
	for _, field := range []struct{ label, column, text string }{{"Where", "eventLocation", p.Location}, {"Notes", "description", p.Description}} {
		if text := appkit.Tidy(field.text); text != "" {
			plan.Details, values = append(plan.Details, field.label+": "+appkit.Quote(text)), append(values, adb.Text(field.column, text))
		}
	}
	if when.end.Before(now) {
		plan.Warnings = []string{"That is in the past."}
	}
	plan.Run = func() (core.Result, error) {
		var id string
		s.Commit(func(ctx context.Context) (err error) { id, err = s.Device().Insert(ctx, eventsURI, values); return err })
		s.Confirm(func() error {
			if !slices.ContainsFunc(occurrences(s, when.begin, when.end), func(o occurrence) bool { return o.eventID == id && o.begin.Equal(when.begin) }) {
				return errors.New("the agenda does not show the event")
			}
			return nil
		})
		return appkit.Say("Added %s.", what)
	}
	return plan, err
}
