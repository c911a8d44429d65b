package doctor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/core/policy"
	"github.com/tapgate/tapgate/internal/plugins/android"
)

func (o Options) clients() []*adb.Client {
	if o.ADB != nil {
		return []*adb.Client{o.ADB}
	}
	if o.Config == nil || len(o.Config.ADB.Servers) == 0 {
		return []*adb.Client{adb.NewClient(adb.Options{})}
	}
	var clients []*adb.Client
	for _, s := range o.Config.ADB.Servers {
		clients = append(clients, adb.NewClient(adb.Options{Address: s.Address}))
	}
	return clients
}

// survey checks each adb server, and lists the phones of those that answer.
func (o Options) survey(ctx context.Context) (checks []android.Check, phones []*adb.Device) {
	for _, client := range o.clients() {
		ctx, cancel := context.WithTimeout(ctx, serverTimeout)
		entries, err := client.Devices(ctx)
		cancel()
		switch {
		case errors.Is(err, adb.ErrNoProgram):
			checks = append(checks, fail("adb", err.Error(), "install Android's platform tools, and put adb on PATH or set ANDROID_HOME"))
		case err != nil:
			checks = append(checks, fail("adb", err.Error(), "start the adb server on that machine, or correct its address"))
		default:
			checks = append(checks, pass("adb", "the server at "+client.Address()+" answers"))
		}
		for _, e := range entries {
			phones = append(phones, client.Device(e))
		}
	}
	return checks, phones
}

// phone finds one phone by its serial. An empty one means the only usable phone.
func (o Options) phone(ctx context.Context, serial string) (*adb.Device, error) {
	checks, all := o.survey(ctx)
	var serials []string
	for _, d := range all {
		serials = append(serials, d.Entry().Serial)
	}
	named := slices.DeleteFunc(all, func(d *adb.Device) bool { return serial != "" && d.Entry().Serial != serial })
	ready := slices.DeleteFunc(slices.Clone(named), func(d *adb.Device) bool { return !d.Entry().Ready() })
	switch {
	case len(ready) == 1:
		return ready[0], nil
	case len(ready) > 1 && serial != "":
		return nil, fmt.Errorf("%d phones have the serial %s; unplug all but one", len(ready), serial)
	case len(ready) > 1:
		return nil, fmt.Errorf("several phones are connected; name one with --device: %s", strings.Join(serials, ", "))
	case len(named) > 0:
		e := named[0].Entry()
		return nil, fmt.Errorf("phone %s is not ready (%s): %s", e.Serial, e.State, e.Remedy())
	case len(serials) > 0:
		return nil, fmt.Errorf("no phone has the serial %q; these are connected: %s", serial, strings.Join(serials, ", "))
	}
	if i := slices.IndexFunc(checks, func(c android.Check) bool { return c.Status == android.Fail }); i >= 0 {
		return nil, fmt.Errorf("%s; %s", checks[i].Detail, checks[i].Remedy)
	}
	return nil, errors.New("no phone is connected; plug one in with USB debugging turned on")
}

// denies reports whether a rule keeps anyone from reading an app's screen. Who
// runs a command cannot be known, nor a phone's alias without the runtime, so a
// rule about an app counts whichever agent, channel or phone it names.
func (o Options) denies(serial, app string) bool {
	rules := slices.Clone(o.Config.Policy)
	for i := range rules {
		if r := &rules[i]; r.App != "" {
			r.Agent, r.Channel, r.Device = "", "", ""
		}
	}
	return slices.ContainsFunc([]string{"android.look", "android.screenshot", "android.ui_dump"}, func(capability string) bool {
		facts := policy.Facts{
			Agent: "cli", Channel: core.CLI, Device: []string{serial}, Capability: capability,
			App: app, AppUnknown: app == "", Risk: core.Read,
		}
		return rules.Decide(facts).Effect == core.Deny
	})
}

var errDenied = errors.New("the policy denies reading the app that is in front; go to another screen, or change the rule")

// look reads a screen unless a denied app has a part in it.
func (o Options) look(ctx context.Context, rig *adb.Rig, opts adb.ObserveOptions) (*adb.Observation, error) {
	if o.Config == nil {
		return nil, fmt.Errorf("no screen is read while the rules are not known: %w", o.ConfigErr)
	}
	look, err := rig.Observe(ctx, opts)
	if err != nil {
		return nil, err
	}
	apps := map[string]bool{look.State.App: true}
	for n := range look.Tree.All() {
		apps[n.Package] = true
	}
	for app := range apps {
		if o.denies(rig.Device.Entry().Serial, app) {
			return nil, errDenied
		}
	}
	return look, nil
}
