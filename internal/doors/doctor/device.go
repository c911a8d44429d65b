package doctor

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"regexp"
	"runtime"
	"strings"
	"time"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/internal/plugins/android"
)

var (
	// batteryLine leaves out what vendors add, such as a battery's serial number.
	batteryLine = regexp.MustCompile(`(?m)^\s*(\w+ powered: \w+|(status|health|present|level|scale|voltage|temperature): -?\w+|\(UPDATES STOPPED.*)\r?\n`)
	// modelProperty matches the lines of getprop that say what a phone is, and not whose.
	modelProperty = regexp.MustCompile(`(?m)^\[(ro\.build\.(version\.\w+|fingerprint)|ro\.product\.[\w.]+|ro\.sf\.lcd_density|persist\.sys\.locale)\]: \[.*\]\r?\n`)
	// keptLines picks the lines of an output that may leave the person's computer.
	keptLines = map[string]*regexp.Regexp{"battery": batteryLine, "getprop": modelProperty}

	// androidTerm is a word of Android's own in an error.
	androidTerm = regexp.MustCompile(`\bjava\.[a-z.]+\w+(Exception|Error)\b|\bandroid\.permission\.[A-Z_]+`)
	quoted      = regexp.MustCompile(`".*"`)
)

// Output is a command and what it printed, as the simulator replays it.
type Output struct {
	Command  string `json:"command"`
	Stdout   string `json:"stdout"`
	Stderr   string `json:"stderr"`
	ExitCode int    `json:"exit_code"`
}

func outputOf(d adb.Diagnostic) Output {
	out := Output{Command: d.Command, Stdout: d.Output.Stdout, Stderr: d.Output.Stderr, ExitCode: d.Output.ExitCode}
	if kept := keptLines[d.Name]; kept != nil {
		out.Stdout = strings.Join(kept.FindAllString(out.Stdout, -1), "")
	}
	return out
}

// ExaminePhone tries each thing that tapgate assumes of a phone. The report
// holds no serial, address, app name or text from the screen.
func ExaminePhone(ctx context.Context, o Options, serial string) (Report, error) {
	phone, err := o.phone(ctx, serial)
	if err != nil {
		return Report{}, err
	}
	link := "USB or emulator"
	if phone.Entry().Wireless() {
		link = "network"
	}
	r := o.report(
		Section{Title: "Set-up", Checks: []android.Check{pass("computer", runtime.GOOS+"/"+runtime.GOARCH), pass("link", link)}},
		Section{Title: "Phone", Checks: o.preflight(ctx, phone)},
		Section{Title: "Commands", Checks: append(tryAssumptions(ctx, phone), o.tryHelper(ctx, phone)...)},
	)
	for _, s := range r.Sections {
		for i, c := range s.Checks {
			if c.Err != nil {
				s.Checks[i].Detail = errorKind(c.Err)
			}
		}
	}
	diagnostics, _ := phone.Diagnose(ctx) // a broken link has failed the checks too
	for _, d := range diagnostics {
		if out := outputOf(d); !d.Personal {
			out.Stdout = quoted.ReplaceAllString(out.Stdout, `"…"`) // such as a monitor's name
			r.Outputs = append(r.Outputs, out)
		}
	}
	return r, nil
}

// errorKind stands in for an error, whose own text could quote anything that the phone printed.
func errorKind(err error) string {
	if missing, ok := errors.AsType[missingError](err); ok {
		return missing.Error()
	}
	what := "the answer is an error, or in an unknown form"
	for _, kind := range []error{adb.ErrDenied, adb.ErrUnsupported, adb.ErrNoActivity, adb.ErrUnavailable, fs.ErrNotExist, io.ErrUnexpectedEOF, context.DeadlineExceeded} {
		if errors.Is(err, kind) {
			what = kind.Error()
		}
	}
	return strings.Join(append([]string{what}, androidTerm.FindAllString(err.Error(), 2)...), ", ")
}

// missingError names what an answer should have given.
type missingError string

func (l missingError) Error() string { return "the answer does not give " + string(l) }

// assumption is a read whose format tapgate relies on, and what needs it.
type assumption struct {
	name, needed string
	try          func(context.Context) error
}

// expect makes an assumption's test from a read and what must hold of its answer.
func expect[T any](read func(context.Context) (T, error), want string, holds func(T) bool) func(context.Context) error {
	return func(ctx context.Context) error {
		answer, err := read(ctx)
		if err == nil && holds != nil && !holds(answer) {
			return missingError(want)
		}
		return err
	}
}

func readable[T any](read func(context.Context) (T, error)) func(context.Context) error {
	return expect(read, "", nil)
}

// with fixes a read's one argument.
func with[A, T any](read func(context.Context, A) (T, error), argument A) func(context.Context) (T, error) {
	return func(ctx context.Context) (T, error) { return read(ctx, argument) }
}

func some[T any](items []T) bool { return len(items) > 0 }

func assumptions(d *adb.Device) []assumption {
	const awkward = `a'b"c $d #e %s;f`
	return []assumption{
		{"quoting", "every tool", expect(with(d.Shell, "echo "+adb.Quote(awkward)), "the text back unchanged",
			func(out adb.Output) bool { return strings.TrimSpace(out.Stdout) == awkward })},
		{"exit codes", "every tool", expect(with(d.Shell, "false"), "exit code 1", func(out adb.Output) bool { return out.ExitCode == 1 })},
		{"identity", "telling phones apart", readable(d.Identity)},
		{"display", "aiming", expect(d.Display, "a size and a density", func(s adb.Display) bool { return s.Size.Width > 0 && s.Density > 0 })},
		{"foreground", "rules about apps", expect(d.State, "the app in front", func(s adb.State) bool { return s.App != "" || !s.Awake })},
		{"activities", "screen_state", readable(d.Activities)},
		{"lock", "the lock tools", expect(d.Lock, "whether it is locked and has a credential", func(l adb.Lock) bool { return len(l.Unknown) == 0 })},
		{"packages", "apps", expect(d.Packages, "any package", some)},
		{"profiles", "apps, logcat and record", readable(d.Profiles)},
		{"launching", "app", func(ctx context.Context) error {
			return adb.Stock(d).Check(ctx, adb.Input{Kind: adb.Launch, App: "com.android.settings"})
		}},
		{"network", "device_info", readable(d.Network)},
		{"volume", "settings", readable(with(d.Volume, "music"))},
		{"dnd", "settings", readable(d.DND)},
		{"processes", "processes and logcat", expect(d.Processes, "any process", some)},
		{"memory", "processes", expect(d.Memory, "a total", func(s adb.Space) bool { return s.Total > 0 })},
		{"log", "logcat", func(ctx context.Context) error { return tryLog(ctx, d) }},
		{"transfers", "file and record", expect(with(d.Stat, "/sdcard/"), "a folder", func(f adb.File) bool { return f.Dir })},
	}
}

// tryLog lets an empty log pass: it may have been cleared, or turned off.
func tryLog(ctx context.Context, d *adb.Device) error {
	raw, err := d.Shell(ctx, "logcat -v threadtime -t 20 | grep -v '^-----'")
	if err != nil {
		return err
	}
	return expect(with(d.Log, adb.LogOptions{Lines: 20}), "lines in a known form", func(log []adb.LogLine) bool {
		return len(log) > 0 || raw.Stdout == ""
	})(ctx)
}

func tryAssumptions(ctx context.Context, phone *adb.Device) []android.Check {
	var checks []android.Check
	for _, a := range assumptions(phone) {
		start := time.Now()
		if err := a.try(ctx); err != nil {
			checks = append(checks, fail(a.name, errorKind(err), "this affects "+a.needed+"; put this report in a bug ticket"))
		} else {
			checks = append(checks, pass(a.name, fmt.Sprintf("%d ms", time.Since(start).Milliseconds())))
		}
	}
	return checks
}
