package android

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/printable"
	"github.com/tapgate/tapgate/internal/base/schema"
)

func devicesTool() core.Capability {
	return core.Capability{
		Name:        "devices",
		Description: "List phones; switch the one that your calls go to; register an alias; lease one to keep other agents off it.",
		Parameters:  schema.Of[devicesParams](),
		Risk:        core.Read,
		NoDevice:    true,
		Tool:        tool(groupDevices, core.Act),
		Similes:     words("list phones, select device, reserve phone"),
		Keywords:    words("serial, alias, active, fleet"),
		Prepare:     core.WithParams(prepareDevices),
		Run:         core.WithParams(runDevices),
	}
}

type devicesParams struct {
	Action  string `json:"action" enum:"list discover switch register unregister refresh lease release"`
	Alias   string `json:"alias,omitempty"`
	Serial  string `json:"serial,omitempty"`
	Device  string `json:"device,omitempty" jsonschema:"Serial or alias"` // as in every other tool
	Minutes int    `json:"minutes,omitempty" jsonschema:"how long a lease lasts" default:"15" range:"1 240"`
}

// phone returns the ID of the phone that is meant, which is the active one if none is named.
func (p devicesParams) phone(ctx context.Context, call *core.Call) (string, error) {
	name := cmp.Or(p.Serial, p.Device)
	if p.Action != "register" {
		name = cmp.Or(name, p.Alias)
	}
	devices, active, err := call.Fleet.Devices(ctx)
	if name = cmp.Or(name, active); name == "" && err == nil {
		return "", invalid("say which phone, by serial; action=list shows them")
	}
	for _, d := range devices {
		if d.ID == name || strings.EqualFold(d.Alias, name) {
			return d.ID, nil
		}
	}
	if err == nil && !slices.ContainsFunc(devices, func(d core.Device) bool { return d.Serial == name }) {
		err = core.Errorf(core.NotFound, "phone %s is not connected; action=list shows those that are", printable.Quote(name))
	}
	return name, err
}

func prepareDevices(ctx context.Context, call *core.Call, p devicesParams) (core.Intent, error) {
	switch {
	case p.Action == "list" || p.Action == "discover" || p.Action == "refresh":
		return core.Intent{Summary: "List the phones"}, nil
	case p.Alias == "" && (p.Action == "register" || p.Action == "unregister"):
		return core.Intent{}, invalid("%s needs an alias", p.Action)
	case p.Action == "unregister":
		return core.Intent{Summary: "Remove the alias " + printable.Quote(p.Alias), Risk: core.Act}, nil
	case p.Action == "switch" && cmp.Or(p.Alias, p.Serial, p.Device) == "":
		return core.Intent{}, invalid("switch needs an alias or a serial")
	}
	id, err := p.phone(ctx, call)
	intent := core.Intent{Risk: core.Act, Binding: id}
	switch p.Action {
	case "switch":
		intent.Summary, intent.Risk = "Switch to phone "+id, core.Read
	case "register":
		intent.Summary = fmt.Sprintf("Give phone %s the alias %s", id, printable.Quote(p.Alias))
	case "lease":
		intent.Summary = fmt.Sprintf("Keep other agents off phone %s for %s", id, count(p.Minutes, "minute"))
	case "release":
		intent.Summary, intent.Risk = "Give back the lease on phone "+id, core.Read
	}
	return intent, err
}

func runDevices(ctx context.Context, call *core.Call, p devicesParams) (core.Result, error) {
	var err error
	switch id := call.Intent.Binding; p.Action {
	case "switch":
		_, err = call.Fleet.Use(ctx, id)
	case "register":
		err = call.Fleet.SetAlias(ctx, p.Alias, id)
	case "unregister":
		err = call.Fleet.SetAlias(ctx, p.Alias, "")
	case "lease":
		err = call.Fleet.Lease(ctx, id, time.Duration(p.Minutes)*time.Minute)
	case "release":
		err = call.Fleet.Lease(ctx, id, 0)
	}
	if err != nil {
		return core.Result{}, err
	}
	return listDevices(ctx, call)
}

func listDevices(ctx context.Context, call *core.Call) (core.Result, error) {
	devices, active, err := call.Fleet.Devices(ctx)
	if err != nil {
		return core.Result{}, err
	}
	hidden := hiddenFrom(call)
	lines := []string{count(len(devices), "phone") + either(len(devices) == 0, ". Ask the person to plug one in, with USB debugging turned on.", ":")}
	for i, d := range devices {
		if hidden.has(d.App) {
			devices[i].App = ""
		}
		lines = append(lines, describeDevice(d, d.ID == active))
	}
	return report(struct {
		Devices []core.Device `json:"devices"`
		Active  string        `json:"active"`
	}{devices, active}, lines...), nil
}

func describeDevice(d core.Device, active bool) string {
	var facts []string
	add := func(known bool, fact string) {
		if known {
			facts = append(facts, fact)
		}
	}
	add(d.Model != "", d.Model)
	add(d.Alias != "", "alias "+d.Alias)
	add(d.Serial != d.ID, "serial "+d.Serial)
	add(d.Android != "", "Android "+d.Android)
	add(d.Server != "", "on "+d.Server)
	add(len(d.Groups) > 0, "in "+strings.Join(d.Groups, " and "))
	add(d.Locked, "locked")
	add(d.LeasedTo != "", "leased to "+d.LeasedTo)
	add(d.DrivenBy != "", "driven by a person")
	add(!d.Ready(), fmt.Sprintf("%s (ask the person: %s)", d.State, d.Remedy))
	add(active, "active")
	return printable.Line(d.ID + ": " + strings.Join(facts, ", "))
}
