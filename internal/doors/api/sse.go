package api

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/wait"
)

// Every stream closes with one of these events. Without one, it was cut off.
const (
	endEvent      = "end"
	errorEvent    = "error"
	stoppingEvent = "stopping"
)

const (
	firstPing = 500 * time.Millisecond // shows that a quiet stream is open
	pingEvery = 15 * time.Second       // keeps proxies from closing a quiet stream
	// stallLimit drops a client that has stopped reading. It resumes from its cursor.
	stallLimit = 30 * time.Second
	// silenceLimit is when a client takes a stream for broken, as after a laptop's sleep.
	silenceLimit = 2*pingEvery + 5*time.Second
)

// eventWriter sends its headers with the first event, so that a call that is
// refused at once still gets a status code.
type eventWriter struct {
	w      http.ResponseWriter
	broken context.CancelFunc

	mu           sync.Mutex
	opened, done bool
}

func (s *Server) stream(w http.ResponseWriter, r *http.Request, run func(context.Context, func(any)) error) {
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	out := &eventWriter{w: w, broken: cancel}
	defer out.finish()
	go out.ping(ctx)

	err := run(ctx, func(event any) { out.event("message", event) })
	if refusal, ok := errors.AsType[*core.Error](context.Cause(ctx)); ok {
		err = refusal
	}
	switch {
	case s.stopping.Load():
		out.event(stoppingEvent, none{})
	case err == nil:
		out.event(endEvent, none{})
	case out.finishUnopened():
		s.refuse(w, err)
	default:
		out.event(errorEvent, refusalOf(err))
	}
}

func (o *eventWriter) ping(ctx context.Context) {
	for d := firstPing; wait.Sleep(ctx, d) == nil; d = pingEvery {
		o.write([]byte(": ping\n\n"))
	}
}

func (o *eventWriter) event(name string, data any) {
	frame := bytes.NewBufferString("event: " + name + "\ndata: ")
	if err := encode(frame, data); err != nil {
		o.broken()
		return
	}
	frame.WriteByte('\n')
	o.write(frame.Bytes())
}

func (o *eventWriter) write(frame []byte) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.done {
		return
	}
	if !o.opened {
		o.opened = true
		o.w.Header().Set("Content-Type", "text/event-stream")
	}
	control := http.NewResponseController(o.w)
	_ = control.SetWriteDeadline(time.Now().Add(stallLimit))
	_, err := o.w.Write(frame)
	if errors.Join(err, control.Flush()) != nil {
		o.done = true
		o.broken()
	}
	_ = control.SetWriteDeadline(time.Time{})
}

func (o *eventWriter) finish() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.done = true
}

// finishUnopened finishes the stream if nothing has been sent, and reports that.
func (o *eventWriter) finishUnopened() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.done = o.done || !o.opened
	return !o.opened
}

var errSilent = fmt.Errorf("nothing came for %v", silenceLimit)

// idleLimited is a stream that is closed when a read outlasts [silenceLimit].
type idleLimited struct{ io.ReadCloser }

func (i idleLimited) Read(p []byte) (int, error) {
	alarm := time.AfterFunc(silenceLimit, func() { i.Close() })
	n, err := i.ReadCloser.Read(p)
	if !alarm.Stop() {
		err = errSilent
	}
	return n, err
}

// readEvents calls f with each message, and returns how the stream ended.
func readEvents(body io.Reader, receive func(json.RawMessage) error) error {
	lines := bufio.NewReader(body)
	var name string
	for {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return &lostError{cause: err, sent: true}
		}
		if rest, ok := bytes.CutPrefix(line, []byte("event: ")); ok {
			name = string(bytes.TrimSpace(rest))
		}
		data, ok := bytes.CutPrefix(line, []byte("data: "))
		if !ok {
			continue
		}
		switch name {
		case endEvent:
			_, _ = io.Copy(io.Discard, lines) // frees the connection for the next call
			return nil
		case stoppingEvent:
			return errStopping
		case errorEvent:
			return decodeRefusal(data, "an error")
		}
		if err := receive(data); err != nil {
			return fmt.Errorf("reading an event from the runtime: %w", err)
		}
	}
}
