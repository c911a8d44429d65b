package calendar

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/plugins/appkit"
	"github.com/tapgate/tapgate/plugins/internal/kit"
)

// moment is a point in time or, if it is not timed, the day that starts there.
type moment struct {
	time.Time
	timed bool
	dated bool // the text named a day
	// hasHalf says that the time came with am or pm, and eitherHalf that it could have: 4:30, but not 04:30.
	hasHalf, eitherHalf bool
}

var (
	isoSeparator = kit.Pattern(`(\d)t(\d)`)
	clockTime    = kit.Pattern(`\b(?:(\d{1,2})(?:[:.](\d\d))? ?([ap])\.?m\b\.?|(\d{1,2})[:h](\d\d)(?::[0-5]\d)?\b|(noon)\b)`)
	yearFirst    = kit.Pattern(`^(\d{4})[-/.](\d\d?)[-/.](\d\d?)$`)
	yearLast     = kit.Pattern(`^(\d\d?)([-/.])(\d\d?)[-/.](\d{4})$`)
	spelledDate  = kit.Pattern(`^(?:(\d\d?)(?:st|nd|rd|th|\.)? ([a-z]+)\.?|([a-z]+)\.? (\d\d?)(?:st|nd|rd|th)?)(?: (\d{4}))?$`)
	daysAhead    = kit.Pattern(`^in (\d{1,3}) (day|week)s?$`)
	fillers      = []string{"at", "on", "the", "of", "this"}
)

func number(digits string) int { n, _ := strconv.Atoi(digits); return n } // "" is 0

func midnight(t time.Time, zone *time.Location) time.Time {
	day := time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, zone)
	if day.Day() != t.Day() { // the clocks skip midnight
		return day.Add(time.Hour)
	}
	return day
}

// parseWhen reads a date, a time or both, in now's zone. "today" and "tomorrow"
// count from now; a bare time, a weekday or a date without a year is the first from base's day on.
func parseWhen(text string, now, base time.Time) (moment, error) {
	refuse := func(why string) (moment, error) {
		return moment{}, core.Errorf(core.Invalid, `%s %s; write it as "tomorrow 3pm", "5 March 14:00" or "2027-03-05 14:00"`, appkit.Quote(text), why)
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02 15:04:05Z07:00"} {
		if t, err := time.Parse(layout, strings.TrimSpace(text)); err == nil {
			return moment{Time: t.In(now.Location()), timed: true, dated: true}, nil
		}
	}
	rest := strings.Join(strings.Fields(strings.ReplaceAll(strings.ToLower(text), ",", " ")), " ")
	rest = isoSeparator().ReplaceAllString(rest, "$1 $2")
	clock := clockTime().FindStringSubmatch(rest)
	if clock != nil {
		rest = strings.Replace(rest, clock[0], " ", 1)
	}
	words := slices.DeleteFunc(strings.Fields(rest), func(word string) bool { return slices.Contains(fillers, word) })
	tonight := slices.Contains(words, "tonight")
	day, why := parseDay(words, midnight(now, time.UTC), midnight(base, time.UTC))
	switch {
	case why != "":
		return refuse(why)
	case clock == nil && len(words) == 0:
		return refuse(notADate)
	case clock == nil:
		return moment{Time: midnight(day, now.Location()), dated: true}, nil
	}
	hour, minute, ok := readClock(clock)
	eitherHalf := clock[4] != "" && clock[4][0] != '0' && hour < 12
	if tonight && eitherHalf {
		hour, eitherHalf = hour+12, false
	}
	t := time.Date(day.Year(), day.Month(), day.Day(), hour, minute, 0, 0, now.Location())
	switch {
	case !ok:
		return refuse("is not a time of day")
	case tonight && hour < 12:
		return refuse("could be today or tomorrow")
	case t.Hour() != hour || t.Minute() != minute:
		return refuse("is skipped when the clocks change")
	}
	return moment{Time: t, timed: true, dated: len(words) > 0, hasHalf: clock[3] != "" || clock[6] != "", eitherHalf: eitherHalf}, nil
}

func readClock(m []string) (hour, minute int, ok bool) {
	hour, minute = number(m[1]+m[4]), number(m[2]+m[5])
	switch {
	case m[6] != "":
		return 12, 0, true
	case m[3] == "":
		return hour, minute, hour < 24 && minute < 60
	}
	return hour%12 + map[string]int{"p": 12}[m[3]], minute, hour >= 1 && hour <= 12 && minute < 60
}

const notADate = "is not a date or a time"

// abbreviates reports whether word is a name or its first three letters or more.
func abbreviates(word, name string) bool {
	return len(word) >= 3 && strings.HasPrefix(strings.ToLower(name), word)
}

// parseDay works on midnights in UTC, where every day is as long as the next. why is empty on success.
func parseDay(words []string, today, base time.Time) (day time.Time, why string) {
	if len(words) == 0 {
		return base, ""
	}
	next := words[0] == "next" && len(words) == 2
	if next {
		words, base = words[1:], base.AddDate(0, 0, 1)
	}
	for ahead := range 7 {
		day = base.AddDate(0, 0, ahead)
		if !abbreviates(strings.TrimSuffix(words[0], "."), day.Weekday().String()) {
			continue
		}
		if len(words) == 1 {
			return day, ""
		}
		date, why := parseDate(strings.Join(words[1:], " "), today, base)
		if why == "" && date.Weekday() != day.Weekday() {
			why = "names the wrong weekday: that is a " + date.Weekday().String()
		}
		return date, why
	}
	if next {
		return day, notADate
	}
	return parseDate(strings.Join(words, " "), today, base)
}

func parseDate(text string, today, base time.Time) (day time.Time, why string) {
	if ahead, ok := map[string]int{"yesterday": -1, "today": 0, "tonight": 0, "tomorrow": 1, "day after tomorrow": 2}[text]; ok {
		return today.AddDate(0, 0, ahead), ""
	}
	if m := daysAhead().FindStringSubmatch(text); m != nil {
		return today.AddDate(0, 0, number(m[1])*map[string]int{"day": 1, "week": 7}[m[2]]), ""
	}
	if m := yearFirst().FindStringSubmatch(text); m != nil {
		return date(number(m[1]), number(m[2]), number(m[3]))
	}
	if m := yearLast().FindStringSubmatch(text); m != nil {
		switch a, b, year := number(m[1]), number(m[3]), number(m[4]); {
		case m[2] == "." || a > 12 || a == b: // with dots, the day comes first
			return date(year, b, a)
		case b > 12:
			return date(year, a, b)
		}
		return day, "could have the day or the month first"
	}
	m := spelledDate().FindStringSubmatch(text)
	for month := 1; m != nil && month <= 12; month++ {
		if !abbreviates(m[2]+m[3], time.Month(month).String()) {
			continue
		}
		day, why = date(cmp.Or(number(m[5]), base.Year()), month, number(m[1]+m[4]))
		if m[5] == "" && (why != "" || day.Before(base)) {
			return date(base.Year()+1, month, number(m[1]+m[4]))
		}
		return day, why
	}
	return day, notADate
}

func date(year, month, day int) (t time.Time, why string) {
	if t = time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC); t.Day() != day || int(t.Month()) != month {
		why = "is not in the calendar"
	}
	return t, why
}
