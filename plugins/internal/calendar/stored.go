package calendar

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/plugins/appkit"
	"github.com/tapgate/tapgate/plugins/internal/kit"
)

const canceled = 2 // of eventStatus

// eventID is an event's row and, for an occurrence of a repeating one, its start in seconds.
var eventID = kit.Pattern(`^(\d{1,18})(?:@(\d{1,12}))?$`)

type eventParams struct {
	ID     string `json:"id" jsonschema:"as agenda or create gives it" range:"1 40"`
	Series bool   `json:"series,omitempty" jsonschema:"every occurrence of a repeating event, not only this one"`
}

// stored is what a change or a deletion is about: an event, one occurrence, or a whole series.
type stored struct {
	row adb.Row
	// shown is the occurrence that the id names.
	shown  occurrence
	series bool
	guests []string
}

func repeats(row adb.Row) bool { return row["rrule"]+row["rdate"] != "" }

// isException says that the row stands in for one occurrence of a repeating event.
func isException(row adb.Row) bool { return row["original_id"] != "" }

func errNoEvent(id string) error {
	return core.Errorf(core.NotFound, "no event has the id %s; it may have been moved or deleted, so read the agenda again", appkit.Quote(id))
}

func eventRow(s *appkit.Session, id string) adb.Row {
	rows := query(s, eventsURI, "_id="+id, "deleted", "dtstart", "rrule", "rdate", "original_id", "_sync_id", "calendar_access_level",
		"guestsCanModify", "organizer", "ownerAccount", nameColumn, "title", "eventLocation", "description")
	if len(rows) == 0 || rows[0]["deleted"] == "1" {
		return nil
	}
	return rows[0]
}

func find(s *appkit.Session, p eventParams, zone *time.Location) (e stored, err error) {
	parts := eventID().FindStringSubmatch(strings.TrimSpace(p.ID))
	if parts == nil {
		return e, core.Errorf(core.Invalid, "%s is not the id of an event; give one from agenda", appkit.Quote(p.ID))
	}
	if e.row = eventRow(s, parts[1]); e.row == nil || repeats(e.row) != (parts[2] != "") {
		return e, errNoEvent(p.ID)
	}
	begin := time.UnixMilli(integer(e.row["dtstart"]))
	if repeats(e.row) {
		begin = time.Unix(integer(parts[2]), 0)
	}
	near := occurrences(s, begin.In(zone).AddDate(0, 0, -1), begin.In(zone).AddDate(0, 0, 1))
	at := slices.IndexFunc(near, func(o occurrence) bool { return o.eventID == parts[1] && o.stamp/1000 == begin.Unix() })
	if at < 0 {
		return e, errNoEvent(p.ID)
	}
	e.shown, e.series = near[at], p.Series && (repeats(e.row) || isException(e.row))
	if e.series && isException(e.row) {
		if e.row = eventRow(s, e.row["original_id"]); e.row == nil {
			return e, errNoEvent(p.ID)
		}
	}
	for _, guest := range query(s, attendeesURI, "event_id="+e.row["_id"], "attendeeEmail") {
		if address := guest["attendeeEmail"]; address != "" && !strings.EqualFold(address, e.row["ownerAccount"]) {
			e.guests = append(e.guests, address)
		}
	}
	slices.Sort(e.guests)
	return e, e.checkWritable()
}

// checkWritable refuses what the store would take from the shell, but get wrong or fail to sync.
func (e stored) checkWritable() error {
	switch {
	case integer(e.row["calendar_access_level"]) < contributor:
		return core.Errorf(core.Forbidden, "that event is in a calendar that can only be read")
	case e.needsException() && e.row["_sync_id"] == "":
		return core.Errorf(core.Unavailable, "Android cannot single out one occurrence of an event that has never been synced; set series, or ask the person to do it in their calendar app")
	}
	return nil
}

// needsException says that it is one occurrence, which has no row of its own yet.
func (e stored) needsException() bool { return repeats(e.row) && !e.series }

// addException gives the occurrence a row of its own, and returns that row's id.
func (e stored) addException(ctx context.Context, phone *adb.Device, values ...adb.Value) (string, error) {
	return phone.Insert(ctx, exceptionURI+"/"+e.row["_id"], append(values, adb.Number("originalInstanceTime", e.shown.stamp)))
}

func (e stored) where() string { return "_id=" + e.row["_id"] }

// String names exactly what is affected.
func (e stored) String() string {
	title := appkit.Quote(e.row["title"])
	switch {
	case e.series:
		return "every occurrence of " + title + ", past and future"
	case repeats(e.row) || isException(e.row):
		return fmt.Sprintf("one occurrence of %s, on %s", title, e.shown.span)
	}
	return fmt.Sprintf("%s on %s", title, e.shown.span)
}

// personsColumns change when a person changes an event, and not when it is synced.
var personsColumns = []string{"_id", nameColumn, "title", "eventLocation", "description", "rrule", "rdate"}

// plan starts a plan about the event, which says whom it reaches.
func (e stored) plan(summary string) appkit.Plan {
	p := appkit.Plan{Summary: summary, Details: []string{"Calendar: " + appkit.Quote(e.row[nameColumn])}}
	p.Replaces = fmt.Sprintf("%q %q %q", kit.Map(personsColumns, func(column string) string { return e.row[column] }), e.shown.span, e.guests)
	if e.series {
		p.Details = append(p.Details, "Repeats: "+appkit.Quote(cmp.Or(e.row["rrule"], e.row["rdate"])))
	}
	if len(e.guests) > 0 {
		p.To = strings.Join(e.guests, ", ")
		p.Details = append(p.Details, "Guests: "+strings.Join(kit.Map(e.guests, appkit.Quote), ", "))
		p.Warnings = []string{"The event has guests, who may be told of this."}
	}
	return p
}

// clashes lists, for the operator, what else the agenda holds at that time.
func clashes(s *appkit.Session, when span, except occurrence) func() []core.Fact {
	return func() []core.Fact {
		const most = 10
		found := slices.DeleteFunc(occurrences(s, when.begin, when.end), except.is)
		if len(found) == 0 {
			return []core.Fact{{Label: "Clashes", Text: "nothing else is in the calendar then"}}
		}
		var facts []core.Fact
		for i, e := range events(s, found[:min(len(found), most)]) {
			facts = append(facts, core.Fact{Label: "Clashes", Text: fmt.Sprintf("%s, %s", appkit.Quote(e.Title), found[i].span)})
		}
		if len(found) > most {
			facts = append(facts, core.Fact{Label: "Clashes", Text: fmt.Sprintf("and %d more", len(found)-most)})
		}
		return facts
	}
}
