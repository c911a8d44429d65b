package fleet

import (
	"cmp"
	"slices"
	"strings"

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
	m := p.link().monitor
	p.fleet.mu.Unlock()
	if m.record(&state, adb.Battery{}) {
		p.fleet.opts.Changed()
	}
}

// link is the transport to use: a cable if there is one, else the oldest.
func (p *Phone) link() *link {
	if len(p.links) == 0 {
		return p.last
	}
	return p.links[max(0, slices.IndexFunc(p.links, func(l *link) bool { return !l.entry.Wireless() }))]
}

func (p *Phone) present() bool { return len(p.links) > 0 }

// accepts reports whether l can lead to this phone. A phone has one cable at
// most, and only one that says who it is can have two links.
func (p *Phone) accepts(l *link, hardware string) bool {
	if !p.present() {
		return true
	}
	used := p.link()
	return hardware != "" && hardware == used.monitor.current().hardware && (l.entry.Wireless() || used.entry.Wireless())
}

func (p *Phone) detach(l *link) {
	p.links = slices.DeleteFunc(p.links, func(other *link) bool { return other == l })
	p.last = l
}

func (p *Phone) info() core.Device {
	d := p.fleet.describe(p.id, p.link())
	if !p.present() {
		d.State, d.Remedy = "disconnected", "plug the phone in again"
	}
	return d
}

func (f *Fleet) describe(id string, l *link) core.Device {
	v := l.monitor.current()
	d := core.Device{
		ID: id, Serial: l.entry.Serial, Alias: f.aliases.of(id),
		Model: cmp.Or(v.model, strings.ReplaceAll(l.entry.Model, "_", " ")),
		State: l.entry.State, Remedy: l.entry.Remedy(),
		Android: v.android, SDK: v.sdk, Locked: v.locked, App: v.app,
		LacksHelper: v.lacksHelper,
	}
	if l.unidentified() {
		connecting := adb.Entry{State: "connecting"}
		d.State, d.Remedy = connecting.State, connecting.Remedy()
	}
	if v.hasBattery {
		d.Battery = new(v.battery)
	}
	if len(f.servers) > 1 {
		d.Server = l.server.Name
	}
	d.Groups = groupsOf(d, f.config.ADB.Groups)
	return d
}

func groupsOf(d core.Device, configured map[string][]string) (groups []string) {
	for group, patterns := range configured {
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
