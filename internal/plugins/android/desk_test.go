package android_test

import (
	"context"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/gate/gatetest"
	"github.com/tapgate/tapgate/internal/doors/mcpserver"
	"github.com/tapgate/tapgate/internal/plugins/android"
)

const (
	client   = "mcp-test"
	notes    = "com.example.notes"
	bank     = "com.examplebank.app"
	denyBank = `policy: [{effect: deny, app: "com.examplebank.*", reason: never the bank}]`
)

// desk is an MCP client at a runtime whose operator approves all that it asks.
// What is proposed through the Gate itself waits for the test to decide.
type desk struct {
	*gatetest.Gate
	t       *testing.T
	session *mcp.ClientSession

	mu       sync.Mutex
	asked    []core.Request
	progress string // the latest
}

func start(t *testing.T, config string, phones ...*sim.Phone) *desk {
	t.Helper()
	return startWith(t, gatetest.Options{Config: config, Phones: phones})
}

// startWith offers the tools of those groups, or all.
func startWith(t *testing.T, o gatetest.Options, groups ...string) *desk {
	t.Helper()
	if len(o.Phones) == 0 {
		o.Phones = []*sim.Phone{newPhone("A1")}
	}
	o.Plugins = append(o.Plugins, android.New())
	d := &desk{t: t, Gate: gatetest.Start(t, o)}
	ctx, cancel := context.WithCancel(context.Background())
	var work sync.WaitGroup
	t.Cleanup(func() {
		cancel()
		work.Wait()
	})
	work.Go(func() { _ = d.Operator.Watch(ctx, door.Watching{}, func(e door.Event) { d.approveAll(ctx, e) }) })

	serverEnd, clientEnd := mcp.NewInMemoryTransports()
	work.Go(func() {
		_ = mcpserver.Serve(ctx, serverEnd, mcpserver.Options{Wait: time.Minute, Groups: groups, Connect: func(name string) door.Agent {
			return d.Runtime.Agent(door.Peer{Name: name, Channel: core.Stdio, Connection: name})
		}})
	})
	session, err := mcp.NewClient(&mcp.Implementation{Name: client}, nil).Connect(ctx, clientEnd, nil)
	must(t, err)
	d.session = session
	t.Cleanup(func() { _ = session.Close() })
	return d
}

func (d *desk) approveAll(ctx context.Context, e door.Event) {
	requests := e.Open
	if e.Request != nil {
		requests = append(requests, *e.Request)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if e.Kind == door.Progressed {
		d.progress = e.Message
	}
	for _, r := range requests {
		if r.State == core.Pending && r.Agent == client {
			if _, err := d.Operator.Decide(ctx, door.Verdict{ID: r.ID, Revision: r.Revision, Approve: true}); err == nil {
				d.asked = append(d.asked, r)
			}
		}
	}
}

// answer is what a tool call gave, and the request that it made, if any.
type answer struct {
	core.Request
	t       *testing.T
	text    string
	images  []*mcp.ImageContent
	isError bool
	asked   []core.Request
}

func (d *desk) requests() []core.Request {
	all, err := d.Operator.Requests(d.t.Context(), core.Query{Agent: client})
	must(d.t, err)
	return slices.DeleteFunc(all, func(r core.Request) bool { return r.Parent != "" })
}

func (d *desk) call(tool, arguments string) answer {
	d.t.Helper()
	before := len(d.requests())
	result, err := d.session.CallTool(d.t.Context(), &mcp.CallToolParams{Name: "android_" + tool, Arguments: json.RawMessage(arguments)})
	must(d.t, err)
	a := answer{t: d.t, isError: result.IsError}
	if !a.isError {
		exercised.Store("android_"+tool, true)
	}
	for _, content := range result.Content {
		switch content := content.(type) {
		case *mcp.TextContent:
			a.text += content.Text + "\n"
		case *mcp.ImageContent:
			a.images = append(a.images, content)
		}
	}
	if after := d.requests(); len(after) > before {
		a.Request = after[0]
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	a.asked, d.asked = d.asked, nil
	return a
}

// ok calls a tool that must succeed at that risk, asking once unless it reads.
func (d *desk) ok(risk core.Risk, tool, arguments string) answer {
	d.t.Helper()
	a := d.call(tool, arguments)
	if a.isError || a.State != core.Succeeded || a.Risk != risk {
		d.t.Fatalf("%s %s is %s at risk %q, want success at %s: %s", tool, arguments, a.State, a.Risk, risk, a.text)
	}
	if asks := len(a.asked); asks > 1 || (asks == 0) != (risk == core.Read) {
		d.t.Errorf("%s %s, a %s, asked %d times: %+v", tool, arguments, risk, asks, a.asked)
	}
	if strings.HasPrefix(a.Summary, "Run "+a.Capability) {
		d.t.Errorf("%s has no summary of its own: %s", tool, a.Summary)
	}
	if most := mostRisk[a.Capability]; most != risk && most != core.Commit && risk != core.Read {
		d.t.Errorf("%s ran as a %s, but its annotations promise no more than %q", tool, risk, most)
	}
	return a
}

// mostRisk is what each capability's annotations are made from.
var mostRisk = func() map[string]core.Risk {
	most := map[string]core.Risk{}
	for _, c := range android.New().Capabilities() {
		if c.Tool != nil {
			most["android."+c.Name] = c.Tool.MaxRisk
		}
	}
	return most
}()

// ends calls a tool whose request must end in that state.
func (d *desk) ends(state core.State, tool, arguments string) answer {
	d.t.Helper()
	a := d.call(tool, arguments)
	if !a.isError || a.State != state {
		d.t.Fatalf("%s %s is %q, want %s: %s", tool, arguments, a.State, state, a.text)
	}
	return a
}

// refused calls a tool that must be refused before anything is queued.
func (d *desk) refused(tool, arguments string) answer {
	d.t.Helper()
	return d.ends("", tool, arguments)
}

func (a answer) says(phrases ...string) answer {
	a.t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(a.text, phrase) {
			a.t.Errorf("the answer lacks %q:\n%.2000s", phrase, a.text)
		}
	}
	return a
}

// hides checks the answer and all that was recorded.
func (a answer) hides(secrets ...string) answer {
	a.t.Helper()
	recorded, err := json.Marshal(append(a.asked, a.Request))
	must(a.t, err)
	for _, secret := range secrets {
		if all := a.text + string(recorded); strings.Contains(all, secret) {
			a.t.Errorf("%q shows in:\n%.3000s", secret, all)
		}
	}
	return a
}

func (d *desk) open(app string) {
	d.t.Helper()
	must(d.t, d.Phone.Open(app))
}

func (d *desk) wantScreen(text string) {
	d.t.Helper()
	if texts := d.Phone.Texts(); !slices.Contains(texts, text) {
		d.t.Errorf("the phone shows %q, not %q", texts, text)
	}
}

func (d *desk) effects(kind string) []sim.Effect {
	return slices.DeleteFunc(d.Phone.Effects(), func(e sim.Effect) bool { return e.Kind != kind })
}

// shared is a path in the default folder for files.
func (d *desk) shared(name string) string {
	return filepath.Join(d.Home, "data", "android", "files", name)
}
