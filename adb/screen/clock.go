package screen

import (
	"regexp"
	"strconv"
	"strings"
	"time"
)

const (
	secondWord = `s|secs?|seconds?|segundos?|secondes?|sekunden?|сек\pL*|秒|초`
	minuteWord = `m|mins?|minutes?|minutos?|minuten?|мин\pL*|分钟|分|분|मिनट|menit|mnt|dk|dakika|دقيقة|دقائق`
	hourWord   = `h|hrs?|hours?|horas?|heures?|std|stunden?|ч|час\pL*|小时|時間|시간|घंटे|jam|saat|ساعة`
	timeUnit   = `(?:` + secondWord + `|` + minuteWord + `|` + hourWord + `)\.?`

	// readingLag allows for the time between a screen's being drawn and its being read.
	readingLag = 5 * time.Second
)

var (
	clockTime = regexp.MustCompile(`(?i)\b(\d{1,2})[:∶](\d\d)(?:[:∶](\d\d))?(?:\s?([ap])\.?m\b\.?)?`)
	age       = regexp.MustCompile(`(?i)` +
		`(?:\d+|\ban?)\s?` + timeUnit + `\s?(?:ago|назад|前|전|पहले|(?:yang )?lalu|önce)|` +
		`(?:\bhace|\bhá|\bil y a|\bvor|قبل|منذ) \d+\s?` + timeUnit + `\pL*|just now|刚刚|たった今|방금 전?|только что|` +
		`^(?:now|ahora|agora|maintenant|jetzt|сейчас)$`)
	// duration is only ever a whole text: "Rent for 5 min" does not tick. "5M" is a count, and "2 m" a distance.
	duration  = regexp.MustCompile(`(?i)^\d+\s?` + timeUnit + `$`)
	notATime  = regexp.MustCompile(`^\d+(?:\s?M|\sm)$`)
	quantity  = regexp.MustCompile(`(?i)(\d+|\ban?)\s?(?:(` + secondWord + `)|(` + minuteWord + `)|(` + hourWord + `))(?:\PL|$|[前전]|ago)`)
	timerName = regexp.MustCompile(`(?i)chronometer|countdown|elapsed|remaining|stopwatch|timer`)
)

func isDuration(words string) bool {
	return duration.MatchString(words) && !notATime.MatchString(words)
}

// withoutTimes replaces the times in words, so that two readings of a clock are equal.
func withoutTimes(words string) string {
	if isDuration(words) {
		return "\x00"
	}
	return clockTime.ReplaceAllLiteralString(age.ReplaceAllLiteralString(words, "\x00"), "\x01")
}

// ticked reports whether n went from one wording to another only because that much time passed.
func (n *Node) ticked(before, after string, elapsed time.Duration) bool {
	return before == after || !n.Editable() && Ticked(before, after, elapsed, timerName.MatchString(n.Kind()+" "+n.ID()))
}

// Ticked reports whether two wordings differ only in times that moved as time
// did: forwards, or down for a countdown, by about the time that passed. Only
// in a timer can 14:00 be minutes and seconds, or run backwards.
func Ticked(before, after string, elapsed time.Duration, timer bool) bool {
	if withoutTimes(before) != withoutTimes(after) {
		return false
	}
	if isDuration(before) || isDuration(after) {
		was, _ := amountOfTime(before)
		is, unit := amountOfTime(after)
		return about((is - was).Abs(), elapsed, min(unit, time.Minute))
	}
	wasAges, isAges := age.FindAllString(before, -1), age.FindAllString(after, -1)
	for i := range min(len(wasAges), len(isAges)) {
		if wasAges[i] != isAges[i] && !aged(wasAges[i], isAges[i], elapsed) {
			return false
		}
	}
	was, is := clockTime.FindAllStringSubmatch(before, -1), clockTime.FindAllStringSubmatch(after, -1)
	for i := range min(len(was), len(is)) {
		if was[i][0] != is[i][0] && !clockRan(was[i], is[i], elapsed, timer) {
			return false
		}
	}
	return true
}

// about reports whether a display that counts in steps moved by the time that passed.
func about(moved, elapsed, step time.Duration) bool {
	return moved >= 0 && (moved-elapsed).Abs() <= step+readingLag
}

// amountOfTime reads "5 min ago" or "5m". With no number, as in "just now", it is under a minute.
func amountOfTime(words string) (amount, unit time.Duration) {
	match := quantity.FindStringSubmatch(words)
	switch {
	case match == nil:
		return 0, time.Minute
	case match[2] != "":
		unit = time.Second
	case match[3] != "":
		unit = time.Minute
	default:
		unit = time.Hour
	}
	count, err := strconv.ParseUint(match[1], 10, 20)
	if err != nil && strings.EqualFold(match[1][:1], "a") {
		count = 1
	}
	return time.Duration(count) * unit, unit
}

// aged reports whether something as old as before says can be as old as after says, that much later.
func aged(before, after string, elapsed time.Duration) bool {
	was, wasUnit := amountOfTime(before)
	is, isUnit := amountOfTime(after)
	return is >= was && is <= was+wasUnit+elapsed+readingLag && is+isUnit >= was+elapsed-readingLag
}

// clockRan takes matches of clockTime.
func clockRan(was, is []string, elapsed time.Duration, timer bool) bool {
	moved, day := timeOfDay(is)-timeOfDay(was), 24*time.Hour
	if is[4] == "" && was[1] == "12" && len(is[1]) == 1 {
		day /= 2 // 12:59 to 1:00, on a clock that shows no AM or PM
	}
	forwards := (moved + day) % day
	if is[3] != "" {
		return about(forwards, elapsed, time.Second) || about(-moved, elapsed, time.Second)
	}
	return about(forwards, elapsed, time.Minute) ||
		timer && (about(-moved, elapsed, time.Minute) || about(moved.Abs()/60, elapsed, time.Second))
}

func timeOfDay(match []string) time.Duration {
	h, _ := strconv.Atoi(match[1]) // the pattern admits only digits
	m, _ := strconv.Atoi(match[2])
	s, _ := strconv.Atoi(match[3])
	switch strings.ToLower(match[4]) {
	case "p":
		h = h%12 + 12
	case "a":
		h %= 12
	}
	return time.Duration(h*3600+m*60+s) * time.Second
}
