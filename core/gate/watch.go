package gate

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/internal/executor"
	"github.com/tapgate/tapgate/core/internal/ledger"
	"github.com/tapgate/tapgate/core/store"
	"github.com/tapgate/tapgate/internal/base/wait"
)

// news is a set of things that a watcher should read again. Unlike the changes
// of requests, which come from the journal, they merge when a watcher is slow.
type news int

const (
	statusNews news = 1 << iota
	deviceNews
	pluginNews
)

// presence says who is behind a watcher.
type presence int

const (
	nobody presence = iota // the runtime itself, or a watcher of requests alone
	viewing
	attending // an operator who will see arrivals
)

type watcher struct {
	presence presence
	wake     chan struct{}
	progress chan door.Event

	news atomic.Int32
}

func (w *watcher) take() news { return news(w.news.Swap(0)) }

// watchers never block whoever has news for them.
type watchers struct {
	mu  sync.Mutex
	all map[*watcher]bool
}

func (ws *watchers) add(p presence) *watcher {
	w := &watcher{presence: p, wake: make(chan struct{}, 1), progress: make(chan door.Event, 64)}
	ws.mu.Lock()
	defer ws.mu.Unlock()
	if ws.all == nil {
		ws.all = map[*watcher]bool{}
	}
	ws.all[w] = true
	return w
}

func (ws *watchers) remove(w *watcher) {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	delete(ws.all, w)
}

func (ws *watchers) each(f func(*watcher)) {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	for w := range ws.all {
		f(w)
	}
}

func (ws *watchers) touch(n news) {
	ws.each(func(w *watcher) {
		w.news.Or(int32(n))
		wait.Nudge(w.wake)
	})
}

func (ws *watchers) progress(e door.Event) {
	ws.each(func(w *watcher) {
		select {
		case w.progress <- e:
		default:
		}
	})
}

func (ws *watchers) count(least presence) (count int) {
	ws.each(func(w *watcher) {
		if w.presence >= least {
			count++
		}
	})
	return count
}

// onNews calls f at once and then with any news, away from its source, until ctx ends.
func (ws *watchers) onNews(ctx context.Context, f func(news)) {
	w := ws.add(nobody)
	defer ws.remove(w)
	for n := statusNews | deviceNews | pluginNews; ; n = w.take() {
		f(n)
		select {
		case <-w.wake:
		case <-ctx.Done():
			return
		}
	}
}

func (q queueDoor) Watch(ctx context.Context, watching door.Watching, f func(door.Event)) error {
	r := q.r
	ctx, cancel := wait.Until(ctx, r.open)
	defer cancel()
	p := viewing
	if watching.Attending && q.c.Role != core.Viewer {
		p = attending
	} else if watching.RequestsOnly {
		p = nobody
	}
	w := r.watchers.add(p)
	r.watchers.touch(statusNews)
	w.take() // its Sync says the same
	defer r.watchers.touch(statusNews)
	defer r.watchers.remove(w)
	if p != nobody {
		defer r.fleet.Watch()()
	}

	err := q.stream(ctx, w, watching.After, f)
	switch {
	case r.open.Err() != nil:
		return executor.ErrStopping
	case ctx.Err() != nil:
		return nil
	}
	return err
}

func (q queueDoor) stream(ctx context.Context, w *watcher, after string, f func(door.Event)) error {
	first, err := q.sync(ctx, after)
	if err != nil {
		return err
	}
	f(first)
	entries, ended := make(chan store.Entry), make(chan error, 1)
	go func() {
		ended <- q.r.store.Follow(ctx, first.Cursor, func(e store.Entry) {
			select {
			case entries <- e:
			case <-ctx.Done():
			}
		})
	}()
	for {
		select {
		case e := <-entries:
			if e.Request != nil {
				f(door.Event{Kind: door.RequestChanged, Cursor: e.Cursor, Request: new(q.r.team.Reveal(ctx, *e.Request)), State: e.State})
			}
		case e := <-w.progress:
			f(e)
		case <-w.wake:
			q.tell(ctx, w.take(), f)
		case err := <-ended:
			return err
		}
	}
}

// sync takes the cursor before the lists, so that a change may come twice but never not at all.
func (q queueDoor) sync(ctx context.Context, after string) (e door.Event, err error) {
	e = door.Event{Kind: door.Sync, Cursor: after}
	if after == "" {
		if e.Cursor, err = briefly(ctx, q.r.store.Head); err != nil {
			return e, err
		}
	}
	if e.Devices, err = phonesDoor(q).Devices(ctx); err != nil {
		return e, err
	}
	status, err := q.Status(ctx)
	if err != nil {
		return e, err
	}
	e.Status = &status
	e.Open, err = journalDoor(q).Requests(ctx, core.Query{States: ledger.OpenStates, Oldest: true})
	return e, err
}

// tell sends what it can read. While the store is away, the status says so.
func (q queueDoor) tell(ctx context.Context, n news, f func(door.Event)) {
	if n&statusNews != 0 {
		if status, err := q.Status(ctx); err == nil {
			f(door.Event{Kind: door.StatusChanged, Status: &status})
		}
	}
	if n&deviceNews != 0 {
		if devices, err := briefly(ctx, phonesDoor(q).Devices); err == nil {
			f(door.Event{Kind: door.DevicesChanged, Devices: devices})
		}
	}
	if n&pluginNews != 0 {
		f(door.Event{Kind: door.PluginsChanged})
	}
}
