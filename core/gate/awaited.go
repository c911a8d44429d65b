package gate

import "sync"

// awaited wakes those who wait for a request that has no ticket here, such as another runtime's.
type awaited struct {
	mu  sync.Mutex
	all map[string]*vigil
}

type vigil struct {
	bulletin
	waiters int
}

// bulletin is what waiters are told of an open request.
type bulletin struct {
	changed signal

	mu       sync.Mutex
	progress string
}

func (b *bulletin) post(progress string) {
	b.mu.Lock()
	b.progress = progress
	b.mu.Unlock()
	b.changed.fire()
}

func (b *bulletin) latest() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.progress
}

func (a *awaited) join(id string) (b *bulletin, leave func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.all == nil {
		a.all = map[string]*vigil{}
	}
	v := a.all[id]
	if v == nil {
		v = &vigil{}
		a.all[id] = v
	}
	v.waiters++
	return &v.bulletin, func() {
		a.mu.Lock()
		defer a.mu.Unlock()
		if v.waiters--; v.waiters == 0 {
			delete(a.all, id)
		}
	}
}

// tell wakes a request's waiters, with a progress message unless that is empty.
func (a *awaited) tell(id, progress string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	switch v := a.all[id]; {
	case v == nil:
	case progress == "":
		v.changed.fire()
	default:
		v.post(progress)
	}
}
