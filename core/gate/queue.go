package gate

import (
	"context"
	"sync"

	"github.com/tapgate/tapgate/core"
)

// ticket is an open request of this runtime, and the work that it stands for.
type ticket struct {
	id     string
	parent *run  // nil unless it is a step of a running request
	turn   *turn // its place in the phone's line, which a step shares with its parent
	// ctx ends when the request is settled, or asked to stop while it runs.
	ctx  context.Context
	stop context.CancelCauseFunc

	saving sync.Mutex // one change at a time

	bulletin bulletin

	mu  sync.Mutex
	req core.Request
	job *job
	// revision is the one that job stands for. It lags only if the store took a change and lost its answer.
	revision int
	waited   bool // time has passed since it was assessed
}

func (t *ticket) request() core.Request {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.req
}

func (t *ticket) work() *job {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.job
}

// workFor returns the job behind that revision, or nil.
func (t *ticket) workFor(revision int) *job {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.revision != revision {
		return nil
	}
	return t.job
}

func (t *ticket) setWork(j *job, revision int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.job, t.revision = j, revision
}

func (t *ticket) markWaited() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.waited = true
}

func (t *ticket) hasWaited() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.waited
}

// queue indexes the open requests.
type queue struct {
	mu      sync.Mutex
	tickets map[string]*ticket
	// asked finds a request that a person was asked about by its proposal, so that a retry joins it.
	asked map[string]*ticket
	// open counts this runtime's requests by agent; pending holds those of every runtime.
	open    map[string]int
	pending map[string]bool
	// proposing holds the keys of proposals that are being assessed.
	proposing map[string]chan struct{}
	storeErr  error
	closed    bool
	awaited   awaited
}

func (q *queue) ticket(id string) *ticket {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.tickets[id]
}

func (q *queue) joinable(proposal string) *ticket {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.asked[proposal]
}

// matching returns the open requests of this runtime that keep accepts.
func (q *queue) matching(keep func(core.Request) bool) []core.Request {
	q.mu.Lock()
	defer q.mu.Unlock()
	var found []core.Request
	for _, t := range q.tickets {
		if req := t.request(); keep(req) {
			found = append(found, req)
		}
	}
	return found
}

func (q *queue) counts(agent string) (open, pending int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.open[agent], len(q.pending)
}

func (q *queue) add(t *ticket) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.tickets == nil {
		q.tickets, q.asked, q.open = map[string]*ticket{}, map[string]*ticket{}, map[string]int{}
	}
	q.tickets[t.id] = t
	q.open[t.req.Agent]++
}

// index keeps the maps in step with a request's state. t is nil for another runtime's.
func (q *queue) index(req core.Request, t *ticket, proposal string) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.pending == nil {
		q.pending = map[string]bool{}
	}
	delete(q.pending, req.ID)
	switch {
	case req.State == core.Pending:
		q.pending[req.ID] = true
		if proposal != "" {
			q.asked[proposal] = t
		}
	case req.State.Settled() && q.tickets[req.ID] != nil:
		delete(q.tickets, req.ID)
		if q.asked[proposal] == t {
			delete(q.asked, proposal)
		}
		if q.open[req.Agent]--; q.open[req.Agent] == 0 {
			delete(q.open, req.Agent)
		}
	}
}

// reserve makes proposals with the same key take turns, so that a retry finds the first.
func (q *queue) reserve(ctx context.Context, key string) (release func(), err error) {
	for {
		q.mu.Lock()
		other, taken := q.proposing[key]
		if !taken {
			if q.proposing == nil {
				q.proposing = map[string]chan struct{}{}
			}
			done := make(chan struct{})
			q.proposing[key] = done
			q.mu.Unlock()
			return func() {
				q.mu.Lock()
				defer q.mu.Unlock()
				delete(q.proposing, key)
				close(done)
			}, nil
		}
		q.mu.Unlock()
		select {
		case <-other:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// spawn runs f in group, unless the runtime is stopping.
func (q *queue) spawn(group *sync.WaitGroup, f func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if !q.closed {
		group.Go(f)
	}
}

func (q *queue) shut(then func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.closed = true
	then()
}

// noteStore records the last write's error, and reports whether the store broke or mended.
func (q *queue) noteStore(err error) (changed bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	changed = (err == nil) != (q.storeErr == nil)
	q.storeErr = err
	return changed
}

func (q *queue) storeProblem() error {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.storeErr
}

// newTicket enters a request. It is absorbed once it is on disk.
func (r *Runtime) newTicket(req core.Request, j *job, parent *run) *ticket {
	t := &ticket{id: req.ID, parent: parent, job: j, revision: req.Revision, req: req}
	t.req.Version, t.req.State = 0, ""
	if parent != nil {
		t.turn = parent.ticket.turn
		t.ctx, t.stop = context.WithCancelCause(parent.ctx)
	} else {
		t.turn = r.station(req.Device).line.newTurn(j.caller.isOperator())
		t.ctx, t.stop = context.WithCancelCause(r.life)
	}
	r.queue.add(t)
	return t
}

// absorb acts on a version of a request that is on disk.
func (r *Runtime) absorb(req core.Request) {
	t := r.queue.ticket(req.ID)
	if t == nil {
		r.queue.awaited.tell(req.ID, "")
		return
	}
	t.mu.Lock()
	before, j := t.req, t.job
	if req.Version <= before.Version {
		t.mu.Unlock()
		return
	}
	t.req = req
	t.waited = t.waited || req.State == core.Pending
	t.mu.Unlock()

	r.queue.index(req, t, j.proposal)
	switch {
	case req.State == core.Approved && before.State != core.Approved && j.needsTurn():
		t.turn.join() // here, so that the line is in order of approval
	case req.State == core.Pending, req.State.Settled() && t.parent == nil:
		t.turn.leave()
	}
	if req.State != before.State {
		r.announce(req)
	}
	t.bulletin.changed.fire()
	if req.State.Settled() {
		t.stop(alreadyDone(req))
	}
}

// announce tells the plugins, the log and an absent operator of a new state.
func (r *Runtime) announce(req core.Request) {
	r.log.Debug("request", "id", req.ID, "state", req.State, "capability", req.Capability, "agent", req.Agent, "device", req.Device)
	req.Sealed = nil
	r.plugins.Observe(req)
	if req.State == core.Pending && r.opts.Unattended != nil && r.attending() == 0 {
		go r.opts.Unattended(req)
	}
}
