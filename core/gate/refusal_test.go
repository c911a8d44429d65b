package gate_test

import (
	"context"
	"io"
	"strings"
	"testing"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/gate/gatetest"
)

func TestAPluginsEmptySelectorTapsNothing(t *testing.T) {
	l := start(t, allowAct,
		core.Capability{Name: "empty", Run: doing(core.Tap(core.Aim{Selector: screen.Selector{}}))},
		core.Capability{Name: "first", Run: doing(core.Tap(core.Aim{Selector: screen.Selector{Nth: 1}}))})
	l.want(l.Run("shop.empty", ""), core.Failed, "no target")
	l.want(l.Run("shop.first", ""), core.Failed, "not on the screen")
	l.wantNoInput()
}

func TestTextWithNowhereToGoIsRefusedBeforeAnyoneIsAsked(t *testing.T) {
	l := start(t, "")
	if err := l.Refusal("lab.type", `{"text":"hello"}`); !strings.Contains(err.Error(), "tap the field first") {
		t.Errorf("the refusal is %v", err)
	}
}

func TestAPluginReadsNoFileOfADeniedApp(t *testing.T) {
	const file = "/sdcard/Android/./media/" + shopApp + "/receipt.txt"
	reading := func(name string, read func(context.Context, *adb.Device) error) core.Capability {
		return core.Capability{Name: name, Risk: core.Read, Run: func(ctx context.Context, call *core.Call) (core.Result, error) {
			return core.Result{}, read(ctx, call.Phone.Device())
		}}
	}
	t.Parallel()
	reader := plugin{core.Info{Name: "reader"}, []core.Capability{
		reading("pull", func(ctx context.Context, d *adb.Device) error { return d.Pull(ctx, file, io.Discard, nil) }),
		reading("cat", func(ctx context.Context, d *adb.Device) error { _, err := d.Run(ctx, "cat '"+file+"'"); return err }),
	}}
	for i := range reader.capabilities {
		reader.capabilities[i].Description = "read"
	}
	l := lab{gatetest.Start(t, gatetest.Options{Plugins: []core.Plugin{reader}}), t}
	l.must(l.Phone.WriteFile(file, []byte("private")))
	for config, state := range map[string]core.State{allowAct: core.Succeeded, "policy: [{effect: deny, app: " + shopApp + "}]": core.Denied} {
		l.SetConfig(config)
		l.want(l.Run("reader.pull", ""), state, "")
		l.want(l.Run("reader.cat", ""), state, "")
	}
}
