// Package channeltest starts runtimes whose requests a channel can carry.
package channeltest

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/gate/gatetest"
	"github.com/tapgate/tapgate/internal/testkit/testenv"
	"github.com/tapgate/tapgate/plugins/internal/postgres"
)

// Draft is on the phone's screen, and in no request.
const Draft = "a private draft"

type lab struct{}

type words struct {
	Text string `json:"text,omitempty"`
}

func (lab) Info() core.Info { return core.Info{Name: "lab"} }

func (lab) Capabilities() []core.Capability {
	nothing := func(context.Context, *core.Call) (core.Result, error) { return core.Result{Text: Draft}, nil }
	return []core.Capability{
		{Name: "read", Risk: core.Read, NoDevice: true, Run: nothing},
		{Name: "act", Generic: true, NoDevice: true, Parameters: core.SchemaOf[words](), Run: nothing},
		{Name: "ask", NoDevice: true, Run: func(ctx context.Context, call *core.Call) (core.Result, error) {
			answer, err := call.Ask(ctx, core.YesOrNo("Gift wrap?"))
			return core.Result{Text: answer}, err
		}},
		{Name: "send", Generic: true, Prepare: func(context.Context, *core.Call) (core.Intent, error) {
			send, err := screen.ParseSelector("id=Compose:Draft:Send")
			return core.Intent{Input: new(core.Tap(core.Aim{Selector: send}))}, err
		}},
	}
}

// Start runs a channel beside lab.read, lab.act, lab.ask, and lab.send, which sends the draft.
func Start(t *testing.T, channel core.Plugin, config string) *gatetest.Gate {
	t.Helper()
	phone := sim.NewPhone(sim.Options{Serial: "phone", Width: 540, Height: 1200, Density: 210})
	if err := phone.Open(sim.MessagesPackage); err != nil {
		t.Fatal(err)
	}
	Compose(t, phone, Draft)
	return gatetest.Start(t, gatetest.Options{Plugins: []core.Plugin{channel, lab{}, postgres.New()}, Phones: []*sim.Phone{phone}, Config: config})
}

// Listing is all that an operator is shown of the channel, as JSON.
func Listing(t *testing.T, g *gatetest.Gate) string {
	t.Helper()
	plugins, err := g.Operator.Plugins(t.Context(), door.PluginQuery{Status: true})
	if err != nil {
		t.Fatal(err)
	}
	plugins[0].Settings = nil
	listing, _ := json.Marshal(plugins[0])
	return string(listing)
}

// Await returns what get gives, once that holds want.
func Await(t *testing.T, want string, get func() string) (got string) {
	t.Helper()
	testenv.Eventually(t, func() string {
		got = get()
		return testenv.Unless(strings.Contains(got, want), "got %s\nwant %q in it", got, want)
	})
	return got
}

// Want checks that got holds each part, or does not hold one that begins with "!".
func Want(t *testing.T, got any, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if text, absent := strings.CutPrefix(part, "!"); strings.Contains(fmt.Sprint(got), text) == absent {
			t.Errorf("got %.2000v\nwant %q", fmt.Sprint(got), part)
		}
	}
}

// Compose leaves the phone one tap from sending a text.
func Compose(t *testing.T, phone *sim.Phone, text string) {
	t.Helper()
	if err := phone.Inside(sim.MessagesPackage, func(c *sim.Context) { c.Go("chat", "number", "5550100", "compose_message_text", text) }); err != nil {
		t.Fatal(err)
	}
}
