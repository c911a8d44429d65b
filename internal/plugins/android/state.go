package android

import (
	"context"
	"fmt"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/printable"
)

type stateParams struct {
	IncludeStack bool `json:"include_stack,omitempty"`
}

func screenState(ctx context.Context, call *core.Call, p stateParams) (core.Result, error) {
	state, err := call.Phone.Device().State(ctx)
	if err != nil {
		return core.Result{}, err
	}
	hidden := hiddenFrom(call)
	data := struct {
		adb.State
		Stack []adb.Activity `json:"stack,omitempty"`
	}{State: hidden.state(state)}
	lines := []string{describeState(data.State), fmt.Sprintf("Rotation: %d°. Density: %d dpi.", 90*state.Rotation, state.Density)}
	if !p.IncludeStack {
		return report(data, lines...), nil
	}
	stack, err := call.Phone.Device().Activities(ctx)
	if err != nil {
		return core.Result{}, err
	}
	lines = append(lines, "Activities, topmost first:")
	for _, a := range stack {
		if !hidden.has(a.App) {
			data.Stack = append(data.Stack, a)
			lines = append(lines, printable.Line(fmt.Sprintf("%s/%s (task %d)", a.App, a.Name, a.Task)))
		}
	}
	return report(data, lines...), nil
}
