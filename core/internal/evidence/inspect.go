package evidence

import (
	"cmp"
	"context"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/internal/observe"
	"github.com/tapgate/tapgate/core/internal/risk"
	"github.com/tapgate/tapgate/internal/base/apk"
	"github.com/tapgate/tapgate/internal/core/config"
)

// Elements says what a tap on each element of a screen, or on one point, would be.
func (s *Sources) Elements(ctx context.Context, q door.Judging) ([]door.Element, error) {
	harmless, err := s.Calibration.Harmless(ctx)
	if err != nil {
		return nil, err
	}
	return elements(ctx, s.current().With(risk.Evidence{Strings: s.stringsOn(""), Harmless: harmless.Has}), q)
}

// Inspect is [Sources.Elements] with no runtime. own, unless nil, are the strings of the app on the screen.
func Inspect(ctx context.Context, cfg *config.Config, plugins []core.Info, own *apk.Strings, q door.Judging) ([]door.Element, error) {
	shown := q.Screen.Tree.Package()
	evidence := risk.Evidence{Strings: func(app string) risk.Strings {
		if own == nil || app != shown {
			return nil
		}
		return own
	}}
	return elements(ctx, newJudge(cfg, plugins).With(evidence), q)
}

func elements(ctx context.Context, judge *risk.Judge, j door.Judging) ([]door.Element, error) {
	tree, state := j.Screen.Tree, j.Screen.State
	if state.Size == (screen.Size{}) {
		state = adb.State{App: tree.Package(), Awake: true, Size: screen.Size{Width: tree.Bounds().Right, Height: tree.Bounds().Bottom}}
	}
	all := tree.Elements()
	if j.At != nil {
		tap := adb.Input{Kind: adb.Tap, At: *j.At}
		if err := observe.OnScreen(state.Size, tap.At); err != nil {
			return nil, err
		}
		verdict := judge.Input(tap, state, tree)
		hit := screen.Element{Node: verdict.Target, Label: verdict.Label}
		for _, e := range all {
			if e.Node == hit.Node {
				hit.Number = e.Number
			}
		}
		return []door.Element{element(tree, hit, verdict)}, nil
	}
	tree = tree.Indexed()
	list, control := make([]door.Element, len(all)), judge.Controls(tree)
	for i, e := range all {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		list[i] = element(tree, e, control(e.Node))
	}
	return list, nil
}

func element(tree *screen.Tree, e screen.Element, verdict risk.Verdict) door.Element {
	out := door.Element{Number: e.Number, Text: cmp.Or(e.Label, verdict.Label), Risk: core.Act.OrHigher(verdict.Risk), Why: verdict.Why}
	if n := e.Node; n != nil {
		out.Class, out.ResourceID, out.Bounds, out.Selector = n.Class, n.ResourceID, n.Bounds, tree.SelectorFor(n).String()
	}
	return out
}
