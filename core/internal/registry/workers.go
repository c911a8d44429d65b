package registry

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
)

const (
	heartbeatName = "heartbeat" // of its entry and of its task
	workerPrefix  = "task_"
)

// IsWorker reports whether an entry is a worker's.
func (e *Entry) IsWorker() bool { return strings.Contains(e.Name, "."+workerPrefix) }

// taskParams are the parameters of a worker's request.
type taskParams struct {
	Task string `json:"task"`
}

// taskResult is the data of its result.
type taskResult struct {
	Next time.Duration `json:"next,omitempty"`
}

var taskSchema = sync.OnceValue(core.SchemaOf[taskParams])

// readWorkers makes an entry of the heartbeat, and of each worker that uses a phone.
func (s *scheduler) readWorkers(p *loaded) error {
	var errs []error
	if owner, ok := p.plugin.(core.Heartbeater); ok {
		p.heartbeat = owner.Heartbeat()
	}
	if h := p.heartbeat; h.Run != nil {
		errs = append(errs, p.addUnapproved(core.Capability{
			Name: heartbeatName, Risk: h.Risk, NoDevice: h.NoDevice, Headless: h.Headless, Run: h.Run,
			Prepare: func(context.Context, *core.Call) (core.Intent, error) {
				return core.Intent{Summary: "Run the heartbeat of " + p.info.DisplayName}, nil
			},
		}))
	}
	owner, ok := p.plugin.(core.WorkerOwner)
	if !ok {
		return errors.Join(errs...)
	}
	p.workers = map[string]core.Worker{}
	for _, w := range owner.Workers() {
		if _, twice := p.workers[w.Name]; twice || w.Name == "" || w.Run == nil {
			return fmt.Errorf("the worker %q needs a name of its own, and a Run", w.Name)
		}
		p.workers[w.Name] = w
		if w.Risk != "" {
			errs = append(errs, p.addUnapproved(s.capabilityOf(p, w)))
		}
	}
	return errors.Join(errs...)
}

// addUnapproved adds background work. Were it a commit, its approval would
// cover a committing step that the operator had never been shown.
func (p *loaded) addUnapproved(c core.Capability) error {
	if c.Risk == core.Commit {
		c.Risk = core.Act
	}
	return p.add(&p.internal, c)
}

func (s *scheduler) capabilityOf(p *loaded, w core.Worker) core.Capability {
	return core.Capability{
		Name: workerPrefix + w.Name, Parameters: taskSchema(), Risk: w.Risk, Headless: w.Headless,
		Prepare: p.onlyOwn(cmp.Or(w.Description, "Run the task "+w.Name+" of "+p.info.DisplayName)),
		Run: core.WithParams(func(ctx context.Context, call *core.Call, params taskParams) (core.Result, error) {
			t, _, err := s.stored.Get(ctx, taskKey(p.info.Name, params.Task))
			if err != nil {
				return core.Result{}, err
			}
			// A request can outlast its run: it may have waited across a restart.
			if t.Claim == "" || t.Claim != call.Request.IdempotencyKey {
				return core.Result{}, errGone
			}
			next, err := w.Run(ctx, call, t.TaskSpec)
			return core.Result{Data: taskResult{next}}, err
		}),
	}
}

// scheduleHeartbeat makes the stored schedule the plugin's own, or the configured one.
func (s *scheduler) scheduleHeartbeat(ctx context.Context, p *loaded, configured *time.Duration) error {
	every := p.heartbeat.Every
	if configured != nil {
		every = *configured
	}
	switch {
	case p.heartbeat.Run == nil && every > 0 && configured != nil:
		return fmt.Errorf("it has no heartbeat; remove plugins.%s.heartbeat from the config", p.info.Name)
	case p.heartbeat.Run == nil || every <= 0:
		key := taskKey(p.info.Name, heartbeatName)
		if _, found, err := s.stored.Get(ctx, key); !found { // a read is cheaper than a write
			return err
		}
		return s.stored.Delete(ctx, key)
	}
	every = max(every, minInterval)
	// It never pauses: a phone that is unplugged for a day will be back.
	return s.schedule(ctx, p.info.Name, core.TaskSpec{Name: heartbeatName, Every: every, MaxFailures: -1}, time.Now().Add(every))
}

// work does one run of a task.
func (s *scheduler) work(ctx context.Context, p *loaded, t task) (next time.Duration, err error) {
	if t.Name == heartbeatName {
		_, err := s.propose(ctx, t, door.Proposal{Capability: t.Plugin + "." + heartbeatName})
		return 0, err
	}
	w, ok := p.workers[t.Worker]
	if !ok {
		return 0, fmt.Errorf("the plugin no longer has the worker %q", t.Worker)
	}
	if w.ShouldRun != nil && !t.Forced {
		should, err := guard(ctx, p.log(), handleLimit, func(ctx context.Context) (bool, error) { return w.ShouldRun(ctx, t.TaskSpec), nil })
		if !should {
			return 0, cmp.Or(err, errPutOff)
		}
	}
	if w.Risk == "" {
		next, err := guard(ctx, p.log(), workLimit, func(ctx context.Context) (time.Duration, error) { return w.Run(ctx, nil, t.TaskSpec) })
		if err != nil && p.life.Err() != nil { // being stopped is no failure of the task's
			return 0, errPutOff
		}
		return next, err
	}
	params, err := json.Marshal(taskParams{t.Name})
	if err != nil {
		return 0, err
	}
	req, err := s.propose(ctx, t, door.Proposal{Capability: t.Plugin + "." + workerPrefix + w.Name, Params: params})
	var result taskResult
	if err == nil && req.Result != nil {
		err = req.Result.Decode(&result)
	}
	return result.Next, err
}

// propose puts a run through the gate. Any end but success is an error.
func (s *scheduler) propose(ctx context.Context, t task, p door.Proposal) (core.Request, error) {
	p.Device, p.IdempotencyKey = t.Device, t.Claim
	req, err := proposeAndWait(ctx, s.host.Agent(peerOf(t.Plugin)), p)
	switch {
	case req.State == core.Succeeded:
		return req, nil
	case err != nil && req.ID == "":
		return req, err
	case err != nil:
		return req, errCutOff
	}
	err = fmt.Errorf("request %s ended as %s: %s", req.ID, req.State, req.Error)
	// Only a failure that left the phone untouched is safe to repeat, and a person's no stands.
	if req.Ran || req.State == core.Unknown || req.State == core.Denied {
		err = final{err}
	}
	return req, err
}
