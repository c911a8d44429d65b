package sim

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	// instancesURI is followed by /BEGIN/END, in epoch milliseconds.
	instancesURI = calendarAuthority + "/instances/when"
	// exceptionURI is followed by /ID of a repeating event. It takes only inserts.
	exceptionURI = calendarAuthority + "/exception"

	statusCanceled = "2"
	dayMillis      = int64(24 * time.Hour / time.Millisecond)

	exceptionColumns = "originalInstanceTime title eventLocation description eventStatus dtstart duration allDay eventTimezone"
)

func millis(text string) int64 { n, _ := strconv.ParseInt(text, 10, 64); return n } // NULL is 0

// length reads an event's duration in seconds or days, or else its end.
func length(event Row) int64 {
	var n int64
	var unit rune
	if _, err := fmt.Sscanf(event["duration"], "P%d%c", &n, &unit); err == nil {
		return n * pick(unit == 'D', dayMillis, 1000)
	}
	return millis(event["dtend"]) - millis(event["dtstart"])
}

func (p *Phone) calendarOf(event Row) Row {
	for _, calendar := range p.tables[calendarsTable] {
		if calendar["_id"] == event["calendar_id"] {
			return calendar
		}
	}
	return nil
}

// events joins each event to its calendar, as the provider's view does.
func (p *Phone) events() (rows []Row) {
	for _, event := range p.tables[eventsTable] {
		row := maps.Clone(event)
		for _, column := range []string{"calendar_displayName", "calendar_access_level", "account_name", "ownerAccount"} {
			row[column] = p.calendarOf(event)[column]
		}
		rows = append(rows, row)
	}
	return rows
}

// replaced reports whether an exception stands in for one occurrence. The
// provider pairs the two by sync id alone, so that of an unsynced event replaces nothing.
func (p *Phone) replaced(series Row, begin int64) bool {
	return series["_sync_id"] != "" && slices.ContainsFunc(p.tables[eventsTable], func(e Row) bool {
		return e["original_sync_id"] == series["_sync_id"] && millis(e["originalInstanceTime"]) == begin
	})
}

// instances lists the occurrences of events that touch a span. Of the rules of
// recurrence it knows FREQ=DAILY and FREQ=WEEKLY, without end.
func (p *Phone) instances(span string) (rows []Row) {
	var from, to int64
	if _, err := fmt.Sscanf(span, "%d/%d", &from, &to); err != nil {
		return nil
	}
	for _, event := range p.tables[eventsTable] {
		if event["deleted"] == "1" || event["eventStatus"] == statusCanceled {
			continue
		}
		period := map[string]int64{"FREQ=DAILY": dayMillis, "FREQ=WEEKLY": 7 * dayMillis}[event["rrule"]]
		for begin := millis(event["dtstart"]); begin <= to; begin += period {
			if end := begin + length(event); end >= from && !p.replaced(event, begin) {
				rows = append(rows, Row{
					"_id": fmt.Sprint(len(rows) + 1), "event_id": event["_id"], "title": event["title"], "visible": cmp.Or(p.calendarOf(event)["visible"], "1"),
					"begin": fmt.Sprint(begin), "end": fmt.Sprint(end), "allDay": cmp.Or(event["allDay"], "0"),
				})
			}
			if period == 0 {
				break
			}
		}
	}
	return rows
}

// addException copies a repeating event as one that stands in for an occurrence,
// and returns the provider's exception. Any other event is ignored without a word.
func (p *Phone) addException(id string, r contentRequest) (exception string) {
	const illegal = "java.lang." + illegalArgument + ": "
	switch {
	case r.verb != "insert":
		return illegal + "Unknown URL content://" + exceptionURI + "/" + id
	case r.values["originalInstanceTime"] == "":
		return illegal + "Exceptions must specify originalInstanceTime"
	}
	for column := range r.values {
		if !slices.Contains(strings.Fields(exceptionColumns), column) {
			return illegal + "Exceptions can't overwrite " + column
		}
	}
	at := slices.IndexFunc(p.tables[eventsTable], func(e Row) bool { return e["_id"] == id && e["rrule"] != "" })
	if at < 0 {
		return ""
	}
	series := p.tables[eventsTable][at]
	row := maps.Clone(series)
	maps.Copy(row, r.values)
	begin := millis(cmp.Or(r.values["dtstart"], r.values["originalInstanceTime"]))
	row["dtstart"], row["dtend"], row["original_id"] = fmt.Sprint(begin), fmt.Sprint(begin+length(row)), id
	if series["_sync_id"] != "" {
		row["original_sync_id"] = series["_sync_id"]
	}
	for _, column := range []string{"_id", "_sync_id", "rrule", "duration"} {
		delete(row, column)
	}
	added := insert(p.tables, eventsTable, row)
	for _, guest := range p.tables[attendeesTable] {
		if guest["event_id"] == id {
			insert(p.tables, attendeesTable, Row{"event_id": added["_id"], "attendeeEmail": guest["attendeeEmail"]})
		}
	}
	return ""
}

// deleteEvents only marks an event that a server knows of, until the next sync.
// Exceptions that no server knows of go with their event.
func (p *Phone) deleteEvents(r contentRequest) {
	gone := map[string]bool{}
	for _, event := range p.tables[eventsTable] {
		if r.selects(event) {
			gone[event["_id"]], event["deleted"] = true, "1"
		}
	}
	p.tables[eventsTable] = slices.DeleteFunc(p.tables[eventsTable], func(e Row) bool {
		return e["_sync_id"] == "" && (gone[e["_id"]] || gone[e["original_id"]])
	})
}
