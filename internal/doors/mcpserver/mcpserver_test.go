package mcpserver_test

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/gate/gatetest"
	"github.com/tapgate/tapgate/examples/notes"
	"github.com/tapgate/tapgate/internal/doors/mcpserver"
	"github.com/tapgate/tapgate/internal/plugins/android"
)

const patience = time.Minute

// agent is an MCP client of a real runtime.
type agent struct {
	*gatetest.Gate
	*mcp.ClientSession
	t        *testing.T
	progress chan string
	changed  chan struct{}
}

func connect(t *testing.T, config string, opts mcpserver.Options) *agent {
	t.Helper()
	return connectTo(t, gatetest.Options{Phones: []*sim.Phone{smallPhone()}, Plugins: []core.Plugin{android.New(), notes.New()}, Config: config}, opts)
}

// smallPhone has pictures that are cheap.
func smallPhone(apps ...sim.App) *sim.Phone {
	return sim.NewPhone(sim.Options{Width: 360, Height: 800, Density: 140, Apps: apps})
}

func connectTo(t *testing.T, runtime gatetest.Options, opts mcpserver.Options) *agent {
	t.Helper()
	g := gatetest.Start(t, runtime)
	return join(t, g, opts)
}

// join opens another session with a runtime.
func join(t *testing.T, g *gatetest.Gate, opts mcpserver.Options) *agent {
	t.Helper()
	opts.Connect = func(client string) door.Agent {
		return g.Runtime.Agent(door.Peer{Name: client, Channel: core.Stdio, Connection: rand.Text()})
	}
	serverIn, clientOut := io.Pipe()
	clientIn, serverOut := io.Pipe()
	served := make(chan error, 1)
	go func() { served <- mcpserver.Serve(t.Context(), mcpserver.Lines(serverIn, serverOut), opts) }()

	a := &agent{Gate: g, t: t, progress: make(chan string, 100), changed: make(chan struct{}, 100)}
	client := mcp.NewClient(&mcp.Implementation{Name: "claude-code"}, &mcp.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, r *mcp.ProgressNotificationClientRequest) { a.progress <- r.Params.Message },
		ToolListChangedHandler:      func(context.Context, *mcp.ToolListChangedRequest) { a.changed <- struct{}{} },
	})
	var err error
	if a.ClientSession, err = client.Connect(t.Context(), &mcp.IOTransport{Reader: clientIn, Writer: clientOut}, nil); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		a.Close()
		<-served
	})
	return a
}

type answer struct {
	text    string
	isError bool
	images  int
}

// Agents are never told how to get round the person.
var operatorsOnly = regexp.MustCompile(`tapgate (approve|resume)|adb (shell|connect|devices|kill)`)

func (a *agent) begin(ctx context.Context, tool, arguments string) <-chan answer {
	done := make(chan answer, 1)
	go func() {
		params := &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)}
		params.SetProgressToken(rand.Text())
		result, err := a.CallTool(ctx, params)
		if err != nil {
			done <- answer{text: err.Error(), isError: true}
			return
		}
		got := answer{isError: result.IsError}
		for _, content := range result.Content {
			if text, ok := content.(*mcp.TextContent); ok {
				got.text += text.Text + "\n"
			} else {
				got.images++
			}
		}
		done <- got
	}()
	return done
}

func (a *agent) call(tool, arguments string) answer {
	a.t.Helper()
	return receive(a.t, a.begin(a.t.Context(), tool, arguments))
}

func receive[T any](t *testing.T, from <-chan T) T {
	t.Helper()
	select {
	case v := <-from:
		return v
	case <-time.After(patience):
		t.Fatal("nothing came")
		panic("unreachable")
	}
}

func (a *agent) want(got answer, isError bool, parts ...string) {
	a.t.Helper()
	if got.isError != isError || operatorsOnly.MatchString(got.text) {
		a.t.Errorf("got isError %v, want %v and no operator's command: %s", got.isError, isError, got.text)
	}
	for _, part := range parts {
		if !strings.Contains(got.text, part) {
			a.t.Errorf("the answer lacks %q: %s", part, got.text)
		}
	}
}

func (a *agent) wantInputs(n int) {
	a.t.Helper()
	if inputs := a.Phone.Inputs(); len(inputs) != n {
		a.t.Errorf("the phone got %v, want %d inputs", inputs, n)
	}
}

func (a *agent) tools() (list []*mcp.Tool, names []string) {
	a.t.Helper()
	result, err := a.ListTools(a.t.Context(), nil)
	if err != nil {
		a.t.Fatal(err)
	}
	for _, tool := range result.Tools {
		names = append(names, tool.Name)
	}
	return result.Tools, names
}

const tapSettings = `{"text":"Settings","reason":"check the Wi-Fi"}`

func TestTheToolListFitsEveryClient(t *testing.T) {
	tools, _ := connect(t, "", mcpserver.Options{}).tools()
	if data, _ := json.Marshal(tools); len(tools) < 36 || len(tools) > 40 || len(data) > 24_000 {
		t.Errorf("%d tools take %d bytes; want 36 to 40, within 24 KB", len(tools), len(data))
	}
	for _, tool := range tools {
		properties := tool.InputSchema.(map[string]any)["properties"].(map[string]any)
		_, reason := properties["reason"]
		_, key := properties["idempotency_key"]
		if changes := tool.Annotations == nil || !tool.Annotations.ReadOnlyHint; properties["device"] == nil || reason != changes || key != changes {
			t.Errorf("%s (changes something: %v) takes %v", tool.Name, changes, properties)
		}
		if !regexp.MustCompile(`^android_[a-z_]{1,24}$`).MatchString(tool.Name) || strings.Contains(tool.Name, "approv") {
			t.Errorf("a tool is named %q", tool.Name)
		}
	}
}

func TestSkillsOfferASubset(t *testing.T) {
	_, names := connect(t, "", mcpserver.Options{Groups: []string{"screen"}}).tools()
	if !slices.Contains(names, "android_look") || !slices.Contains(names, "android_request") || slices.Contains(names, "android_tap") {
		t.Errorf("the screen group offers %v", names)
	}
}

func TestADeniedCapabilityIsHiddenUntilTheRuleGoes(t *testing.T) {
	a := connect(t, "policy: [{effect: deny, capability: android.shell, agent: claude-code}]", mcpserver.Options{})
	if _, names := a.tools(); slices.Contains(names, "android_shell") {
		t.Error("android_shell is listed")
	}
	if got := a.call("android_skills", `{"query":"shell"}`); strings.Contains(got.text, "android.shell") || len(a.changed) > 0 {
		t.Errorf("android.shell is a skill, or %d changes were announced", len(a.changed))
	}
	a.want(a.call("android_plugin_action", `{"plugin":"android","action":"shell","params":{"command":"ls"}}`), true, "denied")

	a.SetConfig("policy: []")
	a.want(a.call("android_skills", `{"query":"shell","format":"markdown"}`), false, "android.shell")
	receive(t, a.changed)
	if _, names := a.tools(); !slices.Contains(names, "android_shell") {
		t.Error("android_shell is not listed")
	}
}

func TestALookRunsAtOnce(t *testing.T) {
	a := connect(t, "", mcpserver.Options{})
	a.want(a.call("android_look", `{}`), false, `"Settings"`)
	if got := a.call("android_screenshot", `{}`); got.images != 1 {
		t.Errorf("a screenshot gave %+v", got)
	}
}

func TestAHeldCallEndsAsThePersonDecides(t *testing.T) {
	tests := []struct {
		name    string
		decide  func(*agent, core.Request)
		isError bool
		says    []string
		inputs  int
	}{
		{"approved", func(a *agent, r core.Request) { a.Approve(r) }, false, []string{"succeeded"}, 1},
		{"denied", func(a *agent, r core.Request) { a.Deny(r, "wrong phone") }, true, []string{`"denied"`, "wrong phone", "Nothing ran", "ask the person"}, 0},
		{"revised", func(a *agent, r core.Request) { a.Decide(door.Verdict{ID: r.ID, Revise: true, Reason: "open Camera"}) }, true,
			[]string{`"revise":"open Camera"`, "sent back", "Nothing ran. This is not a refusal: make that change, and propose it again.\","}, 0},
		{"edited", func(a *agent, r core.Request) {
			edited, err := a.Operator.Edit(a.t.Context(), door.Edit{ID: r.ID, Revision: r.Revision, Params: []byte(`{"text":"Messages"}`)})
			if err != nil {
				a.t.Fatal(err)
			}
			a.Approve(edited)
		}, false, []string{"tester edited", "Messages"}, 1},
		{"stale", func(a *agent, r core.Request) {
			a.Phone.ReplaceText("Settings", "Camera")
			a.Approve(r)
		}, true, []string{`"stale"`, `"ran":false`, "Look at the screen again"}, 0},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			a := connect(t, "", mcpserver.Options{Wait: patience})
			call := a.begin(t.Context(), "android_tap", tapSettings)
			r := a.NextPending()
			if r.Agent != "claude-code" || r.Reason != "check the Wi-Fi" || string(r.Params) != `{"text":"Settings"}` {
				t.Errorf("the queue holds %+v", r)
			}
			for !strings.Contains(receive(t, a.progress), r.ID) {
			}
			a.wantInputs(0)
			tt.decide(a, r)
			a.want(receive(t, call), tt.isError, tt.says...)
			a.wantInputs(tt.inputs)
		})
	}
}

func TestAPendingCallIsCollectedLater(t *testing.T) {
	a := connect(t, "approval: {wait: 10ms}", mcpserver.Options{})
	first := a.call("android_tap", tapSettings)
	r := a.NextPending()
	a.want(first, false, `"state":"pending"`, r.ID, "No operator is connected", "android_request")
	a.want(a.call("android_tap", tapSettings), false, r.ID) // a retry joins it
	byID := `{"id":"` + r.ID + `"}`

	synced := make(chan struct{}, 100)
	go func() {
		_ = a.Operator.Watch(t.Context(), door.Watching{Attending: true}, func(door.Event) { synced <- struct{}{} })
	}()
	receive(t, synced)
	if got := a.call("android_request", byID); strings.Contains(got.text, "No operator") || !strings.Contains(got.text, "pending") {
		t.Errorf("with a console open: %s", got.text)
	}
	a.Gate.Wait(a.Approve(r))
	a.want(a.call("android_request", byID), false, "succeeded")
	a.wantInputs(1)
}

func TestAnExpiryIsAnError(t *testing.T) {
	a := connect(t, "approval: {timeout: 50ms}", mcpserver.Options{Wait: patience})
	a.want(a.call("android_tap", tapSettings), true, `"expired"`, `"ran":false`)
	a.wantInputs(0)
}

func TestARequestIsWithdrawn(t *testing.T) {
	for name, withdraw := range map[string]func(a *agent, id string, cancelCall func()){
		"by cancelling its call": func(_ *agent, _ string, cancelCall func()) { cancelCall() },
		"by android_request": func(a *agent, id string, _ func()) {
			a.want(a.call("android_request", `{"action":"cancel","id":"`+id+`"}`), false, "cancelled")
		},
	} {
		t.Run(name, func(t *testing.T) {
			a := connect(t, "", mcpserver.Options{Wait: patience})
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			a.begin(ctx, "android_tap", tapSettings)
			r := a.NextPending()
			withdraw(a, r.ID, cancel)
			if got := a.Gate.Wait(r); got.State != core.Cancelled {
				t.Errorf("it is %s", got.State)
			}
			a.wantInputs(0)
		})
	}
	t.Run("by leaving", func(t *testing.T) {
		a := connect(t, "", mcpserver.Options{Wait: time.Millisecond})
		a.call("android_tap", tapSettings)
		r := a.NextPending()
		a.Close()
		if got := a.Gate.Wait(r); got.State != core.Cancelled {
			t.Errorf("it is %s", got.State)
		}
	})
}

func TestBadCallsAreRefusedBeforeTheQueue(t *testing.T) {
	a := connect(t, "", mcpserver.Options{})
	for _, tt := range [][3]string{
		{"android_tap", `{"x":"left","y":1}`, "x"},
		{"android_tap", `{"x":5000,"y":1}`, "360"},
		{"android_tap", `{"text":"Settings","device":7}`, "device must be a string"},
		{"android_tap", `{"text":"Settings","device":"nokia"}`, "nokia"},
		{"android_tap", `{"txt":"Settings"}`, "txt"},
		{"android_plugin_action", `{"plugin":"notes","action":"burn"}`, "notes.burn"},
		{"android_plugin_action", `{"plugin":"notes"}`, "action"},
		{"android_request", `{"id":"nosuch"}`, "nosuch"},
		{"android_request", `{"id":"x","action":"approve"}`, "approve"},
		{"android_approve", `{}`, "unknown tool"},
	} {
		a.want(a.call(tt[0], tt[1]), true, tt[2])
	}
	if requests, err := a.Operator.Requests(t.Context(), core.Query{}); len(requests) > 0 || err != nil {
		t.Errorf("the journal holds %+v, %v", requests, err)
	}
}

func TestPluginsAreActionsAndResources(t *testing.T) {
	a := connect(t, "policy: [{effect: allow, capability: notes.add}]", mcpserver.Options{})
	a.want(a.call("android_skills", `{"query":"write a note"}`), false, "notes.add", `"parameters"`)
	a.want(a.call("android_plugin_action", `{"plugin":"notes","action":"add","params":{"text":"buy milk"}}`), false)
	a.want(a.call("android_plugin_status", `{}`), false, `"name":"notes"`, `"ready":true`)

	list, err := a.ListResources(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	i := slices.IndexFunc(list.Resources, func(r *mcp.Resource) bool { return strings.Contains(r.Name, "latest") })
	if i < 0 {
		t.Fatalf("the resources are %v", list.Resources)
	}
	read, err := a.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: list.Resources[i].URI})
	if err != nil || !strings.Contains(read.Contents[0].Text, "buy milk") || read.CacheScope != "private" {
		t.Errorf("reading %s: %+v, %v", list.Resources[i].URI, read, err)
	}
	if _, err := a.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "tapgate://providers/nosuch"}); err == nil {
		t.Error("a provider that does not exist was read")
	}
}

func TestBadLinesAreAnsweredAndTheRuntimeIsNotNeeded(t *testing.T) {
	input := strings.Join([]string{
		"\ufeff" + `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"x","version":"1"}}}`,
		"", "hello", "[]", `"` + strings.Repeat("x", 17<<20) + `"`,
		`{"jsonrpc":"2.0","id":2,"method":"ping"}`,
	}, "\r\n")
	var out strings.Builder
	err := mcpserver.Serve(t.Context(), mcpserver.Lines(strings.NewReader(input), &out), mcpserver.Options{Connect: func(string) door.Agent {
		t.Error("the runtime was asked for")
		return nil
	}})
	for _, want := range []string{`"serverInfo"`, "not JSON", "batches", "larger than 16 MB", `"id":2,"result"`} {
		if !strings.Contains(out.String(), want) || strings.Count(out.String(), "\n") != 5 || err != nil {
			t.Errorf("want five answers, one with %s; got %v\n%s", want, err, &out)
		}
	}
}
