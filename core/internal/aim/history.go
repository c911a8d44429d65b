package aim

import (
	"cmp"
	"context"
	"fmt"
	"hash/fnv"
	"slices"
	"sync"
	"time"

	"github.com/tapgate/tapgate/adb"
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
	look *shownLook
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

// shownLook is the look that a session's element numbers and scaled points refer to.
type shownLook struct {
	*Screen
	scale float64
}

type storedLook struct {
	Screen core.Snapshot `json:"screen"`
	Scale  float64       `json:"scale"`
}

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
func (h *history) Made(c session.Caller, in *Input) (made View) {
	const kept = 128
	h.as(c, func(v *viewer) {
		made = View{known: true, epoch: h.last.epoch}
		if v.view = made; in == nil || in.Kind != adb.Type || c.IsOperator() {
			return
		}
		if field := in.On.Tree.Focused(); field != nil && !field.Password {
			h.typed = append(h.typed[max(0, len(h.typed)-kept):], typedText{field.Package, field.ResourceID, in.Text})
		}
	})
	return made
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

// typedInto returns what agents typed into the field that an input would clear.
func (h *history) typedInto(in *Input) (texts []string) {
	field := in.On.Tree.Focused()
	if !in.Clear || field == nil {
		return nil
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, t := range h.typed {
		if t.app == field.Package && t.field == field.ResourceID {
			texts = append(texts, t.text)
		}
	}
	return texts
}

// changedByOthers refuses an input that is aimed from a screen which someone else has since changed.
func (h *history) changedByOthers(c session.Caller, from View, now *Screen) error {
	h.mu.Lock()
	last := h.last
	if last.session == c.Session() {
		last = h.other
	}
	h.mu.Unlock()
	if !from.known || last.session == "" || last.epoch <= from.epoch || c.IsOperator() || cmp.Or(from.seen, from.made).same(now) {
		return nil
	}
	return stale("%s has used the phone since this screen was seen, and it has changed", last.name)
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
			ph.Made(session.Of(req), nil)
		}
	}
}

// LastView returns the screen that a caller last saw or made, which a look from before a restart may stand for.
func (ph *Phone) LastView(ctx context.Context, c session.Caller) (view View, err error) {
	if ph.as(c, func(v *viewer) { view = v.view }); view.known {
		return view, nil
	}
	shown, err := ph.shown(ctx, c)
	if shown == nil {
		return view, err
	}
	return shown.View(), nil
}

// shown returns the caller's last look, or nil.
func (ph *Phone) shown(ctx context.Context, c session.Caller) (look *shownLook, err error) {
	if ph.as(c, func(v *viewer) { look = v.look }); look != nil {
		return look, nil
	}
	stored, found, err := ph.phones.looks.Get(ctx, c.Session()+ph.ID)
	if !found {
		return nil, err
	}
	return &shownLook{ScreenOf(stored.Screen), stored.Scale}, nil
}

// Show records that a caller was shown a screen, with a picture at that scale unless it is 0.
func (ph *Phone) Show(ctx context.Context, c session.Caller, s *Screen, scale float64) error {
	before, err := ph.shown(ctx, c)
	if err != nil {
		return err
	}
	view := s.View()
	if before != nil && s.Tree == nil && s.TreeErr == nil && !geometryDiffers(before.State, s.State) {
		s = before.Screen // a bare picture leaves the element numbers as they were
	}
	ph.as(c, func(v *viewer) { v.view, v.look = view, &shownLook{s, scale} })
	if c.IsOperator() { // a console reads the screen again when it reconnects
		return nil
	}
	// With no exact time in it, another look at the same screen needs no write.
	stored := storedLook{Screen: core.Snapshot{State: s.State, Tree: s.Tree, At: s.At.Truncate(time.Minute)}, Scale: scale}
	return ph.phones.looks.Set(ctx, c.Session()+ph.ID, stored, ledger.Now().Add(session.Life).Truncate(time.Hour))
}

func (ph *Phone) forgetLook(ctx context.Context, c session.Caller) {
	ph.as(c, func(v *viewer) { v.look = nil })
	_ = ph.phones.looks.Delete(ctx, c.Session()+ph.ID) // at worst, the agent is told once more to look
}

// Repeats counts how many times running a caller has made one proposal on one screen.
func (h *history) Repeats(c session.Caller, proposal string, on *Screen) (times int) {
	h.as(c, func(v *viewer) {
		if on.Tree == nil && v.look != nil && v.look.epoch == on.epoch {
			on = v.look.Screen
		}
	})
	shows := fmt.Sprint(on.epoch) // with no tree, the screen is known to be the same only if nothing was sent
	if on.Tree != nil {
		shows = on.Tree.Describe()
	}
	signature := fnv.New64a()
	_, _ = fmt.Fprint(signature, proposal, shows)
	h.as(c, func(v *viewer) {
		if v.signature != signature.Sum64() {
			v.signature, v.repeats = signature.Sum64(), 0
		}
		v.repeats++
		times = v.repeats
	})
	return times
}
