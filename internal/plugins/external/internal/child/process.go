package child

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strconv"
	"sync"
	"time"

	"github.com/tapgate/tapgate/internal/base/contain"
)

const (
	maxMessage = 16 << 20
	// maxServing is how many of a process's requests are served at once; the rest wait unread.
	maxServing = 16
	// lateGrace is how long a process has to answer once its caller has given
	// up. It is shorter than the gate's own wait for a late outcome.
	lateGrace = 700 * time.Millisecond
)

// message is any of JSON-RPC 2.0's.
type message struct {
	Version string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id,omitempty"`
	Method  string          `json:"method,omitempty"`
	Params  json.RawMessage `json:"params,omitempty"`
	Result  json.RawMessage `json:"result,omitempty"`
	Error   *Error          `json:"error,omitempty"`
}

// Error is the answer to a request that failed.
type Error struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

func (e *Error) Error() string { return e.Message }

// The codes of an [Error].
const (
	NoSuchMethod = -32601
	failed       = -32000
)

// Handler answers a process's request.
type Handler func(method string, params json.RawMessage) (any, error)

// Process is a running program that speaks JSON-RPC, a message a line, on its
// standard input and output. It is safe for concurrent use.
type Process struct {
	handle Handler
	output *outputLog
	outbox chan []byte
	life   context.Context
	kill   context.CancelCauseFunc
	gone   chan struct{} // closed once cause is set
	cause  error

	mu      sync.Mutex
	lastID  int
	waiting map[string]chan message
	retired bool
}

// Start starts the program.
func Start(program Program, log *slog.Logger, handle Handler) (*Process, error) {
	p := &Process{handle: handle, output: newOutputLog(log), outbox: make(chan []byte), gone: make(chan struct{}), waiting: map[string]chan message{}}
	p.life, p.kill = context.WithCancelCause(context.Background())
	cmd, err := program.command(p.life)
	if err != nil {
		return nil, err
	}
	stdout, theirs, err := os.Pipe() // unlike StdoutPipe, it can be read to its end after Wait
	if err != nil {
		return nil, err
	}
	defer theirs.Close()
	cmd.Stdout, cmd.Stderr = theirs, p.output
	stdin, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		stdout.Close()
		return nil, fmt.Errorf("cannot run %s: %w", program.Argv[0], err)
	}
	drained := make(chan struct{})
	go p.write(stdin)
	go func() {
		defer close(drained)
		p.read(stdout)
	}()
	go func() {
		_ = cmd.Wait() // its state says it all
		_ = cmd.Cancel()
		select {
		case <-drained:
		case <-time.After(pipeGrace):
		}
		stdout.Close()
		p.kill(fmt.Errorf("the plugin's process crashed (%v); it last printed: %s", cmd.ProcessState, cmp.Or(p.output.ending(), "nothing")))
		p.cause = context.Cause(p.life)
		close(p.gone)
	}()
	return p, nil
}

// Usable reports whether it takes new calls.
func (p *Process) Usable() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return !p.retired && !p.Gone()
}

// Gone reports whether it has ended, or been told to.
func (p *Process) Gone() bool { return p.life.Err() != nil }

// Stop ends the process, and returns once it has gone.
func (p *Process) Stop() {
	p.kill(errors.New("the plugin's process was stopped"))
	<-p.gone
}

// Call makes a request. The error is an [*Error] if the process answered. One
// that has not answered soon after ctx ends is taken to hang: it gets no new
// calls, and is ended when those under way are over.
func (p *Process) Call(ctx context.Context, method string, params, result any) error {
	encoded, err := json.Marshal(params)
	if err != nil {
		return err
	}
	id, answers := p.expect()
	hung := false
	defer func() { p.forget(id, hung) }()

	line, _ := json.Marshal(message{Version: "2.0", ID: json.RawMessage(id), Method: method, Params: encoded})
	outbox, abandoned := p.outbox, ctx.Done()
	var tooLate <-chan time.Time
	for {
		select {
		case outbox <- line:
			outbox = nil
		case answer := <-answers:
			return answer.into(result, method)
		case <-p.gone:
			if len(answers) > 0 {
				return (<-answers).into(result, method)
			}
			return p.cause
		case <-abandoned:
			abandoned, tooLate = nil, time.After(lateGrace)
		case <-tooLate:
			hung = true
			return context.Cause(ctx)
		}
	}
}

func (m message) into(result any, method string) error {
	if m.Error != nil {
		return m.Error
	}
	if result == nil || m.Result == nil {
		return nil
	}
	if err := json.Unmarshal(m.Result, result); err != nil {
		return fmt.Errorf("the plugin's answer to %s has the wrong shape: %w", method, err)
	}
	return nil
}

func (p *Process) expect() (string, chan message) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.lastID++
	id := strconv.Itoa(p.lastID)
	p.waiting[id] = make(chan message, 1)
	return id, p.waiting[id]
}

func (p *Process) forget(id string, hung bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.waiting, id)
	if p.retired = p.retired || hung; p.retired && len(p.waiting) == 0 {
		p.kill(errors.New("the plugin's process hung, and was ended"))
	}
}

func (p *Process) write(stdin io.Writer) {
	for {
		select {
		case line := <-p.outbox:
			_, _ = stdin.Write(append(line, '\n')) // a process that has closed its input never answers, which Call sees
		case <-p.life.Done():
			return
		}
	}
}

func (p *Process) read(stdout io.Reader) {
	serving := make(chan struct{}, maxServing)
	lines := bufio.NewScanner(stdout)
	lines.Buffer(make([]byte, 64<<10), maxMessage)
	for lines.Scan() {
		var m message
		switch line := bytes.TrimSpace(lines.Bytes()); {
		case len(line) == 0:
		case line[0] != '{' || json.Unmarshal(line, &m) != nil || m.Version != "2.0":
			_, _ = p.output.Write(append(line[:len(line):len(line)], '\n'))
		case m.Method == "":
			p.deliver(m)
		default:
			serving <- struct{}{}
			go func() {
				defer func() { <-serving }()
				p.serve(m)
			}()
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		p.kill(fmt.Errorf("the plugin printed a line of more than %d MiB, so its process was ended", maxMessage>>20))
	}
}

func (p *Process) deliver(answer message) {
	p.mu.Lock()
	defer p.mu.Unlock()
	select {
	case p.waiting[string(answer.ID)] <- answer:
	default: // nobody waits for it, or it is a second answer
	}
}

func (p *Process) serve(request message) {
	answer := message{Version: "2.0", ID: request.ID}
	// Nothing above this goroutine would contain a panic.
	out := <-contain.Go(func() (any, error) { return p.handle(request.Method, request.Params) })
	result, err := out.Value, out.Err
	if request.ID == nil {
		return
	}
	if err == nil {
		answer.Result, err = json.Marshal(result)
	}
	if err != nil && !errors.As(err, &answer.Error) {
		answer.Error = &Error{Code: failed, Message: err.Error()}
	}
	line, _ := json.Marshal(answer)
	select {
	case p.outbox <- line:
	case <-p.life.Done():
	}
}
