package sqlstore

import "sync"

// Bell wakes all who wait for it. Its zero value is ready to use.
type Bell struct {
	mu   sync.Mutex
	rung chan struct{}
}

// Ring never blocks.
func (b *Bell) Ring() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.rung != nil {
		close(b.rung)
		b.rung = nil
	}
}

func (b *Bell) next() <-chan struct{} {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.rung == nil {
		b.rung = make(chan struct{})
	}
	return b.rung
}
