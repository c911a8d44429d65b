package runner

import (
	"context"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/flow"
)

func (r *run) app(ctx context.Context, s *flow.Step) (err error) {
	switch device := r.call.Phone.Device(); {
	case s.Command == flow.KillApp:
		err = device.Reclaim(ctx, s.App)
	case s.Command == flow.ClearState, s.Clear:
		err = device.ClearData(ctx, s.App)
	case !s.Resume:
		err = device.Stop(ctx, s.App)
	}
	if err != nil || s.Command != flow.LaunchApp {
		return err
	}
	if err := r.permit(ctx, s); err != nil {
		return err
	}
	if len(s.Extras) == 0 {
		return r.send(ctx, core.Launch(s.App))
	}
	intent := adb.Intent{Action: "android.intent.action.MAIN", Categories: []string{"android.intent.category.LAUNCHER"}, Package: s.App}
	if intent.Component, err = r.call.Phone.Device().Resolve(ctx, intent); err != nil {
		return err
	}
	intent.Extras = s.Extras
	return r.send(ctx, core.Start(intent))
}

// permit changes only the permissions that the step names, that the app asks for, and that differ.
func (r *run) permit(ctx context.Context, s *flow.Step) error {
	if len(s.Permissions) == 0 {
		return nil
	}
	device := r.call.Phone.Device()
	now, err := device.Permissions(ctx, s.App)
	changes := map[string]bool{}
	for name, granted := range now {
		wanted, named := s.Permissions[name]
		if !named {
			wanted, named = s.Permissions[flow.AllPermissions]
		}
		if named && wanted != granted {
			changes[name] = wanted
		}
	}
	if len(changes) == 0 {
		return err
	}
	return device.SetPermissions(ctx, s.App, changes)
}
