package external

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/worded"
	"github.com/tapgate/tapgate/internal/plugins/external/internal/child"
	"github.com/tapgate/tapgate/internal/plugins/external/internal/manifest"
)

const (
	cliTimeout = time.Minute
	cliOutput  = 1 << 20
)

// cliPlugin is a manifest around a program that prints JSON.
type cliPlugin struct {
	pkg     *Package
	setup   core.Setup
	command string // from the settings, in place of the manifest's program
}

func (p *cliPlugin) Info() core.Info {
	report, _ := p.pkg.Declared()
	return report.Info
}

func (p *cliPlugin) Init(_ context.Context, setup core.Setup) error {
	var settings struct {
		Command string `json:"cli_command"`
	}
	if setup.Decode(&settings) != nil {
		return errors.New("the setting cli_command must be the name or path of one program")
	}
	p.setup, p.command = setup, settings.Command
	return nil
}

func (p *cliPlugin) Status(context.Context, *core.Call) (core.Status, error) {
	path, err := p.program().Find()
	return core.Status{Ready: true, Message: "runs " + path}, err
}

func (p *cliPlugin) program() child.Program {
	argv := slices.Clone(p.pkg.manifest.CLI)
	argv[0] = cmp.Or(p.command, argv[0])
	env := append(slices.Clip(p.pkg.env), "TAPGATE_PLUGIN_DIR="+p.setup.Dir, "TAPGATE_PLUGIN_SETTINGS="+string(p.setup.Settings))
	return child.Program{Argv: argv, Dir: p.pkg.Dir, Env: env}
}

func (p *cliPlugin) Capabilities() (capabilities []core.Capability) {
	for _, t := range p.pkg.manifest.Tools {
		c := capabilityOf(p.pkg.manifest, t)
		c.Timeout = cmp.Or(c.Timeout, cliTimeout)
		c.Prepare = func(_ context.Context, call *core.Call) (core.Intent, error) { return p.prepare(call, t) }
		c.Run = func(ctx context.Context, call *core.Call) (core.Result, error) { return p.run(ctx, call, t) }
		capabilities = append(capabilities, c)
	}
	return capabilities
}

func (p *cliPlugin) programFor(call *core.Call, t manifest.Tool) (child.Program, error) {
	program := p.program()
	args, err := t.Argv(call.Params)
	if err != nil {
		return program, core.Errorf(core.Invalid, "%s: %v", t.Name, err)
	}
	program.Argv = append(program.Argv, args...)
	_, err = program.Find()
	return program, err
}

func (p *cliPlugin) prepare(call *core.Call, t manifest.Tool) (core.Intent, error) {
	program, err := p.programFor(call, t)
	shown := []string{program.Argv[0]}
	if len(t.Secret)+len(t.Passwords()) == 0 { // quoting could disguise a secret from the gate's redaction
		for _, arg := range program.Argv[1:] {
			shown = append(shown, adb.Quote(arg))
		}
	}
	intent := intentOf(t, call.Params)
	intent.Details = append(intent.Details, "Runs on this computer: "+strings.Join(shown, " "))
	return intent, err
}

func (p *cliPlugin) run(ctx context.Context, call *core.Call, t manifest.Tool) (core.Result, error) {
	program, err := p.programFor(call, t)
	if err != nil {
		return core.Result{}, err
	}
	var stdin []byte
	if t.Stdin {
		stdin = call.Params
	}
	out, err := runStep(ctx, call, call.Request.Risk, program, stdin, cmp.Or(p.pkg.manifest.MaxOutputBytes, cliOutput))
	if exit, ok := errors.AsType[*child.ExitError](err); ok {
		return core.Result{}, worded.Error(fmt.Sprintf("%s ended with %v", program.Argv[0], exit), core.ErrFailed)
	} else if err != nil {
		return core.Result{}, fmt.Errorf("%s: %w", program.Argv[0], err)
	}
	out = bytes.TrimSpace(bytes.TrimPrefix(out, []byte("\ufeff")))
	if !json.Valid(out) {
		return core.Result{}, fmt.Errorf("%s ran, but printed %.200q in place of one JSON value", program.Argv[0], out)
	}
	var said struct{ Success *bool }
	if json.Unmarshal(out, &said) == nil && said.Success != nil && !*said.Success {
		return core.Result{Data: json.RawMessage(out)}, worded.Error(fmt.Sprintf("%s reported a failure: %.500s", program.Argv[0], out), core.ErrFailed)
	}
	return core.Result{Data: json.RawMessage(out)}, nil
}

// runStep runs a program as one step of a request, so that the gate counts it
// as something that ran, and no longer trusts its last sight of the screen.
func runStep(ctx context.Context, call *core.Call, risk core.Risk, program child.Program, stdin []byte, limit int) (out []byte, outcome error) {
	program.Env = withPhone(program.Env, call.Phone)
	err := call.Fleet.Server(ctx, risk, "Run "+program.Argv[0]+" on this computer", func(ctx context.Context, _ *adb.Client) error {
		out, outcome = program.Run(ctx, stdin, limit)
		if errors.Is(outcome, child.ErrCutOff) || errors.As(outcome, new(*child.ExitError)) {
			return nil // it did start
		}
		return outcome
	})
	return out, cmp.Or(err, outcome)
}

// withPhone points a program's adb at the request's phone, and at no other.
func withPhone(env []string, phone core.Phone) []string {
	env = slices.DeleteFunc(slices.Clone(env), func(v string) bool { return strings.HasPrefix(v, "ANDROID_SERIAL=") })
	if phone == nil {
		return env
	}
	if phone.Info().Server != "" {
		env = append(env, "ADB_SERVER_SOCKET="+phone.Device().ServerAddress())
	}
	return append(env, "ANDROID_SERIAL="+phone.Info().Serial)
}
