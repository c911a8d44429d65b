package registry

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/internal/base/typo"
)

const minInterval = time.Second

// A task is the stored record of a [core.TaskSpec].
type task struct {
	core.TaskSpec
	Plugin string    `json:"plugin"`
	Due    time.Time `json:"due"`
	// Pace is the interval that its worker last asked for, if it did.
	Pace     time.Duration `json:"pace,omitempty"`
	Failures int           `json:"failures,omitempty"` // in a row
	Error    string        `json:"error,omitempty"`
	Paused   bool          `json:"paused,omitempty"`
	// Forced says that RunNow made it due, so ShouldRun is not asked.
	Forced bool `json:"forced,omitempty"`
	// Edition rises when the plugin sets Due, which a run that began earlier then leaves alone.
	Edition int `json:"edition"`
	// Claim names the run in progress. Its runtime renews Lease until that ends.
	Claim string    `json:"claim,omitempty"`
	Lease time.Time `json:"lease,omitzero"`
}

func taskKey(plugin, name string) string { return plugin + "/" + name }

func (t task) key() string { return taskKey(t.Plugin, t.Name) }

// taskList is one plugin's [core.Tasks].
type taskList struct {
	s *scheduler
	p *loaded
}

func (l taskList) Schedule(ctx context.Context, spec core.TaskSpec) error {
	switch _, known := l.p.workers[spec.Worker]; {
	case spec.Name == "" || spec.Name == heartbeatName:
		return core.Errorf(core.Invalid, "a task needs a name, other than %q", heartbeatName)
	case !known:
		return core.Errorf(core.Invalid, "the plugin %s has no worker %q%s", l.p.info.Name, spec.Worker, typo.Suggest(spec.Worker, slices.Sorted(maps.Keys(l.p.workers))))
	case spec.Every != 0 && spec.Every < minInterval:
		return core.Errorf(core.Invalid, "the task %s must wait at least %v between runs", spec.Name, minInterval)
	}
	return l.s.schedule(ctx, l.p.info.Name, spec, spec.NotBefore)
}

// schedule stores a task, due at first unless its schedule is the one it had.
func (s *scheduler) schedule(ctx context.Context, plugin string, spec core.TaskSpec, first time.Time) error {
	defer s.changed()
	return s.stored.Update(ctx, taskKey(plugin, spec.Name), time.Time{}, func(t *task) error {
		again := t.Every == 0 && t.Claim != "" // its one run has begun
		if t.Plugin == "" || t.Paused || again || t.Every != spec.Every || !t.NotBefore.Equal(spec.NotBefore) {
			*t = task{Plugin: plugin, Due: first, Edition: t.Edition + 1, Claim: t.Claim, Lease: t.Lease}
		}
		t.TaskSpec = spec
		return nil
	})
}

func (l taskList) Cancel(ctx context.Context, name string) error {
	defer l.s.changed()
	return l.s.stored.Delete(ctx, taskKey(l.p.info.Name, name))
}

func (l taskList) RunNow(ctx context.Context, name string) error {
	key := taskKey(l.p.info.Name, name)
	t, _, err := l.s.stored.Get(ctx, key)
	if err != nil {
		return err
	}
	if can := l.p.workers[t.Worker].CanExecute; can != nil {
		if err := attempt(ctx, l.p.log(), handleLimit, func(ctx context.Context) error { return can(ctx, t.TaskSpec) }); err != nil {
			return core.Errorf(core.Forbidden, "the task %s cannot run now: %v", name, err)
		}
	}
	defer l.s.changed()
	err = l.s.edit(ctx, key, func(t *task) error {
		t.Due, t.Paused, t.Forced = time.Time{}, false, true
		t.Edition++
		return nil
	})
	if errors.Is(err, errGone) {
		return core.Errorf(core.NotFound, "the plugin %s has no task %q", l.p.info.Name, name)
	}
	return err
}

func (l taskList) List(ctx context.Context, tags ...string) ([]core.TaskSpec, error) {
	tasks, err := l.s.stored.All(ctx)
	var specs []core.TaskSpec
	for _, t := range tasks {
		lacks := func(tag string) bool { return !slices.Contains(t.Tags, tag) }
		if t.Plugin == l.p.info.Name && t.Name != heartbeatName && !slices.ContainsFunc(tags, lacks) {
			specs = append(specs, t.TaskSpec)
		}
	}
	return specs, err
}

// parts describes the tasks of each plugin.
func (s *scheduler) parts(ctx context.Context) (map[string][]door.Part, error) {
	tasks, err := s.stored.All(ctx)
	parts := map[string][]door.Part{}
	for _, t := range tasks {
		part := door.Part{Name: t.Name, State: "due", Error: t.Error}
		switch wait := time.Until(t.Due); {
		case t.Claim != "":
			part.State = "running"
		case t.Paused:
			part.State = "paused"
		case wait > 0:
			part.State = fmt.Sprint("next in ", wait.Round(time.Second))
		}
		parts[t.Plugin] = append(parts[t.Plugin], part)
	}
	return parts, err
}
