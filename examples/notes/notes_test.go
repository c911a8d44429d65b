package notes_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/gate/gatetest"
	"github.com/tapgate/tapgate/examples/notes"
)

func start(t *testing.T, config string, phones ...*sim.Phone) *gatetest.Gate {
	return gatetest.Start(t, gatetest.Options{Plugins: []core.Plugin{notes.New()}, Config: config, Phones: phones})
}

// awaitProvided waits until a provider's text is as wanted: evaluators and tasks run in the background.
func awaitProvided(t *testing.T, g *gatetest.Gate, provider, want string) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(5 * time.Millisecond) {
		provided, err := g.Agent.Provide(t.Context(), []string{provider})
		if len(provided) == 1 && strings.TrimSpace(provided[0].Text) == want {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("%s gives %+v, %v; want %q", provider, provided, err, want)
		}
	}
}

func TestNotesLastUntilTheOperatorAgreesToClearThem(t *testing.T) {
	g := start(t, "")
	g.Run("notes.add", `{"text":"Level 3"}`)
	g.Restart()

	clearing := g.Propose("notes.clear", "")
	g.Deny(g.NextPending(), "I still need them")
	g.Wait(clearing)
	awaitProvided(t, g, "notes.latest", `test-agent noted "Level 3"`)
	awaitProvided(t, g, "memories", "Memories:\n- The person denied notes.clear: I still need them")

	clearing = g.Propose("notes.clear", "")
	g.Approve(g.NextPending())
	g.Wait(clearing)
	awaitProvided(t, g, "notes.latest", "")
}

func TestAReminderSurvivesARestart(t *testing.T) {
	g := start(t, "")
	g.Run("notes.add", `{"text":"Tea","remind_seconds":2}`)
	g.Restart()
	question := g.NextPending()
	if want := `test-agent noted "Tea". Keep the note?`; question.Summary != want {
		t.Errorf("asked %q, want %q", question.Summary, want)
	}
	g.Decide(door.Verdict{ID: question.ID, Revision: question.Revision, Approve: true, Answer: "no"})
	awaitProvided(t, g, "notes.latest", "")
}

func TestTheHeartbeatNotesALowBattery(t *testing.T) {
	phone := sim.NewPhone(sim.Pixel8())
	phone.SetBattery(30, false)
	g := start(t, "plugins: {notes: {low_battery: 35}}", phone)
	beat, err := g.Agent.Cycle(t.Context(), door.Cycling{Plugin: "notes"})
	if err != nil {
		t.Fatal(err)
	}
	g.Wait(beat)
	awaitProvided(t, g, "notes.latest", `heartbeat noted "Pixel 8 is down to 30%"`)
}

func TestStatusFollowsThePolicy(t *testing.T) {
	for config, ready := range map[string]bool{"": true, "policy: [{effect: deny, capability: notes.add}]": false} {
		plugins, err := start(t, config).Agent.PluginStatus(t.Context(), "")
		if err != nil || plugins[0].Status.Ready != ready {
			t.Errorf("with %q: %+v, %v", config, plugins, err)
		}
	}
}

func TestRoutes(t *testing.T) {
	mux := http.NewServeMux()
	for _, route := range start(t, "").Runtime.Routes() {
		mux.Handle(route.Method+" "+route.Path, route.Handler)
	}
	const form = "--x\r\nContent-Disposition: form-data; name=\"file\"; filename=\"a.txt\"\r\n\r\nBuy milk\r\n--x--\r\n"
	for _, tt := range []struct{ method, path, body, want string }{
		{"POST", "/notes/import", form, ""},
		{"GET", "/notes/list", "", `"author":"operator","text":"Buy milk"`},
		{"GET", "/notes/about/", "", "<title>Notes</title>"},
	} {
		w, r := httptest.NewRecorder(), httptest.NewRequest(tt.method, tt.path, strings.NewReader(tt.body))
		r.Header.Set("Content-Type", "multipart/form-data; boundary=x")
		if mux.ServeHTTP(w, r); w.Code >= 300 || !strings.Contains(w.Body.String(), tt.want) {
			t.Errorf("%s %s: %d %s", tt.method, tt.path, w.Code, w.Body)
		}
	}
}
