package gate

import (
	"context"
	"sync"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/store"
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

	mu   sync.Mutex
	news news
}

func (w *watcher) take() news {
	w.mu.Lock()
	defer w.mu.Unlock()
	n := w.news
	w.news = 0
	return n
}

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
		w.mu.Lock()
		w.news |= n
		w.mu.Unlock()
		nudge(w.wake)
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

// onNews calls f at once and then with any news, away from its source, until the runtime stops.
func (r *Runtime) onNews(f func(news)) {
	w := r.watchers.add(nobody)
	defer r.watchers.remove(w)
	for n := statusNews | deviceNews | pluginNews; ; n = w.take() {
		f(n)
		select {
		case <-w.wake:
		case <-r.open.Done():
			return
		}
	}
}

func (o operatorDoor) Watch(ctx context.Context, watching door.Watching, f func(door.Event)) error {
	if err := o.may(core.Viewer); err != nil {
		return err
	}
	r := o.r
	ctx, cancel := until(ctx, r.open)
	defer cancel()
	p := viewing
	if watching.Attending && o.may(core.Operator) == nil {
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

	err := o.stream(ctx, w, watching.After, f)
	switch {
	case r.open.Err() != nil:
		return errStopping
	case ctx.Err() != nil:
		return nil
	}
	return err
}

func (o operatorDoor) stream(ctx context.Context, w *watcher, after string, f func(door.Event)) error {
	first, err := o.sync(ctx, after)
	if err != nil {
		return err
	}
	f(first)
	entries, ended := make(chan store.Entry), make(chan error, 1)
	go func() {
		ended <- o.r.store.Follow(ctx, first.Cursor, func(e store.Entry) {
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
				f(door.Event{Kind: door.RequestChanged, Cursor: e.Cursor, Request: new(o.r.revealed(ctx, o.own.caller, *e.Request)), State: e.State})
			}
		case e := <-w.progress:
			f(e)
		case <-w.wake:
			o.tell(ctx, w.take(), f)
		case err := <-ended:
			return err
		}
	}
}

// sync takes the cursor before the lists, so that a change may come twice but never not at all.
func (o operatorDoor) sync(ctx context.Context, after string) (e door.Event, err error) {
	e = door.Event{Kind: door.Sync, Cursor: after}
	if after == "" {
		if e.Cursor, err = briefly(ctx, o.r.store.Head); err != nil {
			return e, err
		}
	}
	if e.Devices, err = o.r.devices(ctx); err != nil {
		return e, err
	}
	status, err := o.Status(ctx)
	if err != nil {
		return e, err
	}
	e.Status = &status
	e.Open, err = o.r.store.List(ctx, core.Query{States: openStates, Oldest: true})
	e.Open = o.forOperator(ctx, e.Open, true)
	return e, err
}

// tell sends what it can read. While the store is away, the status says so.
func (o operatorDoor) tell(ctx context.Context, n news, f func(door.Event)) {
	if n&statusNews != 0 {
		if status, err := o.Status(ctx); err == nil {
			f(door.Event{Kind: door.StatusChanged, Status: &status})
		}
	}
	if n&deviceNews != 0 {
		if devices, err := briefly(ctx, o.r.devices); err == nil {
			f(door.Event{Kind: door.DevicesChanged, Devices: devices})
		}
	}
	if n&pluginNews != 0 {
		f(door.Event{Kind: door.PluginsChanged})
	}
}
