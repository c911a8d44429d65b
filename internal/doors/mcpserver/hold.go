package mcpserver

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
)

const (
	progressEvery = 10 * time.Second
	// withdrawLimit bounds what is still done for a call after it is cancelled.
	withdrawLimit = 15 * time.Second
)

func (s *server) propose(ctx context.Context, req *mcp.CallToolRequest, p door.Proposal) *mcp.CallToolResult {
	return s.submit(ctx, req, func(ctx context.Context) (core.Request, error) { return s.agent.Propose(ctx, p) })
}

// submit makes a request and holds the call for it.
func (s *server) submit(ctx context.Context, req *mcp.CallToolRequest, propose func(context.Context) (core.Request, error)) *mcp.CallToolResult {
	progress := startProgress(ctx, req)
	defer progress.stop()

	// A cancelled proposal may be on disk already, and only its ID can withdraw it.
	proposing, abandon := context.WithCancel(s.life)
	defer abandon()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(withdrawLimit, abandon) })()
	request, err := propose(proposing)
	if err != nil {
		return refused(err)
	}
	if request.State == core.Pending && request.Deferred { // nobody is expected to decide it now
		return report(door.Outcome{Request: request}, false)
	}
	if request.State == core.Pending {
		progress.report("Waiting for a person to approve request " + request.ID)
	}
	return s.hold(ctx, request.ID, progress, false)
}

// hold waits for a request, and withdraws it if the last call that waits is cancelled.
func (s *server) hold(ctx context.Context, id string, progress *progress, asked bool) *mcp.CallToolResult {
	s.holds.add(id, 1)
	outcome, err := s.agent.Wait(ctx, door.Waiting{ID: id, Hold: s.opts.Wait}, progress.report)
	if others := s.holds.add(id, -1); others == 0 && ctx.Err() != nil {
		s.withdraw(id)
	}
	if cause := context.Cause(s.life); err != nil && errors.Is(cause, core.Forbidden) {
		err = cause
	}
	if err != nil {
		return stateUnknown(id, err)
	}
	return s.result(outcome, asked)
}

// withdraw cancels a request that is not meant to outlive its call. The end of the session does so too.
func (s *server) withdraw(id string) {
	ctx, cancel := context.WithTimeout(s.life, withdrawLimit)
	defer cancel()
	outcome, err := s.agent.Wait(ctx, door.Waiting{ID: id, Hold: -1}, nil)
	if err == nil && !outcome.Request.Detached {
		_, err = s.agent.Cancel(ctx, id)
	}
	if err != nil {
		s.opts.Log.Debug("a cancelled call's request was not withdrawn", "id", id, "error", err)
	}
}

// holds counts the calls that wait for each request: a retry joins the first.
type holds struct {
	mu    sync.Mutex
	calls map[string]int
}

func (h *holds) add(id string, n int) int {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.calls[id] += n
	if h.calls[id] == 0 {
		delete(h.calls, id)
	}
	return h.calls[id]
}

// progress tells a client that asked for it how a call is going: at once, on
// every change, and often enough to reset a time-out.
type progress struct {
	notify func(count int, message string) // nil if the client did not ask
	stop   func()

	mu    sync.Mutex
	count int
	last  string
}

func startProgress(ctx context.Context, req *mcp.CallToolRequest) *progress {
	token := req.Params.GetProgressToken()
	if token == nil {
		return &progress{stop: func() {}}
	}
	p := &progress{notify: func(count int, message string) {
		_ = req.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: token, Progress: float64(count), Message: message})
	}}
	p.report("Working")
	done := make(chan struct{})
	var ticking sync.WaitGroup
	ticking.Go(func() {
		for tick := time.Tick(progressEvery); ; {
			select {
			case <-done:
				return
			case <-tick:
				p.report("")
			}
		}
	})
	p.stop = func() {
		close(done)
		ticking.Wait() // no progress may follow the result
	}
	return p
}

// report sends a message or, given none, the last one again.
func (p *progress) report(message string) {
	if p.notify == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.count++
	p.last = cmp.Or(message, p.last)
	p.notify(p.count, p.last)
}
