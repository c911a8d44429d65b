package pilot_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/gate/gatetest"
)

// A move is a scripted model's answer to the newest message.
type move func(last core.Message) core.Message

// bot is a plugin with a scripted model, which repeats its last move, and a tap to propose.
type bot struct {
	moves   []move
	prompts []core.Prompt
	replies chan string
}

func (*bot) Info() core.Info { return core.Info{Name: "android", Instructions: "Look before you tap."} }

func (*bot) Capabilities() []core.Capability {
	type params struct {
		Element int `json:"element"`
	}
	counted := func(context.Context, *core.Call) (core.Result, error) {
		return core.Result{Text: "Counted.", Data: []int{7}}, nil
	}
	return []core.Capability{
		{Name: "look", Risk: core.Read, Run: func(context.Context, *core.Call) (core.Result, error) { return core.Result{Text: "Seen."}, nil }},
		{Name: "count", Risk: core.Read, Run: counted},
		{Name: "tally", Risk: core.Read, Run: counted, Tool: &core.Tool{}},
		{Name: "tap", Description: "Tap a control. More words.", Generic: true, Parameters: core.SchemaOf[params](),
			Prepare: core.WithParams(func(_ context.Context, _ *core.Call, p params) (core.Intent, error) {
				return core.Intent{Input: new(core.Tap(core.Aim{Element: p.Element}))}, nil
			})},
	}
}

func (b *bot) Models() []core.ModelHandler {
	return []core.ModelHandler{{Kind: core.LargeModel, Complete: func(_ context.Context, p core.Prompt) (core.Message, error) {
		next := b.moves[min(len(b.prompts), len(b.moves)-1)]
		b.prompts = append(b.prompts, p)
		return next(p.Messages[len(p.Messages)-1]), nil
	}}}
}

func (b *bot) Evaluators() []core.Evaluator {
	return []core.Evaluator{{Validate: func(t core.Turn) bool { return t.Reply != "" }, Run: func(_ context.Context, t core.Turn) ([]string, error) {
		b.replies <- t.Agent + ": " + t.Reply
		return nil, nil
	}}}
}

// heard is the newest message of the nth prompt.
func (b *bot) heard(n int) string {
	messages := b.prompts[n].Messages
	return fmt.Sprint(messages[len(messages)-1].Results, messages[len(messages)-1].Text)
}

func say(text string) move {
	return func(core.Message) core.Message { return core.Message{Text: text} }
}

// call takes pairs of a tool and its arguments.
func call(pairs ...string) move {
	return func(core.Message) (m core.Message) {
		for i := 0; i < len(pairs); i += 2 {
			m.Calls = append(m.Calls, core.ToolCall{ID: fmt.Sprint("c", i/2), Name: pairs[i], Arguments: json.RawMessage(pairs[i+1])})
		}
		return m
	}
}

// tapSettings finds the number on the screen that it was shown, as a model would.
func tapSettings(last core.Message) core.Message {
	number := regexp.MustCompile(`(?m)^\W*(\d+).*Settings`).FindStringSubmatch(last.Text)[1]
	return call("run", `{"capability":"android.tap","params":{"element":`+number+`},"reason":"to open it"}`)(last)
}

func start(t *testing.T, config string, moves ...move) (*gatetest.Gate, *bot) {
	b := &bot{moves: moves, replies: make(chan string, 9)}
	return gatetest.Start(t, gatetest.Options{Plugins: []core.Plugin{b}, Config: config}), b
}

// pursue returns the kinds of the steps. waits, if set, is the operator.
func pursue(ctx context.Context, g *gatetest.Gate, goal door.Goal, waits func(core.Request)) (string, error) {
	var kinds []string
	err := g.Operator.Pursue(ctx, goal, func(s door.Step) {
		if s.Kind == door.Did {
			s.Kind = door.StepKind(s.Request.State)
		}
		kinds = append(kinds, string(s.Kind))
		if s.Kind == door.Waits && waits != nil {
			waits(*s.Request)
		}
	})
	return strings.Join(kinds, " "), err
}

func want(t *testing.T, got any, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if text := fmt.Sprint(got); !strings.Contains(text, part) {
			t.Errorf("got %q, want %q in it", text, part)
		}
	}
}

var goal = door.Goal{Text: "Open Settings"}

func TestAnApprovedTapReachesThePhone(t *testing.T) {
	g, b := start(t, "", tapSettings, say("It is open."))
	kinds, err := pursue(t.Context(), g, goal, func(req core.Request) {
		want(t, fmt.Sprintln(req.Agent, req.Channel, req.Reason, len(g.Phone.Inputs())), "tapgate-agent task to open it 0")
		g.Approve(req)
	})
	want(t, fmt.Sprintln(kinds, err, g.Phone.Foreground()), "waits succeeded answered <nil> "+sim.SettingsPackage)
	want(t, b.prompts[0].System, "android.tap(element): Tap a control\n")
	want(t, b.heard(0), "Goal: Open Settings", "[device]", "30 of 30 steps")
	want(t, b.heard(1), "{c0 Done. false}", "Screen of "+sim.SettingsPackage, "29 of 30 steps")
	if strings.Contains(b.heard(1), "[memories]") || !reflect.DeepEqual(b.prompts[1].Messages[0], b.prompts[0].Messages[0]) {
		t.Errorf("what the model had been told was repeated or changed: %+v", b.prompts[1].Messages)
	}
	want(t, <-b.replies, "tapgate-agent: It is open.")
}

func TestADenialReachesTheModel(t *testing.T) {
	g, b := start(t, "", tapSettings, say("You said no."))
	kinds, _ := pursue(t.Context(), g, goal, func(req core.Request) { g.Deny(req, "leave it") })
	want(t, fmt.Sprintln(kinds, len(g.Phone.Inputs())), "waits denied answered 0")
	want(t, b.heard(1), "It ended as denied", "leave it", "Nothing was changed on the phone. true}")
}

func TestThePolicyBindsIt(t *testing.T) {
	g, b := start(t, "policy: [{effect: deny, agent: tapgate-agent, capability: android.tap}]", tapSettings, say("I may not."))
	if _, err := pursue(t.Context(), g, goal, nil); err != nil || len(g.Phone.Inputs()) > 0 || strings.Contains(b.prompts[0].System, "android.tap(") {
		t.Errorf("%v; the phone got %v; the model was offered %s", err, g.Phone.Inputs(), b.prompts[0].System)
	}
}

func TestAModelsMistakesGoBackToIt(t *testing.T) {
	g, b := start(t, "",
		call("approve", `{}`, "run", `{"capability":"android.look"}`), call("run", `{"capab`), call("run", `{"capability":"android.tpa"}`),
		call("run", `{"capability":"android.tap","params":{"element":"one"}}`), call("skills", `{"query":"tap"}`), say("I give up."))
	kinds, err := pursue(t.Context(), g, goal, nil)
	want(t, fmt.Sprintln(kinds, err), "refused refused refused refused answered <nil>")
	want(t, b.heard(1), `there is no tool "approve"`, "{c1 Not run")
	want(t, b.heard(2), "do not fit its schema")
	want(t, b.heard(3), "did you mean android.tap")
	want(t, b.heard(4), `"element" must be an integer`)
	want(t, b.heard(5), `"required":["element"]`, "Look before you tap.")
}

func TestItStopsWhenItsStepsAreSpent(t *testing.T) {
	g, _ := start(t, "", call("run", `{"capability":"android.look"}`))
	kinds, err := pursue(t.Context(), g, door.Goal{Text: "Stare", Steps: 2}, nil)
	if kinds != "succeeded succeeded" || !errors.Is(err, core.Limited) {
		t.Errorf("got %s, %v", kinds, err)
	}
}

func TestItStopsWhenItsTimeIsSpent(t *testing.T) {
	g, _ := start(t, "", tapSettings)
	_, err := pursue(t.Context(), g, door.Goal{Text: "Wait for nobody", Time: 200 * time.Millisecond}, nil)
	want(t, err, "used up its 200ms")
}

func TestLeavingWithdrawsWhatWaits(t *testing.T) {
	g, _ := start(t, "", tapSettings)
	ctx, leave := context.WithCancel(t.Context())
	defer leave()
	kinds, err := pursue(ctx, g, goal, func(core.Request) { leave() })
	want(t, fmt.Sprintln(kinds, err, len(g.Phone.Inputs())), "waits cancelled context canceled 0")
}

func TestGoalsThatAreRefused(t *testing.T) {
	g, _ := start(t, "", say(" "))
	for text, goal := range map[string]door.Goal{
		"the goal is empty": {Text: " \n"}, "the limit is": {Text: strings.Repeat("x", 20_000)}, "above zero": {Text: "x", Steps: -1},
		"large or small": {Text: "x", Model: "gpt"}, "no small model is connected": {Text: "x", Model: core.SmallModel},
		"answered with nothing": {Text: "x"}, "nope": {Text: "x", Device: "nope"},
	} {
		_, err := pursue(t.Context(), g, goal, nil)
		want(t, err, text)
	}
	viewer := g.Runtime.Operator(door.Person{Name: "v", Role: core.Viewer})
	want(t, viewer.Pursue(t.Context(), goal, nil), "needs the operator role")
}

func TestTheModelGetsDataUnlessAToolHasPutItIntoWords(t *testing.T) {
	g, b := start(t, "", call("run", `{"capability":"android.count"}`, "run", `{"capability":"android.tally"}`), say("Seven."))
	_, err := pursue(t.Context(), g, goal, nil)
	want(t, err, "<nil>")
	want(t, b.heard(1), "{c0 Counted.\n[7] false} {c1 Counted. false}")
}
