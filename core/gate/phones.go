package gate

import (
	"context"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/internal/aim"
	"github.com/tapgate/tapgate/core/internal/evidence"
	"github.com/tapgate/tapgate/core/internal/ledger"
	"github.com/tapgate/tapgate/core/internal/observe"
	"github.com/tapgate/tapgate/core/internal/registry"
	"github.com/tapgate/tapgate/core/internal/rules"
	"github.com/tapgate/tapgate/internal/base/apk"
	"github.com/tapgate/tapgate/internal/core/calibrate"
	"github.com/tapgate/tapgate/internal/core/config"
)

func (p phonesDoor) Devices(ctx context.Context) ([]core.Device, error) {
	return p.r.holds.Mark(ctx, p.r.team.Devices(ctx))
}

// consoleLook is the capability that rules see when an operator reads a screen.
var consoleLook = &registry.Entry{Name: "console.look"}

// look reads a screen for an operator, unless the policy denies it.
func (v visitor) look(ctx context.Context, ph *observe.Phone, picture bool) (*adb.Observation, *observe.Screen, error) {
	look, s, err := ph.Observe(ctx, adb.ObserveOptions{Tree: true, Picture: picture})
	if err != nil {
		return nil, nil, core.Errorf(core.Unavailable, "%v", err)
	}
	if err := v.r.rules.Denied(rules.Subject{Caller: v.c, Entry: consoleLook, Device: ph.ID}, aim.ActionOn(s, core.Read)); err != nil {
		return nil, nil, ledger.Refusal(err)
	}
	v.r.evidence.WantStrings(ph, s)
	return look, s, nil
}

func (p phonesDoor) Look(ctx context.Context, l door.Looking) (core.Snapshot, error) {
	ph, err := p.r.phones.Choose(ctx, p.c, l.Device)
	if err != nil {
		return core.Snapshot{}, err
	}
	_, s, err := visitor(p).look(ctx, ph, l.Picture)
	if err != nil {
		return core.Snapshot{}, err
	}
	return *s.Snapshot(), ph.Show(ctx, p.c, s, 0)
}

func (p phonesDoor) Judge(ctx context.Context, j door.Judging) ([]door.Element, error) {
	return p.r.evidence.Elements(ctx, j)
}

// Inspect is [door.Phones.Judge] with no runtime, for a saved screen. One that
// has no State.Size is taken to be as large as its tree. apks are the paths of
// the files of the app on it, if they are at hand.
func Inspect(ctx context.Context, cfg *config.Config, plugins []core.Plugin, j door.Judging, apks ...string) (_ []door.Element, err error) {
	var strings *apk.Strings
	if len(apks) > 0 {
		if strings, err = apk.Open(apks...); err != nil {
			return nil, err
		}
	}
	return evidence.Inspect(ctx, cfg, infosOf(plugins), strings, j)
}

func (p phonesDoor) Wheel(ctx context.Context, w door.Wheel) error {
	d, err := p.r.team.Device(ctx, p.c, w.Device)
	if err != nil {
		return err
	}
	return p.r.holds.Wheel(ctx, p.c.Name, d.ID, w.For)
}

func (p phonesDoor) Logcat(ctx context.Context, device string, f func(string)) error {
	ph, err := p.r.phones.Choose(ctx, p.c, device)
	if err != nil {
		return err
	}
	return ph.Device().FollowLog(ctx, adb.LogOptions{}, func(line adb.LogLine) { f(p.r.vault.Values().Scrub(line.String())) })
}

func (p phonesDoor) Touches(ctx context.Context, device string, f func(screen.Point)) error {
	ph, err := p.r.phones.Choose(ctx, p.c, device)
	if err != nil {
		return err
	}
	return ph.Device().Touches(ctx, f)
}

func (d calibrationDoor) Points(ctx context.Context) (calibrate.Points, error) {
	return d.r.calibration.Points(ctx)
}

func (d calibrationDoor) Harmless(ctx context.Context) (calibrate.Harmless, error) {
	return d.r.calibration.Harmless(ctx)
}

func (d calibrationDoor) ChangePoints(ctx context.Context, c calibrate.Change) (calibrate.Change, error) {
	return d.r.calibration.Change(ctx, d.c.Name, c)
}

func (d calibrationDoor) Mark(ctx context.Context, m door.Marking) (calibrate.Change, error) {
	ph, err := d.r.phones.Choose(ctx, d.c, m.Device)
	if err != nil {
		return calibrate.Change{}, err
	}
	return d.r.calibration.Mark(ctx, d.c.Name, ph, m)
}

func (d calibrationDoor) Survey(ctx context.Context, s door.Surveying) ([]calibrate.Standing, error) {
	ph, err := d.r.phones.Choose(ctx, d.c, s.Device)
	if err != nil {
		return nil, err
	}
	if s.Screen == nil { // a check that has just started the runtime must not pass over a plugin
		d.r.plugins.AwaitLoading(ctx)
	}
	return d.r.calibration.Survey(ctx, ph, s)
}

func (d calibrationDoor) CheckGeometry(ctx context.Context, device string) ([]calibrate.Check, error) {
	ph, err := d.r.phones.Choose(ctx, d.c, device)
	if err != nil {
		return nil, err
	}
	phone := ph.Device()
	display, err := phone.Display(ctx)
	if err != nil {
		return nil, core.Errorf(core.Unavailable, "%v", err)
	}
	look, _, err := visitor(d).look(ctx, ph, true)
	if err != nil {
		return nil, err
	}
	return calibrate.Geometry(display, look, phone.ProbeInput(ctx)), nil
}
