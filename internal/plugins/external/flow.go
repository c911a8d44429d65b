package external

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/schema"
)

// flowPlugin is a manifest around flows.
type flowPlugin struct {
	pkg      *Package
	patience atomic.Int64
}

type flowSettings struct {
	Wait float64 `json:"wait_seconds,omitempty" jsonschema:"how long to wait for an element to appear" default:"10" range:"0 60"`
}

func (p *flowPlugin) Info() core.Info {
	report, _ := p.pkg.Declared()
	report.Settings = schema.Of[flowSettings]()
	return report.Info
}

func (p *flowPlugin) Init(_ context.Context, setup core.Setup) error {
	var settings flowSettings
	err := setup.Decode(&settings)
	p.patience.Store(max(1, int64(settings.Wait*float64(time.Second)))) // the runner takes zero for its default
	return err
}

func (p *flowPlugin) Status(ctx context.Context, call *core.Call) (core.Status, error) {
	if call.Phone == nil {
		return core.Status{Message: "no phone is available"}, nil
	}
	for _, action := range p.pkg.flows {
		if err := action.RequireApp(ctx, call); err != nil {
			return core.Status{}, err
		}
	}
	return core.Status{Ready: true}, nil
}

func (p *flowPlugin) Capabilities() (capabilities []core.Capability) {
	for _, action := range p.pkg.flows {
		c := capabilityOf(p.pkg.manifest, action.Tool)
		c.Prepare = func(ctx context.Context, call *core.Call) (core.Intent, error) {
			return action.Prepare(ctx, call, intentOf(action.Tool, call.Params))
		}
		c.Run = func(ctx context.Context, call *core.Call) (core.Result, error) {
			return action.Run(ctx, call, time.Duration(p.patience.Load()))
		}
		capabilities = append(capabilities, c)
	}
	return capabilities
}
