package observe

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/internal/ledger"
	"github.com/tapgate/tapgate/core/internal/session"
)

// history is who has changed a phone, and what each session last saw of it.
type history struct {
	replayed sync.Once

	mu sync.Mutex
	// last is the newest change, and other the newest by someone else. Each
	// raises the epoch as it begins and as it ends.
	last, other change
	viewers     map[string]*viewer // by session
	// typed is what agents last typed, so that they may clear it again unasked.
	typed []typedText
}

type change struct {
	session, name string
	epoch         int64
}

type viewer struct {
	view View
	look *Look
	// repeats counts the proposals in a row that had the same signature.
	signature uint64
	repeats   int
}

type typedText struct{ app, field, text string }

// View is the screen that someone last saw or made, and so aims from. The zero value is none.
type View struct {
	known bool
	epoch int64
	// seen is nil if they made it, and have not looked since. made is then how anyone first read it, or nil.
	seen, made *Screen
}

// View is that of someone who has just seen s.
func (s *Screen) View() View { return View{known: true, epoch: s.epoch, seen: s} }

// Seen is the screen that was seen, or nil if it was only made.
func (v View) Seen() *Screen { return v.seen }

func (h *history) epoch() int64 {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.last.epoch
}

// as calls f with the caller's record, under the lock.
func (h *history) as(c session.Caller, f func(*viewer)) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.viewers == nil {
		h.viewers = map[string]*viewer{}
	}
	if h.viewers[c.Session()] == nil {
		h.viewers[c.Session()] = &viewer{}
	}
	f(h.viewers[c.Session()])
}

// forget drops the caller's record, and returns it if there was one.
func (h *history) forget(c session.Caller) *viewer {
	h.mu.Lock()
	defer h.mu.Unlock()
	v := h.viewers[c.Session()]
	delete(h.viewers, c.Session())
	return v
}

// Changing records that a change by the caller begins or ends.
func (h *history) Changing(c session.Caller) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.last.session != c.Session() {
		h.other = h.last
	}
	h.last = change{c.Session(), c.Name, h.last.epoch + 1}
}

// Made records that the caller's input has made the present screen, and returns that view of it.
func (h *history) Made(c session.Caller) (made View) {
	h.as(c, func(v *viewer) {
		made = View{known: true, epoch: h.last.epoch}
		v.view = made
	})
	return made
}

// Typed records text that an agent has typed into a field, which may be nil.
func (h *history) Typed(field *screen.Node, text string) {
	const kept = 128
	if field == nil || field.Password {
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.typed = append(h.typed[max(0, len(h.typed)-kept):], typedText{field.Package, field.ResourceID, text})
}

// TypedInto returns what agents have typed into a field.
func (h *history) TypedInto(field *screen.Node) (texts []string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, t := range h.typed {
		if t.app == field.Package && t.field == field.ResourceID {
			texts = append(texts, t.text)
		}
	}
	return texts
}

// attribute takes the first reading after a change for the screen that its maker
// made, so that another's input which then changes nothing spoils nothing.
func (h *history) attribute(s *Screen) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if v := h.viewers[h.last.session]; v != nil && v.view.known && v.view.seen == nil && v.view.made == nil && v.view.epoch == s.epoch {
		v.view.made = s
	}
}

// ChangedByOthers refuses an input that is aimed from a screen which someone else has since changed.
func (h *history) ChangedByOthers(c session.Caller, from View, now *Screen) error {
	h.mu.Lock()
	last := h.last
	if last.session == c.Session() {
		last = h.other
	}
	h.mu.Unlock()
	switch {
	case c.IsOperator(), !from.known:
		return nil // the person is looking at the phone, or the agent has nothing to be misled by
	case last.session == "", last.epoch <= from.epoch:
		return nil // nobody else has used it since
	case cmp.Or(from.seen, from.made).SameText(now):
		return nil
	}
	return ledger.LookAgain("%s has used the phone since this screen was seen, and it has changed", last.name)
}

// replay learns from the journal who changed the phone before the runtime started.
func (ph *Phone) replay(ctx context.Context) {
	const newest = 100
	past, err := ph.phones.requests.List(context.WithoutCancel(ctx), core.Query{Device: ph.ID, Limit: newest})
	if err != nil {
		past = []core.Request{{Agent: "someone", Ran: true}}
	}
	for _, req := range slices.Backward(past) {
		if req.Ran {
			ph.Changing(session.Of(req))
			ph.Made(session.Of(req))
		}
	}
}
