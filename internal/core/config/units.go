package config

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

const day = 24 * time.Hour

var (
	timeUnits = map[string]time.Duration{
		"ms": time.Millisecond,
		"s":  time.Second, "sec": time.Second, "second": time.Second, "seconds": time.Second,
		"m": time.Minute, "min": time.Minute, "minute": time.Minute, "minutes": time.Minute,
		"h": time.Hour, "hour": time.Hour, "hours": time.Hour,
		"d": day, "day": day, "days": day,
		"w": 7 * day, "week": 7 * day, "weeks": 7 * day,
	}
	quantity        = regexp.MustCompile(`^(\d+(?:\.\d+)?) *([a-z]+) *`)
	minutesOrMonths = regexp.MustCompile(`(?i)^[\d. ]+m$`)
)

// duration reads 90s, 1h30m, 30d or 0.
func duration(target *time.Duration) reader {
	return optional(into(target, func(v value) (time.Duration, error) {
		s, err := v.word()
		if err != nil || s == "0" {
			return 0, err
		}
		var total float64
		for rest := strings.ToLower(s); rest != ""; {
			term := quantity.FindStringSubmatch(rest)
			if term == nil || timeUnits[term[2]] == 0 {
				return 0, v.errorf("%s cannot be %q; use a number and a unit, such as 90s, 5m, 12h or 30d", v.name, s)
			}
			n, _ := strconv.ParseFloat(term[1], 64) // infinite if out of range
			total += n * float64(timeUnits[term[2]])
			rest = rest[len(term[0]):]
		}
		if total > float64(36500*day) {
			return 0, v.errorf("%s cannot be %q; use at most 36500d", v.name, s)
		}
		return time.Duration(math.Round(total)), nil
	}))
}

// period is a duration above zero.
func period(target *time.Duration) reader {
	return optional(func(v value) error {
		err := duration(target)(v)
		if err == nil && *target == 0 {
			err = v.errorf("%s cannot be zero; use a time such as 5m", v.name)
		}
		return err
	})
}

// age refuses 6m: meant as months, it would empty the journal.
func age(target *time.Duration) reader {
	return func(v value) error {
		if minutesOrMonths.MatchString(v.Value) {
			return v.errorf("%s: %q could mean minutes or months; write it like 6min or 180d", v.name, v.Value)
		}
		return duration(target)(v)
	}
}

// size reads 500MB, 2GiB or 0.
func size(target *int64) reader {
	return optional(into(target, func(v value) (int64, error) {
		s, err := v.word()
		if err != nil || s == "0" {
			return 0, err
		}
		n, err := humanize.ParseBytes(s)
		if err != nil || n > math.MaxInt64 || !quantity.MatchString(strings.ToLower(s)) {
			return 0, v.errorf("%s cannot be %q; use a number and a unit, such as 500MB or 1.5GB", v.name, s)
		}
		return int64(n), nil
	}))
}
