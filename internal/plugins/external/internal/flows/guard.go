package flows

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/flow"
	"github.com/tapgate/tapgate/internal/base/flowplugin"
	"github.com/tapgate/tapgate/internal/base/printable"
	"github.com/tapgate/tapgate/internal/plugins/runner"
)

// guard sends the inputs of one run, and holds its approval until the committing one.
type guard struct {
	*Action
	phone    core.Phone
	values   map[string]string
	patience time.Duration
	approval context.Context // nil if there is none, or once it is spent

	step   *flow.Step
	typing flowplugin.Typing
	// checks are the assertVisible steps since the last input.
	checks []*flow.Step
}

func (g *guard) begin(s *flow.Step) {
	g.step = s
	if s.Command == flow.AssertVisible && !s.Optional {
		g.checks = append(g.checks, s)
	}
}

func (g *guard) send(ctx context.Context, on *adb.Observation, in core.Input) error {
	defer func() { g.checks = nil }()
	switch {
	case g.commits(g.step) && g.approval != nil:
		return g.commit(ctx, on, in)
	case g.commits(g.step):
		// The gate may not know that this commits, and the approval was for one.
		return g.phone.Commit(ctx, g.step.String()+" as well", func(ctx context.Context) error { return g.phone.Do(ctx, in) })
	case in.Kind == adb.Type && in.Text != "" && g.approval != nil:
		look, err := g.look(ctx)
		if err != nil {
			return err
		}
		g.typing.Type(look.Tree.Focused(), in.Text, g.step.Uses)
	default:
		g.typing.Leave()
	}
	return g.phone.Do(ctx, in)
}

func (g *guard) look(ctx context.Context) (*adb.Observation, error) {
	return g.phone.Look(ctx, adb.ObserveOptions{Tree: true})
}

// commit sends the input once, on a screen that is as approved. Unless that screen then changes, the outcome is unknown.
func (g *guard) commit(ctx context.Context, on *adb.Observation, in core.Input) error {
	var obstacle error
	_, err := runner.Poll(ctx, g.patience, func() (ready bool, err error) {
		if obstacle != nil || on == nil || on.Tree == nil {
			if on, err = g.look(ctx); err != nil {
				return false, err
			}
		}
		obstacle = g.check(ctx, on, in)
		return obstacle == nil, nil
	})
	if err != nil {
		return err
	} else if obstacle != nil {
		return fmt.Errorf("%w, so this step was not sent; look at the screen", obstacle)
	}
	approval := g.approval
	g.approval = nil
	if err := g.phone.Do(approval, in); err != nil {
		return err
	}
	changed, err := runner.Poll(ctx, g.patience, func() (bool, error) {
		after, err := g.look(ctx)
		return err == nil && after.Tree != nil && !runner.Unmoved(on, after), err
	})
	if !changed && err == nil {
		return fmt.Errorf("%w: the step was sent once, but the screen has not changed; look before proposing it again", core.ErrUnknown)
	}
	return err
}

// check says what keeps the committing input from being sent on a screen.
func (g *guard) check(ctx context.Context, on *adb.Observation, in core.Input) error {
	if on.Tree == nil {
		return errors.Join(errors.New("the screen cannot be read"), on.TreeErr)
	}
	if app := on.Tree.Package(); !slices.Contains(g.manifest.TargetApps, app) {
		return fmt.Errorf("%s is in front", printable.Quote(app))
	}
	control, err := g.control(ctx, on, in)
	if err != nil {
		return err
	}
	if control != nil && !control.Enabled {
		return fmt.Errorf("the control %s is disabled", printable.Quote(control.Label()))
	}
	final := flowplugin.CommitScreen{Tree: on.Tree, Control: control, Typing: g.typing, Checked: map[string][]*screen.Node{}}
	matcher := flow.Screen{Tree: on.Tree, Locate: func(locator string) *screen.Node {
		spot, _ := g.phone.Locate(ctx, on, locator) // the check then fails
		return spot.Node
	}}
	for _, s := range g.checks {
		found := matcher.FindAll(s.When.Visible)
		if len(found) == 0 {
			return fmt.Errorf("%s is no longer on the screen", s.When.Visible)
		}
		for _, name := range s.Uses {
			final.Checked[name] = append(final.Checked[name], found...)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(g.values)) {
		if g.parameters[name].Type == "boolean" || slices.Contains(g.Secret, name) || slices.Contains(g.Unchecked, name) {
			continue
		}
		if err := final.Shows(name, g.values[name]); err != nil {
			return err
		}
	}
	return nil
}

// control is what an input would hit, or nil.
func (g *guard) control(ctx context.Context, on *adb.Observation, in core.Input) (*screen.Node, error) {
	switch {
	case in.On.Locator != "":
		spot, err := g.phone.Locate(ctx, on, in.On.Locator)
		return spot.Node, err
	case in.On.Node != nil:
		return on.Tree.Refind(in.On.Node, 0)
	case in.Kind == adb.Key:
		return on.Tree.Focused(), nil
	}
	return cmp.Or(on.Tree.Hit(in.At), on.Tree.At(in.At)), nil
}
