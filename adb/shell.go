package adb

import (
	"bufio"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tapgate/tapgate/adb/internal/wire"
)

const (
	// MaxOutput is how much of each stream [Device.Shell] and [Device.Run] keep.
	MaxOutput = 1 << 20
	// maxAnswer is how much of a command's output tapgate reads for itself.
	maxAnswer = 16 << 20
	// slowTimeout bounds work that grows with a file's size, unless the caller sets a deadline.
	slowTimeout = 10 * time.Minute
)

// Output is what a command printed. On phones without shell v2, standard error
// arrives in Stdout.
type Output struct {
	Stdout   string `json:"stdout"`
	Stderr   string `json:"stderr"`
	ExitCode int    `json:"exit_code"`
	// Truncated says that a stream was cut at [MaxOutput].
	Truncated bool `json:"truncated,omitempty"`
}

// Shell runs any line in the phone's shell, as a Commit. A nonzero exit is not
// an error. It waits until ctx's deadline, or 30 seconds without one; when it
// is cut off, the output so far comes with the error.
func (d *Device) Shell(ctx context.Context, line string) (Output, error) {
	return d.shell(ctx, line, Commit)
}

// Run is [Device.Shell] at the risk that [Classify] gives the line. It
// refuses a line of inputs, which must be judged against the screen.
func (d *Device) Run(ctx context.Context, line string) (Output, error) {
	class := Classify(line)
	if len(class.Inputs) > 0 {
		return Output{}, invalid("this line taps, types or opens something, and must be sent as input")
	}
	return d.shell(ctx, line, class.Risk)
}

var privateLine = regexp.MustCompile(`(?i)\b(content|notification|sdcard|storage|mnt)\b`)

func (d *Device) shell(ctx context.Context, line string, risk Risk) (Output, error) {
	if strings.TrimSpace(line) == "" { // the phone would open an interactive shell
		return Output{}, invalid("the command is empty")
	}
	effect := Effect{Risk: risk, Summary: "Run in the phone's shell: " + line, Private: risk == Read && privateLine.MatchString(line)}
	return get(ctx, d, effect.naming(strings.Fields(line)...), func(ctx context.Context) (Output, error) {
		return d.run(ctx, job{line: line, changes: risk != Read, limit: MaxOutput, open: true})
	})
}

// job is a command line and how to run it.
type job struct {
	line     string
	changes  bool          // a broken link is ErrCutOff
	terminal bool          // the command needs /dev/tty or line buffering; its streams merge
	limit    int           // bytes to keep; maxAnswer if zero
	timeout  time.Duration // callTimeout if zero
	open     bool          // the caller's deadline replaces the timeout
}

// process is a running command.
type process struct {
	wire.Process
	conn   *wire.Conn
	stderr *cappedText
}

func (d *Device) start(ctx context.Context, j job) (*process, error) {
	if j.changes {
		if err := d.beforeChange(ctx); err != nil {
			return nil, err
		}
	}
	features, err := d.features(ctx)
	if err != nil {
		return nil, err
	}
	p := &process{stderr: &cappedText{limit: MaxOutput}}
	if j.terminal || !slices.Contains(features, "shell_v2") {
		if p.conn, err = d.open(ctx, "exec:"+wire.WithExitMark(j.line)); err != nil {
			return nil, err
		}
		p.Process = wire.Marked(p.conn)
		return p, nil
	}
	if p.conn, err = d.open(ctx, "shell,v2,raw:"+j.line); err != nil {
		return nil, err
	}
	go p.conn.Write(wire.CloseStdin) //nolint:errcheck // a quick command has hung up already
	p.Process = wire.Shell(p.conn, p.stderr)
	return p, nil
}

// run waits for a command, and judges nothing but the link.
func (d *Device) run(ctx context.Context, j job) (Output, error) {
	bound := withTimeout
	if j.open {
		bound = withDefaultTimeout
	}
	ctx, cancel := bound(ctx, cmp.Or(j.timeout, callTimeout))
	defer cancel()
	out, err := d.collect(ctx, j)
	return out, cutOffIf(j.changes && errors.As(err, new(brokenLink)), err)
}

func (d *Device) collect(ctx context.Context, j job) (Output, error) {
	p, err := d.start(ctx, j)
	if err != nil {
		return Output{}, err
	}
	defer p.conn.Close()
	stdout := &cappedText{limit: cmp.Or(j.limit, maxAnswer)}
	if _, err = io.Copy(stdout, p); err != nil {
		err = broken(ctx, err)
	}
	return Output{stdout.text.String(), p.stderr.text.String(), p.ExitCode(), stdout.cut || p.stderr.cut}, err
}

// checked runs a job and gives its standard output, unless that or anything
// else shows that it failed.
func (d *Device) checked(ctx context.Context, j job) (string, error) {
	out, err := d.run(ctx, j)
	if err != nil {
		return "", err
	}
	if out.Truncated && !j.changes {
		return "", fmt.Errorf("%s printed more than %d MB", programOf(j.line), maxAnswer>>20)
	}
	return out.Stdout, cutOffIf(j.changes && out.killed(), judge(programOf(j.line), out))
}

// ask runs a program that changes nothing.
func (d *Device) ask(ctx context.Context, words ...string) (string, error) {
	return d.checked(ctx, job{line: command(words...)})
}

// parsed passes a line that changes nothing through the guard, runs it, and parses what it prints.
func parsed[T any](ctx context.Context, d *Device, e Effect, line string, parse func(string) (T, error)) (T, error) {
	return get(ctx, d, e, func(ctx context.Context) (none T, err error) {
		out, err := d.checked(ctx, job{line: line})
		if err != nil {
			return none, err
		}
		return parse(out)
	})
}

// change runs a program that changes something.
func (d *Device) change(ctx context.Context, words ...string) error {
	_, err := d.checked(ctx, job{line: command(words...), changes: true})
	return err
}

// askEach runs several read-only lines in one round trip, and gives what each
// printed on standard output. The lines are not judged.
func (d *Device) askEach(ctx context.Context, commands ...string) ([]string, Output, error) {
	mark := "tapgate-" + rand.Text() // no text on the phone can pass for it
	out, err := d.run(ctx, job{line: strings.Join(commands, "; echo "+mark+"; ")})
	if err != nil {
		return nil, out, err
	}
	parts := strings.Split(out.Stdout, mark+"\n")
	if len(parts) != len(commands) {
		return nil, out, fmt.Errorf("%s stopped early or printed more than %d MB: %s", programOf(commands[0]), maxAnswer>>20, excerpt(out.Stderr))
	}
	return parts, out, nil
}

// follow passes on a command's lines as they come. It returns nil when ctx ends.
func (d *Device) follow(ctx context.Context, j job, each func(line string)) error {
	streamCtx, watch := withWatchdog(ctx)
	defer watch.close()
	p, err := d.start(streamCtx, j)
	watch.rest()
	var last string
	if err == nil {
		defer p.conn.Close()
		scanner := bufio.NewScanner(p)
		scanner.Buffer(nil, MaxOutput)
		for scanner.Scan() {
			last = scanner.Text()
			each(last)
		}
		if err = scanner.Err(); err != nil {
			err = broken(ctx, err)
		}
	}
	switch {
	case ctx.Err() != nil:
		return nil
	case err != nil:
		return err
	default:
		return fmt.Errorf("%s ended: %s", programOf(j.line), excerpt(cmp.Or(p.stderr.text.String(), last)))
	}
}

// cappedText keeps the start of what is written to it.
type cappedText struct {
	text  strings.Builder
	limit int
	cut   bool
}

func (c *cappedText) Write(p []byte) (int, error) {
	room := c.limit - c.text.Len()
	c.text.Write(p[:min(room, len(p))])
	c.cut = c.cut || len(p) > room
	return len(p), nil
}
