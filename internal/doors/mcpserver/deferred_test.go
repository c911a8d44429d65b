package mcpserver_test

import (
	"context"
	"testing"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/doors/mcpserver"
)

func TestADetachedActionIsCollectedByALaterSession(t *testing.T) {
	t.Parallel()
	morning := connect(t, "policy: [{effect: ask, capability: notes.add}]", mcpserver.Options{Wait: 2 * patience})
	morning.want(morning.call("android_request", `{"action":"list"}`), false, "no detached requests")
	morning.want(morning.call("android_plugin_action", `{"plugin":"notes","action":"add","params":{"text":"Buy milk"},"detach":true}`),
		false, `"pending"`, "You need not wait")
	req := morning.NextPending()

	waiting, giveUp := context.WithCancel(t.Context())
	for len(morning.progress) > 0 {
		<-morning.progress
	}
	abandoned := morning.begin(waiting, "android_request", `{"id":"`+req.ID+`"}`)
	receive(t, morning.progress)
	giveUp()
	receive(t, abandoned)
	morning.Close()

	evening := join(t, morning.Gate, mcpserver.Options{})
	evening.want(evening.call("android_request", `{"action":"list"}`), false, req.ID, `"state":"pending"`)
	if done := evening.Gate.Wait(evening.Approve(req)); done.State != core.Succeeded {
		t.Fatalf("it is %s: %s", done.State, done.Error)
	}
	evening.want(evening.call("android_request", `{"action":"list"}`), false, req.ID, `"state":"succeeded"`)
	evening.want(evening.call("android_request", `{"action":"read","id":"`+req.ID+`"}`), false, "succeeded")
	evening.want(evening.call("android_request", `{}`), true, "give the id")
}

func TestAToolThatActsOnTheScreenRefusesDetach(t *testing.T) {
	t.Parallel()
	a := connect(t, "", mcpserver.Options{})
	a.want(a.call("android_tap", `{"text":"Settings","detach":true}`), true, "cannot be detached", "Nothing ran")
	a.want(a.call("android_plugin_action", `{"plugin":"android","action":"key","params":{"key":"back"},"detach":"true"}`), true, "cannot be detached")
	a.want(a.call("android_look", `{"detach":false}`), false)
	a.want(a.call("android_look", `{"detach":"tonight"}`), true, "true or false")
	a.wantInputs(0)
}
