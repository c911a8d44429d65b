package sim

import (
	"context"
	"errors"
	"image"
	"io"

	"github.com/tapgate/tapgate/adb/sim/internal/shell"
)

// Listen serves a device service such as "tcp:9008" or "localabstract:name"
// until stop is called. The stream is closed when serve returns.
func (p *Phone) Listen(name string, serve func(ctx context.Context, stream io.ReadWriter)) (stop func()) {
	p.with(func() { p.ports[name] = serve })
	return func() { p.with(func() { delete(p.ports, name) }) }
}

// automation is what a program that stays running on the phone can do, at a
// helper's [Timing]. While it is open, stock dumps are killed.
type automation struct {
	phone   *Phone
	release func()
}

// openAutomation takes the phone's one UiAutomation connection.
func (p *Phone) openAutomation() (*automation, error) {
	release, ok := p.claimAutomation()
	if !ok {
		return nil, errors.New("UiAutomationService already registered")
	}
	return &automation{p, release}, nil
}

// Close gives the connection back.
func (h *automation) Close() { h.release() }

// Tree returns a dump without waiting for the screen to rest, or nil while the screen is off.
func (h *automation) Tree(ctx context.Context, allWindows bool) []byte {
	p := h.phone
	shell.Sleep(ctx, p.opts.Timing.HelperTree)
	return read(p, func() []byte { return pick(p.asleep, nil, p.dump(allWindows)) })
}

// Inject delivers an input. Text may hold any character; a key is a name or a code.
func (h *automation) Inject(ctx context.Context, in Input) error {
	p := h.phone
	if !shell.Sleep(ctx, p.opts.Timing.HelperInput) {
		return ctx.Err()
	}
	if p.has(InputDenied) {
		return errors.New("Injecting to another application requires INJECT_EVENTS permission")
	}
	switch in.Kind {
	case Key:
		in.Key = keyName(in.Key)
	case Swipe:
		in = gesture(image.Pt(in.X, in.Y), image.Pt(in.ToX, in.ToY), in.Duration)
	}
	p.with(func() { p.receive(in) })
	return nil
}
