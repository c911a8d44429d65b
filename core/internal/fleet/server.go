package fleet

import (
	"context"
	"fmt"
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
	server  *server
	entry   adb.Entry
	added   time.Time
	rig     *adb.Rig // nil unless the entry is ready
	asked   bool     // who it is
	phone   *Phone   // nil until it has answered
	monitor *monitor // likewise
}

func (l *link) unidentified() bool { return l.entry.Ready() && l.phone == nil }

// inUse reports whether its phone's commands go over it.
func (l *link) inUse() bool { return l.phone != nil && l.phone.link() == l }

// servers are read under the fleet's lock.
type servers []*server

func (all servers) links(yield func(*link) bool) {
	for _, s := range all {
		for _, l := range s.links {
			if !yield(l) {
				return
			}
		}
	}
}

func (all servers) hasLink(matches func(*link) bool) bool {
	for l := range all.links {
		if matches(l) {
			return true
		}
	}
	return false
}

// hasTwin reports whether another usable link has the same serial.
func (all servers) hasTwin(l *link) bool {
	return all.hasLink(func(other *link) bool {
		return other != l && other.entry.Ready() && other.entry.Serial == l.entry.Serial
	})
}

// awaitsCable reports that a cable which may lead to the same phone has yet to
// answer. The cable goes first, since a serial makes a better ID than an address.
func (all servers) awaitsCable(l *link) bool {
	return l.entry.Wireless() && all.hasLink(func(other *link) bool {
		return !other.entry.Wireless() && other.unidentified() && other.entry.Model == l.entry.Model
	})
}

// provisionalID names a link that cannot say which phone it leads to.
func (all servers) provisionalID(l *link) string {
	serial := l.entry.Serial
	taken := all.hasLink(func(other *link) bool {
		return other != l && (other.entry.Serial == serial || other.phone != nil && other.phone.id == serial)
	})
	if taken {
		return fmt.Sprintf("%s#%st%d", serial, l.server.Name, l.entry.TransportID)
	}
	return serial
}

func (all servers) problems() []string {
	var problems []string
	for _, s := range all {
		switch {
		case s.err == nil:
		case s.Name == "":
			problems = append(problems, s.err.Error())
		default:
			problems = append(problems, fmt.Sprintf("adb server %s: %v", s.Name, s.err))
		}
	}
	return problems
}

// patienceLeft is how long a server or a phone that has yet to answer is still worth waiting for.
func (all servers) patienceLeft() time.Duration {
	var left time.Duration
	for _, s := range all {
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
