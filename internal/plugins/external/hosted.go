package external

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/core/config"
	"github.com/tapgate/tapgate/internal/plugins/external/internal/child"
	"github.com/tapgate/tapgate/internal/plugins/external/internal/manifest"
)

const statusTimeout = 20 * time.Second

// hosted is a plugin in a process of its own. The process is started by Init,
// and again by the first call after it has crashed or hung.
type hosted struct {
	pkg      *Package
	entry    config.Plugin
	setup    core.Setup
	sessions sessions
	starting chan struct{} // held while a process is being made ready

	mu        sync.Mutex
	offer     offer
	ready     *child.Process
	processes []*child.Process // all that may still run
	destroyed bool
	// late says that it uses the phone to initialize, which only a request can.
	late bool
}

// offer is what a process says that it can do, reconciled with its manifest.
type offer struct {
	Report
	manifest  *manifest.Manifest
	tools     []manifest.Tool
	heartbeat bool
}

func newHosted(p *Package, entry config.Plugin) *hosted {
	h := &hosted{pkg: p, entry: entry, starting: make(chan struct{}, 1)}
	h.offer.Report, _ = p.Declared()
	h.offer.Name = entry.Name
	return h
}

func (h *hosted) offered() offer {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.offer
}

func (h *hosted) Info() core.Info { return h.offered().Info }

func (h *hosted) Init(ctx context.Context, setup core.Setup) error {
	h.mu.Lock()
	h.setup, h.destroyed = setup, false
	h.mu.Unlock()
	s, end := h.sessions.open(ctx, nil, "")
	defer end()
	process, o, err := h.start(s)
	late := s.wantedPhone.Load() && o.manifest != nil
	if late { // it starts over inside its first request
		process.Stop()
		process, err = nil, nil
	}
	if err != nil {
		return err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.ready, h.offer, h.late = process, o, late
	return nil
}

// start returns an initialized process. With an error, any process is stopped,
// and the offer is the last good one that it made.
func (h *hosted) start(s *session) (process *child.Process, o offer, err error) {
	if process, err = h.spawn(); err != nil {
		return nil, o, err
	}
	defer func() {
		if err != nil {
			process.Stop()
		}
	}()
	if o, err = h.describe(s.ctx, process); err != nil {
		return process, o, err
	}
	settings := map[string]json.RawMessage{}
	if err := h.setup.Decode(&settings); err != nil {
		return process, o, err
	}
	settings["enabled"] = json.RawMessage("true")
	settings["package"], _ = json.Marshal(h.entry.Package)
	if err := process.Call(s.ctx, "initialize", request{origin: s.origin(), Settings: settings}, nil); err != nil {
		return process, o, s.explain(err)
	}
	after, err := h.describe(s.ctx, process) // its settings may add or remove actions
	if err != nil {
		return process, o, err
	}
	return process, after, nil
}

func (h *hosted) spawn() (*child.Process, error) {
	program := child.Program{Dir: h.pkg.Dir, Env: append(withPhone(h.pkg.env, nil), "TAPGATE_PLUGIN_DIR="+h.setup.Dir)}
	if m := h.pkg.manifest; m != nil && m.Process != nil {
		program.Argv = m.Process
	} else {
		host, err := unpackHost(h.setup.Dir)
		if err != nil {
			return nil, err
		}
		program.Argv = []string{"node", host}
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.destroyed {
		return nil, errors.New("the plugin has been stopped")
	}
	process, err := child.Start(program, h.setup.Log, h.sessions.serve)
	if err == nil {
		h.processes = append(slices.DeleteFunc(h.processes, (*child.Process).Gone), process)
	}
	return process, err
}

func (h *hosted) describe(ctx context.Context, process *child.Process) (o offer, err error) {
	var said description
	if err := process.Call(ctx, "describe", request{Protocol: protocolVersion}, &said); err != nil {
		return o, err
	}
	m, err := h.pkg.manifest, h.pkg.manifestErr
	if said.Manifest != nil {
		if m, err = h.pkg.parse(said.Manifest); err != nil {
			err = fmt.Errorf("the manifest that it exports: %w", err)
		}
	}
	switch {
	case err != nil:
		return o, err
	case m.RunsFlows():
		return o, errors.New("the manifest that it exports names flows; a flow plugin has a manifest.json and no code")
	case said.Name != m.Name:
		return o, fmt.Errorf("its manifest names it %q and its code %q; make them the same", m.Name, said.Name)
	case h.entry.Name != "" && h.entry.Name != m.Name:
		return o, fmt.Errorf("%s is the plugin %q; give its entry in the config that name", h.entry.Package, m.Name)
	}
	tools, warnings := m.Reconcile(said.Capabilities)
	if err := manifest.CheckTools(m.Name, tools); err != nil {
		return o, err
	}
	claimed := hasTool(tools, m.Name+".heartbeat")
	return offer{h.pkg.report(m, tools, warnings), m, tools, said.Heartbeat && !claimed}, nil
}

// process returns the running process, or starts another as a part of s.
func (h *hosted) process(s *session) (*child.Process, error) {
	select {
	case h.starting <- struct{}{}:
		defer func() { <-h.starting }()
	case <-s.ctx.Done():
		return nil, context.Cause(s.ctx)
	}
	h.mu.Lock()
	process := h.ready
	h.mu.Unlock()
	if process != nil && process.Usable() {
		return process, nil
	}
	h.setup.Log.Info("starting the plugin's process again")
	process, o, err := h.start(s)
	if err != nil {
		return nil, fmt.Errorf("start the plugin: %w", err)
	}
	if loaded := h.offered(); !loaded.stillHolds(o) {
		process.Stop()
		return nil, errors.New("the plugin's files have changed since it was loaded; ask the person to reload it")
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.ready = process
	return process, nil
}

// stillHolds reports whether no action that runs unasked has come to need approval.
func (o offer) stillHolds(now offer) bool {
	unasked := map[string]bool{}
	for _, c := range o.Capabilities {
		unasked[c.Name] = !c.RequiresApproval
	}
	return !slices.ContainsFunc(now.tools, func(t manifest.Tool) bool { return *t.RequiresApproval && unasked[t.Name] })
}

func (h *hosted) Destroy(ctx context.Context) error {
	h.mu.Lock()
	ready, processes := h.ready, h.processes
	h.ready, h.processes, h.destroyed = nil, nil, true
	h.mu.Unlock()
	var err error
	if ready != nil && ready.Usable() {
		ctx, cancel := context.WithTimeout(ctx, 3*time.Second) // leaves time to end it by force
		defer cancel()
		s, end := h.sessions.open(ctx, nil, "")
		defer end()
		err = optional(ready.Call(ctx, "destroy", request{origin: s.origin()}, nil))
	}
	for _, process := range processes {
		process.Stop()
	}
	return errors.Join(err, removeHost(h.setup.Dir))
}

// optional forgives a process for lacking a method.
func optional(err error) error {
	if refusal, ok := errors.AsType[*child.Error](err); ok && refusal.Code == child.NoSuchMethod {
		return nil
	}
	return err
}

func (h *hosted) Capabilities() (capabilities []core.Capability) {
	o := h.offered()
	for _, t := range o.tools {
		c := capabilityOf(o.manifest, t)
		c.Parameters = cmp.Or(c.Parameters, &jsonschema.Schema{Type: "object"}) // packages often declare none, and take some
		c.Prepare = func(_ context.Context, call *core.Call) (core.Intent, error) { return intentOf(t, call.Params), nil }
		c.Run = func(ctx context.Context, call *core.Call) (core.Result, error) {
			return h.run(ctx, call, "execute", request{Action: t.Name, Params: call.Params})
		}
		capabilities = append(capabilities, c)
	}
	return capabilities
}

func (h *hosted) Heartbeat() core.Heartbeat {
	if !h.offered().heartbeat {
		return core.Heartbeat{}
	}
	capabilities := h.Capabilities()
	return core.Heartbeat{
		NoDevice: len(capabilities) > 0 && !slices.ContainsFunc(capabilities, func(c core.Capability) bool { return !c.NoDevice }),
		Run: func(ctx context.Context, call *core.Call) (core.Result, error) {
			return h.run(ctx, call, "heartbeat", request{})
		},
	}
}

func (h *hosted) run(ctx context.Context, call *core.Call, method string, r request) (core.Result, error) {
	s, end := h.sessions.open(ctx, call, call.Request.Risk)
	defer end()
	process, err := h.process(s)
	if err != nil {
		return core.Result{}, err
	}
	var said *outcome
	r.origin = s.origin()
	switch err := process.Call(ctx, method, r, &said); {
	case err != nil:
		return core.Result{}, s.explain(err)
	case said == nil && method == "heartbeat":
		return core.Result{Text: "The plugin had nothing to do."}, nil
	case said == nil || said.Success == nil:
		return core.Result{}, s.explain(errors.New("the plugin did not say whether it succeeded; its result needs success: true or false"))
	case !*said.Success:
		return said.result(), s.explain(&child.Error{Message: cmp.Or(text(said.Error), "the plugin reported a failure, and gave no cause")})
	}
	result := s.qualify(said.result())
	result.Undo = said.undo(h.offered().tools)
	return result, nil
}

func (h *hosted) Status(ctx context.Context, call *core.Call) (core.Status, error) {
	h.mu.Lock()
	waiting := h.late && (h.ready == nil || !h.ready.Usable())
	h.mu.Unlock()
	if waiting {
		return core.Status{Ready: true, Message: "It needs a phone to start, so it starts with its next request."}, nil
	}
	// A caller that leaves early is no sign that the process hangs.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), statusTimeout)
	defer cancel()
	s, end := h.sessions.open(ctx, call, core.Read)
	defer end()
	process, err := h.process(s)
	if err != nil {
		return core.Status{}, err
	}
	said := status{Ready: true}
	err = optional(process.Call(ctx, "status", request{origin: s.origin()}, &said))
	return said.status(), err
}
