package gate

import (
	"cmp"
	"context"
	"fmt"
	"hash/fnv"
	"maps"
	"strings"
	"sync"
	"time"

	"github.com/tapgate/tapgate/core"
)

const (
	// seatLife is how long the records of a connection outlive their last use.
	seatLife = 24 * time.Hour
	// stuckAfter is how many times the same proposal on the same screen is too many.
	stuckAfter   = 3
	stuckWarning = "Stuck: the same action was proposed several times running, and the screen has not changed. Look again, try another way, or ask the person."
)

// connections is what the runtime holds in memory for the agents that are connected.
type connections struct {
	mu       sync.Mutex
	attended map[string]*attendance // by connection
	looks    map[string]*shownLook  // by seat and device
	views    map[string]view        // by seat and device
	habits   map[string]habit       // by seat
}

type attendance struct {
	name  string
	holds int
}

// habit is a proposal and how many times running it was made on one screen.
type habit struct {
	signature uint64
	times     int
}

// shownLook is the look that a seat's element numbers and scaled points refer to.
type shownLook struct {
	*sight
	scale float64
}

type storedLook struct {
	Screen core.Snapshot `json:"screen"`
	Scale  float64       `json:"scale"`
}

// attend counts a connection, and returns a function that reports whether it was the last hold on it.
func (cs *connections) attend(c caller) (leave func() (last bool)) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if cs.attended == nil {
		cs.attended = map[string]*attendance{}
	}
	a := cmp.Or(cs.attended[c.connection()], &attendance{name: c.Name})
	a.holds++
	cs.attended[c.connection()] = a
	return func() bool {
		cs.mu.Lock()
		defer cs.mu.Unlock()
		if a.holds--; a.holds == 0 {
			delete(cs.attended, c.connection())
		}
		return a.holds == 0
	}
}

func (cs *connections) present(c caller) bool {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	return cs.attended[c.connection()] != nil
}

// agents maps each open connection to its agent's name.
func (cs *connections) agents() map[string]string {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	names := map[string]string{}
	for connection, a := range cs.attended {
		names[connection] = a.name
	}
	return names
}

func (cs *connections) look(key string) *shownLook {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	return cs.looks[key]
}

func (cs *connections) setLook(key string, look *shownLook) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if cs.looks == nil {
		cs.looks = map[string]*shownLook{}
	}
	if cs.looks[key] = look; look == nil {
		delete(cs.looks, key)
	}
}

func (cs *connections) view(key string) view {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	return cs.views[key]
}

func (cs *connections) setView(key string, v view) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if cs.views == nil {
		cs.views = map[string]view{}
	}
	cs.views[key] = v
}

// vacate forgets a seat, and returns the keys of its looks.
func (cs *connections) vacate(seat string) (looks []string) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	delete(cs.habits, seat)
	maps.DeleteFunc(cs.views, func(key string, _ view) bool { return strings.HasPrefix(key, seat) })
	for key := range cs.looks {
		if strings.HasPrefix(key, seat) {
			delete(cs.looks, key)
			looks = append(looks, key)
		}
	}
	return looks
}

// repeating reports whether an agent keeps proposing one action on one screen.
func (cs *connections) repeating(j *job) bool {
	if j.risk == core.Read || j.caller.isOperator() || j.shot == nil {
		return false
	}
	seat, on := j.caller.seat(), j.shot.on
	if shown := cs.look(seat + j.device); on.Tree == nil && shown != nil && shown.epoch == on.epoch {
		on = shown.sight
	}
	signature := fnv.New64a()
	_, _ = fmt.Fprintf(signature, "%s%s%s", j.entry.Name, j.device, j.params)
	if on.Tree != nil {
		_, _ = signature.Write([]byte(on.Tree.Describe()))
	} else { // with no tree, the screen is known to be the same only if nothing was sent
		_, _ = fmt.Fprint(signature, on.epoch)
	}

	cs.mu.Lock()
	defer cs.mu.Unlock()
	if cs.habits == nil {
		cs.habits = map[string]habit{}
	}
	h := cs.habits[seat]
	if h.signature != signature.Sum64() {
		h = habit{signature: signature.Sum64()}
	}
	h.times++
	cs.habits[seat] = h
	return h.times >= stuckAfter
}

// choosePhone returns the phone that a call names, or else the caller's default.
func (r *Runtime) choosePhone(ctx context.Context, c caller, named string) (phone, error) {
	name, err := r.phoneName(ctx, c, named)
	if err != nil {
		return phone{}, err
	}
	return r.phone(ctx, name)
}

func (r *Runtime) phoneName(ctx context.Context, c caller, named string) (string, error) {
	if named != "" {
		return named, nil
	}
	active, _, err := r.shelves.active.Get(ctx, c.seat())
	return cmp.Or(active, c.Serial, r.config().ADB.Serial), err
}

// lastView returns the screen that an agent last saw or made, which a look from before a restart may stand for.
func (r *Runtime) lastView(ctx context.Context, c caller, ph phone) (view, error) {
	if v := r.connections.view(c.seat() + ph.ID()); v.known {
		return v, nil
	}
	shown, err := r.shownLook(ctx, c, ph)
	if shown == nil {
		return view{}, err
	}
	return viewOf(shown.sight), nil
}

// shownLook returns the caller's last look at a phone, or nil.
func (r *Runtime) shownLook(ctx context.Context, c caller, ph phone) (*shownLook, error) {
	key := c.seat() + ph.ID()
	if look := r.connections.look(key); look != nil {
		return look, nil
	}
	stored, found, err := r.shelves.looks.Get(ctx, key)
	if !found {
		return nil, err
	}
	return &shownLook{sightOf(stored.Screen), stored.Scale}, nil
}

func (r *Runtime) showLook(ctx context.Context, c caller, ph phone, s *sight, scale float64) error {
	before, err := r.shownLook(ctx, c, ph)
	if err != nil {
		return err
	}
	key := c.seat() + ph.ID()
	r.connections.setView(key, viewOf(s))
	if before != nil && s.Tree == nil && s.TreeErr == nil && !geometryDiffers(before.State, s.State) {
		s = before.sight // a bare picture leaves the element numbers as they were
	}
	r.connections.setLook(key, &shownLook{s, scale})
	if c.isOperator() { // a console reads the screen again when it reconnects
		return nil
	}
	// With no exact time in it, another look at the same screen needs no write.
	stored := storedLook{Screen: core.Snapshot{State: s.State, Tree: s.Tree, At: s.At.Truncate(time.Minute)}, Scale: scale}
	return r.shelves.looks.Set(ctx, key, stored, now().Add(seatLife).Truncate(time.Hour))
}

func (r *Runtime) forgetLook(ctx context.Context, c caller, ph phone) {
	r.connections.setLook(c.seat()+ph.ID(), nil)
	_ = r.shelves.looks.Delete(ctx, c.seat()+ph.ID()) // at worst, the agent is told once more to look
}

// withdraw ends what a connection leaves open at this runtime, and forgets its looks.
func (r *Runtime) withdraw(c caller) {
	for _, req := range r.queue.matching(func(req core.Request) bool {
		return !req.Detached && req.Parent == "" && callerOf(req).connection() == c.connection()
	}) {
		if t := r.queue.ticket(req.ID); t != nil {
			left := ends(core.Cancelled, "its agent left")
			r.insist(req.ID, left.beforeRunning)
			t.stop(left)
		}
	}
	if c.seat() == c.connection() {
		for _, key := range r.connections.vacate(c.seat()) {
			_ = r.shelves.looks.Delete(r.life, key) // at worst, it lapses
		}
	}
}

// depart withdraws a connection at every runtime, and ends its grants and leases.
func (r *Runtime) depart(c caller) {
	r.notify(notice{Departed: &c.Peer})
	r.withdraw(c)
	if c.seat() != c.connection() {
		return
	}
	// These records lapse by themselves, so errors only delay their end.
	grants, _ := r.shelves.grants.All(r.life)
	for _, g := range grants {
		if g.Connection == c.seat() {
			_ = r.revoke(r.life, g, runtimeActor)
		}
	}
	leases, _ := r.shelves.leases.All(r.life)
	for _, lease := range leases {
		if lease.Seat == c.seat() {
			_ = r.lease(r.life, c, lease.Device, 0)
		}
	}
}
