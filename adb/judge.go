package adb

import (
	"cmp"
	"fmt"
	"io/fs"
	"iter"
	"regexp"
	"strconv"
	"strings"
)

// complaint matches the start of a line in which one of Android's tools reports failure.
var complaint = regexp.MustCompile(`^(Error\b|ERROR\b|\[ERROR\]|Exception occurred|Security exception|(java|android)\.[\w.]+(Exception|Error)\b|` +
	`Unknown command|Available commands|Unknown input method|No shell command implementation|(cmd: )?Can't find service|Failure \[|Permission Denial|[Uu]sage: )`)

// causes name what a failure's text means, and what a person can do. The first match wins.
var causes = []struct {
	sign   *regexp.Regexp
	err    error
	remedy string
}{
	{
		regexp.MustCompile(`INJECT_EVENTS`), ErrDenied,
		`ask the person to turn on "USB debugging (Security settings)" in the developer options and restart the phone`,
	},
	{
		regexp.MustCompile(`WRITE_SECURE_SETTINGS|WRITE_SETTINGS`), ErrDenied,
		`ask the person to turn on "USB debugging (Security settings)" (Xiaomi) or "Disable permission monitoring" (Oppo, Realme) in the developer options`,
	},
	{
		regexp.MustCompile(`INSTALL_FAILED_USER_RESTRICTED`), ErrDenied,
		`ask the person to turn on "Install via USB" in the developer options (Xiaomi), and to accept the prompt on the phone`,
	},
	{
		regexp.MustCompile(`INSTALL_FAILED_(VERIFICATION_FAILURE|ABORTED)`), ErrDenied,
		"ask the person to accept the prompt on the phone, which may be Play Protect's",
	},
	{regexp.MustCompile(`SecurityException|Security exception|Permission [Dd]eni|Operation not permitted`), ErrDenied, ""},
	{regexp.MustCompile(`unable to resolve Intent|Activity class .* does not exist`), ErrNoActivity, ""},
	{regexp.MustCompile(`Can't find service`), ErrUnsupported, "the phone may still be starting"},
	{regexp.MustCompile(`Unknown command|Available commands|No shell command implementation|sh: .*not found`), ErrUnsupported, ""},
	{regexp.MustCompile(`No such file or directory`), fs.ErrNotExist, ""},
}

// judge reads both streams as well as the exit code, since input, am, content
// and others exit 0 when they fail. Standard output may be data, so only its
// opening counts.
func judge(program string, out Output) error {
	report := complaintIn(out.Stderr)
	if opening := strings.TrimSpace(out.Stdout); report == "" && complaint.MatchString(opening) {
		report = opening
	}
	if report == "" && out.ExitCode == 0 {
		return nil
	}
	return failure(program, cmp.Or(report, strings.TrimSpace(out.Stderr), strings.TrimSpace(out.Stdout), fmt.Sprintf("exit code %d", out.ExitCode)))
}

// complaintIn returns text from its first complaint on.
func complaintIn(text string) string {
	for line := range strings.Lines(text) {
		if complaint.MatchString(line) {
			return text
		}
		text = text[len(line):]
	}
	return ""
}

// failure explains what a program reported.
func failure(program, report string) error {
	for _, c := range causes {
		for line := range lines(report) {
			if !c.sign.MatchString(line) {
				continue
			}
			if c.remedy != "" {
				return fmt.Errorf("%s: %w: %s; %s", program, c.err, excerpt(line), c.remedy)
			}
			return fmt.Errorf("%s: %w: %s", program, c.err, excerpt(line))
		}
	}
	return fmt.Errorf("%s failed: %s", program, excerpt(report))
}

// killed reports death by a signal, which can come at any point of a command's work.
func (o Output) killed() bool { return o.ExitCode > 128 && o.ExitCode <= 128+64 }

// programOf names a line in an error. Its arguments may be secret.
func programOf(line string) string {
	program, _, _ := strings.Cut(line, " ")
	return program
}

// excerpt makes a phone's words fit for an error: one short line, with no
// stack trace and no control characters.
func excerpt(text string) string {
	const limit = 300
	text, _, _ = strings.Cut(text[:min(len(text), 4*limit)], "\tat ")
	runes := []rune(strings.Join(strings.Fields(text), " "))
	if len(runes) > limit {
		runes = append(runes[:limit], '…')
	}
	for i, r := range runes {
		if !strconv.IsPrint(r) {
			runes[i] = '\uFFFD'
		}
	}
	return string(runes)
}

// lines gives the lines of text that are not blank, trimmed.
func lines(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for line := range strings.Lines(text) {
			line = strings.TrimSpace(line)
			if line != "" && !yield(line) {
				return
			}
		}
	}
}

// find gives the first group of the first match, or "".
func find(pattern *regexp.Regexp, text string) string {
	if match := pattern.FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}

// number reads a whole number, which may have white space around it. Anything else is 0.
func number(text string) int {
	n, err := strconv.Atoi(strings.TrimSpace(text))
	if err != nil {
		return 0
	}
	return n
}

// unexpectedOutput reports an answer in a form that no known release gives.
func unexpectedOutput(program, text string) error {
	return fmt.Errorf("cannot understand what %s printed: %q", program, excerpt(text))
}
