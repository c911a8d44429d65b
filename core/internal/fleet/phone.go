package fleet

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/core/policy"
)

// Phone is one piece of hardware, however it is connected.
type Phone struct {
	fleet *Fleet
	id    string
	apps  appList

	// The fleet's lock guards the rest.
	links []*link // oldest first
	last  *link   // the one in use when it left
}

// ID never changes, and names no other phone.
func (p *Phone) ID() string { return p.id }

// Info describes the phone as it was last seen.
func (p *Phone) Info() core.Device {
	p.fleet.mu.Lock()
	defer p.fleet.mu.Unlock()
	return p.info()
}

// Rig is the same while its transport lasts. That of a phone which has left
// fails every call.
func (p *Phone) Rig() *adb.Rig {
	p.fleet.mu.Lock()
	defer p.fleet.mu.Unlock()
	return p.link().rig
}

// Saw records a state that was read for another purpose.
func (p *Phone) Saw(state adb.State) {
	p.fleet.mu.Lock()
	l := p.link()
	p.fleet.mu.Unlock()
	p.fleet.learn(l, func(v *vitals) { v.see(state) })
}

// link is the transport to use: a cable if there is one, else the oldest.
func (p *Phone) link() *link {
	if len(p.links) == 0 {
		return p.last
	}
	return p.links[max(0, slices.IndexFunc(p.links, func(l *link) bool { return !l.entry.Wireless() }))]
}

func (p *Phone) present() bool { return len(p.links) > 0 }

func (p *Phone) detach(l *link) {
	p.links = slices.DeleteFunc(p.links, func(other *link) bool { return other == l })
	p.last, p.fleet.left[p.id] = l, time.Now()
}

func (p *Phone) info() core.Device {
	d := p.fleet.describe(p.id, p.link())
	if !p.present() {
		d.State, d.Remedy = "disconnected", "plug the phone in again"
	}
	return d
}

func (f *Fleet) describe(id string, l *link) core.Device {
	d := core.Device{
		ID: id, Serial: l.entry.Serial, Alias: f.aliasOf(id),
		Model: cmp.Or(l.vitals.model, strings.ReplaceAll(l.entry.Model, "_", " ")),
		State: l.entry.State, Remedy: l.entry.Remedy(),
		Android: l.vitals.android, SDK: l.vitals.sdk, Locked: l.vitals.locked, App: l.vitals.app,
		LacksHelper: l.vitals.lacksHelper,
	}
	if l.unidentified() {
		connecting := adb.Entry{State: "connecting"}
		d.State, d.Remedy = connecting.State, connecting.Remedy()
	}
	if l.vitals.hasBattery {
		d.Battery = new(l.vitals.battery)
	}
	if len(f.servers) > 1 {
		d.Server = l.server.Name
	}
	d.Groups = f.groupsOf(d)
	return d
}

func (f *Fleet) groupsOf(d core.Device) (groups []string) {
	for group, patterns := range f.config.ADB.Groups {
		if matchesAny(patterns, d.ID, d.Serial, d.Alias) {
			groups = append(groups, group)
		}
	}
	slices.Sort(groups)
	return groups
}

func matchesAny(patterns []string, names ...string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return name != "" && policy.Match(pattern, name) })
	})
}

// provisionalID names a link that cannot say which phone it leads to.
func (f *Fleet) provisionalID(l *link) string {
	serial := l.entry.Serial
	for other := range f.links() {
		if other != l && (other.entry.Serial == serial || other.phone != nil && other.phone.id == serial) {
			return fmt.Sprintf("%s#%st%d", serial, l.server.Name, l.entry.TransportID)
		}
	}
	return serial
}
