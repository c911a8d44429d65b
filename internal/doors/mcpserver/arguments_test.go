package mcpserver_test

import (
	"testing"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/doors/mcpserver"
)

func TestTheOperatorSeesNormalisedArguments(t *testing.T) {
	a := connect(t, "policy: [{effect: ask, capability: notes.add}]", mcpserver.Options{})
	for _, tt := range []struct{ tool, sent, want string }{
		{"android_tap", `{"x":"180","y":"400.5","look":"false","idempotency_key":17}`, `{"look":false,"x":180,"y":400.5}`},
		{"android_key", `{"key":3,"wait_for_previous":false,"device":null,"reason":""}`, `{"key":"3"}`},
		{"android_key", `{"key":"home","detach":""}`, `{"key":"home"}`},
		{"android_key", `{"key":"back","detach":"False"}`, `{"key":"back"}`},
		{"android_swipe", `{"x1":"9","y1":600,"x2":9,"y2":200,"duration_ms":0,"scaled":null}`, `{"duration_ms":300,"x1":9,"x2":9,"y1":600,"y2":200}`},
		{"android_tap", `{"element":0,"selector":"","text":"Settings","x":null,"y":""}`, `{"element":0,"selector":"","text":"Settings"}`},
		{"android_plugin_action", `{"plugin":"notes","action":"add","params":"{\"text\":1984}"}`, `{"text":"1984"}`},
		{
			"android_plan", `{"steps":"[{\"capability\":\"key\",\"params\":\"{\\\"key\\\":4}\"}]"}`,
			`{"steps":[{"capability":"key","params":{"key":"4"}}]}`,
		},
		{
			"android_plugin_action", `{"plugin":"android","action":"plan","params":{"steps":[{"capability":"android.tap","params":{"x":"5","y":"6"}}]}}`,
			`{"steps":[{"capability":"android.tap","params":{"x":5,"y":6}}]}`,
		},
	} {
		done := a.begin(t.Context(), tt.tool, tt.sent)
		seen := make(chan core.Request, 1)
		go func() { seen <- a.NextPending() }()
		select {
		case got := <-done:
			t.Fatalf("%s %s was answered at once: %s", tt.tool, tt.sent, got.text)
		case r := <-seen:
			if a.Deny(r, ""); string(r.Params) != tt.want {
				t.Errorf("%s %s is shown as %s, want %s", tt.tool, tt.sent, r.Params, tt.want)
			}
			receive(t, done)
		}
	}
	a.want(a.call("android_plugin_status", `{"random_string":"x"}`), false, "notes")
	a.want(a.call("android_skills", `{"format":"","query":null}`), false, `"name":"notes"`, `"add(text`)
	a.want(a.call("android_plugin_action", `{"plugin":"notes","action":"add","params":"{\"text\":"}`), true, `"params" must be an object, not a string`)
	a.want(a.call("android_tap", `{"text":"Settings","long_pres_ms":"900"}`), true, `did you mean "long_press_ms"`)
}
