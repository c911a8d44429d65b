package screen

import (
	"regexp"
	"strconv"
	"strings"
)

const timeUnit = `(?:s|secs?|seconds?|m|mins?|minutes?|minutos?|minuten?|h|hrs?|hours?|horas?|heures?|std|stunden?|` +
	`сек\pL*|мин\pL*|ч|час\pL*|秒|分|分钟|小时|時間|초|분|시간|मिनट|घंटे|menit|mnt|jam|dk|dakika|saat|دقيقة|دقائق|ساعة)\.?`

var (
	clockTime = regexp.MustCompile(`(?i)\b(\d{1,2})[:∶](\d\d)(?:[:∶](\d\d))?(?:\s?[ap]\.?m\b\.?)?`)
	// relativeTime takes "5 min" only as a whole text: "Rent for 5 min" does not tick.
	relativeTime = regexp.MustCompile(`(?i)` +
		`(?:\d+|\ban?)\s?` + timeUnit + `\s?(?:ago|назад|前|전|पहले|(?:yang )?lalu|önce)|` +
		`(?:\bhace|\bhá|\bil y a|\bvor|قبل|منذ) \d+\s?` + timeUnit + `\pL*|just now|刚刚|たった今|방금 전?|только что|` +
		`^(?:\d+\s?` + timeUnit + `|now|ahora|agora|maintenant|jetzt|сейчас)$`)
	timepiece = regexp.MustCompile(`(?i)textclock|chronometer|countdown|elapsed|remaining|stopwatch|timer`)
)

// timeless replaces the times in words, so that two readings of a clock are equal.
func timeless(words string) string {
	return clockTime.ReplaceAllLiteralString(relativeTime.ReplaceAllLiteralString(words, "\x00"), "\x01")
}

// ticked reports whether n went from one wording to another only because time
// passed. A time that jumps, as an appointment's might, did not tick.
func (n *Node) ticked(before, after string) bool {
	if before == after {
		return true
	}
	if n.Editable() || timeless(before) != timeless(after) {
		return false
	}
	if timepiece.MatchString(n.Kind() + " " + n.ID()) {
		return true
	}
	was, is := clockTime.FindAllStringSubmatch(before, -1), clockTime.FindAllStringSubmatch(after, -1)
	for i := range min(len(was), len(is)) {
		if !closeInTime(was[i], is[i]) {
			return false
		}
	}
	return true
}

// closeInTime takes matches of clockTime, and allows less than half an hour.
func closeInTime(a, b []string) bool {
	const halfDay, limit = 12 * 60, 30
	gap, day := minutes(a)-minutes(b), 2*halfDay
	if len(a[1]) == 1 && b[1] == "12" || a[1] == "12" && len(b[1]) == 1 {
		day = halfDay // 12:59 to 1:00, on a clock that shows no AM or PM
	}
	gap = max(gap, -gap) % day
	return min(gap, day-gap) < limit
}

func minutes(match []string) int {
	h, _ := strconv.Atoi(match[1]) // the pattern admits only digits
	m, _ := strconv.Atoi(match[2])
	switch lower := strings.ToLower(match[0]); {
	case strings.Contains(lower, "p"):
		h = h%12 + 12
	case strings.Contains(lower, "a"):
		h %= 12
	}
	return h*60 + m
}
