package mcpserver

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tapgate/tapgate/internal/base/wait"
)

const (
	maxLine = 16 << 20
	// lingerLimit bounds the wait for the last answers, once the input has ended.
	lingerLimit = 10 * time.Second
	// maxAtWork is how many calls may be making an answer at once. One that
	// takes longer than workTime is taken to be waiting, as for a person.
	maxAtWork = 8
	workTime  = 250 * time.Millisecond
)

// Lines is MCP's stdio transport. Unlike the SDK's, it answers a bad line with
// an error instead of ending the session, which would withdraw every request,
// and it answers what was asked just before the input ended. Tool calls are the
// exception: their agent has left.
//
// While the client does not read its answers, no new call starts, so they cannot pile up.
func Lines(in io.Reader, out io.Writer) mcp.Transport {
	return &lines{
		in: bufio.NewReader(in), out: out, writing: make(chan struct{}, 1), backlog: newBacklog(), ended: make(chan struct{}),
		unanswered: map[jsonrpc.ID]chan struct{}{}, atWork: map[jsonrpc.ID]*time.Timer{}, freed: make(chan struct{}, 1),
	}
}

type lines struct {
	in      *bufio.Reader
	backlog *backlog
	ended   chan struct{} // closed at the end of the input
	open    context.Context
	close   context.CancelFunc

	writing chan struct{} // full while a line is being written
	out     io.Writer

	mu sync.Mutex
	// unanswered holds a channel for each question to answer before ending. The answer closes it.
	unanswered map[jsonrpc.ID]chan struct{}
	// atWork holds the calls that count towards maxAtWork. freed rings when one leaves.
	atWork map[jsonrpc.ID]*time.Timer
	freed  chan struct{}
}

func (l *lines) Connect(context.Context) (mcp.Connection, error) {
	l.open, l.close = context.WithCancel(context.Background())
	go l.receive()
	return l, nil
}

func (l *lines) receive() {
	defer close(l.ended)
	defer l.linger()
	for l.open.Err() == nil {
		line, err := l.readLine()
		if message := l.decode(line); message != nil {
			l.backlog.add(l.open, message, len(line))
		}
		if err != nil {
			return
		}
	}
}

// readLine keeps little more of a line than the limit.
func (l *lines) readLine() (line []byte, err error) {
	for {
		part, err := l.in.ReadSlice('\n')
		if len(line) <= maxLine {
			line = append(line, part...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, err
		}
	}
}

// decode returns nil for a line that is blank, or that it has refused.
func (l *lines) decode(line []byte) jsonrpc.Message {
	if len(line) > maxLine {
		l.refuse(jsonrpc.CodeInvalidRequest, fmt.Sprintf("the message is larger than %d MB; nothing ran", maxLine>>20))
		return nil
	}
	line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff")))
	if len(line) == 0 {
		return nil
	}
	message, err := jsonrpc.DecodeMessage(line)
	switch {
	case !json.Valid(line):
		l.refuse(jsonrpc.CodeParseError, "the line is not JSON; send one JSON-RPC message to a line")
		return nil
	case err != nil:
		l.refuse(jsonrpc.CodeInvalidRequest, "the line is not one JSON-RPC 2.0 message; batches are not taken")
		return nil
	}
	if r, ok := message.(*jsonrpc.Request); ok && r.IsCall() && r.Method != "tools/call" && r.Method != "subscriptions/listen" {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.unanswered[r.ID] = make(chan struct{})
	}
	return message
}

func (l *lines) refuse(code int, message string) {
	_ = l.writeLine(fmt.Appendf(nil, `{"jsonrpc":"2.0","id":null,"error":{"code":%d,"message":%q}}`, code, message)) // the next answer finds a broken pipe
}

func (l *lines) linger() {
	ctx, cancel := context.WithTimeout(l.open, lingerLimit)
	defer cancel()
	l.mu.Lock()
	answers := slices.Collect(maps.Values(l.unanswered))
	l.mu.Unlock()
	for _, answered := range answers {
		select {
		case <-answered:
		case <-ctx.Done():
		}
	}
}

func (l *lines) Read(ctx context.Context) (jsonrpc.Message, error) {
	for {
		select {
		case q := <-l.next():
			if l.backlog.take(q) {
				l.start(q.message)
				return q.message, nil
			}
			l.finish(q.message.(*jsonrpc.Request).ID)
		case cancel := <-l.backlog.cancels:
			return cancel, nil
		case <-l.freed:
		case <-l.ended:
			return nil, io.EOF
		case <-l.open.Done():
			return nil, io.EOF
		case <-ctx.Done():
			return nil, io.EOF
		}
	}
}

// next is nil while no more may start.
func (l *lines) next() <-chan queued {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.atWork) >= maxAtWork {
		return nil
	}
	return l.backlog.inOrder
}

func (l *lines) start(message jsonrpc.Message) {
	r, ok := message.(*jsonrpc.Request)
	if !ok || !r.IsCall() {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.atWork[r.ID] = time.AfterFunc(workTime, func() {
		l.writing <- struct{}{} // it goes on counting for as long as the output is stuck
		<-l.writing
		l.free(r.ID)
	})
}

func (l *lines) free(id jsonrpc.ID) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if timer := l.atWork[id]; timer != nil {
		timer.Stop()
		delete(l.atWork, id)
	}
	wait.Nudge(l.freed)
}

// finish is for a call that was answered, or needs no answer.
func (l *lines) finish(id jsonrpc.ID) {
	l.free(id)
	l.mu.Lock()
	defer l.mu.Unlock()
	if answered := l.unanswered[id]; answered != nil {
		close(answered)
		delete(l.unanswered, id)
	}
}

func (l *lines) Write(_ context.Context, message jsonrpc.Message) error {
	line, err := jsonrpc.EncodeMessage(message)
	if err == nil {
		err = l.writeLine(line)
	}
	if r, ok := message.(*jsonrpc.Response); ok {
		l.finish(r.ID)
	}
	return err
}

func (l *lines) writeLine(line []byte) error {
	l.writing <- struct{}{}
	defer func() { <-l.writing }()
	_, err := l.out.Write(append(line, '\n'))
	return err
}

func (l *lines) Close() error {
	l.close()
	return nil
}

func (*lines) SessionID() string { return "" }
