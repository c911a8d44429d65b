package adb

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

const (
	defaultLogLines = 200
	maxLogLines     = 50_000
)

// LogOptions selects lines of the phone's log.
type LogOptions struct {
	// Lines is the most lines from the past; 200 if zero.
	Lines int
	// Filter is logcat's own, such as "ActivityManager:W *:S".
	Filter string
}

// LogLine is one line of the log.
type LogLine struct {
	// Time is "MM-DD hh:mm:ss.mmm" by the phone's clock.
	Time string `json:"time"`
	PID  int    `json:"pid"`
	// Level is V, D, I, W, E or F.
	Level string `json:"level"`
	Tag   string `json:"tag"`
	Text  string `json:"text"`
}

func (l LogLine) String() string {
	return fmt.Sprintf("%s %5d %s %s: %s", l.Time, l.PID, l.Level, l.Tag, l.Text)
}

var (
	// A filter that began with a dash would be an option, and -c erases the log.
	logFilter  = regexp.MustCompile(`^[^-:][^:]*(:[VDIWEFSvdiwefs])?$`)
	threadTime = regexp.MustCompile(`^(\d\d-\d\d [\d:.]+) +(\d+) +\d+ ([A-Z]) (.*?) *:(?: (.*?))?\r?\n?$`)
)

// line builds the command, which dumps with "-t" and follows with "-T". logcat
// counts back before it filters, so a filtered dump starts as far back as it may.
func (o LogOptions) line(from string) (string, error) {
	if o.Lines < 0 || o.Lines > maxLogLines {
		return "", invalid("ask for 1 to %d lines of the log, not %d", maxLogLines, o.Lines)
	}
	back := cmp.Or(o.Lines, defaultLogLines)
	if from == "-t" && o.Filter != "" {
		back = maxLogLines
	}
	words := []string{"logcat", "-v", "threadtime", from, strconv.Itoa(back)}
	for _, filter := range strings.Fields(o.Filter) {
		if !logFilter.MatchString(filter) {
			return "", invalid("%q is not a filter such as ActivityManager:W or *:E", filter)
		}
		words = append(words, filter)
	}
	return command(words...), nil
}

func parseLogLine(line string) (LogLine, bool) {
	match := threadTime.FindStringSubmatch(line)
	if match == nil {
		return LogLine{}, false
	}
	return LogLine{Time: match[1], PID: number(match[2]), Level: match[3], Tag: match[4], Text: match[5]}, true
}

// Log returns the end of the phone's log.
func (d *Device) Log(ctx context.Context, o LogOptions) ([]LogLine, error) {
	line, err := o.line("-t")
	if err != nil {
		return nil, err
	}
	return get(ctx, d, reads("Read the phone's log"), func(ctx context.Context) ([]LogLine, error) {
		out, err := d.checked(ctx, job{line: line})
		log := []LogLine{}
		for text := range strings.Lines(out) {
			if l, ok := parseLogLine(text); ok {
				log = append(log, l)
			}
		}
		return log[max(0, len(log)-cmp.Or(o.Lines, defaultLogLines)):], err
	})
}

// FollowLog calls each for the end of the log and then for every new line. It
// returns nil when ctx ends, and an error if the phone goes first.
func (d *Device) FollowLog(ctx context.Context, o LogOptions, each func(LogLine)) error {
	line, err := o.line("-T")
	if err != nil {
		return err
	}
	return d.do(ctx, reads("Follow the phone's log"), func(ctx context.Context) error {
		return d.follow(ctx, job{line: line}, func(text string) {
			if l, ok := parseLogLine(text); ok {
				each(l)
			}
		})
	})
}

// ClearLog erases the phone's log, which cannot be undone.
func (d *Device) ClearLog(ctx context.Context) error {
	return d.do(ctx, commits("Erase the phone's log"), func(ctx context.Context) error {
		return d.change(ctx, "logcat", "-c")
	})
}
