package calendar

import (
	"fmt"
	"time"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/plugins/appkit"
)

const dayLayout = "Mon 2 Jan 2006"

// span is when an event is. One that is all day runs from a midnight of the phone's zone to a later one.
type span struct {
	begin, end time.Time
	allDay     bool
}

func (sp span) same(other span) bool {
	return sp.begin.Equal(other.begin) && sp.end.Equal(other.end) && sp.allDay == other.allDay
}

func (sp span) lastDay() time.Time { return sp.end.Add(-time.Second) }

func (sp span) dayCount() int {
	return int(midnight(sp.end, time.UTC).Sub(midnight(sp.begin, time.UTC)) / (24 * time.Hour))
}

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

// values gives the columns of a span. Android wants an all-day event in UTC,
// and a duration in place of the end of a new exception.
func (sp span) values(exception bool) []adb.Value {
	var allDay int64
	duration := fmt.Sprintf("P%dS", sp.end.Sub(sp.begin)/time.Second)
	if sp.allDay {
		sp.begin, sp.end, allDay, duration = midnight(sp.begin, time.UTC), midnight(sp.end, time.UTC), 1, fmt.Sprintf("P%dD", sp.dayCount())
	}
	end := adb.Number("dtend", sp.end.UnixMilli())
	if exception {
		end = adb.Text("duration", duration)
	}
	return []adb.Value{adb.Number("dtstart", sp.begin.UnixMilli()), end, adb.Number("allDay", allDay), adb.Text("eventTimezone", sp.begin.Location().String())}
}

// spanFrom reads the end of an event. With none, it lasts an hour or a day.
func spanFrom(start moment, until string, now time.Time) (span, error) {
	switch {
	case until == "" && start.timed:
		return span{start.Time, start.Add(time.Hour), false}, nil
	case until == "":
		return span{start.Time, daysAfter(start.Time, 1), true}, nil
	}
	end, err := parseWhen(until, now, start.Time)
	if pm := end.Add(12 * time.Hour); start.hasHalf && end.eitherHalf && end.Before(start.Time) && pm.After(start.Time) { // 3pm to 4:30
		end.Time = time.Date(end.Year(), end.Month(), end.Day(), end.Hour()+12, end.Minute(), 0, 0, end.Location())
	}
	if err == nil && !end.dated && end.Before(start.Time) { // 22:00 to 01:00
		end, err = parseWhen(until, now, daysAfter(start.Time, 1))
	}
	if !end.timed {
		end.Time = daysAfter(end.Time, 1)
	}
	switch {
	case err != nil:
	case start.timed != end.timed:
		err = core.Errorf(core.Invalid, "only one of start and end has a time; give both one, or neither for an all-day event")
	case !end.After(start.Time):
		err = core.Errorf(core.Invalid, "the end, %s, is not after the start", appkit.Quote(until))
	}
	return span{start.Time, end.Time, !start.timed}, err
}

// daysAfter returns the start of a later day.
func daysAfter(t time.Time, days int) time.Time {
	return midnight(midnight(t, time.UTC).AddDate(0, 0, days), t.Location())
}
