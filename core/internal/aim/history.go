package aim

import (
	"sync"
)

// History counts the changes that are sent to one phone, and knows who sent the last.
// The zero value is a phone that nobody has touched. It is safe for concurrent use.
type History struct {
	mu    sync.Mutex
	epoch int64
	// last is the newest change, and other the newest by someone else.
	last, other change
}

type change struct {
	session, name string
	epoch         int64
}

// Epoch rises before and after each change, so a screen read at the present epoch has had none since.
func (h *History) Epoch() int64 {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.epoch
}

// Changed records that a change by that session has begun or ended, and returns the new epoch.
func (h *History) Changed(session, name string) int64 {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.epoch++; h.last.session != session {
		h.other = h.last
	}
	h.last = change{session, name, h.epoch}
	return h.epoch
}

// OtherSince names someone other than session who has changed the phone since an epoch.
func (h *History) OtherSince(epoch int64, session string) (name string, changed bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	c := h.last
	if c.session == session {
		c = h.other
	}
	return c.name, c.session != "" && c.epoch > epoch
}
