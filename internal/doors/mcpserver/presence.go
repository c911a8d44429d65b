package mcpserver

import (
	"sync"
	"time"
)

// returnGrace is how long a client whose event stream has closed gets to show that it is still there.
const returnGrace = 30 * time.Second

// presence notices an HTTP client that has left without ending its session, as
// most do. One that never opened an event stream cannot be told from an idle one.
type presence struct {
	mu      sync.Mutex
	open    int  // HTTP requests
	dropped bool // the stream has closed, and no request has come since
	alarm   *time.Timer
}

// enter counts a request until leave is called. gone is called if the client does not return.
func (p *presence) enter(stream bool, gone func()) (leave func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.open, p.dropped = p.open+1, false
	if p.alarm != nil {
		p.alarm.Stop()
	}
	return func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.open, p.dropped = p.open-1, p.dropped || stream
		if p.open == 0 && p.dropped {
			p.alarm = time.AfterFunc(returnGrace, gone)
		}
	}
}
