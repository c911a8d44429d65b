package fleet

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/core"
)

// maxListed bounds the phones that an error offers.
const maxListed = 12

// Resolve finds a usable phone by ID, alias or serial. An empty name means the
// only usable one. The error is a [core.Error] that names the remedy.
func (f *Fleet) Resolve(ctx context.Context, name string) (*Phone, error) {
	f.follow()
	if p, err := f.settleOn(ctx, name); err == nil {
		return p, nil
	}
	f.aliases.load(ctx)
	f.relist(ctx)
	return f.settleOn(ctx, name)
}

// settleOn waits for slow servers and phones only if they could change the answer.
func (f *Fleet) settleOn(ctx context.Context, name string) (*Phone, error) {
	f.await(ctx, func() bool {
		_, err := f.find(name)
		return name != "" && err == nil
	})
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.find(name)
}

func (f *Fleet) find(name string) (*Phone, error) {
	id := name
	if f.phones[name] == nil { // an ID wins over an alias
		id = f.aliases.resolve(name)
	}
	if p := f.phones[id]; p != nil && p.present() {
		return p, nil
	}
	var usable []*Phone
	var unusable *link
	for l := range f.servers.links {
		switch {
		case name != "" && l.entry.Serial != id && (l.phone != nil || f.servers.provisionalID(l) != id):
		case l.phone == nil:
			unusable = l
		case !slices.Contains(usable, l.phone):
			usable = append(usable, l.phone)
		}
	}
	switch {
	case len(usable) > 1:
		devices := make([]core.Device, len(usable))
		for i, p := range usable {
			devices[i] = p.info()
		}
		return nil, several(name, devices)
	case len(usable) == 1 && f.namesAnother(name, id):
		return nil, core.Errorf(core.Unavailable, "phone %q is not connected; another phone now has its serial, and is called %s", name, usable[0].id)
	case len(usable) == 1:
		return usable[0], nil
	case unusable != nil:
		return nil, notReady(f.describe(f.servers.provisionalID(unusable), unusable))
	}
	return nil, f.missing(name, id)
}

// namesAnother reports that name means a phone that is away: by its alias, or
// by an ID that a waiting request may still hold.
func (f *Fleet) namesAnother(name, id string) bool {
	return name != id || f.ids.leftWithin(id, f.config.Approval.Timeout)
}

// Choose is [Fleet.Resolve] for a list that holds other runtimes' phones too.
func Choose(devices []core.Device, name string) (core.Device, error) {
	for _, named := range []func(core.Device) bool{
		func(d core.Device) bool { return name == "" || d.ID == name },
		func(d core.Device) bool { return strings.EqualFold(d.Alias, name) },
		func(d core.Device) bool { return d.Serial == name },
	} {
		found := slices.DeleteFunc(slices.Clone(devices), func(d core.Device) bool { return !named(d) })
		usable := slices.DeleteFunc(slices.Clone(found), func(d core.Device) bool { return !d.Ready() })
		switch {
		case len(usable) == 1:
			return usable[0], nil
		case len(usable) > 1:
			return core.Device{}, several(name, usable)
		case len(found) > 0:
			return core.Device{}, notReady(found[0])
		}
	}
	if len(devices) == 0 {
		return core.Device{}, core.Errorf(core.Unavailable, "no phone is connected to any runtime")
	}
	return core.Device{}, core.Errorf(core.Unavailable, "phone %q is not connected to any runtime; these are: %s", name, offer(devices))
}

func notReady(d core.Device) error {
	return core.Errorf(core.Unavailable, "phone %s is not ready (%s): %s", d.ID, d.State, d.Remedy)
}

func several(name string, devices []core.Device) error {
	if name != "" {
		return core.Errorf(core.Invalid, "%d phones have the serial %s; name one by its ID: %s", len(devices), name, offer(devices))
	}
	return core.Errorf(core.Invalid, "%d phones are connected; name one as the device: %s", len(devices), offer(devices))
}

func (f *Fleet) missing(name, id string) error {
	devices, problems := f.devices(), strings.Join(f.servers.problems(), "; ")
	code, message := core.Unavailable, "no phone is connected"
	if name != "" {
		message = fmt.Sprintf("phone %q is not connected", name)
	}
	if len(devices) > 0 {
		message += "; these are: " + offer(devices)
		if f.phones[id] == nil {
			code = core.NotFound
		}
	}
	switch {
	case problems != "":
		message += "; " + problems
	case len(devices) == 0:
		message += "; plug one in with USB debugging turned on, and accept the prompt on its screen"
	}
	return core.Errorf(code, "%s", message)
}

func offer(devices []core.Device) string {
	var names []string
	for _, d := range devices[:min(len(devices), maxListed)] {
		if d.Name() == d.ID {
			names = append(names, d.ID)
		} else {
			names = append(names, fmt.Sprintf("%s (%s)", d.ID, d.Name()))
		}
	}
	if more := len(devices) - len(names); more > 0 {
		names = append(names, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(names, ", ")
}
