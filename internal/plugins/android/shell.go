package android

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/schema"
	"github.com/tapgate/tapgate/internal/base/worded"
)

func shellTool() core.Capability {
	return core.Capability{
		Name:        "shell",
		Description: "Run a command in the phone's shell. Always asks, so prefer another tool.",
		Parameters:  schema.Of[shellParams](),
		Risk:        core.Commit,
		Headless:    true,
		Tool:        tool(groupSystem, core.Commit),
		Similes:     words("run command, exec, terminal"),
		Keywords:    words("sh, dumpsys, getprop, pm, am"),
		Prepare:     core.WithParams(prepareShell),
		Run:         core.WithParams(runShell),
	}
}

type shellParams struct {
	Command   string `json:"command"`
	TimeoutMS int    `json:"timeout_ms,omitempty" default:"30000" range:"1 600000"`
}

// prepareShell puts the command to the rules of a hidden app that it names, or
// that is in front. It can be disguised past that, which is why a person reads it.
func prepareShell(ctx context.Context, call *core.Call, p shellParams) (core.Intent, error) {
	if strings.TrimSpace(p.Command) == "" || strings.ContainsRune(p.Command, 0) {
		return core.Intent{}, invalid("the command is empty, or holds a NUL character")
	}
	hidden := hiddenFrom(call)
	intent := core.Intent{
		Summary: "Run in the phone's shell: " + p.Command,
		Why:     "a shell command can do anything",
		App:     hidden.mentioned(p.Command),
		Timeout: millis(p.TimeoutMS) + spareTime,
	}
	// The shell is also how a phone that cannot report its state gets mended.
	if state, err := call.Phone.Device().State(ctx); err == nil && hidden.has(state.App) {
		intent.App = cmp.Or(intent.App, state.App)
	}
	return intent, nil
}

func runShell(ctx context.Context, call *core.Call, p shellParams) (core.Result, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, millis(p.TimeoutMS),
		fmt.Errorf("the command was still running after %v, and was ended; raise timeout_ms if it needs longer", millis(p.TimeoutMS)))
	defer cancel()
	out, err := call.Phone.Device().Shell(ctx, p.Command)
	var lines []string
	if out.Truncated {
		lines = append(lines, fmt.Sprintf("[cut: the command printed more than %d MiB]", adb.MaxOutput>>20))
	}
	out.Truncated = out.Truncated || len(out.Stdout) > maxText*3/4 || len(out.Stderr) > maxText/4
	out.Stdout, out.Stderr = clipTo(out.Stdout, maxText*3/4), clipTo(out.Stderr, maxText/4)
	if out.Stdout != "" {
		lines = append(lines, strings.TrimSuffix(out.Stdout, "\n"))
	}
	if out.Stderr != "" {
		lines = append(lines, "[stderr]", strings.TrimSuffix(out.Stderr, "\n"))
	}
	if err != nil {
		return core.Result{Text: strings.Join(lines, "\n")}, err
	}
	result := core.Result{Text: strings.Join(append(lines, fmt.Sprintf("[exit code %d]", out.ExitCode)), "\n"), Data: out}
	if out.ExitCode != 0 {
		return result, worded.Error(fmt.Sprintf("the command ran, and ended with exit code %d", out.ExitCode), core.ErrFailed)
	}
	return result, nil
}
