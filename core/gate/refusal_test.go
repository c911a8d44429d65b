package gate_test

import (
	"strings"
	"testing"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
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
