package gate_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/adb/sim/ui"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/gate/gatetest"
	"github.com/tapgate/tapgate/core/store"
	"github.com/tapgate/tapgate/internal/store/sqlite"
)

const (
	chatApp = "com.example.chat"
	send    = `{"text":"Send"}`
)

// chat sends a draft and an amount to whoever its title names.
func chat() sim.App {
	return sim.App{
		Package: chatApp, Label: "Chat", Activity: ".Main",
		Screens: map[string]sim.Screen{"main": func(c *sim.Context) *ui.View {
			saved := c.Saved()
			plan := func(name string) *ui.View { return ui.Text(name).Selected(saved["plan"] == name) }
			return ui.Column(
				ui.Bar(c.Back, ui.Column(ui.Title(saved["to"]).ID("header"), ui.Note(saved["status"]).ID("status"))),
				ui.List(ui.Text(saved["amount"]).ID("line"), plan("Monthly"), plan("Yearly")).Grow(),
				ui.Row(c.Field("draft", "Message").Grow(), ui.Button("Send", func() {
					c.Effect("sent", "to", saved["to"], "amount", saved["amount"], "draft", c.Get("draft"))
				})),
			)
		}},
	}
}

type payParams struct {
	To   string `json:"to"`
	Code string `json:"code,omitempty"`
}

// chatPlugin opens a chat, or pays someone by a command whose parameters the phone records.
func chatPlugin(phone *sim.Phone) core.Plugin {
	return plugin{core.Info{Name: "chat", DisplayName: "Chat", TargetApps: []string{chatApp}}, []core.Capability{{
		Name: "open", Description: "open", Parameters: core.SchemaOf[payParams](),
		Run: core.WithParams(func(ctx context.Context, call *core.Call, p payParams) (core.Result, error) {
			err := phone.Inside(chatApp, func(c *sim.Context) { c.Saved()["to"] = p.To })
			return core.Result{}, errors.Join(err, call.Phone.Do(ctx, core.Launch(chatApp)))
		}),
	}, {
		Name: "pay", Description: "pay", RequiresApproval: true, Secret: []string{"code"}, Parameters: core.SchemaOf[payParams](),
		Run: core.WithParams(func(ctx context.Context, call *core.Call, p payParams) (core.Result, error) {
			return core.Result{}, call.Phone.Commit(ctx, "Pay", func(context.Context) error {
				return phone.Inside(chatApp, func(c *sim.Context) { c.Effect("paid", "to", p.To, "code", p.Code) })
			})
		}),
	}}}
}

// faultyStore is SQLite whose writes of requests can be made to fail.
type faultyStore struct {
	// refusals is how many of the next writes fail, and lostAnswers how many are made but seem to fail.
	refusals, lostAnswers atomic.Int32
}

func (*faultyStore) Info() core.Info                 { return core.Info{Name: "faulty"} }
func (*faultyStore) Capabilities() []core.Capability { return nil }

func (f *faultyStore) Storage() ([]string, store.Factory) {
	return []string{"faulty"}, func(ctx context.Context, location, runtime string) (store.Store, error) {
		s, err := sqlite.Open(ctx, strings.TrimPrefix(location, "faulty://"), runtime)
		return failing{s, f}, err
	}
}

type failing struct {
	store.Store
	faults *faultyStore
}

func (s failing) Save(ctx context.Context, c store.Change) error {
	take := func(left *atomic.Int32) bool {
		n := left.Load()
		return n > 0 && left.CompareAndSwap(n, n-1)
	}
	if take(&s.faults.refusals) {
		return errors.New("disk full")
	}
	err := s.Store.Save(ctx, c)
	if err == nil && take(&s.faults.lostAnswers) {
		return errors.New("connection reset")
	}
	return err
}

// chatLab is a runtime whose phone shows Alice's chat.
type chatLab struct {
	lab
	faults *faultyStore
}

func startChat(t *testing.T, config string) chatLab {
	t.Helper()
	t.Parallel()
	phone, faults := sim.NewPhone(sim.Options{Width: 360, Height: 800, Density: 160}), &faultyStore{}
	phone.Install(chat())
	config = fmt.Sprintf("store: %q\n%s", "faulty://"+filepath.Join(t.TempDir(), "store.db"), config)
	g := gatetest.Start(t, gatetest.Options{Config: config, Phones: []*sim.Phone{phone}, Plugins: []core.Plugin{tools(), chatPlugin(phone), faults}})
	l := chatLab{lab{g, t}, faults}
	l.must(phone.Open(chatApp))
	l.show("to", "Alice", "status", "online", "amount", "€25", "plan", "Monthly")
	return l
}

// show changes what the chat shows, as the app itself or a finger would.
func (l chatLab) show(pairs ...string) {
	l.must(l.Phone.Inside(chatApp, func(c *sim.Context) {
		for pair := range slices.Chunk(pairs, 2) {
			c.Saved()[pair[0]] = pair[1]
		}
	}))
}

// approveAndSee approves a request, and returns it once it has ended or asks again.
func (l lab) approveAndSee(req core.Request) core.Request {
	l.t.Helper()
	l.Approve(req)
	return l.Until(func(r core.Request) bool { return r.ID == req.ID && (r.Revision > req.Revision || r.State.Settled()) }, req)
}

func TestWhatASecondApprovalCovers(t *testing.T) {
	for name, tt := range map[string]struct {
		first, second []string
		want          core.State
	}{
		"a status that goes on changing": {[]string{"status", "typing…"}, []string{"status", "online"}, core.Succeeded},
		"an amount that changes again":   {[]string{"amount", "€26"}, []string{"amount", "€2,600"}, core.Pending},
		"another chat behind a status":   {[]string{"status", "typing…"}, []string{"to", "Landlord"}, core.Pending},
		"a name that changes again":      {[]string{"to", "Bob"}, []string{"to", "Landlord"}, core.Pending},
		"a selection that moves again":   {[]string{"plan", "Yearly"}, []string{"plan", "Monthly"}, core.Pending},
	} {
		t.Run(name, func(t *testing.T) {
			l := startChat(t, "")
			req := l.Propose("lab.tap", send)
			l.show(tt.first...)
			req = l.want(l.approveAndSee(req), core.Pending, "")
			l.show(tt.second...)
			if req = l.want(l.approveAndSee(req), tt.want, ""); tt.want == core.Pending {
				l.wantNoInput()
				l.want(l.approveAndSee(req), core.Succeeded, "")
			}
			l.wantEffects("sent")
		})
	}
}

func TestATapWithNoTreeIsRecheckedByItsPicture(t *testing.T) {
	for name, tt := range map[string]struct {
		meanwhile func(chatLab)
		want      core.State
	}{
		"nothing changes":    {func(chatLab) {}, core.Succeeded},
		"a restart":          {func(l chatLab) { l.Restart() }, core.Succeeded},
		"another chat opens": {func(l chatLab) { l.show("to", "Landlord") }, core.Pending},
		"one digit changes":  {func(l chatLab) { l.show("amount", "€26") }, core.Pending},
		"the target changes": {func(l chatLab) { l.Phone.ReplaceText("Send", "Wipe") }, core.Stale},
		"the window hides":   {func(l chatLab) { l.Phone.SetFault(sim.SecureWindow, true) }, core.Pending},
		"a tree shows another chat": {func(l chatLab) {
			l.show("to", "Landlord")
			l.Phone.SetFault(sim.NeverIdle, false)
		}, core.Pending},
	} {
		t.Run(name, func(t *testing.T) {
			l := startChat(t, "")
			at := l.Deny(l.Propose("lab.tap", send), "").Target.Point
			l.Phone.SetFault(sim.NeverIdle, true)
			l.show("status", "away")
			req := l.want(l.Propose("lab.tap", fmt.Sprintf(`{"x":%d,"y":%d}`, at.X, at.Y)), core.Pending, "")
			tt.meanwhile(l)
			if req = l.want(l.approveAndSee(req), tt.want, ""); tt.want != core.Succeeded {
				l.wantNoInput()
			}
			if tt.want == core.Pending {
				l.want(l.approveAndSee(req), core.Succeeded, "")
			}
		})
	}
}

func TestAnInputFromAScreenThatSomeoneElseChangedIsStale(t *testing.T) {
	const field = `{"text":"Message"}`
	for _, restart := range []bool{false, true} {
		t.Run(fmt.Sprint("restart ", restart), func(t *testing.T) {
			l := startChat(t, allowAct+noTurns)
			l.want(l.Propose("chat.open", `{"to":"Alice"}`), core.Succeeded, "")
			l.want(l.proposeAs(l.agent("other", "1"), "chat.open", `{"to":"Boss"}`), core.Succeeded, "")
			if l.Phone.Forget(); restart {
				l.Restart()
			}
			l.want(l.Propose("lab.tap", field), core.Stale, "other has used the phone")
			l.want(l.Propose("lab.type", `{"text":"hi"}`), core.Stale, "look again")
			l.wantNoInput()
			l.Run("lab.look", "")
			l.want(l.Propose("lab.tap", field), core.Succeeded, "")
		})
	}
}

func TestAnotherAgentThatChangedNothingSpoilsNothing(t *testing.T) {
	l := startChat(t, allowAct+noTurns)
	l.Run("lab.look", "")
	l.want(l.proposeAs(l.agent("other", "1"), "chat.open", `{"to":"Alice"}`), core.Succeeded, "")
	l.want(l.Propose("lab.tap", `{"text":"Message"}`), core.Succeeded, "")
}

func TestAnotherAgentsTapThatChangedNothingSpoilsNoScreenThatWasMade(t *testing.T) {
	l := start(t, allowAct+noTurns)
	for _, agent := range []door.Agent{l.Agent, l.agent("other", "1"), l.Agent} {
		l.want(l.proposeAs(agent, "lab.tap", details), core.Succeeded, "")
	}
}

func TestAChatOpenedByHandIsNotTypedInto(t *testing.T) {
	l := startChat(t, allowAct)
	l.Run("lab.look", "")
	l.show("to", "Boss")
	l.want(l.Propose("lab.tap", `{"text":"Message"}`), core.Stale, `no longer "Alice"`)
}

func TestAWaitingRequestSaysThatItWasSpoiled(t *testing.T) {
	l := startChat(t, noTurns)
	waiting := []core.Request{l.Propose("lab.tap", send), l.Propose("lab.tap", `{"text":"Message"}`)}
	launch := l.Propose("lab.launch", `{"text":"`+settings+`"}`)
	l.want(l.proposeAs(l.agent("other", "1"), "chat.open", `{"to":"Boss"}`), core.Succeeded, "")
	warned := func(req core.Request) bool {
		req, err := l.Operator.Request(t.Context(), req.ID)
		l.must(err)
		return strings.Contains(strings.Join(req.Warnings, ""), "Another input")
	}
	for _, req := range waiting {
		if !warned(req) {
			t.Errorf("%s does not say so", req.Summary)
		}
		l.want(l.Approve(req), core.Stale, "other has used the phone")
	}
	if l.wantEffects(); warned(launch) {
		t.Error("a launch, which needs no screen, is said to be spoiled")
	}
}

func TestAScreenIsKeptOnlyIfTheRequestIsAboutIt(t *testing.T) {
	l := startChat(t, "")
	for _, req := range []core.Request{l.Propose("chat.pay", `{"to":"Sam"}`), l.Propose("lab.launch", `{"text":"`+settings+`"}`)} {
		if _, err := l.Operator.Snapshot(t.Context(), req.ID); !errors.Is(err, core.NotFound) {
			t.Errorf("%s is shown beside Alice's chat (%v)", req.Summary, err)
		}
	}
	if req := l.Propose("lab.tap", send); req.Summary != `Tap "Send" in Chat, in the chat "Alice"` {
		t.Errorf("the summary is: %s", req.Summary)
	}
}

func TestAnEditThatIsNotWrittenChangesNothing(t *testing.T) {
	l := startChat(t, "")
	req := l.Propose("chat.pay", `{"to":"alice","code":"first-code"}`)
	l.faults.refusals.Store(1)
	if _, err := l.Operator.Edit(t.Context(), door.Edit{ID: req.ID, Revision: 1, Params: json.RawMessage(`{"to":"bob","code":"other-code"}`)}); err == nil {
		t.Fatal("the edit did not fail")
	}
	l.Restart()
	l.want(l.Approve(req), core.Succeeded, "")
	if paid := l.Phone.Effects()[0].Fields; paid["to"] != "alice" || paid["code"] != "first-code" {
		t.Errorf("it ran with %v", paid)
	}
}

func TestAnEditKeepsTheAgentsVersion(t *testing.T) {
	l := startChat(t, "")
	req := l.Propose("chat.pay", `{"to":"alice","code":"first-code"}`)
	for _, to := range []string{"bob", "carol"} {
		var err error
		req, err = l.Operator.Edit(t.Context(), door.Edit{ID: req.ID, Revision: req.Revision, Params: json.RawMessage(`{"to":"` + to + `","code":"other-code"}`)})
		l.must(err)
	}
	l.Restart()
	done := l.want(l.Approve(req), core.Succeeded, "")
	if proposed := string(done.Proposed); !strings.Contains(proposed, "alice") || strings.Contains(proposed, "first-code") {
		t.Errorf("the record says that it was proposed as %s", proposed)
	}
	if paid := l.Phone.Effects()[0].Fields; paid["to"] != "carol" || paid["code"] != "other-code" {
		t.Errorf("it ran with %v", paid)
	}
}

func TestAPluginsInputsAreInItsRecord(t *testing.T) {
	l := start(t, "", core.Capability{Name: "buy", RequiresApproval: true, Run: doing(tapText("Note"), tapText("Pay"), tapText("Absent"))})
	done := l.Run("shop.buy", "")
	if want := []string{`Tap "Note" in Shop`, `Tap "Pay" in Shop`}; !slices.Equal(done.Inputs, want) {
		t.Errorf("the record has %q, want %q", done.Inputs, want)
	}
}

func TestAnApprovalCoversNoStepThatARuleReservesForAnotherRole(t *testing.T) {
	for role, want := range map[core.Role][]string{core.Operator: nil, core.Owner: {"paid"}} {
		t.Run(string(role), func(t *testing.T) {
			t.Parallel()
			phone := sim.NewPhone(sim.Options{Width: 540, Height: 1200, Density: 210})
			phone.Install(shop())
			buy := core.Capability{Name: "buy", Description: "buy", RequiresApproval: true, Run: doing(tapText("Pay"))}
			l := lab{gatetest.Start(t, gatetest.Options{
				Config: "policy: [{effect: ask, app: " + shopApp + ", roles: [owner]}]", Phones: []*sim.Phone{phone},
				Plugins: []core.Plugin{plugin{core.Info{Name: "shop", TargetApps: []string{settings, shopApp}}, []core.Capability{buy}}},
			}), t}
			l.must(phone.Open(shopApp))
			req := l.Propose("shop.buy", "")
			_, err := l.Runtime.Operator(door.Person{Name: "sam", Role: role}).Decide(t.Context(), door.Verdict{ID: req.ID, Revision: 1, Approve: true})
			l.must(err)
			next := l.Until(func(r core.Request) bool { return r.Parent == req.ID || r.State.Settled() }, req)
			if l.wantEffects(want...); want == nil && !slices.Equal(next.Roles, []core.Role{core.Owner}) {
				t.Errorf("the step is for the roles %v", next.Roles)
			}
		})
	}
}

func TestARoleIsCheckedAgainAtDispatch(t *testing.T) {
	l := start(t, "")
	l.must(l.Operator.Pause(t.Context(), true))
	req := l.Propose("lab.tap", pay)
	_, err := l.Runtime.Operator(door.Person{Name: "sam", Role: core.Operator}).Decide(t.Context(), door.Verdict{ID: req.ID, Revision: 1, Approve: true})
	l.must(err)
	l.SetConfig("policy: [{effect: ask, app: " + shopApp + ", roles: [owner]}]")
	l.must(l.Operator.Pause(t.Context(), false))
	again := l.want(l.Until(func(r core.Request) bool { return r.Revision > 1 || r.State.Settled() }, req), core.Pending, "")
	l.want(l.Approve(again), core.Succeeded, "")
}

func TestTheServersClientReachesNoPhone(t *testing.T) {
	l := start(t, "", core.Capability{Name: "peek", Risk: core.Read, Run: func(ctx context.Context, call *core.Call) (core.Result, error) {
		return core.Result{}, call.Fleet.Server(ctx, core.Read, "List phones", func(ctx context.Context, server *adb.Client) error {
			phones, err := server.Devices(ctx)
			if err != nil {
				return err
			}
			_, connecting := server.Connect(ctx, "127.0.0.1:1")
			tapping := adb.Fastest(server.Device(phones[0])).Send(ctx, adb.Input{Kind: adb.Tap, At: screen.Point{X: 1, Y: 1}})
			return errors.Join(connecting, tapping)
		})
	}})
	done := l.want(l.Propose("shop.peek", ""), core.Failed, "for the adb server alone")
	if l.wantNoInput(); !strings.Contains(done.Error, "a read cannot change") {
		t.Errorf("connecting was not refused: %s", done.Error)
	}
}

func TestRepeatingAnUnknownCommitAsksWithAWarning(t *testing.T) {
	l := start(t, "policy: [{effect: allow, risk: commit, capability: lab.tap}]")
	l.Phone.SetFault(sim.CutAfterInput, true)
	first := l.want(l.Propose("lab.tap", pay), core.Unknown, "")
	l.Phone.SetFault(sim.CutAfterInput, false)
	again := l.want(l.Propose("lab.tap", pay), core.Pending, "")
	if warnings := strings.Join(again.Warnings, " "); !strings.Contains(warnings, "duplicate") || !strings.Contains(warnings, first.ID) {
		t.Errorf("the warnings are %q", warnings)
	}
	l.want(l.Approve(again), core.Succeeded, "")
	l.want(l.Propose("lab.tap", pay), core.Succeeded, "")
}

func TestARateLimitIsSpentOnceAndOnlyOnWhatRuns(t *testing.T) {
	l := startChat(t, "limits: {chat.pay: {limit: 2, per: 1h}}")
	l.must(l.Operator.Pause(t.Context(), true))
	req := l.held(l.Approve(l.Propose("chat.pay", `{"to":"Sam"}`)), "paused")
	l.faults.refusals.Store(3)
	l.must(l.Operator.Pause(t.Context(), false))
	l.want(req, core.Succeeded, "")
	l.want(l.Run("chat.pay", `{"to":"Kim"}`), core.Succeeded, "")
	if err := l.Refusal("chat.pay", `{"to":"Lee"}`); !errors.Is(err, core.Limited) {
		t.Errorf("the third is refused with: %v", err)
	}
}
