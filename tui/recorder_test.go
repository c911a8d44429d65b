package tui_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/adb/sim/ui"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/internal/base/flow"
	"github.com/tapgate/tapgate/tui/internal/keys"
)

func shelfPhone(serial string, width, height int) *sim.Phone {
	return sim.NewPhone(sim.Options{Serial: serial, Width: width, Height: height, Density: 160, Apps: []sim.App{{
		Package: "com.example.shelf", Label: "Shelf", Screens: map[string]sim.Screen{
			"main": func(c *sim.Context) *ui.View {
				rows := ui.List()
				for i := range 30 {
					name := fmt.Sprintf("Note %02d", i+1)
					rows.Add(ui.Item(c.To("note", "name", name), ui.Text(name)))
				}
				return ui.Column(ui.Title("Shelf"), rows)
			},
			"note": func(c *sim.Context) *ui.View {
				return ui.Column(ui.Title("About "+c.Get("name")), c.Field("remark", "Remark"))
			},
		},
	}}})
}

func TestARecordedFlowPassesOnAnotherPhone(t *testing.T) {
	other := shelfPhone("short", 480, 480)
	c := exploring(t, shelfPhone("long", 360, 800), other).Press(keys.Record, keys.Launch).Want("Open an app").Type("shelf").Key("enter")
	atRest(atRest(c.Want("REC 1")).Press(keys.SwipeDown).Want("REC 2"))
	atRest(choose(c, "Note 16").Press(keys.TapHere).Want("after scrolling to it")).Want("About Note 16") // the search is over
	choose(c, "About").Press(keys.Assert).Want("REC 4").Press(keys.Back)
	atRest(choose(c, "Remark").Press(keys.TypeText).Type("gripping").Key("enter").Want("REC 6"))
	c.Press(keys.Parameter).Type("REMARK").Key("enter").Want("now types ${REMARK}")
	choose(c, "gripping").Press(keys.Assert).Want("REC 7")
	atRest(c.Press(keys.PressHome).Want("REC 8"))
	c.Press(keys.Review).Want("Press Home").Press(keys.DeleteStep, keys.DeleteStep, keys.Last, keys.DeleteStep).Want("deleted")
	path := filepath.Join(t.TempDir(), "flows", "remark.yaml")
	c.Key("enter").Want("Save 7 steps").Type(path).Key("enter").Want("Saved.").WantNo("REC")

	const want = `appId: com.example.shelf
env:
  REMARK: ${REMARK || "gripping"}
---
- launchApp
- scrollUntilVisible:
    direction: DOWN
    element: Note 16
- tapOn: Note 16
- assertVisible: About Note 16
- tapOn:
    id: remark
- inputText: ${REMARK}
- assertVisible:
    text: ${REMARK}
    id: remark
`
	if text, _ := os.ReadFile(path); string(text) != want {
		t.Errorf("the flow is\n%s", text)
	}
	f, err := flow.LoadFile(path, map[string]string{"REMARK": "dull (very)"})
	if err != nil {
		t.Fatal(err)
	}
	params, _ := json.Marshal(flow.Batch{Flows: []flow.Source{f.Source}})
	run, err := c.Agent.Propose(t.Context(), door.Proposal{Capability: "android.flow", Params: params, Device: "short"})
	if err != nil {
		t.Fatal(err)
	}
	if run = c.Wait(c.Approve(run)); run.State != core.Succeeded || !strings.Contains(strings.Join(other.Texts(), "|"), "About Note 16|dull (very)") {
		t.Errorf("the flow is %s: %s; the other phone shows %q", run.State, run.Error, other.Texts())
	}
}

func TestAWaitIsRecordedAndQuittingKeepsTheRecording(t *testing.T) {
	c := exploring(t, formPhone(t, "narrow", 320, 720)).Press(keys.Record, keys.RunHere).Want("Run a capability").Type("android.wait").Key("enter")
	c.Want("android.wait on").Key("enter").Want("step 1").Key("esc").Press(keys.Quit)
	c.Model.Close()
	kept, _ := filepath.Glob(filepath.Join(c.Home, "recordings", "*.yaml"))
	if len(kept) != 1 || !strings.Contains(c.Terminal.String(), "kept in "+kept[0]) {
		t.Fatalf("%q were kept, and the terminal got %q", kept, c.Terminal.String())
	}
	if f, err := flow.LoadFile(kept[0], nil); err != nil || f.Steps[0].Command != flow.WaitForAnimationToEnd {
		t.Errorf("the recording is %+v (%v)", f, err)
	}
}

func TestACapabilityRunFromTheQueueIsRecorded(t *testing.T) {
	c := exploring(t, formPhone(t, "narrow", 320, 720)).Press(keys.Record).Key("1").Press(keys.Run).Want("Run a capability")
	c.Type("android.key").Key("enter").Type("home").Key("enter").Want("step 1").Key("esc", "3")
	c.Want("REC 1").WantNo("not recorded").Press(keys.Review).Want("android.key")
}

func TestARecordingSaysWhatElseChangedThePhone(t *testing.T) {
	c := exploring(t, formPhone(t, "narrow", 320, 720)).Press(keys.Record)
	c.Wait(c.Approve(c.Propose("android.key", `{"key": "tab"}`)))
	c.Want("not recorded, since it was not done in Explore: Press TAB").Key("1")
	c.Wait(c.Approve(c.Propose("android.key", `{"key": "home"}`)))
	c.Key("3").Want("not done in Explore: Press HOME", "REC 0")
}

func TestARecordedCheckFollowsTheParameterInItsWords(t *testing.T) {
	c := exploring(t, pocketPhone("recent", 34, 360, 800)).Press(keys.Record, keys.Launch).Want("Open an app").Type("pocket").Key("enter")
	atRest(choose(atRest(c.Want("REC 1")), "New").Press(keys.TapHere).Want("REC 2"))
	atRest(choose(c, "#recipient").Press(keys.TypeText).Type("payment").Key("enter").Want("REC 4"))
	c.Resize(80, 24).Want("V parameterize", "N make plugin").Press(keys.Parameter).Type("WORD").Key("enter")
	choose(c, "New payment").Press(keys.Assert).Want("REC 5").Press(keys.Review).Want(`Check that "New ${WORD}"`)
}
