package tui_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/tui/internal/consoletest"
	"github.com/tapgate/tapgate/tui/internal/keys"
	"github.com/tapgate/tapgate/tui/internal/live"
	"github.com/tapgate/tapgate/tui/internal/widget"
)

func TestActTakesOneKeyAndCommitTwo(t *testing.T) {
	c := atTill(t).Want("Nothing is waiting.", "tapgate mcp")
	act := asks(c, "android.tap", "Details")
	c.Want("Queue (1)", "Checkout", "┏━").Read().Press(keys.Approve)
	wantState(t, c, act, core.Succeeded)

	pay := asks(c, "android.tap", "Pay")
	c.Want("COMMIT").Read().Press(keys.Confirm, keys.Approve, keys.Approve).Want("Are you sure?")
	c.Key("enter").Want("Are you sure?", "press y to confirm")
	c.Press(keys.Back, keys.Confirm, keys.Approve, keys.Down, keys.Confirm)
	wantState(t, c, pay, core.Pending)
	c.Press(keys.Approve, keys.Confirm).Want("✓ succeeded")
	wantEffects(t, c, "details paid")
	if !strings.Contains(c.Terminal.String(), "\a") {
		t.Error("no bell rang")
	}
}

func TestAControlIsCalledHarmlessWithOneKey(t *testing.T) {
	c := atTill(t)
	c.Phone.ReplaceText("Help", "Frobnicate")
	c.Phone.ReplaceText("Total: 12 EUR", "Welcome") // beside a price, no control is harmless
	c.Phone.ReplaceText("Checkout", "Till")
	pay := asks(c, "android.tap", "Pay")
	c.Read().Press(keys.Harmless)
	wantState(t, c, pay, core.Pending)
	c.Deny(pay, "")
	c.Want("Nothing is waiting.")

	odd := asks(c, "android.tap", "Frobnicate")
	c.Want("unsure", "not recognised").Press(keys.Harmless).Want("Not approved")
	c.Read().Press(keys.Harmless).Want("remembered as harmless")
	wantState(t, c, odd, core.Succeeded)
	if again := c.Run("android.tap", `{"text":"Frobnicate"}`); again.Risk != core.Act {
		t.Errorf("it is now a %s", again.Risk)
	}

	c.Press(keys.ListHarmless).Want(`tap on "Frobnicate" in ` + tillApp).Key("enter").Want("Asks again")
	asks(c, "android.tap", "Frobnicate")
	c.Want("unsure")
}

func TestDenialReachesTheAgent(t *testing.T) {
	c := atTill(t)
	pay := asks(c, "android.tap", "Pay")
	c.Press(keys.Deny).Type("wrong card").Key("enter").Want("Nothing ran.")
	if got := wantState(t, c, pay, core.Denied); got.Decision.Reason != "wrong card" {
		t.Errorf("reason = %q", got.Decision.Reason)
	}
	wantEffects(t, c, "")
}

func TestKeysInFlightApproveNothing(t *testing.T) {
	c := atTill(t)
	first, second := asks(c, "errands.act", "one"), asks(c, "errands.act", "two")
	for range 5 { // a key held down
		c.Pass(widget.ReadingTime / 2).Press(keys.Approve).Want("Not approved")
	}
	c.Read().Send(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune("a"), Paste: true})
	c.Press(keys.ShowJournal).Read().Press(keys.ShowQueue, keys.Approve)
	wantState(t, c, first, core.Pending)

	c.Read().Type("aaa")
	wantState(t, c, first, core.Succeeded)
	wantState(t, c, second, core.Pending)
}

func TestArrivalMovesNeitherSelectionNorFocus(t *testing.T) {
	c := atTill(t)
	first := asks(c, "errands.act", "one")
	c.Read().Press(keys.Deny).Type("n")
	second := asks(c, "errands.act", "two")
	c.Type("ay").Key("enter")
	if got := wantState(t, c, first, core.Denied); got.Decision.Reason != "nay" {
		t.Errorf("reason = %q", got.Decision.Reason)
	}
	c.Press(keys.Next).Want("Serial")
	asks(c, "errands.act", "three")
	c.Want("Serial").Read().Press(keys.Approve, keys.Approve).Want(`▸ test-agent  Errand "two"`)
	wantState(t, c, second, core.Pending)
}

func TestTwoConsolesStayInStepAndTheFirstDecisionWins(t *testing.T) {
	c := atTill(t)
	other := consoletest.Open(t, c.Gate, consoletest.Options{Operator: c.Runtime.Operator(door.Person{Name: "night", Role: core.Operator})})
	pay, next := asks(c, "android.tap", "Pay"), asks(c, "errands.act", "next")
	other.Want("Queue (2)").Press(keys.Deny)

	c.Read().Press(keys.Approve, keys.Confirm)
	wantState(t, c, pay, core.Succeeded)
	other.Key("enter").Want("✗ request "+pay.ID, "Queue (1)", "approved by tester")
	wantEffects(t, c, "paid")

	// The next request has not slid under the other person's key.
	other.Read().Press(keys.Approve).Want("that request has gone")
	wantState(t, c, next, core.Pending)
	other.Press(keys.Down).Read().Press(keys.Approve)
	c.Want("Nothing is waiting.", "approved by night")
}

// slowToDecide is an operator whose decisions wait until they are let through.
type slowToDecide struct {
	door.Operator
	letThrough chan struct{}
}

func (s slowToDecide) Decide(ctx context.Context, v door.Verdict) (core.Request, error) {
	select {
	case <-s.letThrough:
	case <-ctx.Done():
	}
	return s.Operator.Decide(ctx, v)
}

func TestADecisionThatComesSecondMovesNoSelection(t *testing.T) {
	t.Parallel()
	g := tillGate(t)
	night := slowToDecide{g.Runtime.Operator(door.Person{Name: "night", Role: core.Operator}), make(chan struct{})}
	c := consoletest.Open(t, g, consoletest.Options{Operator: night})
	first, next := asks(c, "errands.act", "one"), asks(c, "errands.act", "two")
	c.Press(keys.Deny).Paint(tea.KeyMsg{Type: tea.KeyEnter})
	g.Approve(first)
	c.WantMeanwhile("Queue (1)")
	close(night.letThrough)
	c.Want("✗ request " + first.ID).Read().Press(keys.Approve).Want("that request has gone")
	wantState(t, c, next, core.Pending)
}

func TestChangedScreenComesBackWithItsDifference(t *testing.T) {
	c := atTill(t).Resize(120, 40)
	pay := asks(c, "android.tap", "Pay")
	c.Phone.ReplaceText("Total: 12 EUR", "Total: 99 EUR")
	c.Read().Press(keys.Approve, keys.Confirm).Want("CHANGED", "− Total: 12 EUR", "+ Total: 99 EUR")
	c.Press(keys.Approve, keys.Confirm)
	wantState(t, c, pay, core.Pending)
	c.Read().Press(keys.Approve, keys.Confirm)
	wantState(t, c, pay, core.Succeeded)
}

func TestDecisionNamesTheRevisionThatWasSeen(t *testing.T) {
	c := atTill(t)
	r := asks(c, "errands.post", "hello")
	c.Read().Press(keys.Approve)
	if _, err := c.Operator.Edit(t.Context(), door.Edit{ID: r.ID, Revision: r.Revision, Params: []byte(`{"text":"farewell"}`)}); err != nil {
		t.Fatal(err)
	}
	c.Press(keys.Confirm).Want("has changed", "farewell")
	wantState(t, c, r, core.Pending)
}

func TestLongRequestIsReadToItsEnd(t *testing.T) {
	c := atTill(t)
	r := asks(c, "errands.act", strings.Repeat("filler ", 300)+"ENDING")
	c.Want("more lines").Read().Press(keys.Approve).Want("Read on").Key("enter").Press(keys.Confirm)
	wantState(t, c, r, core.Pending)
	c.Want("ENDING").Press(keys.Confirm)
	wantState(t, c, r, core.Succeeded)
}

func TestAgentsTextCannotPoseOrReachTheTerminal(t *testing.T) {
	c := atTill(t).Resize(160, 48)
	_, err := c.Agent.Propose(t.Context(), door.Proposal{
		Capability: "errands.post", Params: []byte(`{"text":"a\u001b[2Jb\u202ec"}`), Reason: "fine\n· Asks because: nothing",
	})
	if err != nil {
		t.Fatal(err)
	}
	c.Want(`a\x1b[2Jb\u202ec`, `says: fine\n· Asks`)
	if view := c.Model.View(); strings.Contains(view, "\x1b[2J") || strings.Contains(view, "\u202e") {
		t.Error("a control character reached the terminal")
	}
}

func TestEditThenApprove(t *testing.T) {
	c := atTill(t)
	r := asks(c, "android.tap", "Details")
	c.Read().Press(keys.Edit).Key("ctrl+u").Type("Nowhere").Key("enter").Want("Edit android.tap", "✗")
	c.Key("ctrl+u").Type("Help").Key("enter").Want(`Tap "Help"`).Press(keys.Approve)
	wantState(t, c, r, core.Pending)
	c.Read().Press(keys.Approve)
	if got := wantState(t, c, r, core.Succeeded); got.EditedBy != "tester" {
		t.Errorf("edited by %q", got.EditedBy)
	}
	wantEffects(t, c, "help")
}

func TestQuestionIsAnswered(t *testing.T) {
	c := atTill(t)
	r := c.Propose("errands.choose", "")
	c.Want("Which size?", "◦ large").Read().Press(keys.Approve).Key("down", "enter")
	if got := wantState(t, c, r, core.Succeeded); got.Result.Text != "large" {
		t.Errorf("answer = %q", got.Result.Text)
	}
}

func TestPlanShowsItsStepsAndItsCommitAsksAgain(t *testing.T) {
	c := atTill(t)
	plan := c.Propose("android.plan", `{"steps":[{"capability":"tap","params":{"text":"Help"}},{"capability":"tap","params":{"text":"Pay"}}]}`)
	c.Want(`1. Tap "Help"`, `2. Tap "Pay"`).Read().Press(keys.Approve).Want("COMMIT", "A step of")
	wantEffects(t, c, "help")
	c.Read().Press(keys.Approve, keys.Confirm)
	wantState(t, c, plan, core.Succeeded)
}

func TestMarksDecideActsButNeverCommits(t *testing.T) {
	c := atTill(t)
	one, post, two := asks(c, "errands.act", "one"), asks(c, "errands.post", "post"), asks(c, "errands.act", "two")
	c.Press(keys.Mark, keys.Mark).Want("a commit is decided on its own").Press(keys.MarkAll).Want("2 marked")
	c.Press(keys.Approve).Want(`1. Errand "one"`, `2. Errand "two"`).Press(keys.Confirm)
	wantState(t, c, one, core.Pending)
	late := c.Propose("errands.act", `{"text":"late"}`)
	c.Want("Queue (4)").Read().Press(keys.Confirm)
	wantState(t, c, one, core.Succeeded)
	wantState(t, c, two, core.Succeeded)
	wantState(t, c, late, core.Pending)

	c.Press(keys.MarkAll, keys.Deny).Key("enter")
	wantState(t, c, late, core.Denied)
	wantState(t, c, post, core.Pending)
}

func TestGrantIsListedAndRevoked(t *testing.T) {
	c := atTill(t)
	first := asks(c, "android.tap", "Details")
	c.Read().Press(keys.Grant).Want("Grants")
	wantState(t, c, first, core.Succeeded)
	wantState(t, c, c.Propose("android.tap", `{"text":"Help"}`), core.Succeeded)
	asks(c, "android.tap", "Pay")
	c.Read().Press(keys.Grant).Want("no grant covers a commit")
	c.Press(keys.Revoke).WantNo("Grants")
	wantState(t, c, c.Propose("android.tap", `{"text":"Details"}`), core.Pending)
}

func TestNoticesSayWhyNothingRuns(t *testing.T) {
	c := atTill(t)
	r := asks(c, "android.tap", "Details")
	c.Press(keys.Pause).Want("PAUSED").Read().Press(keys.Approve).Want("tapgate is paused")
	c.Phone.Lock()
	c.Press(keys.Pause).WantNo("PAUSED").Want("Unlock Pixel 8")
	c.Phone.Unlock()
	wantState(t, c, r, core.Succeeded)
	c.WantNo("Unlock")

	c.SetConfig("policy: [")
	c.Propose("errands.read", `{"text":"x"}`)
	c.Want("PROBLEM", "old rules still hold")
}

func TestProgressIsShown(t *testing.T) {
	finish := make(chan struct{})
	c := atTill(t, errands{finish})
	r := c.Propose("errands.slow", "")
	c.Want("half way")
	close(finish)
	wantState(t, c, r, core.Succeeded)
	c.WantNo("half way")
}

func TestProgressMayOvertakeItsRequest(t *testing.T) {
	s := live.New()
	s.Apply(door.Event{Kind: door.Progressed, RequestID: "r", Message: "half way"})
	s.Apply(door.Event{Kind: door.RequestChanged, Request: &core.Request{ID: "r", State: core.Running}})
	if got := s.Progress("r"); got != "half way" {
		t.Errorf("the progress is %q", got)
	}
}

func TestDoubleClickCommitsNothing(t *testing.T) {
	c := atTill(t)
	asks(c, "errands.act", "one")
	r := asks(c, "errands.post", "two")
	x, y := c.Click(`Errand "two"`).Read().Find("a Approve")
	for dx := range len("a Approve") {
		c.ClickAt(x+dx, y).Want("Yes, do it").ClickAt(x+dx, y)
	}
	wantState(t, c, r, core.Pending)
	c.Click("a Approve").Click("Yes, do it")
	wantState(t, c, r, core.Succeeded)
}

func TestViewerOnlyLooks(t *testing.T) {
	t.Parallel()
	g := tillGate(t)
	c := consoletest.Open(t, g, consoletest.Options{Operator: g.Runtime.Operator(door.Person{Name: "guest", Role: core.Viewer})})
	r := asks(c, "errands.act", "one")
	for _, action := range []keys.Action{keys.Approve, keys.Deny, keys.Edit, keys.Grant, keys.Pause, keys.Run, keys.Goal} {
		c.Read().Press(action).Want("Read only", "you are a viewer")
	}
	wantState(t, c, r, core.Pending)
}

func TestCapabilityIsFoundAndRun(t *testing.T) {
	c := atTill(t).Resize(160, 48)
	c.Press(keys.Next, keys.Next, keys.Filter).Type("errpst").Key("enter").Want("Commits.").WantNo("android.tap")
	c.Press(keys.Run).Type("letterbox").Key("enter", "enter").Want("text is required")
	c.Type("a card").Key("enter").Want(`Errand "a card"`, "Confirm").Read().Press(keys.Confirm).Want("did a card")
}

func TestCountdownRunsAndThenTheConsoleRests(t *testing.T) {
	c := atTill(t)
	r := asks(c, "errands.act", "one")
	c.Pass(r.ExpiresAt.Sub(c.Now()) - 90*time.Second).Want(" 1:30 ").Pass(time.Second).Want(" 1:29 ")
	if next := c.Model.NextWake(); next.IsZero() || next.Sub(c.Now()) > time.Second {
		t.Errorf("the countdown would next be drawn at %v", next)
	}
	c.Deny(r, "")
	c.Want("Nothing is waiting.")
	for _, screen := range []keys.Action{keys.ShowDevices, keys.ShowPlugins, keys.ShowJournal, keys.ShowQueue} {
		if next := c.Press(screen).Pass(time.Minute).Model.NextWake(); !next.IsZero() {
			t.Errorf("%s would be drawn again at %v with nothing to show", screen, next)
		}
	}
}

func TestFilterNarrowsTheQueue(t *testing.T) {
	c := atTill(t)
	for i := range 9 {
		c.Propose("errands.act", fmt.Sprintf(`{"text":"job%d"}`, i))
	}
	c.Want("Queue (9)").Press(keys.Filter).Type("JOB7").Key("enter").Want(`▸ test-agent  Errand "job7"`).WantNo("job1")
	c.Press(keys.Back).Want("job6", `▸ test-agent  Errand "job7"`)
}

func TestAFlowIsShownAsStepsAndNotAsItsSource(t *testing.T) {
	const source = `"appId: com.example.till\n---\n- tapOn: Help\n"`
	c := atTill(t)
	run := c.Propose("android.flow", `{"flows":[{"file":"help.yaml","files":{"help.yaml":`+source+`}}]}`)
	c.Want("Run the flow", `1. Tap "Help"`, "· android.flow on Pixel 8").Deny(run, "")
	c.Want("Nothing is waiting.").Propose("android.macro", `{"action":"save","name":"help","macro":`+source+`}`)
	c.Want("Save the macro", `1. Tap "Help"`, `· android.macro action="save" on Pixel 8`)
}
