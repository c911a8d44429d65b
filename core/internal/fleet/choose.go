package fleet

import (
	"slices"
	"strings"

	"github.com/tapgate/tapgate/core"
)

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
