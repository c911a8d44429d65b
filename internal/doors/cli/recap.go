package cli

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/internal/base/printable"
	"github.com/tapgate/tapgate/internal/base/recap"
	"github.com/tapgate/tapgate/internal/doors/api"
)

// recapRows is how many requests of a group are printed, unless --limit says otherwise.
const recapRows = 10

var daysAgo = regexp.MustCompile(`^(\d{1,4})([dw])(.*)$`)

// parseSince reads a time in the past. "last" is the zero time, which the runtime takes for the last look.
func parseSince(text string, now time.Time) (time.Time, error) {
	text = strings.TrimSpace(text)
	if strings.EqualFold(text, "last") {
		return time.Time{}, nil
	}
	since, ok := timeAgo(strings.ToLower(strings.ReplaceAll(text, " ", "")), now)
	if !ok {
		since, ok = timeAt(strings.ToUpper(text), now)
	}
	switch {
	case !ok || since.IsZero():
		return since, errors.New(`write a length such as 2h or 3d, a date such as 2026-03-14 or "2026-03-14 09:30", a time such as 09:30, today, yesterday or last`)
	case since.After(now):
		return since, errors.New("that is in the future; name a time that has passed")
	}
	return since, nil
}

func timeAgo(text string, now time.Time) (time.Time, bool) {
	midnight := time.Date(now.Year(), now.Month(), now.Day(), 0, 0, 0, 0, now.Location())
	switch text {
	case "today":
		return midnight, true
	case "yesterday":
		return midnight.AddDate(0, 0, -1), true
	}
	if parts := daysAgo.FindStringSubmatch(text); parts != nil {
		days, _ := strconv.Atoi(parts[1]) // four digits at most
		if parts[2] == "w" {
			days *= 7
		}
		now, text = now.AddDate(0, 0, -days), parts[3]
		if text == "" {
			return now, true
		}
	}
	length, err := time.ParseDuration(text)
	return now.Add(-length), err == nil
}

func timeAt(text string, now time.Time) (time.Time, bool) {
	for _, layout := range []string{time.RFC3339, time.DateTime, "2006-01-02T15:04:05", "2006-01-02 15:04", "2006-01-02T15:04", time.DateOnly} {
		if at, err := time.ParseInLocation(layout, text, now.Location()); err == nil {
			return at, true
		}
	}
	clock, err := time.Parse("15:04", text)
	at := time.Date(now.Year(), now.Month(), now.Day(), clock.Hour(), clock.Minute(), 0, 0, now.Location())
	if at.After(now) {
		at = at.AddDate(0, 0, -1)
	}
	return at, err == nil
}

func (p *program) printRecap(ctx context.Context, o *api.Operator, q core.Query, markSeen bool) error {
	r, err := o.Recap(ctx, q)
	if err != nil {
		return err
	}
	if err := p.print(r, describeRecap(r)); err != nil || !markSeen {
		return err
	}
	return o.MarkSeen(ctx, r.Until)
}

func describeRecap(r door.Recap) string {
	var b strings.Builder
	if r.LastLook {
		fmt.Fprintf(&b, "Since you last looked (%s):", recap.Start(r.Since, r.Until))
	} else {
		fmt.Fprintf(&b, "Since %s:", recap.Start(r.Since, r.Until))
	}
	if len(r.Agents) == 0 {
		return b.String() + " nothing."
	}
	fmt.Fprintln(&b, "\n"+describeCounts(recap.Total(r.Agents...)))
	for _, agent := range r.Agents {
		fmt.Fprintf(&b, "\n%s: %s\n", printable.Line(agent.Agent), describeCounts(agent))
		for _, group := range agent.Groups {
			for _, req := range group.Requests {
				fmt.Fprintf(&b, "  %-9s  %s  %s  %s\n", recap.State(&req), recap.Clock(req.UpdatedAt, r.Until), req.ID, printable.Line(describeEnd(&req)))
			}
			if more := group.Count - len(group.Requests); more > 0 {
				fmt.Fprintf(&b, "  and %d more %s; --limit 0 lists all\n", more, recap.Name(group.Kind))
			}
		}
	}
	return b.String()
}

func describeCounts(a door.AgentRecap) string {
	var counts []string
	for _, group := range a.Groups {
		counts = append(counts, recap.Count(group))
	}
	return strings.Trim(strings.Join(append(counts, recap.Routine(a)), " · "), " ·")
}

func describeEnd(r *core.Request) string {
	text := r.Summary
	if !strings.Contains(text, r.To) {
		text += " → " + r.To
	}
	if cause := recap.Cause(r); cause != "" {
		text += ": " + cause
	}
	return text
}
