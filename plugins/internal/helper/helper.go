// Package helper is the plugin that installs and removes two of agent-device's
// apps, which read any screen many times faster and type any text.
package helper

import (
	"context"
	"errors"
	"time"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/worded"
)

// cautions are what a person should know before installing. They come from the manifests and
// bytecode of the released APKs, and from the makers' repository, which holds the debug key that
// signs them. The reader has a mode that listens on a port; tapgate instead starts it for each
// read with am instrument, after which it exits. The keyboard logs only the length of what it types.
var cautions = []string{
	"It is two small apps: one reads the screen when tapgate starts it, and the other is a keyboard that tapgate borrows while it types. Neither opens a port.",
	"Their signing key is public, so accept no update to them from anywhere else. They have not been tried with tapgate on a real phone.",
	clearsAppium,
}

const clearsAppium = "If an earlier tapgate installed Appium's server on this phone, that is uninstalled."

type settings struct {
	APKs string `json:"apks,omitempty" jsonschema:"a folder with the helper's two APKs, or its unpacked npm package, for a machine without npm"`
}

type plugin struct {
	settings
	dir string
}

var (
	_ core.Initializer    = (*plugin)(nil)
	_ core.StatusReporter = (*plugin)(nil)
)

// New returns the plugin.
func New() core.Plugin { return &plugin{} }

func (*plugin) Info() core.Info {
	return core.Info{
		Name: "helper", DisplayName: "Helper", Version: version, Settings: core.SchemaOf[settings](),
		Description: "Reads any screen quickly and types any text, with two small apps on the phone.",
		TargetApps:  adb.HelperApps(),
		Instructions: "Every tool uses the helper by itself where it is installed. Propose helper.install only if the person asks, " +
			"or if a screen that never rests must be read or text beyond ASCII typed.",
	}
}

func (p *plugin) Init(_ context.Context, setup core.Setup) error {
	p.dir = setup.Dir
	return setup.Decode(&p.settings)
}

func (p *plugin) Capabilities() []core.Capability {
	intend := func(intent core.Intent) func(context.Context, *core.Call) (core.Intent, error) {
		return func(context.Context, *core.Call) (core.Intent, error) { return intent, nil }
	}
	return []core.Capability{
		{
			Name: "install", Description: "Install the helper, which reads any screen at once and types any text.",
			RequiresApproval: true, Headless: true, Timeout: 10 * time.Minute, Run: p.install,
			Keywords: []string{"faster", "unicode", "emoji", "video"},
			Prepare: intend(core.Intent{
				Summary: "Install the helper (agent-device " + version + ") and let tapgate run it",
				Why:     "it installs software", Warnings: cautions,
			}),
		},
		{
			Name: "remove", Description: "Uninstall the helper, and go back to Android's own commands.",
			RequiresApproval: true, Headless: true, Run: remove,
			Prepare: intend(core.Intent{Summary: "Uninstall the helper", Why: "it uninstalls software", Warnings: []string{clearsAppium}}),
		},
		{
			Name: "status", Description: "Say whether the helper is installed and working.",
			Risk: core.Read, Run: status, Prepare: intend(core.Intent{Summary: "Check the helper"}),
		},
	}
}

func (p *plugin) install(ctx context.Context, call *core.Call) (core.Result, error) {
	apks, err := p.apks(ctx, call.Progress)
	if err != nil {
		return core.Result{}, err
	}
	call.Progress("installing")
	if err := call.Phone.Device().InstallHelper(ctx, apks...); err != nil {
		return core.Result{}, outcome(err)
	}
	return status(ctx, call)
}

func remove(ctx context.Context, call *core.Call) (core.Result, error) {
	if err := call.Phone.Device().RemoveHelper(ctx); err != nil {
		return core.Result{}, outcome(err)
	}
	return status(ctx, call)
}

// outcome tells a refusal by the phone from a change that was cut off.
func outcome(err error) error {
	if errors.Is(err, adb.ErrCutOff) {
		return err
	}
	return worded.Error(err.Error(), core.ErrFailed)
}

func status(ctx context.Context, call *core.Call) (core.Result, error) {
	s, err := call.Phone.Device().HelperStatus(ctx)
	return core.Result{Text: "The helper " + s.String() + ".", Data: s}, err
}

func (*plugin) Status(ctx context.Context, call *core.Call) (core.Status, error) {
	if call.Phone == nil {
		return core.Status{Ready: true}, nil
	}
	s, err := call.Phone.Device().HelperStatus(ctx)
	return core.Status{Ready: s.Sound(), Message: "the helper " + s.String()}, err
}
