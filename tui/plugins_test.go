package tui_test

import (
	"context"
	"errors"
	"sync"
	"testing"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/tui/internal/keys"
)

func TestPluginsAreShownAndManaged(t *testing.T) {
	c := atTill(t).Press(keys.ShowPlugins, keys.Filter).Type("errands").Key("enter")
	c.Want("5 of 5 left", "post (asks)", "! The van is old.", "Run errands one at a time.")
	c.Press(keys.Toggle).Want("○ disabled")
	if err := c.Refusal("errands.read", `{"text":"x"}`); err == nil {
		t.Error("a disabled plugin ran")
	}
	c.Press(keys.Toggle).Want("● ready").Press(keys.Reload).Want("Reloaded errands.")
	wantState(t, c, c.Propose("errands.read", `{"text":"x"}`), core.Succeeded)
}

type orphan struct{ errands }

func (orphan) Info() core.Info { return core.Info{Name: "orphan", Dependencies: []string{"parent"}} }

// depot has a service that runs, one that does not, and a worker that fails.
type depot struct {
	tasks core.Tasks
	slow  sync.Mutex // held to keep its status from answering
}

func (*depot) Info() core.Info                 { return core.Info{Name: "depot"} }
func (*depot) Capabilities() []core.Capability { return nil }

func (d *depot) Services() []core.Service {
	return []core.Service{
		core.NewService("rota", func(_ context.Context, r core.Resources) (_ int, err error) {
			d.tasks, err = core.Lookup[core.Tasks](r.Services)
			return 0, err
		}, nil),
		core.NewService("radio", func(context.Context, core.Resources) (int, error) { return 0, errors.New("no aerial") }, nil),
	}
}

func (*depot) Workers() []core.Worker {
	return []core.Worker{{Name: "drive", Run: func(context.Context, *core.Call, core.TaskSpec) (time.Duration, error) {
		return 0, errors.New("flat tyre")
	}}}
}

func (d *depot) Status(context.Context, *core.Call) (core.Status, error) {
	d.slow.Lock()
	defer d.slow.Unlock()
	return core.Status{Ready: true, Message: "doors open"}, nil
}

func TestServicesAndTasksAreShownAsTheyChange(t *testing.T) {
	d := &depot{}
	c := atTill(t, d, orphan{}).Press(keys.ShowPlugins).Want("✗ failed: it depends on the plugin parent") // last to load, first in the list
	c.Press(keys.Filter).Type("depot").Key("enter")
	c.Want("doors open", "rota  running", "radio  failed  ✗ no aerial")
	schedule := func(task core.TaskSpec) {
		if err := d.tasks.Schedule(t.Context(), task); err != nil {
			t.Error(err)
		}
	}
	schedule(core.TaskSpec{Name: "north", Worker: "drive", MaxFailures: 1})
	c.Want("north  paused  ✗ flat tyre")

	d.slow.Lock()
	defer d.slow.Unlock()
	schedule(core.TaskSpec{Name: "south", Worker: "drive", NotBefore: time.Now().Add(90 * time.Minute)})
	if !c.WantMeanwhile("south  next in 1h").Has("doors open") {
		t.Errorf("while a status is awaited, want the new task and the last status:\n%s", c.Text())
	}
}
