package android

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/printable"
	"github.com/tapgate/tapgate/internal/base/schema"
)

func processesTool() core.Capability {
	return core.Capability{
		Name:        "processes",
		Description: "List processes by size, kill one, or read memory use. To end an app, use android_app.",
		Parameters:  schema.Of[processParams](),
		Risk:        core.Read,
		Headless:    true,
		Tool:        tool(groupSystem, core.Commit),
		Similes:     words("ps, task manager, top"),
		Keywords:    words("pid, ram, running"),
		Prepare:     core.WithParams(prepareProcesses),
		Run:         core.WithParams(runProcesses),
	}
}

type processParams struct {
	Action string `json:"action" enum:"list kill memory"`
	PID    int    `json:"pid,omitempty"`
	Filter string `json:"filter,omitempty" jsonschema:"part of a name"`
}

// processes drops those of hidden apps. An app's helpers can have any name, but run as its user.
func (h *hiddenApps) processes(all []adb.Process) []adb.Process {
	users := map[string]bool{}
	for _, p := range all {
		if isApp := strings.HasPrefix(p.User, "u") && strings.Contains(p.User, "_a"); isApp && h.mentioned(p.Name) != "" {
			users[p.User] = true
		}
	}
	return slices.DeleteFunc(all, func(p adb.Process) bool { return users[p.User] || h.mentioned(p.Name) != "" })
}

func (p processParams) matching(ctx context.Context, call *core.Call) ([]adb.Process, error) {
	all, err := call.Phone.Device().Processes(ctx)
	return slices.DeleteFunc(hiddenFrom(call).processes(all), func(other adb.Process) bool {
		return p.PID != 0 && other.PID != p.PID || !strings.Contains(strings.ToLower(other.Name), strings.ToLower(p.Filter))
	}), err
}

// prepareProcesses binds a kill to the process's name, since a pid can pass to another.
func prepareProcesses(ctx context.Context, call *core.Call, p processParams) (core.Intent, error) {
	if p.Action != "kill" {
		return core.Intent{Summary: either(p.Action == "list", "List the processes", "Read the memory use")}, nil
	}
	if p.PID <= 0 {
		return core.Intent{}, invalid("kill needs a pid; action=list shows them")
	}
	found, err := p.matching(ctx, call)
	if err != nil {
		return core.Intent{}, err
	} else if len(found) == 0 {
		return core.Intent{}, core.Errorf(core.NotFound, "there is no process %d; action=list shows them", p.PID)
	}
	return core.Intent{
		Summary: fmt.Sprintf("Kill process %d, %s", p.PID, found[0].Name), App: packageLike.FindString(found[0].Name),
		Risk: core.Commit, Why: "the process loses what it has not saved", Binding: found[0].User + " " + found[0].Name,
	}, nil
}

func runProcesses(ctx context.Context, call *core.Call, p processParams) (core.Result, error) {
	if p.Action == "kill" {
		return done(call, call.Phone.Device().Kill(ctx, p.PID))
	}
	found, err := p.matching(ctx, call)
	if err != nil {
		return core.Result{}, err
	}
	slices.SortStableFunc(found, func(a, b adb.Process) int { return cmp.Compare(b.Memory, a.Memory) })
	data := struct {
		Memory    adb.Space     `json:"memory,omitzero"`
		Processes []adb.Process `json:"processes"`
	}{Processes: found}
	var lines []string
	if p.Action == "memory" {
		const largest = 10
		if data.Memory, err = call.Phone.Device().Memory(ctx); err != nil {
			return core.Result{}, err
		}
		data.Processes = found[:min(len(found), largest)]
		lines = append(lines, fmt.Sprintf("Memory: %s available of %s. The largest processes:", byteSize(data.Memory.Available), byteSize(data.Memory.Total)))
	}
	lines = append(lines, "PID USER MEMORY NAME")
	for _, process := range data.Processes {
		lines = append(lines, printable.Line(fmt.Sprintf("%d %s %dMB %s", process.PID, process.User, process.Memory/1e6, process.Name)))
	}
	return report(data, lines...), nil
}
