package mcpserver

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	maxLine = 16 << 20
	// lingerLimit bounds the wait for the last answers, once the input has ended.
	lingerLimit = 10 * time.Second
)

// Lines is MCP's stdio transport. Unlike the SDK's, it answers a bad line with
// an error instead of ending the session, which would withdraw every request,
// and it answers what was asked just before the input ended. Tool calls are the
// exception: their agent has left.
func Lines(in io.Reader, out io.Writer) mcp.Transport {
	return &lines{in: bufio.NewReader(in), out: out, messages: make(chan jsonrpc.Message), owed: map[jsonrpc.ID]chan struct{}{}}
}

type lines struct {
	in       *bufio.Reader
	messages chan jsonrpc.Message // closed at the end of the input
	open     context.Context
	close    context.CancelFunc

	writing sync.Mutex
	out     io.Writer

	mu sync.Mutex
	// owed holds a channel for each question to answer before ending. The answer closes it.
	owed map[jsonrpc.ID]chan struct{}
}

func (l *lines) Connect(context.Context) (mcp.Connection, error) {
	l.open, l.close = context.WithCancel(context.Background())
	go l.receive()
	return l, nil
}

func (l *lines) receive() {
	defer close(l.messages)
	defer l.linger()
	for {
		line, err := l.readLine()
		if message := l.decode(line); message != nil {
			select {
			case l.messages <- message:
			case <-l.open.Done():
				return
			}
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
	if line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff"))); len(line) == 0 {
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
		l.owed[r.ID] = make(chan struct{})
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
	var answers []chan struct{}
	for _, answered := range l.owed {
		answers = append(answers, answered)
	}
	l.mu.Unlock()
	for _, answered := range answers {
		select {
		case <-answered:
		case <-ctx.Done():
		}
	}
}

func (l *lines) Read(ctx context.Context) (jsonrpc.Message, error) {
	select {
	case message, ok := <-l.messages:
		if ok {
			return message, nil
		}
	case <-l.open.Done():
	case <-ctx.Done():
	}
	return nil, io.EOF
}

func (l *lines) Write(_ context.Context, message jsonrpc.Message) error {
	line, err := jsonrpc.EncodeMessage(message)
	if err == nil {
		err = l.writeLine(line)
	}
	if r, ok := message.(*jsonrpc.Response); ok {
		l.mu.Lock()
		defer l.mu.Unlock()
		if answered := l.owed[r.ID]; answered != nil {
			close(answered)
			delete(l.owed, r.ID)
		}
	}
	return err
}

func (l *lines) writeLine(line []byte) error {
	l.writing.Lock()
	defer l.writing.Unlock()
	_, err := l.out.Write(append(line, '\n'))
	return err
}

func (l *lines) Close() error {
	l.close()
	return nil
}

func (*lines) SessionID() string { return "" }
