package gate_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
)

const password = "hunter2-x9"

func (l lab) wantPasswordTyped() {
	l.t.Helper()
	l.want(l.Run("lab.tap", `{"text":"Sign in"}`), core.Succeeded, "")
	if effects := l.Phone.Effects(); len(effects) != 1 || effects[0].Fields["password"] != password {
		l.t.Errorf("the shop received %v", effects)
	}
}

// wantUnrecorded looks for a value in every request and saved screen.
func (l lab) wantUnrecorded(value string) {
	l.t.Helper()
	requests, err := l.Operator.Requests(l.t.Context(), core.Query{})
	l.must(err)
	for _, req := range requests {
		snapshot, _ := l.Operator.Snapshot(l.t.Context(), req.ID)
		if shown, _ := json.Marshal([]any{req, snapshot.Tree}); bytes.Contains(shown, []byte(value)) {
			l.t.Errorf("the secret is in %s", shown)
		}
	}
}

// wantNowhere also looks in every file of the home.
func (l lab) wantNowhere(value string) {
	l.t.Helper()
	l.wantUnrecorded(value)
	l.must(filepath.WalkDir(l.Home, func(path string, entry fs.DirEntry, err error) error {
		if entry.Name() == "secrets" {
			return fs.SkipDir
		}
		if data, _ := os.ReadFile(path); bytes.Contains(data, []byte(value)) {
			l.t.Errorf("the secret is in %s", path)
		}
		return err
	}))
}

func TestAStoredSecret(t *testing.T) {
	l := start(t, allowAct[:len(allowAct)-1]+", {effect: allow, risk: commit, capability: lab.type}]")
	l.must(os.MkdirAll(filepath.Join(l.Home, "secrets"), 0o700))
	l.must(os.WriteFile(filepath.Join(l.Home, "secrets", "SHOP"), []byte(password+"\n"), 0o600))
	const typeIt = `{"text":"{{secret:SHOP}}"}`

	l.Run("lab.tap", `{"text":"Note"}`)
	if err := l.Refusal("lab.type", typeIt); !strings.Contains(err.Error(), "only into a password field") {
		t.Errorf("into a plain field: %v", err)
	}
	l.Run("lab.tap", `{"text":"Password"}`)
	for _, text := range []string{`\t{{secret:SHOP}}`, `\n{{secret:SHOP}}`, `\r{{secret:SHOP}}`, `{{secret:OTHER}}`, `{{ secret:SHOP }}`, `{{Secret:SHOP}}`} {
		_ = l.Refusal("lab.type", `{"text":"`+text+`"}`)
	}
	l.want(l.Approve(l.want(l.Propose("lab.type", typeIt), core.Pending, "")), core.Succeeded, "")
	l.wantPasswordTyped()

	l.Run("lab.tap", `{"text":"Reveal"}`)
	l.Restart()
	var pictured bool
	if l.must(l.Run("lab.look", "").Result.Decode(&pictured)); pictured {
		t.Error("a picture of the revealed secret was given")
	}
	l.wantNowhere(password)
}

func TestTextForAPasswordFieldIsRedactedYetSurvivesARestart(t *testing.T) {
	l := start(t, "")
	l.Run("lab.tap", `{"text":"Password"}`)
	req := l.Propose("lab.type", `{"text":"`+password+`"}`)
	l.wantNowhere(password)
	l.Restart()
	l.want(l.Approve(req), core.Succeeded, "")
	l.wantPasswordTyped()
	l.wantNowhere(password)
}

func TestAPasswordLeavesTheRequestThatItWasAStepOf(t *testing.T) {
	for name, typeIt := range map[string]func(context.Context, *core.Call, string) error{
		"a step": func(ctx context.Context, call *core.Call, _ string) error {
			_, err := call.Step(ctx, "lab.type", call.Params)
			return err
		},
		"an input": func(ctx context.Context, call *core.Call, text string) error {
			return call.Phone.Do(ctx, core.Type(text))
		},
	} {
		t.Run(name, func(t *testing.T) {
			l := start(t, allowAct, core.Capability{
				Name: "enter", Parameters: core.SchemaOf[aimParams](),
				Prepare: func(context.Context, *core.Call) (core.Intent, error) {
					return core.Intent{Details: []string{"Type " + password}}, nil
				},
				Run: core.WithParams(func(ctx context.Context, call *core.Call, p aimParams) (core.Result, error) {
					return core.Result{Text: p.Text}, typeIt(ctx, call, p.Text)
				}),
			})
			l.Run("lab.tap", `{"text":"Password"}`)
			l.want(l.Run("shop.enter", `{"text":"`+password+`"}`), core.Succeeded, "")
			l.wantPasswordTyped()
			l.wantUnrecorded(password)
		})
	}
}

func TestSecretParametersAreRedacted(t *testing.T) {
	l := start(t, "", core.Capability{
		Name: "pin", RequiresApproval: true, Secret: []string{"text"}, Parameters: core.SchemaOf[aimParams](),
		Run: core.WithParams(func(_ context.Context, _ *core.Call, p aimParams) (core.Result, error) {
			return core.Result{Text: "Pin set to " + p.Text, Data: p}, core.Errorf(core.Invalid, "%q did not match", p.Text)
		}),
	})
	l.want(l.Run("shop.pin", `{"text":"`+password+`"}`), core.Failed, "did not match")
	l.wantNowhere(password)
}

func TestMaskedTextStillTellsARetryFromAnotherRequest(t *testing.T) {
	l := start(t, "")
	l.Run("lab.tap", `{"text":"Note"}`)
	propose := func(params string) error {
		_, err := l.Agent.Propose(t.Context(), door.Proposal{Capability: "lab.type", Params: []byte(params), IdempotencyKey: "k"})
		return err
	}
	l.must(propose(`{"text":"one"}`))
	l.must(propose(`{"text":"one"}`))
	if err := propose(`{"text":"two"}`); !errors.Is(err, core.Conflict) {
		t.Errorf("other text under the same key: %v", err)
	}
}

func TestRepeatingTypedTextThatWasCutOffIsWarnedOf(t *testing.T) {
	l := start(t, "", core.Capability{
		Name: "say", RequiresApproval: true, Parameters: core.SchemaOf[aimParams](),
		Prepare: func(context.Context, *core.Call) (core.Intent, error) {
			return core.Intent{Input: new(core.Type("hello"))}, nil
		},
		Run: func(context.Context, *core.Call) (core.Result, error) { return core.Result{}, core.ErrUnknown },
	})
	l.Run("lab.tap", `{"text":"Note"}`)
	l.want(l.Run("shop.say", ""), core.Unknown, "")
	if warnings := l.Propose("shop.say", "").Warnings; !strings.Contains(strings.Join(warnings, " "), "the same request") {
		t.Errorf("the warnings are %q", warnings)
	}
}

func TestEveryLineBreakIsShownAsEnter(t *testing.T) {
	l := start(t, "")
	l.Run("lab.tap", `{"text":"Note"}`)
	const want = `Type "a", then press Enter, then type "b", then press Enter in Shop`
	if req := l.Propose("lab.type", `{"text":"a\rb\r\n"}`); req.Summary != want {
		t.Errorf("it is shown as: %s", req.Summary)
	}
}
