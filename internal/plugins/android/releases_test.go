package android_test

import (
	"slices"
	"testing"

	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
)

func TestAPhoneThatLeavesThingsUnsaidIsReadButNotTappedUnasked(t *testing.T) {
	for _, silent := range [][]string{{"dumpsys window policy"}, {"dumpsys window windows"}, {"dumpsys window displays", "dumpsys window windows"}} {
		d := start(t, "policy: [{effect: allow, risk: act}]", tinyPhone(0))
		d.open(notes)
		for _, command := range silent {
			d.Phone.Replay(sim.Reply{Command: command})
		}
		d.ok(core.Read, "look", `{"include_image":true}`).says(`"Note 01"`, "does not say")
		d.ok(core.Read, "preflight", `{}`).says("not ready", "does not say")
		request, err := d.Agent.Propose(t.Context(), door.Proposal{Capability: "android.tap", Params: []byte(`{"text":"Note 01"}`)})
		if err == nil && request.Risk != core.Commit {
			request = d.Until(func(r core.Request) bool { return r.Note != "" || r.State == core.Pending || r.State == core.Succeeded }, request)
		}
		if slices.ContainsFunc(d.Phone.Inputs(), func(in sim.Input) bool { return in.Kind == sim.Tap }) {
			t.Errorf("without %q the phone was tapped: %+v", silent, request)
		}
	}
}

func TestALookSaysWhatACutoutHides(t *testing.T) {
	d := start(t, "", tinyPhone(29))
	d.ok(core.Read, "look", `{}`).hides("leaves out")
	d.Phone.SetFault(sim.Cutout, true)
	d.ok(core.Read, "look", `{}`).says("leaves out the elements in [0,533][270,568]")
}
