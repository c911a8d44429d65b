package notes_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/gate/gatetest"
	"github.com/tapgate/tapgate/examples/notes"
	"github.com/tapgate/tapgate/internal/testkit/testenv"
)

func start(t *testing.T, config string, phones ...*sim.Phone) *gatetest.Gate {
	return gatetest.Start(t, gatetest.Options{Plugins: []core.Plugin{notes.NewLessons(), notes.New(), notes.NewDiary(), steps{}}, Config: config, Phones: phones})
}

// awaitProvided waits until a provider's text is as wanted: evaluators and tasks run in the background.
func awaitProvided(t *testing.T, g *gatetest.Gate, provider, want string) {
	t.Helper()
	testenv.Eventually(t, func() string {
		provided, err := g.Agent.Provide(t.Context(), []string{provider})
		ok := len(provided) == 1 && strings.TrimSpace(provided[0].Text) == want
		return testenv.Unless(ok, "%s gives %+v, %v; want %q", provider, provided, err, want)
	})
}

func TestNotesLastUntilTheOwnerAgreesToClearThem(t *testing.T) {
	g := start(t, "")
	g.Run("notes.add", `{"text":"Level 3"}`)
	g.Restart()

	clearing := g.Propose("notes.clear", "")
	g.Deny(g.NextPending(), "I still need them")
	g.Wait(clearing)
	awaitProvided(t, g, "notes.latest", `test-agent noted "Level 3"`)
	awaitProvided(t, g, "memories", "Memories:\n- The person denied notes.clear: I still need them")

	clearing = g.Propose("notes.clear", "")
	question := g.NextPending()
	if fmt.Sprint(question.Roles) != "[owner]" || question.ExpiresAt.Sub(question.CreatedAt) > 3*time.Minute {
		t.Errorf("it asks %v until %v", question.Roles, question.ExpiresAt)
	}
	g.Approve(question)
	g.Wait(clearing)
	awaitProvided(t, g, "notes.latest", "")
}

func TestAReminderSurvivesARestart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := start(t, "")
		g.Run("notes.add", `{"text":"Tea","remind_seconds":2}`)
		g.Restart()
		question := g.NextPending()
		if want := `test-agent noted "Tea". Remind you again in an hour?`; question.Summary != want {
			t.Errorf("asked %q, want %q", question.Summary, want)
		}
		g.Decide(door.Verdict{ID: question.ID, Revision: question.Revision, Approve: true, Answer: "yes"})
		awaitTasks(t, g, "heartbeat", "next in 59m")
	})
}

// awaitTasks waits until the notebook has as many tasks as states, and one in each. The heartbeat goes by its name.
func awaitTasks(t *testing.T, g *gatetest.Gate, states ...string) {
	t.Helper()
	testenv.Eventually(t, func() string {
		plugins, _ := g.Operator.Plugins(t.Context(), door.PluginQuery{})
		var got []string
		for _, task := range plugins[0].Tasks {
			got = append(got, map[bool]string{true: task.Name, false: task.State}[task.Name == "heartbeat"])
		}
		missing := func(state string) bool { return !strings.Contains(fmt.Sprint(got), state) }
		return testenv.Unless(len(got) == len(states) && !slices.ContainsFunc(states, missing), "the tasks are %v, want %v", got, states)
	})
}

func TestAReminderWaitsWhileAllIsPausedAndGoesWithItsNote(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := start(t, "")
		if err := g.Operator.Pause(t.Context(), true); err != nil {
			t.Fatal(err)
		}
		added, err := g.Operator.Propose(t.Context(), door.Proposal{Capability: "notes.add", Params: []byte(`{"text":"Tea","remind_seconds":1}`)})
		if err != nil {
			t.Fatal(err)
		}
		g.Wait(added)
		time.Sleep(1200 * time.Millisecond) // until it is due
		awaitTasks(t, g, "heartbeat", "next in ")
		if asked, _ := g.Operator.Requests(t.Context(), core.Query{Agent: "plugin:notes"}); len(asked) > 0 {
			t.Errorf("it asked all the same: %+v", asked)
		}

		clearing, err := g.Operator.Propose(t.Context(), door.Proposal{Capability: "notes.clear"})
		if err != nil {
			t.Fatal(err)
		}
		g.Approve(g.Until(func(r core.Request) bool { return r.Parent == clearing.ID && r.State == core.Pending }))
		awaitTasks(t, g, "heartbeat")
	})
}

// steps has a plan of two steps, as android.plan would run them.
type steps struct{}

func (steps) Info() core.Info { return core.Info{Name: "steps"} }

func (steps) Capabilities() []core.Capability {
	return []core.Capability{
		{Name: "read", NoDevice: true, Run: func(context.Context, *core.Call) (core.Result, error) { return core.Result{Text: "Gate 12"}, nil }},
		{Name: "lost", NoDevice: true, Run: func(context.Context, *core.Call) (core.Result, error) { return core.Result{}, core.ErrUnknown }},
		{Name: "plan", NoDevice: true, Run: func(ctx context.Context, call *core.Call) (core.Result, error) {
			if _, err := call.Step(ctx, "steps.read", nil); err != nil {
				return core.Result{}, err
			}
			return call.Step(ctx, "notes.keep", nil)
		}},
	}
}

func TestAnEarlierResultIsKeptAndAmendedByItsOwnAgent(t *testing.T) {
	g := start(t, "")
	for _, capability := range [][2]string{{"notes.keep", ""}, {"notes.amend", `{"text":"x"}`}} {
		if req := g.Run(capability[0], capability[1]); req.State != core.Failed {
			t.Errorf("%s with nothing before it is %s", req.Capability, req.State)
		}
	}
	g.Run("steps.plan", "")
	awaitProvided(t, g, "notes.all", `test-agent noted "Gate 12"`)
	g.Run("notes.amend", `{"text":"Gate 14"}`)
	other := g.Runtime.Agent(door.Peer{Name: "other", Connection: "2"})
	if req, err := other.Propose(t.Context(), door.Proposal{Capability: "notes.amend", Params: []byte(`{"text":"x"}`)}); err != nil || g.Wait(req).State != core.Failed {
		t.Errorf("another agent's amendment did not fail: %v", err)
	}
	awaitProvided(t, g, "notes.all", `test-agent noted "Gate 14"`)
}

func TestLessonsWritesInTheNotebook(t *testing.T) {
	g := start(t, "")
	lost := g.Run("steps.lost", "")
	awaitProvided(t, g, "notes.latest", `lessons noted "Check how request `+lost.ID+` ended"`)
}

func TestTheDiaryHearsOfNotesAndDecisionsAcrossARestart(t *testing.T) {
	g := start(t, "")
	awaitLine := func(want string) (text []byte) {
		t.Helper()
		testenv.Eventually(t, func() string {
			text, _ = os.ReadFile(filepath.Join(g.Home, "data", "diary", "diary.log"))
			return testenv.Unless(strings.Contains(string(text), want), "the diary lacks %s:\n%s", want, text)
		})
		return text
	}
	g.Run("notes.add", `{"text":"Level\n3"}`)
	const noted = `msg=notes.added text="Level\n3"`
	awaitLine(noted)
	g.Restart()
	g.Propose("notes.clear", "")
	g.Deny(g.NextPending(), "no")
	if text := awaitLine(`Delete every note?: denied"`); !strings.Contains(string(text), noted) {
		t.Errorf("the restart lost a line:\n%s", text)
	}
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
	g, mux := start(t, ""), http.NewServeMux()
	var later notes.Note
	if err := g.Run("notes.add", `{"text":"Tea","remind_seconds":3600}`).Result.Decode(&later); err != nil {
		t.Fatal(err)
	}
	for _, route := range g.Runtime.Routes() {
		mux.Handle(route.Method+" "+route.Path, route.Handler)
	}
	const form = "--x\r\nContent-Disposition: form-data; name=\"file\"; filename=\"a.txt\"\r\n\r\nBuy milk\r\n--x--\r\n"
	for _, tt := range []struct{ method, path, body, want string }{
		{"POST", "/notes/import", form, ""},
		{"GET", "/notes/list", "", `"author":"operator","text":"Buy milk"`},
		{"POST", "/notes/remind/" + later.ID, "", ""},
		{"GET", "/notes/about/", "", "<title>Notes</title>"},
	} {
		w, r := httptest.NewRecorder(), httptest.NewRequest(tt.method, tt.path, strings.NewReader(tt.body))
		r.Header.Set("Content-Type", "multipart/form-data; boundary=x")
		if mux.ServeHTTP(w, r); w.Code >= 300 || !strings.Contains(w.Body.String(), tt.want) {
			t.Errorf("%s %s: %d %s", tt.method, tt.path, w.Code, w.Body)
		}
	}
	if asked := g.NextPending(); !strings.Contains(asked.Summary, "Tea") {
		t.Errorf("the reminder that was called for asks %q", asked.Summary)
	}
}
