package sim

import (
	"bytes"
	"context"
	"encoding/binary"
	"io"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"github.com/tapgate/tapgate/adb/sim/internal/shell"
)

const modernFeatures = "shell_v2,cmd,stat_v2,ls_v2,fixed_push_mkdir,abb_exec,sendrecv_v2"

func (p *Phone) features() string {
	if p.has(LegacyShell) {
		return "cmd"
	}
	return pick(p.since(android11), modernFeatures, "shell_v2,cmd,stat_v2")
}

func (p *Phone) offers(feature string) bool {
	return slices.Contains(strings.Split(p.features(), ","), feature)
}

// service serves one stream. Its context ends when the link does.
type service = func(ctx context.Context, stream io.ReadWriter)

// open returns the device service of that name, or nil if the phone refuses it.
func (p *Phone) open(name string) service {
	head, line, _ := strings.Cut(name, ":")
	options := strings.Split(head, ",")
	switch {
	case head == "sync":
		return p.serveSync
	case head == "exec":
		return p.rawShell(line, false)
	case head == "abb_exec" && p.offers(head):
		return p.rawShell(commandLine(append([]string{"cmd"}, strings.Split(strings.TrimSuffix(line, "\x00"), "\x00")...)), false)
	case options[0] == "shell" && !slices.Contains(options, "v2"):
		return p.rawShell(line, p.has(LegacyShell))
	case options[0] == "shell" && p.offers("shell_v2"):
		return p.packetShell(line, slices.Contains(options, "pty") || line == "" && !slices.Contains(options, "raw"))
	}
	return read(p, func() service { return p.ports[name] })
}

func commandLine(args []string) string {
	for i, arg := range args {
		args[i], _ = syntax.Quote(arg, syntax.LangMirBSDKorn) // fails only on NUL, which split them
	}
	return strings.Join(args, " ")
}

// run serves a stream and closes it.
func (p *Phone) run(ctx context.Context, serve service, stream io.ReadWriteCloser) {
	ctx, end := context.WithCancel(ctx)
	defer end()
	var link context.Context
	p.with(func() {
		link = p.link
		p.streams.Opened++
		p.streams.Open++
		p.streams.Peak = max(p.streams.Peak, p.streams.Open)
	})
	defer context.AfterFunc(link, end)()
	context.AfterFunc(ctx, func() { stream.Close() })
	serve(ctx, linked{stream, ctx, link})
	p.with(func() { p.streams.Open-- })
	stream.Close()
}

// linked passes nothing once the link is broken, however soon after.
type linked struct {
	io.ReadWriter
	transport, link context.Context
}

func (l linked) Write(b []byte) (int, error) {
	switch {
	case l.transport.Err() != nil || l.link.Err() != nil:
		return 0, io.ErrClosedPipe
	case len(b) == 0:
		return 0, nil
	}
	return l.ReadWriter.Write(b)
}

// Jolt breaks every open stream, as a loose cable does. The phone stays listed.
func (p *Phone) Jolt() {
	p.with(func() {
		p.jolt()
		p.link, p.jolt = context.WithCancel(context.Background())
	})
}

// execute runs a command line. feed copies the client's input to the command
// until the client hangs up, which ends the command.
func (p *Phone) execute(ctx context.Context, line string, streams shell.IO, feed func(stdin io.WriteCloser)) int {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	stdin, input := io.Pipe()
	context.AfterFunc(ctx, func() { input.Close() })
	go func() {
		defer hangUp()
		feed(input)
	}()
	streams.Stdin = stdin
	p.with(func() { record(p, &p.commands, p.onCommand, line) })
	if reply, ok := p.replyTo(line); ok {
		return reply.play(streams)
	}
	return p.system.Run(ctx, pick(line == "", "sh", line), streams)
}

// rawShell merges both outputs on a terminal, and has no exit code.
func (p *Phone) rawShell(line string, crlf bool) service {
	return func(ctx context.Context, stream io.ReadWriter) {
		out := &output{mu: new(sync.Mutex), stream: stream, crlf: crlf}
		p.execute(ctx, line, shell.IO{Stdout: out, Stderr: out, TTY: out}, func(stdin io.WriteCloser) { _, _ = io.Copy(stdin, stream) })
	}
}

// The packets of shell v2.
const (
	packetStdin = iota
	packetStdout
	packetStderr
	packetExit
	packetCloseStdin
)

func (p *Phone) packetShell(line string, pty bool) service {
	return func(ctx context.Context, stream io.ReadWriter) {
		mu := new(sync.Mutex)
		out := &output{mu, stream, packetStdout, pty}
		streams := shell.IO{Stdout: out, Stderr: &output{mu, stream, packetStderr, false}}
		if pty {
			streams.Stderr, streams.TTY = out, out
		}
		code := p.execute(ctx, line, streams, func(stdin io.WriteCloser) {
			for header := make([]byte, 5); ; {
				if _, err := io.ReadFull(stream, header); err != nil {
					return
				}
				if header[0] == packetCloseStdin && !pty {
					stdin.Close()
				}
				body := io.LimitReader(stream, int64(binary.LittleEndian.Uint32(header[1:])))
				if header[0] == packetStdin {
					_, _ = io.Copy(stdin, body) // the command may have ended
				}
				_, _ = io.Copy(io.Discard, body)
			}
		})
		_, _ = (&output{mu, stream, packetExit, false}).Write([]byte{byte(code)})
	}
}

// output is one of a command's outputs: bare, or in packets if it has an id.
type output struct {
	mu     *sync.Mutex
	stream io.Writer
	id     byte
	crlf   bool
}

func (o *output) Write(b []byte) (int, error) {
	const packetSize = 256 << 10
	data := b
	if o.crlf {
		data = bytes.ReplaceAll(b, []byte("\n"), []byte("\r\n"))
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	for chunk := range slices.Chunk(data, packetSize) {
		var header []byte
		if o.id != 0 {
			header = binary.LittleEndian.AppendUint32([]byte{o.id}, uint32(len(chunk)))
		}
		if err := writeAll(o.stream, header, chunk); err != nil {
			return 0, err
		}
	}
	return len(b), nil
}

func writeAll(w io.Writer, parts ...[]byte) error {
	for _, part := range parts {
		if _, err := w.Write(part); err != nil {
			return err
		}
	}
	return nil
}
