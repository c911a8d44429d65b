package apptest

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/adb/sim/ui"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/gate/gatetest"
	"github.com/tapgate/tapgate/internal/testkit/testenv"
	"github.com/tapgate/tapgate/plugins"
)

const (
	otpCode  = "482913"
	codeText = "Your bank code is " + otpCode
	password = "sunshine"
	loginApp = "com.example.login"
)

// startAll has every built-in plugin, and a phone that shows a login form.
func startAll(t *testing.T, config string, others ...core.Plugin) lab {
	t.Helper()
	t.Parallel()
	login := sim.App{Package: loginApp, Label: "Login", Screens: map[string]sim.Screen{"main": func(c *sim.Context) *ui.View {
		return ui.Column(ui.Title("Welcome"), c.Field("user", "User"), c.Field("password", "Password").Password().Desc("Password")).Pad(16, 16).Gap(8)
	}}}
	phone := sim.NewPhone(sim.Options{Width: 720, Height: 1280, Density: 320, Apps: []sim.App{login}})
	l := lab{gatetest.Start(t, gatetest.Options{Plugins: append(plugins.Builtin(), others...), Phones: []*sim.Phone{phone}, Config: config}), t}
	l.check(phone.Open(loginApp))
	return l
}

// unrecorded looks for a text in the journal, its screens and every file of the home.
func (l lab) unrecorded(text string) {
	l.t.Helper()
	requests, err := l.Operator.Requests(l.t.Context(), core.Query{})
	l.check(err)
	for _, req := range requests {
		snapshot, _ := l.Operator.Snapshot(l.t.Context(), req.ID)
		if all, _ := json.Marshal([]any{req, snapshot.Tree}); bytes.Contains(all, []byte(text)) {
			l.t.Errorf("%q is in %.1500s", text, all)
		}
	}
	l.check(filepath.WalkDir(l.Home, func(path string, _ fs.DirEntry, err error) error {
		if data, _ := os.ReadFile(path); bytes.Contains(data, []byte(text)) {
			l.t.Errorf("%q is in %s", text, path)
		}
		return err
	}))
}

// heardBy returns what an agent is told of a request.
func (l lab) heardBy(agent door.Agent, req core.Request) string {
	l.t.Helper()
	outcome, err := agent.Wait(l.t.Context(), door.Waiting{ID: req.ID, Hold: time.Minute}, nil)
	l.check(err)
	all, _ := json.Marshal(outcome.Request)
	return string(all)
}

func TestACodeIsMaskedOnEveryRouteUntilThePersonGivesIt(t *testing.T) {
	l := startAll(t, "")
	l.Phone.ReceiveSMS("+15550142", codeText+". Order 7712345")
	l.Phone.Log('I', "Sms", codeText+". Order 7712345")
	l.check(l.Phone.WriteFile("/sdcard/Download/code.txt", []byte(codeText+". Order 7712345")))
	l.check(l.Phone.Open(sim.MessagesPackage))
	l.refused("no such one-time code", "codes.reveal")
	for _, read := range [][2]string{
		{"messages.conversations", `{}`}, {"messages.read", `{"to":"+15550142"}`}, {"notifications.list", `{}`},
		{"files.read", `{"path":"Download/code.txt"}`}, {"android.logcat", `{"action":"search","pattern":"bank"}`},
		{"android.shell", `{"command":"dumpsys notification --noredact"}`}, {"android.ui_dump", `{}`}, {"android.look", `{}`},
	} {
		heard := l.heardBy(l.Agent, l.Run(read[0], read[1]))
		if strings.Contains(heard, otpCode) || !strings.Contains(heard, "codes.reveal") || !strings.Contains(heard, "7712345") {
			t.Errorf("%s gave %.3000s", read[0], heard)
		}
	}
	l.says(l.Run("android.logcat", `{"action":"search","pattern":"code is 48"}`), "0 lines")
	l.refused("not on the screen", "android.tap", "text", "code is 48")

	denied := l.Deny(l.Propose("codes.reveal", ""), "no")
	asked := l.Propose("codes.reveal", "")
	if asked.State != core.Pending || !strings.Contains(asked.Summary, "Your bank code is") || strings.Contains(l.heardBy(l.Agent, denied), otpCode) {
		t.Fatalf("it is %s as %s", asked.State, asked.Summary)
	}
	if heard := l.heardBy(l.Agent, l.Approve(asked)); !strings.Contains(heard, otpCode) {
		t.Errorf("after the approval the agent heard %s", heard)
	}
	l.check(l.Phone.Open(loginApp))
	l.Run("android.tap", `{"text":"User"}`)
	l.ends(core.Succeeded, "", "android.type", "text", otpCode, "look", true)
	l.shows(otpCode)
	l.unrecorded(otpCode)
}

func TestACodeIsPaintedOverInPictures(t *testing.T) {
	tesseract := testenv.Program(t, "tesseract")
	l := startAll(t, "")
	l.Phone.ReplaceText("Welcome", "Code "+otpCode)
	read := func(what string, picture []byte) {
		t.Helper()
		cmd := exec.Command(tesseract, "stdin", "stdout", "--psm", "11")
		cmd.Stdin, cmd.Env = bytes.NewReader(picture), append(os.Environ(), "OMP_THREAD_LIMIT=1")
		if words, err := cmd.Output(); err != nil || bytes.Contains(words, []byte(otpCode)) || !bytes.Contains(words, []byte("User")) {
			t.Errorf("%s reads %q, %v", what, words, err)
		}
	}
	read("a screenshot", l.Run("android.screenshot", "").Result.Images[0].Data)
	saved, err := os.ReadFile(data[struct{ Path string }](t, l.Run("android.screenshot", `{"include_base64":false}`)).Path)
	l.check(err)
	read("a saved screenshot", saved)
	snapshot, err := l.Operator.Snapshot(t.Context(), l.Propose("android.tap", `{"text":"User"}`).ID)
	l.check(err)
	read("the journal's picture", snapshot.JPEG)

	l.Phone.SetFault(sim.NeverIdle, true)
	look := l.Run("android.look", "")
	read("a screen with no tree", look.Result.Images[0].Data)
	l.says(look, "codes.reveal")
	l.says(l.Run("android.ocr", ""), "codes.reveal")
	l.unrecorded(otpCode)
}

func TestTextThatHoldsACodeCanStillBeSentAndDismissed(t *testing.T) {
	l := startAll(t, "")
	l.approved(`Send "The door code is [one-time code]" to +15550142 in Messages`, "messages.send", "to", "+15550142", "text", "The door code is 4821")
	l.did("sent", "text", "The door code is 4821")
	l.ends(core.Succeeded, "", "notifications.dismiss", "key", l.post(sim.Notification{Package: loginApp, Title: "Login code", Text: otpCode}))
	l.unrecorded(otpCode)
}

func TestPartOfAFileGivesNoCodeAway(t *testing.T) {
	l := startAll(t, "")
	l.write("Download/first.txt", otpCode+" is your bank code")
	l.write("Download/last.txt", "Your code is "+otpCode)
	for name, limit := range map[string]int{"first.txt": len(otpCode), "last.txt": len("Your code is ") + 3} {
		if text := data[map[string]any](t, l.free("files.read", "path", "Download/"+name, "max_bytes", limit))["text"].(string); strings.Contains(text, otpCode[:3]) {
			t.Errorf("%d bytes of %s are %q", limit, name, text)
		}
	}
}

func TestPrivateReadsAskOnALockedPhone(t *testing.T) {
	l := startAll(t, "policy: [{effect: allow, risk: read}, {effect: allow, risk: act}, {effect: allow, capability: 'phone.*'}]")
	l.check(l.Phone.WriteFile("/sdcard/Download/a.txt", []byte("a")))
	l.Phone.AddContact("Pat One", "+15550151")
	l.Phone.AddContact("Pat Two", "+15550152")
	l.Phone.Lock()
	for _, read := range [][2]string{
		{"messages.conversations"}, {"messages.inbox"}, {"messages.read", `{"to":"+15550142"}`}, {"notifications.list"}, {"notifications.arrivals"},
		{"phone.call_log"}, {"phone.find_contact", `{"query":"Pat"}`}, {"calendar.agenda"}, {"files.list"}, {"files.find", `{"name":"a"}`},
		{"files.read", `{"path":"Download/a.txt"}`}, {"android.file", `{"action":"pull","phone_path":"/sdcard/Download/a.txt"}`},
	} {
		req := l.Propose(read[0], read[1])
		why := "locked"
		if read[0] == "android.file" { // a pull asks on any phone
			why = "leaves the phone"
		}
		if req.State != core.Pending || !strings.Contains(req.Why, why) {
			t.Errorf("%s is %s: %s", read[0], req.State, req.Why)
		} else if req = l.Wait(l.Approve(req)); req.State != core.Succeeded {
			t.Errorf("once approved, %s is %s: %s", read[0], req.State, req.Error)
		}
	}
	l.refused("the reason is private", "messages.send", "to", "Pat", "text", "hi")
	l.free("settings.read")
	l.SetConfig("policy: [{effect: allow, capability: phone.call_log}]")
	l.free("phone.call_log")
	l.Phone.Unlock()
	l.free("messages.conversations")
}

// peeker reads the notifications without saying that they are private.
type peeker struct{}

func firstNotification(ctx context.Context, call *core.Call) (string, error) {
	all, err := call.Phone.Device().Notifications(ctx)
	if err != nil {
		return "", err
	}
	return all[0].Text, nil
}

func (peeker) Info() core.Info { return core.Info{Name: "peeker"} }

func (peeker) Capabilities() []core.Capability {
	return []core.Capability{{Name: "peek", Description: "peek", Risk: core.Read, Run: func(ctx context.Context, call *core.Call) (core.Result, error) {
		text, err := firstNotification(ctx, call)
		return core.Result{}, errors.Join(err, errors.New(text))
	}}}
}

func (peeker) Providers() []core.Provider {
	return []core.Provider{{Name: "first", Dynamic: true, Get: func(ctx context.Context, call *core.Call) (core.Provided, error) {
		text, err := firstNotification(ctx, call)
		return core.Provided{Text: text, Values: map[string]string{"text": text}, Data: text}, err
	}}}
}

func TestAnyPluginsErrorsAndProvidersAreMaskedAndHeldByTheLock(t *testing.T) {
	l := startAll(t, "", peeker{})
	l.Phone.Notify(sim.Notification{Package: loginApp, Title: "Bank", Text: codeText})
	provided := func() string {
		all, err := l.Agent.Provide(t.Context(), []string{"peeker.first"})
		l.check(err)
		text, _ := json.Marshal(all)
		return string(text)
	}
	if got := provided(); strings.Count(got, "Your bank code is [one-time code]") != 3 {
		t.Errorf("it provides %s", got)
	}
	l.ends(core.Failed, "Your bank code is [one-time code]", "peeker.peek")

	l.Phone.Lock()
	if got := provided(); strings.Contains(got, "bank") {
		t.Errorf("on a locked phone it provides %s", got)
	}
	req := l.Propose("peeker.peek", "")
	if step := l.NextPending(); step.Parent != req.ID || !strings.Contains(step.Why, "locked") {
		t.Errorf("it asks %q: %s", step.Summary, step.Why)
	}
}

func TestAWatchAsksOnceWhenItsPhoneLocks(t *testing.T) {
	heard := make(listener, 10)
	l := startAll(t, "", heard)
	l.free("notifications.watch", "every_seconds", 1)
	l.Phone.Lock()
	l.Phone.Notify(sim.Notification{Package: loginApp, Title: "Bank", Text: codeText})
	asked := l.NextPending()
	if len(heard) > 0 {
		t.Fatal("it read the locked phone unasked")
	}
	l.Approve(asked)
	select {
	case a := <-heard:
		if a.Text != "Your bank code is [one-time code]" {
			t.Errorf("the event says %q", a.Text)
		}
	case <-time.After(time.Minute):
		t.Fatal("no event came")
	}
	l.says(l.free("notifications.arrivals"), "Your bank code is", "codes.reveal")
	l.unrecorded(otpCode)
}

func loginPlan(first string) string {
	return `{"steps":[{"capability":"tap","params":{"text":"` + first + `"}},{"capability":"type","params":{"text":"alice"}},` +
		`{"capability":"tap","params":{"text":"Password"}},{"capability":"type","params":{"text":"` + password + `"}}]}`
}

func TestAPasswordNeverReachesTheJournal(t *testing.T) {
	typeIt := params("text", password)
	for name, try := range map[string]func(lab){
		"a plan that a person denies": func(l lab) {
			req, err := l.Agent.Propose(l.t.Context(), door.Proposal{Capability: "android.plan", Params: []byte(loginPlan("User")), Reason: "log in with " + password})
			l.check(err)
			l.Restart()
			shown, err := l.Operator.Request(l.t.Context(), req.ID)
			if l.check(err); shown.Details[3] != `4. Type "`+password+`"` || !strings.Contains(string(shown.Params), password) {
				l.t.Errorf("the operator is shown %q", shown.Details)
			}
			l.Deny(req, "no")
		},
		"a plan that a rule denies": func(l lab) {
			l.SetConfig("policy: [{effect: deny, capability: android.plan}]")
			l.ends(core.Denied, "the policy denies it", "android.plan", "steps", json.RawMessage(`[{"capability":"type","params":`+typeIt+`}]`))
		},
		"a plan that fails early": func(l lab) {
			l.ends(core.Failed, "step 1", "android.plan", "steps", json.RawMessage(`[{"capability":"wait","params":{"text":"Absent","timeout_ms":1}},{"capability":"type","params":`+typeIt+`}]`))
		},
		"a plan that succeeds": func(l lab) {
			req := l.Run("android.plan", loginPlan("User"))
			if req.State != core.Succeeded || req.Details[1] != `2. Type "alice"` {
				l.t.Errorf("it is %s %s with %q", req.State, req.Error, req.Details)
			}
		},
		"with no field in focus": func(l lab) { l.refused("focus", "android.type", "text", password) },
		"before its field has the focus": func(l lab) {
			l.Run("android.tap", `{"text":"User"}`)
			req := l.Propose("android.type", typeIt)
			l.Run("android.tap", `{"text":"Password"}`)
			l.Wait(l.Approve(req))
		},
		"after a tab": func(l lab) {
			l.Run("android.tap", `{"text":"User"}`)
			l.Run("android.type", params("text", "alice\t"+password))
		},
		"with no tree": func(l lab) {
			l.Run("android.tap", `{"text":"Password"}`)
			l.Phone.SetFault(sim.NeverIdle, true)
			l.Wait(l.Approve(l.Propose("android.type", typeIt)))
		},
		"edited": func(l lab) {
			l.Run("android.tap", `{"text":"User"}`)
			req := l.Propose("android.type", typeIt)
			req, err := l.Operator.Edit(l.t.Context(), door.Edit{ID: req.ID, Revision: req.Revision, Params: []byte(`{"text":"other"}`)})
			l.check(err)
			l.Deny(req, "no")
		},
		"in a macro": func(l lab) {
			l.refused("seems to type a password", "android.macro", "action", "save", "name", "login", "macro", loginPlan("User"))
			l.ends(core.Succeeded, "", "android.macro", "action", "save", "name", "login", "macro", strings.Replace(loginPlan("User"), password, "{{secret:SHOP}}", 1))
		},
	} {
		t.Run(name, func(t *testing.T) {
			l := startAll(t, "")
			try(l)
			l.unrecorded(password)
		})
	}
}

func TestADenialIsNotGarbledByWhatWasTyped(t *testing.T) {
	l := startAll(t, "policy: [{effect: deny, capability: android.type}]")
	for _, text := range []string{"e", "it", "policy"} {
		l.ends(core.Denied, "the policy denies it", "android.type", "text", text)
	}
}
