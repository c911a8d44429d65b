package fleet

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/internal/base/wait"
	"github.com/tapgate/tapgate/internal/core/config"
)

// follow takes on the config as it now stands. Reading it can take a moment,
// so that is done outside the lock.
func (f *Fleet) follow() {
	f.following.Lock()
	defer f.following.Unlock()
	cfg := f.opts.Config()
	f.mu.Lock()
	defer f.mu.Unlock()
	f.config = cfg
	wanted := cfg.ADB.Servers
	if f.opts.ADB != nil || len(wanted) == 0 {
		wanted = []config.Server{{}}
	}
	if !slices.EqualFunc(f.servers, wanted, func(s *server, w config.Server) bool { return s.Server == w }) {
		f.replaceServers(wanted)
	}
}

// replaceServers leaves alone those that are still wanted.
func (f *Fleet) replaceServers(wanted []config.Server) {
	dropped := slices.Clone(f.servers)
	f.servers = nil
	for _, w := range wanted {
		if i := slices.IndexFunc(dropped, func(s *server) bool { return s.Server == w }); i >= 0 {
			f.servers = append(f.servers, dropped[i])
			dropped = slices.Delete(dropped, i, i+1)
			continue
		}
		client := f.opts.ADB
		if client == nil {
			client = adb.NewClient(adb.Options{Address: w.Address})
		}
		f.servers = append(f.servers, &server{Server: w, client: client, added: time.Now()})
	}
	for _, s := range dropped {
		f.setLinks(s, nil, nil)
		if s.stop != nil {
			s.stop()
		}
	}
	wait.Nudge(f.wake)
}

// setLinks replaces what a server is known to hold.
func (f *Fleet) setLinks(s *server, entries []adb.Entry, err error) {
	if err != nil || !slices.Contains(f.servers, s) {
		entries = nil
	}
	gone := make(map[adb.Entry]*link, len(s.links))
	for _, l := range s.links {
		gone[l.entry] = l
	}
	s.lists++
	s.links, s.err = nil, err
	for _, entry := range entries {
		l := gone[entry]
		delete(gone, entry)
		if l == nil {
			l = &link{server: s, entry: entry, added: time.Now()}
			if entry.Ready() {
				l.rig = f.opts.Rig(s.client.Device(entry))
				wait.Nudge(f.wake)
			}
		}
		s.links = append(s.links, l)
	}
	for _, l := range gone {
		if l.phone != nil {
			l.phone.detach(l)
			f.ids.leave(l.phone.id)
		}
	}
}

// relist asks every server for its list, since tracking lags a moment behind.
func (f *Fleet) relist(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, patience/4)
	defer cancel()
	var work sync.WaitGroup
	f.mu.Lock()
	for _, s := range f.servers {
		heard, failed, links := s.lists, s.err != nil, s.links
		work.Go(func() {
			entries, err := s.client.Devices(ctx)
			same := !failed && slices.EqualFunc(links, entries, func(l *link, e adb.Entry) bool { return l.entry == e })
			if err != nil || same {
				return
			}
			f.change(func() {
				if s.lists == heard { // else tracking has newer news
					f.setLinks(s, entries, nil)
				}
			})
		})
	}
	f.mu.Unlock()
	work.Wait()
}

// await returns once done, which runs under the lock, holds or no server or phone is still worth waiting for.
func (f *Fleet) await(ctx context.Context, done func() bool) {
	for {
		changed := f.changed.Next()
		f.mu.Lock()
		finished, left := done(), f.servers.patienceLeft()
		f.mu.Unlock()
		if finished || left <= 0 {
			return
		}
		select {
		case <-ctx.Done():
			return
		case <-changed:
		case <-time.After(left):
		}
	}
}

// admit identifies a new link, and undoes any typing that a restart cut off. It
// keeps trying that, since a phone answers adb well before it can switch keyboards.
func (f *Fleet) admit(ctx context.Context, l *link) {
	const tries, gap = 60, 5 * time.Second
	restore := func() (settled bool) {
		ctx, cancel := context.WithTimeout(ctx, restoreTimeout)
		defer cancel()
		err := l.rig.Device.RestoreKeyboard(ctx)
		return err == nil || errors.Is(err, adb.ErrUnavailable)
	}
	settled := restore()
	f.identify(ctx, l)
	for range tries {
		if settled || wait.Sleep(ctx, gap) != nil {
			return
		}
		settled = restore()
	}
}

// identify asks a new link who it is, and gives it its phone.
func (f *Fleet) identify(ctx context.Context, l *link) {
	m := newMonitor(ctx, l.rig)
	f.await(ctx, func() bool { return !f.servers.awaitsCable(l) })
	if ctx.Err() != nil {
		return
	}
	f.ids.assigning.Lock()
	defer f.ids.assigning.Unlock()
	f.mu.Lock()
	hasTwin := f.servers.hasTwin(l)
	f.mu.Unlock()
	hardware := m.current().hardware
	id := f.ids.assign(ctx, l.entry.Serial, hardware, hasTwin, func(id string) bool {
		f.mu.Lock()
		defer f.mu.Unlock()
		return f.phones[id] == nil || f.phones[id].accepts(l, hardware)
	})
	f.change(func() {
		if !slices.Contains(l.server.links, l) {
			return
		}
		if f.phones[id] == nil {
			f.phones[id] = &Phone{fleet: f, id: id}
		}
		l.phone, l.monitor = f.phones[id], m
		l.phone.links = append(l.phone.links, l)
	})
}
