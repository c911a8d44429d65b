package adb

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/adb/sim"
)

// bench is a rig on a simulated phone.
type bench struct {
	*Rig
	phone  *sim.Phone
	server *sim.Server
	client *Client
}

// small keeps pictures cheap.
var small = sim.Options{Width: 360, Height: 800, Density: 140}

func on(sdk int) sim.Options {
	o := small
	o.SDK = sdk
	return o
}

func newBench(t testing.TB, o sim.Options, faults ...sim.Fault) *bench {
	t.Helper()
	b := &bench{phone: sim.NewPhone(o)}
	for _, fault := range faults {
		b.phone.SetFault(fault, true)
	}
	b.server = sim.NewServer(b.phone)
	t.Cleanup(func() { _ = b.server.Close() })
	b.client = NewClient(Options{Dial: b.server.Dial})
	entries := must(b.client.Devices(t.Context()))(t)
	b.Rig = Stock(b.client.Device(entries[max(0, slices.IndexFunc(entries, Entry.Ready))]))
	return b
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (b *bench) look(t testing.TB) *Observation {
	t.Helper()
	return must(b.Observe(t.Context(), ObserveOptions{Tree: true, Picture: true}))(t)
}

func (b *bench) node(t testing.TB, selector screen.Selector) *screen.Node {
	t.Helper()
	return must(must(b.tree(t.Context()))(t).Find(selector))(t)
}

func (b *bench) tap(t testing.TB, selector screen.Selector) {
	t.Helper()
	check(t, b.Send(t.Context(), Input{Kind: Tap, At: b.node(t, selector).Bounds.Center()}))
}

var draft = screen.Selector{ResourceID: "compose_message_text"}

// openChat leaves the cursor in a message field where Enter sends.
func (b *bench) openChat(t testing.TB) *bench {
	t.Helper()
	check(t, b.Send(t.Context(), Input{Kind: Start, Intent: &Intent{Action: "android.intent.action.SENDTO", Data: "smsto:5550100"}}))
	b.tap(t, draft)
	b.phone.Forget()
	return b
}

func (b *bench) typeIn(ctx context.Context, text string) error {
	return b.Send(ctx, Input{Kind: Type, Text: text})
}

// ran counts the command lines that hold part.
func (b *bench) ran(part string) int {
	return len(slices.DeleteFunc(b.phone.Commands(), func(line string) bool { return !strings.Contains(line, part) }))
}

// sent lists the texts of the messages that left the phone.
func (b *bench) sent() (texts []string) {
	for _, e := range b.phone.Effects() {
		if e.Kind == "sent" {
			texts = append(texts, e.Fields["text"])
		}
	}
	return texts
}

func receive[T any](t testing.TB, c <-chan T) T {
	t.Helper()
	select {
	case value := <-c:
		return value
	case <-time.After(time.Minute):
		t.Fatal("nothing arrived")
		panic("unreachable")
	}
}
