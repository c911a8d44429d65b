package gate

import (
	"context"
	"slices"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/internal/registry"
)

// devices lists the phones with who holds each.
func (r *Runtime) devices(ctx context.Context) ([]core.Device, error) {
	devices := r.allDevices(ctx)
	leases, err := r.shelves.leases.All(ctx)
	if err != nil {
		return nil, err
	}
	wheels, err := r.shelves.wheels.All(ctx)
	for i := range devices {
		d := &devices[i]
		d.LeasedTo, d.DrivenBy = holder(leases, d.ID), holder(wheels, d.ID)
	}
	return devices, err
}

func holder(claims []claim, device string) string {
	if i := slices.IndexFunc(claims, func(c claim) bool { return c.Device == device }); i >= 0 {
		return claims[i].Name
	}
	return ""
}

func (o operatorDoor) Devices(ctx context.Context) ([]core.Device, error) {
	return as(o, core.Viewer, func() ([]core.Device, error) { return o.r.devices(ctx) })
}

// phoneFor returns a phone to a person who has that role.
func (o operatorDoor) phoneFor(ctx context.Context, least core.Role, device string) (phone, error) {
	return as(o, least, func() (phone, error) { return o.r.choosePhone(ctx, o.own.caller, device) })
}

// device is phoneFor for a phone that may be beside another runtime.
func (o operatorDoor) device(ctx context.Context, least core.Role, named string) (core.Device, error) {
	return as(o, least, func() (core.Device, error) { return o.r.device(ctx, o.own.caller, named) })
}

// consoleLook is the capability that rules see when an operator reads a screen.
var consoleLook = &registry.Entry{Name: "console.look"}

func (o operatorDoor) Look(ctx context.Context, l door.Looking) (core.Snapshot, error) {
	ph, err := o.phoneFor(ctx, core.Viewer, l.Device)
	if err != nil {
		return core.Snapshot{}, err
	}
	_, s, err := o.r.observe(ctx, ph, adb.ObserveOptions{Tree: true, Picture: l.Picture})
	if err != nil {
		return core.Snapshot{}, core.Errorf(core.Unavailable, "%v", err)
	}
	j := &job{caller: o.own.caller, entry: consoleLook, device: ph.ID()}
	if err := o.r.refuseDenied(j, s.deed(core.Read)); err != nil {
		return core.Snapshot{}, coded(err)
	}
	o.r.wantStrings(j, ph, s)
	return *s.snapshot(), o.r.showLook(ctx, o.own.caller, ph, s, 0)
}

func (o operatorDoor) Wheel(ctx context.Context, w door.Wheel) error {
	ph, err := o.device(ctx, core.Operator, w.Device)
	if err != nil {
		return err
	}
	if w.For < 0 || w.For > maxClaim {
		return core.Errorf(core.Invalid, "the wheel is taken for up to 24h at a time")
	}
	mine := claim{Device: ph.ID, Name: o.person.Name, Until: now().Add(w.For)}
	renewal := false
	err = o.r.shelves.wheels.Update(ctx, ph.ID, mine.Until, func(held *claim) error {
		if held.Name != "" && held.Name != mine.Name {
			return core.Errorf(core.Conflict, "%s has the wheel of %s; ask them to let go", held.Name, ph.ID)
		}
		renewal, *held = held.Name != "", mine
		return nil
	})
	switch {
	case err != nil || renewal == (w.For > 0):
		return err
	case w.For > 0:
		return o.r.note(ctx, o.person.Name, "took the wheel of "+ph.ID)
	}
	return o.r.note(ctx, o.person.Name, "let go of the wheel of "+ph.ID)
}

func (o operatorDoor) Logcat(ctx context.Context, device string, f func(string)) error {
	ph, err := o.phoneFor(ctx, core.Operator, device)
	if err != nil {
		return err
	}
	return ph.Rig().Device.FollowLog(ctx, adb.LogOptions{}, func(line adb.LogLine) { f(o.r.vault.Values().Scrub(line.String())) })
}

func (o operatorDoor) Touches(ctx context.Context, device string, f func(screen.Point)) error {
	ph, err := o.phoneFor(ctx, core.Operator, device)
	if err != nil {
		return err
	}
	return ph.Rig().Device.Touches(ctx, f)
}
