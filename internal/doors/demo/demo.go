// Package demo is a whole tapgate in one process: a real runtime on two
// simulated phones, and a scripted agent that reaches it through the real MCP
// server. Its home is a temporary folder, which it removes.
package demo

import (
	"context"
	"errors"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/gate"
	"github.com/tapgate/tapgate/internal/base/simapps"
	"github.com/tapgate/tapgate/internal/core/config"
	"github.com/tapgate/tapgate/internal/doors/demo/lamp"
)

// Banner says what is not real.
const Banner = "Demo: the phones are simulated and the agent follows a script"

// The phones' serials.
const (
	pixel  = "demo-pixel"
	galaxy = "demo-galaxy"
)

// pause is how long the agent leaves between steps, so that a person can follow it.
const pause = 700 * time.Millisecond

// Apps are those on a simulated phone besides the launcher, Settings and Messages.
func Apps() []sim.App { return append(simapps.All(), simapps.Pocket()) }

// Demo is a running demo.
type Demo struct {
	Operator door.Operator
	Home     string

	phones  map[string]*sim.Phone
	server  *sim.Server
	runtime *gate.Runtime
	stop    context.CancelFunc
	actors  sync.WaitGroup

	mu sync.Mutex
	// broken is why the script could not go on.
	broken error
}

// Start runs a demo with the version and the plugins in opts.
func Start(ctx context.Context, opts gate.Options) (*Demo, error) {
	return start(ctx, opts, (*Demo).beAway, pause)
}

// start runs the prologue before the script begins.
func start(ctx context.Context, opts gate.Options, prologue func(*Demo, context.Context) error, pause time.Duration) (d *Demo, err error) {
	d = &Demo{phones: map[string]*sim.Phone{}, server: sim.NewServer()}
	ctx, d.stop = context.WithCancel(ctx)
	for serial, model := range map[string]sim.Options{pixel: sim.Pixel8(), galaxy: sim.GalaxyS9()} {
		model.Serial, model.Apps = serial, append(Apps(), lamp.App())
		d.phones[serial] = sim.NewPhone(model)
		d.server.Plug(d.phones[serial])
	}
	d.phones[galaxy].SetBattery(lowBattery, false) // before the device list first reads it
	if err := d.open(ctx, opts); err != nil {
		return nil, errors.Join(err, d.Close())
	}
	if err := prologue(d, ctx); err != nil {
		return nil, errors.Join(err, d.Close())
	}
	for serial, phone := range d.phones {
		d.actors.Go(func() {
			if err := d.perform(ctx, agentName, phone, forever(script(serial)), pause); ctx.Err() == nil {
				d.mu.Lock()
				defer d.mu.Unlock()
				d.broken = errors.Join(d.broken, err)
			}
		})
	}
	return d, nil
}

func (d *Demo) open(ctx context.Context, opts gate.Options) (err error) {
	if d.Home, err = os.MkdirTemp("", "tapgate-demo"); err != nil {
		return err
	}
	if opts.Config, err = config.Watch(d.configFile()); err != nil {
		return err
	}
	opts.Plugins = append(slices.Clip(opts.Plugins), lamp.Plugin{})
	opts.Rig = adb.Stock // the helper is not offered, since no command reaches these phones
	opts.Home, opts.ADB = d.Home, adb.NewClient(adb.Options{Dial: d.server.Dial})
	if d.runtime, err = gate.Open(ctx, opts); err != nil {
		return err
	}
	d.Operator = d.runtime.Operator(door.Person{Name: "you", Role: core.Owner, Serial: pixel})
	return d.calibrateGalaxy(ctx)
}

// Close ends the demo and removes its files.
func (d *Demo) Close() (err error) {
	d.stop()
	d.actors.Wait()
	if d.runtime != nil {
		err = d.runtime.Close()
	}
	return errors.Join(d.broken, err, d.server.Close(), os.RemoveAll(d.Home))
}
