package android

import (
	"cmp"
	"context"
	"regexp"
	"slices"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/otp"
	"github.com/tapgate/tapgate/internal/base/printable"
	"github.com/tapgate/tapgate/internal/base/schema"
	"github.com/tapgate/tapgate/internal/base/wait"
)

func logcatTool() core.Capability {
	return core.Capability{
		Name:        "logcat",
		Description: "capture lets the log run for duration_ms, then gives its last lines; search gives those that match a regular expression.",
		Parameters:  schema.Of[logcatParams](),
		Risk:        core.Read,
		Headless:    true,
		Tool:        tool(groupSystem, core.Commit),
		Similes:     words("system log, read logs"),
		Keywords:    words("crash, exception, debug, stack trace"),
		Prepare:     core.WithParams(prepareLogcat),
		Run:         core.WithParams(runLogcat),
	}
}

type logcatParams struct {
	Action     string `json:"action" enum:"capture search clear"`
	Filter     string `json:"filter,omitempty" jsonschema:"such as: ActivityManager:W *:S"`
	Pattern    string `json:"pattern,omitempty"`
	Lines      int    `json:"lines,omitempty" jsonschema:"by default 200, or 1000 for search" range:"1 20000"`
	DurationMS int    `json:"duration_ms,omitempty" default:"5000" range:"0 60000"`
}

func (p logcatParams) matcher() (*regexp.Regexp, error) {
	if p.Action == "search" && p.Pattern == "" {
		return nil, invalid("search needs a pattern")
	}
	pattern, err := regexp.Compile("(?i)" + p.Pattern)
	if err != nil {
		return nil, invalid("pattern: %v", err)
	}
	return pattern, nil
}

func prepareLogcat(_ context.Context, _ *core.Call, p logcatParams) (core.Intent, error) {
	if p.Action == "clear" {
		return core.Intent{Summary: "Erase the phone's log", Risk: core.Commit, Why: "it cannot be undone"}, nil
	}
	_, err := p.matcher()
	return core.Intent{Summary: "Read the phone's log"}, err
}

func runLogcat(ctx context.Context, call *core.Call, p logcatParams) (core.Result, error) {
	if p.Action == "clear" {
		return done(call, call.Phone.Device().ClearLog(ctx))
	}
	log, err := readLog(ctx, call.Phone.Device(), p)
	if err != nil {
		return core.Result{}, err
	}
	// The pattern comes second, or the count would tell what withheld lines say.
	all := len(log)
	if log, err = hiddenFrom(call).log(ctx, log); err != nil {
		return core.Result{}, err
	}
	pattern, _ := p.matcher() // prepareLogcat has checked it
	var lines []string
	for _, line := range log {
		if text := line.String(); pattern.MatchString(otp.Hide(text)) { // or patterns could spell a code out
			lines = append(lines, printable.Line(text))
		}
	}
	kept := newest(lines, maxText-200)
	heading := count(len(kept), "line") + "."
	if len(kept) < len(lines) {
		heading += " Cut: " + count(len(lines)-len(kept), "older line") + " did not fit."
	}
	if len(log) < all {
		heading += " Withheld: " + count(all-len(log), "line") + " that may be about apps that you may not read."
	}
	return report(nil, append([]string{heading}, kept...)...), nil
}

func readLog(ctx context.Context, phone *adb.Device, p logcatParams) ([]adb.LogLine, error) {
	options := adb.LogOptions{Filter: p.Filter, Lines: cmp.Or(p.Lines, 200)}
	if p.Action == "search" {
		options.Lines = cmp.Or(p.Lines, 1000)
	} else {
		// The phone keeps the lines meanwhile, and one read then gets them all.
		_ = wait.Sleep(ctx, millis(p.DurationMS)) // the read reports its end
	}
	return phone.Log(ctx, options)
}

// newest returns the last lines that fit in so many bytes.
func newest(lines []string, room int) []string {
	for i, line := range slices.Backward(lines) {
		room -= len(line) + 1
		if room < 0 {
			return lines[i+1:]
		}
	}
	return lines
}

// log drops the lines that hidden apps wrote, and those that name one. While
// any app is hidden, a line from a process that has ended may be its.
func (h *hiddenApps) log(ctx context.Context, log []adb.LogLine) ([]adb.LogLine, error) {
	some, err := h.anyInstalled(ctx)
	if err != nil {
		return nil, err
	}
	processes, err := h.call.Phone.Device().Processes(ctx)
	if err != nil {
		return nil, err
	}
	readable := map[int]bool{}
	visible := h.processes(slices.Clone(processes))
	for _, p := range visible {
		readable[p.PID] = true
	}
	some = some || len(visible) < len(processes)
	return slices.DeleteFunc(log, func(line adb.LogLine) bool {
		return some && !readable[line.PID] || h.mentioned(line.Tag+" "+line.Text) != ""
	}), nil
}
