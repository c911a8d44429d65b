package android_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
)

func TestADeniedToolsWorkIsDoneByNoOther(t *testing.T) {
	t.Parallel()
	d := start(t, "")
	for _, tt := range []struct{ denied, tool, arguments string }{
		{"look", "observe", `{}`}, {"observe", "look", `{}`}, {"look", "ui_dump", `{}`}, {"look", "screenshot", `{}`}, {"look", "ocr", `{}`},
		{"look", "wait", `{}`}, {"look", "scroll_find", `{"text":"Notes"}`}, {"look", "key", `{"key":"home","look":true}`},
		{"screenshot", "look", `{"include_image":true}`}, {"screenshot", "record", `{"action":"start"}`}, {"ui_dump", "look", `{"all_elements":true}`},
		{"tap", "find_and_tap", `{"text":"Notes"}`}, {"tap", "swipe", `{"x1":90,"y1":300,"x2":91,"y2":300}`},
		{"swipe", "scroll", `{"direction":"down"}`}, {"scroll", "scroll_find", `{"text":"Notes"}`},
		{"app", "ensure_ready", `{"package":"` + notes + `"}`},
	} {
		d.SetConfig("policy: [{effect: deny, capability: android." + tt.denied + ", reason: not that}]")
		d.Phone.Forget()
		req, err := d.Agent.Propose(t.Context(), door.Proposal{Capability: "android." + tt.tool, Params: []byte(tt.arguments)})
		if req.State == core.Pending {
			d.Approve(req)
		}
		if err == nil {
			req = d.Wait(req)
		}
		result := cmp.Or(req.Result, &core.Result{})
		text := fmt.Sprint(err, req.Error, result.Text)
		if !strings.Contains(text, "not that") || len(result.Images) > 0 || tt.denied == "look" && strings.Contains(text, "Bank") {
			t.Errorf("with %s denied, %s %s gives %d pictures and %q", tt.denied, tt.tool, tt.arguments, len(result.Images), text)
		}
		if inputs := d.Phone.Inputs(); len(inputs) > 0 && tt.tool != "key" {
			t.Errorf("with %s denied, %s sent %v", tt.denied, tt.tool, inputs)
		}
	}
}

func TestAskingAboutAToolAsksAboutItsTwin(t *testing.T) {
	t.Parallel()
	d := start(t, "policy: [{effect: ask, capability: android.look}]")
	if a := d.call("observe", `{"include_image":true}`); len(a.asked) == 0 || a.isError || len(a.images) != 1 {
		t.Errorf("it asked %d times, and gave %q", len(a.asked), a.text)
	}
}
