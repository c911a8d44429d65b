package calendar

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/plugins/appkit"
	"github.com/tapgate/tapgate/plugins/internal/kit"
)

const (
	nameColumn = "calendar_displayName"
	// contributor is the least calendar_access_level that may write.
	contributor = 500
	inThePast   = "That is in the past."
)

func writable(s *appkit.Session) ([]adb.Row, error) {
	rows := query(s, calendarsURI, fmt.Sprint("visible=1 AND calendar_access_level>=", contributor), "account_name", "ownerAccount", nameColumn)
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

func create(s *appkit.Session, p createParams) (appkit.Plan, error) {
	now, title := phoneTime(s), appkit.Tidy(p.Title)
	start, err := parseWhen(p.Start, now, now)
	if err != nil {
		return appkit.Plan{}, err
	}
	when, err := spanFrom(start, p.End, now)
	if err != nil {
		return appkit.Plan{}, err
	}
	calendar, err := choose(s, p.Calendar)
	if err != nil {
		return appkit.Plan{}, err
	}
	what := fmt.Sprintf("%s on %s, to the calendar %s", appkit.Quote(title), when, appkit.Quote(calendar[nameColumn]))
	plan := appkit.Plan{Summary: "Add " + what, Details: []string{"Account: " + appkit.Quote(calendar["account_name"])}, Context: clashes(s, when, occurrence{})}
	values := append(when.values(false), adb.Number("calendar_id", integer(calendar["_id"])), adb.Text("title", title))
	for _, field := range []struct{ label, column, text string }{{"Where", "eventLocation", p.Location}, {"Notes", "description", p.Description}} {
		if text := appkit.Tidy(field.text); text != "" {
			plan.Details, values = append(plan.Details, field.label+": "+appkit.Quote(text)), append(values, adb.Text(field.column, text))
		}
	}
	if when.end.Before(now) {
		plan.Warnings = []string{inThePast}
	}
	plan.Run = func() (core.Result, error) {
		var id string
		s.Commit(func(ctx context.Context) (err error) { id, err = s.Device().Insert(ctx, eventsURI, values); return err })
		s.Confirm(func() error {
			if !shownAt(s, id, when) {
				return errors.New("the agenda does not show the event")
			}
			return nil
		})
		result, err := appkit.Say("Added %s. Its id is %s.", what, id)
		result.Undo = core.UndoBy("calendar.delete", eventParams{ID: id})
		return result, err
	}
	return plan, nil
}
