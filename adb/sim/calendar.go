package sim

import (
	"fmt"
	"slices"
	"strconv"
	"time"
)

// instancesURI is followed by /BEGIN/END, in epoch milliseconds.
const instancesURI = calendarAuthority + "/instances/when"

// instances lists the occurrences of events that touch a span. Of the rules of
// recurrence it knows FREQ=DAILY and FREQ=WEEKLY, without end, with a duration in seconds.
func (p *Phone) instances(span string) (rows []Row) {
	const day = int64(24 * time.Hour / time.Millisecond)
	var from, to int64
	if _, err := fmt.Sscanf(span, "%d/%d", &from, &to); err != nil {
		return nil
	}
	for _, event := range p.tables[eventsTable] {
		begin, _ := strconv.ParseInt(event["dtstart"], 10, 64)
		end, _ := strconv.ParseInt(event["dtend"], 10, 64)
		if _, err := fmt.Sscanf(event["duration"], "P%dS", &end); err == nil {
			end = begin + 1000*end
		}
		period := map[string]int64{"FREQ=DAILY": day, "FREQ=WEEKLY": 7 * day}[event["rrule"]]
		hidden := slices.ContainsFunc(p.tables[calendarsTable], func(c Row) bool { return c["_id"] == event["calendar_id"] && c["visible"] == "0" })
		for ; begin <= to; begin, end = begin+period, end+period {
			if end >= from {
				rows = append(rows, Row{
					"_id": fmt.Sprint(len(rows) + 1), "event_id": event["_id"], "title": event["title"], "visible": pick(hidden, "0", "1"),
					"begin": fmt.Sprint(begin), "end": fmt.Sprint(end), "allDay": pick(event["allDay"] == "1", "1", "0"),
				})
			}
			if period == 0 {
				break
			}
		}
	}
	return rows
}
