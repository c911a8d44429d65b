package notifications

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/plugins/appkit"
	"github.com/tapgate/tapgate/plugins/internal/kit"
)

// Posted is the kind of event that a watch emits for each new or reworded notification. Its Data is an [Arrival].
const Posted core.EventKind = "notifications.posted"

// Arrival is a notification that a watch saw arrive.
type Arrival struct {
	Device string `json:"device"`
	adb.Notification
}

const (
	worker       = "watch"
	arrivalsKept = 100
)

// watcher keeps its watches in the store, and what they saw only in memory.
// After a restart, what is in the shade by the first check counts as old.
type watcher struct {
	*appkit.App

	mu      sync.Mutex
	tasks   core.Tasks
	emit    func(name string, data any)
	seen    map[string]map[fingerprint]bool // by task
	arrived map[string][]adb.Notification   // by device, newest first
}

var (
	_ core.Starter     = (*watcher)(nil)
	_ core.WorkerOwner = (*watcher)(nil)
)

type fingerprint struct{ key, title, text string }

// watch is a task's data.
type watch struct {
	filter
	Until time.Time `json:"until"`
	// WhileLocked is the person's answer to its reading a locked phone. It is nil until they are asked.
	WhileLocked *bool `json:"while_locked,omitempty"`
}

// Start implements [core.Starter].
func (w *watcher) Start(_ context.Context, runtime core.Runtime) (err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.emit = runtime.Emit
	w.tasks, err = core.Lookup[core.Tasks](runtime.Services)
	return err
}

// Workers implements [core.WorkerOwner].
func (w *watcher) Workers() []core.Worker {
	return []core.Worker{{Name: worker, Description: "Check for new notifications", Risk: core.Read, Headless: true, ShouldRun: w.goesOn, Run: w.check}}
}

type watchParams struct {
	filter
	Minutes int  `json:"minutes,omitempty" jsonschema:"how long to watch" default:"60" range:"1 1440"`
	Every   int  `json:"every_seconds,omitempty" jsonschema:"the time between checks" default:"15" range:"1 3600"`
	Stop    bool `json:"stop,omitempty" jsonschema:"end the watch"`
}

// watch keeps one watch for each agent and phone, which a new one replaces.
func (w *watcher) watch(s *appkit.Session, p watchParams) (appkit.Plan, error) {
	device := s.Phone.Info().ID
	name := taskName(s)
	if p.Stop {
		return appkit.Plan{Summary: "Stop watching for notifications", Run: func() (core.Result, error) {
			s.Fail(w.stop(s.Context(), name))
			return appkit.Say("The watch has ended.")
		}}, nil
	}
	what := fmt.Sprintf("for %s for %d min", p.filter, p.Minutes)
	return appkit.Plan{Summary: "Watch " + what, Private: true, Run: func() (core.Result, error) {
		old := current(s)
		spec := watch{filter: p.filter, Until: time.Now().Add(time.Duration(p.Minutes) * time.Minute)}
		if s.Request.Decision.Kind == core.ByOperator || s.Request.Channel == core.Console || s.Explain("", systemUI, core.Read).Named {
			spec.WhileLocked = new(true)
		}
		data, err := json.Marshal(spec)
		s.Fail(err)
		if s.Err() != nil {
			return core.Result{}, s.Err()
		}
		w.news(name, old)
		s.Fail(w.service().Schedule(s.Context(), core.TaskSpec{
			Name: name, Worker: worker, Device: device, Data: data, Every: time.Duration(p.Every) * time.Second, MaxFailures: -1,
		}))
		return appkit.Say("Watching %s. Collect them with notifications.arrivals.", what)
	}}, nil
}

func taskName(s *appkit.Session) string {
	return fmt.Sprintf("%s:%s@%s", s.Request.Channel, s.Request.Agent, s.Phone.Info().ID)
}

// stored returns a watch as it now stands, or the zero value.
func (w *watcher) stored(ctx context.Context, name string) (spec watch) {
	tasks, _ := w.service().List(ctx) // a watch that cannot be read permits nothing
	if i := slices.IndexFunc(tasks, func(t core.TaskSpec) bool { return t.Name == name }); i >= 0 {
		_ = json.Unmarshal(tasks[i].Data, &spec)
	}
	return spec
}

func (spec watch) readsLocked() bool { return spec.WhileLocked != nil && *spec.WhileLocked }

// mayRead asks the person the first time that a watch finds its phone locked. No answer is a no.
func (w *watcher) mayRead(ctx context.Context, call *core.Call, task core.TaskSpec, spec watch) (bool, error) {
	if spec.readsLocked() {
		return true, nil
	}
	state, err := call.Phone.Device().State(ctx)
	if err != nil || !state.Locked || spec.WhileLocked != nil {
		return err == nil && !state.Locked, err
	}
	_, refusal := call.Ask(ctx, core.ApproveOrDeny(fmt.Sprintf("Let the watch %s go on reading %s while the phone is locked", task.Name, spec.filter)))
	if !w.stored(ctx, task.Name).Until.Equal(spec.Until) { // stopped or replaced meanwhile
		return false, nil
	}
	spec.WhileLocked = new(refusal == nil)
	if task.Data, err = json.Marshal(spec); err != nil {
		return false, err
	}
	return refusal == nil, w.service().Schedule(ctx, task)
}

func (w *watcher) service() core.Tasks {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.tasks
}

func (w *watcher) stop(ctx context.Context, task string) error {
	err := w.service().Cancel(ctx, task)
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.seen, task)
	return err
}

// goesOn ends a watch whose time is up, even if its phone is away.
func (w *watcher) goesOn(ctx context.Context, task core.TaskSpec) bool {
	var spec watch
	if json.Unmarshal(task.Data, &spec) == nil && time.Now().Before(spec.Until) {
		return true
	}
	_ = w.stop(ctx, task.Name) // it is tried again when the task is next due
	return false
}

// news returns what a task did not see last time. The first time, that is nothing.
func (w *watcher) news(task string, all []adb.Notification) (fresh []adb.Notification) {
	w.mu.Lock()
	defer w.mu.Unlock()
	before, now := w.seen[task], map[fingerprint]bool{}
	for _, n := range all {
		mark := fingerprint{n.Key, n.Title, n.Text}
		now[mark] = true
		if before != nil && !before[mark] {
			fresh = append(fresh, n)
		}
	}
	w.seen[task] = now
	return fresh
}

func (w *watcher) check(ctx context.Context, call *core.Call, task core.TaskSpec) (time.Duration, error) {
	var spec watch
	if err := json.Unmarshal(task.Data, &spec); err != nil {
		return 0, err
	}
	if may, err := w.mayRead(ctx, call, task, spec); !may || err != nil {
		return 0, err
	}
	all, err := call.Phone.Device().Notifications(ctx)
	if err != nil {
		return 0, err
	}
	for _, n := range slices.Backward(spec.keep(call, w.news(task.Name, all))) {
		w.announce(Arrival{task.Device, n})
	}
	return 0, nil
}

// announce passes over what another watch of the phone has announced.
func (w *watcher) announce(a Arrival) {
	w.mu.Lock()
	defer w.mu.Unlock()
	kept := w.arrived[a.Device]
	if slices.ContainsFunc(kept, func(n adb.Notification) bool { return unchanged(n, a.Notification) && n.When.Equal(a.When) }) {
		return
	}
	w.arrived[a.Device] = slices.Insert(kept[:min(len(kept), arrivalsKept-1)], 0, a.Notification)
	w.emit("posted", a)
}

func (w *watcher) arrivals(s *appkit.Session, p listParams) (appkit.Plan, error) {
	own := w.stored(s.Context(), taskName(s))
	if own.readsLocked() && p.App == "" {
		p.filter = own.filter // the person's leave covers no more
	}
	private := !own.readsLocked() || !kit.Contains(p.App, own.App)
	return appkit.Plan{Summary: fmt.Sprintf("List the %s that a watch saw arrive", p.filter), Private: private, Run: func() (core.Result, error) {
		device := s.Phone.Info().ID
		w.mu.Lock()
		kept := slices.Clone(w.arrived[device])
		w.mu.Unlock()
		heading, found := kit.Cut("Arrivals", p.keep(s, kept), p.Limit)
		return listing(s, heading, found)
	}}, nil
}
