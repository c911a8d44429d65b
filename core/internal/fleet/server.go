package fleet

import (
	"context"
	"iter"
	"slices"
	"sync"
	"time"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/internal/core/config"
)

// patience is how long a caller waits for a slow server or phone before it
// goes on with the others.
const patience = 8 * time.Second

// server is one adb server. The fleet's lock guards all but its client.
type server struct {
	config.Server
	client *adb.Client
	added  time.Time
	stop   context.CancelFunc // nil until it is tracked
	lists  int                // how often it has been heard from
	links  []*link
	err    error
}

// link is one transport to a phone.
type link struct {
	server *server
	entry  adb.Entry
	added  time.Time
	rig    *adb.Rig // nil unless the entry is ready
	asked  bool     // who it is
	phone  *Phone   // nil until it has answered
	vitals vitals

	stateRead, batteryRead time.Time
}

func (l *link) unidentified() bool { return l.entry.Ready() && l.phone == nil }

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
		f.list(s, nil, nil)
		if s.stop != nil {
			s.stop()
		}
	}
	f.nudge()
}

func (f *Fleet) links() iter.Seq[*link] {
	return func(yield func(*link) bool) {
		for _, s := range f.servers {
			for _, l := range s.links {
				if !yield(l) {
					return
				}
			}
		}
	}
}

// list replaces what a server is known to hold.
func (f *Fleet) list(s *server, entries []adb.Entry, err error) {
	if err != nil || !slices.Contains(f.servers, s) {
		entries = nil
	}
	gone := make(map[adb.Entry]*link, len(s.links))
	for _, l := range s.links {
		gone[l.entry] = l
	}
	s.lists, s.links, s.err = s.lists+1, nil, err
	for _, entry := range entries {
		l := gone[entry]
		delete(gone, entry)
		if l == nil {
			l = &link{server: s, entry: entry, added: time.Now()}
			if entry.Ready() {
				l.rig = f.opts.Rig(s.client.Device(entry))
				f.nudge()
			}
		}
		s.links = append(s.links, l)
	}
	for _, l := range gone {
		if l.phone != nil {
			l.phone.detach(l)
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
		heard := s.lists
		work.Go(func() {
			entries, err := s.client.Devices(ctx)
			if err == nil && f.differs(s, entries) {
				f.change(func() {
					if s.lists == heard { // else tracking has newer news
						f.list(s, entries, nil)
					}
				})
			}
		})
	}
	f.mu.Unlock()
	work.Wait()
}

func (f *Fleet) differs(s *server, entries []adb.Entry) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return s.err != nil || !slices.EqualFunc(s.links, entries, func(l *link, e adb.Entry) bool { return l.entry == e })
}

// settled reports that no server or phone is still worth waiting for.
func (f *Fleet) settled() bool { return f.patienceLeft() <= 0 }

func (f *Fleet) patienceLeft() time.Duration {
	var left time.Duration
	for _, s := range f.servers {
		if s.lists == 0 {
			left = max(left, patience-time.Since(s.added))
		}
		for _, l := range s.links {
			if l.unidentified() {
				left = max(left, patience-time.Since(l.added))
			}
		}
	}
	return left
}

// await returns once done, which runs under the lock, holds or the fleet has settled.
func (f *Fleet) await(ctx context.Context, done func() bool) {
	for {
		f.mu.Lock()
		finished, left, news := done(), f.patienceLeft(), f.news
		f.mu.Unlock()
		if finished || left <= 0 {
			return
		}
		select {
		case <-ctx.Done():
			return
		case <-news:
		case <-time.After(left):
		}
	}
}
