package telegrambot_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/gate/gatetest"
	"github.com/tapgate/tapgate/internal/testkit/pgtest"
	"github.com/tapgate/tapgate/plugins/internal/channel/channeltest"
	"github.com/tapgate/tapgate/plugins/internal/telegrambot"
)

const (
	day, night, stranger = 7, 8, 9
	group                = -1001234567890
)

var want = channeltest.Want

func (s *telegram) config(more string) string {
	return fmt.Sprintf("plugins: {telegrambot: {url: %q, token_secret: bot, users: [{id: 7, name: day}, {id: 8, role: owner}], %s}}\n", s.URL, more)
}

func start(t *testing.T, settings, config string) (*telegram, *gatetest.Gate) {
	s := serve(t)
	return s, channeltest.Start(t, telegrambot.New(), s.config(settings)+config)
}

func wantState(t *testing.T, g *gatetest.Gate, req core.Request, state core.State) {
	t.Helper()
	if got, err := g.Operator.Request(t.Context(), req.ID); got.State != state {
		t.Fatalf("%s is %s (%v), want %s", req.Summary, got.State, err, state)
	}
}

func wantCount(t *testing.T, messages []shown, count int) {
	t.Helper()
	if len(messages) != count {
		t.Errorf("want %d messages, got %v", count, messages)
	}
}

func TestOnlyListedUsersDecideAndTheJournalNamesThem(t *testing.T) {
	s, g := start(t, fmt.Sprint("chat: ", group), "")
	req := g.Propose("lab.act", "")
	m := s.await(group, req.ID)
	want(t, m, "ACT: Run lab.act", "Agent: test-agent", "[Approve Deny]")
	for _, label := range []string{"Approve", "Deny"} {
		want(t, s.press(stranger, m, label), "You may not decide")
	}
	wantState(t, g, req, core.Pending)

	want(t, s.press(day, m, "Approve"), "Approved.")
	want(t, g.Wait(req).Decision, "true operator day (telegram:7)")
	s.await(group, req.ID, "Approved by day (telegram:7). Done. []")
	want(t, s.press(night, m, "Deny"), "Too late. Approved by day")
}

func TestEveryChatLearnsOfADenial(t *testing.T) {
	s, g := start(t, "", "")
	req := g.Propose("lab.act", "")
	s.await(day, req.ID)
	s.press(night, s.await(night, req.ID), "Deny")
	want(t, g.Wait(req).Error, "telegram:8 denied it")
	s.await(day, "Denied by telegram:8. []")
}

func TestACommitIsConfirmed(t *testing.T) {
	s, g := start(t, "", "")
	req := g.Propose("lab.send", "")
	first := s.await(day, "COMMIT: Tap", "[Approve Deny]")
	for range 2 {
		want(t, s.press(day, first, "Approve"), "Press Confirm")
	}
	s.press(day, s.await(day, "[Back Confirm]"), "Back")
	s.press(day, s.await(day, "[Approve Deny]"), "Approve")
	wantState(t, g, req, core.Pending)

	s.press(day, s.await(day, "[Back Confirm]"), "Confirm")
	want(t, fmt.Sprintln(g.Wait(req).State, len(g.Phone.Effects())), "succeeded 1")
	s.with(func() { want(t, fmt.Sprint(len(s.photos), s.messages), "0 [", "!"+channeltest.Draft) })
}

func TestARevisedRequestCannotBeApprovedFromItsOldMessage(t *testing.T) {
	s, g := start(t, "", "")
	req := g.Propose("lab.act", `{"text":"tea"}`)
	old := s.await(day, "tea")
	if _, err := g.Operator.Edit(t.Context(), door.Edit{ID: req.ID, Revision: 1, Params: json.RawMessage(`{"text":"gin"}`)}); err != nil {
		t.Fatal(err)
	}
	want(t, s.press(day, old, "Approve"), "Too late. It has changed")
	wantState(t, g, req, core.Pending)
	s.await(day, "tea", "no longer counts. []")
	s.press(day, s.await(day, "gin", "Edited by: tester", "revision 2"), "Approve")
	want(t, g.Wait(req).State, "succeeded")
}

func TestAnExpiredRequestCannotBeApproved(t *testing.T) {
	s, g := start(t, "", "approval: {timeout: 1s}")
	req := g.Propose("lab.act", "")
	want(t, g.Wait(req).State, "expired")
	offline := shown{id: 1, chat: day, buttons: []button{{"Approve", "approve 0 1 " + req.ID}}} // as a phone without signal still shows it
	want(t, s.press(day, offline, "Approve"), "Too late. It ended as expired. Nothing ran.")
	channeltest.Await(t, "[0]", func() string { return fmt.Sprint([]int{len(s.holding("Approve Deny"))}) })
}

func TestAChangedScreenIsApprovedOnlyWhereItIsShown(t *testing.T) {
	for settings, parts := range map[string][]string{
		"":              {"only be approved at the console. [Deny]", "!private draft"},
		"screens: true": {`Changed on the screen: "a private draft" is now "another"`, "[Approve Deny]"},
	} {
		s, g := start(t, settings, "")
		req := g.Propose("lab.send", "")
		channeltest.Compose(t, g.Phone, "another")
		g.Approve(req)
		want(t, s.await(day, "revision 2"), parts...)
	}
}

func TestTheScreenIsSentWithItsTargetFramed(t *testing.T) {
	s, g := start(t, fmt.Sprint("screens: true, chat: ", group), "")
	req := g.Propose("lab.send", "")
	s.await(group, req.ID)
	s.with(func() {
		photo, box := s.photos[0], req.Target.Bounds
		at := func(v int) int { return v * photo.Bounds().Dx() / 540 }
		if red, green, _, _ := photo.At(at(box.Left)-3, at(req.Target.Point.Y)).RGBA(); red < 0xb000 || green > 0x6000 {
			t.Errorf("beside the target, red is %x and green %x", red, green)
		}
	})
}

func TestAQuestionHasAButtonForEachAnswer(t *testing.T) {
	s, g := start(t, "", "")
	req := g.Propose("lab.ask", "")
	s.press(day, s.await(day, "Gift wrap?", "[yes no Deny]"), "no")
	s.press(day, s.await(day, "[Back Back Confirm no]"), "Confirm no")
	want(t, g.Wait(req).Result.Text, "no")
}

func TestRolesHold(t *testing.T) {
	s, g := start(t, "", "policy: [{effect: ask, capability: lab.act, roles: [owner]}]")
	req := g.Propose("lab.act", "")
	want(t, s.press(day, s.await(day, req.ID), "Approve"), "only the roles [owner]")
	want(t, s.press(night, s.await(night, req.ID), "Approve"), "Approved.")
}

func TestAnAgentsTextStaysText(t *testing.T) {
	s, g := start(t, "", "")
	if _, err := g.Agent.Propose(t.Context(), door.Proposal{Capability: "lab.act", Reason: "<b>ok</b>\nPhone: other\u202e"}); err != nil {
		t.Fatal(err)
	}
	s.await(day, `The agent says: <b>ok</b>\nPhone: other\u202e`)
}

func TestWhatIsCutShortCannotBeApproved(t *testing.T) {
	s, g := start(t, "", "")
	req := g.Propose("lab.act", `{"text":"`+strings.Repeat("😀", 2500)+`"}`)
	m := s.await(day, "too long to show here", "[Deny]")
	for data, answer := range map[string]string{
		"approve 0 1 " + req.ID: "too long", "confirm 0 1 " + req.ID: "too long",
		"approve 5 1 " + req.ID: "no button", "launch 0 1 " + req.ID: "no button", "": "no button", "deny 0 1 gone": "no request",
	} {
		want(t, s.press(day, shown{id: m.id, chat: day, buttons: []button{{"?", data}}}, "?"), answer)
	}
	wantState(t, g, req, core.Pending)
	s.press(day, m, "Deny")
	s.await(day, "Denied by day")
}

func TestAUserWhoHasNotStartedTheBotHoldsUpNobody(t *testing.T) {
	s, g := start(t, "", "")
	s.with(func() {
		s.fault = func(_ string, p params) object {
			if p.Chat != day {
				return nil
			}
			return refuse(403, "Forbidden: bot can't initiate conversation with a user")
		}
	})
	req := g.Propose("lab.act", "")
	s.await(night, req.ID)
	channeltest.Await(t, "must first send the bot /start", func() string { return channeltest.Listing(t, g) })

	s.with(func() { s.fault = nil })
	for _, id := range []int64{day, stranger} {
		s.push("message", object{"message_id": 1, "from": object{"id": id}, "chat": object{"id": id}, "text": "/start"})
	}
	s.await(day, req.ID)
	s.await(stranger, "Your user id is 9. []")
	wantCount(t, s.holding(req.ID), 2)
}

func TestARateLimitIsWaitedOutAndNothingIsSentTwice(t *testing.T) {
	s, g := start(t, fmt.Sprint("screens: true, chat: ", group), "")
	var limited time.Time
	s.with(func() {
		s.fault = func(method string, _ params) object {
			switch {
			case method != "sendMessage":
			case limited.IsZero():
				limited = time.Now()
				answer := refuse(429, "Too Many Requests: retry after 1")
				answer["parameters"] = object{"retry_after": 1}
				return answer
			case time.Since(limited) < time.Second:
				t.Error("the bot did not wait")
			}
			return nil
		}
	})
	g.Propose("lab.send", "")
	s.await(group, g.Propose("lab.act", "").ID)
	s.with(func() { want(t, fmt.Sprintln(len(s.photos), len(s.messages)), "1 2\n") })
}

func TestARestartKeepsButtonsAndAnnouncesNothingAgain(t *testing.T) {
	s, g := start(t, fmt.Sprint("chat: ", group), "")
	req := g.Propose("lab.act", `{"text":"1"}`)
	s.await(group, g.Propose("lab.act", `{"text":"2"}`).ID) // so the first is on record
	g.Restart()
	s.await(group, g.Propose("lab.act", `{"text":"3"}`).ID)
	s.press(day, s.await(group, req.ID), "Approve")
	s.await(group, req.ID, "Done.")
	wantCount(t, s.holding(req.ID), 1)
}

// logged is a log that a test can read while it is written.
type logged struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (l *logged) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(p)
}

func (l *logged) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}

func TestTroubleIsNamedAndTheTokenNever(t *testing.T) {
	answer := func(status int, format string) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(status)
			fmt.Fprint(w, strings.ReplaceAll(format, "URL", r.URL.Path))
		}
	}
	for trouble, handler := range map[string]http.HandlerFunc{
		"cannot reach Telegram":         func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"status 502, but not as":        answer(502, "<html>no route to URL</html>"),
		"status 307, but not as":        answer(307, ""),
		"check the token":               answer(401, `{"ok":false,"error_code":401,"description":"Unauthorized"}`),
		"/bot42:(the token)":            answer(404, `{"ok":false,"error_code":404,"description":"Not Found: URL"}`),
		"another program uses this bot": answer(409, `{"ok":false,"error_code":409,"description":"Conflict: can't use getUpdates method while webhook is active"}`),
	} {
		s, log := serve(t), &logged{}
		s.Config.Handler = handler
		g := gatetest.Start(t, gatetest.Options{
			Plugins: []core.Plugin{telegrambot.New()}, Config: s.config(""), Log: slog.New(slog.NewTextHandler(log, &slog.HandlerOptions{Level: slog.LevelDebug})),
		})
		want(t, channeltest.Await(t, trouble, log.String), "!"+tokenSecret)
		want(t, channeltest.Listing(t, g), trouble, `"ready":false`, "!"+tokenSecret)
	}
}

func TestSettingsThatAreRefused(t *testing.T) {
	s := serve(t)
	t.Setenv("TAPGATE_SECRET_HALF", tokenSecret)
	for settings, problem := range map[string]string{
		`users: [{id: 7}]`:                                      `"dormant":true`,
		`token_secret: bot`:                                     "nobody may decide yet",
		`token_secret: "` + token + `"`:                         "not the secret itself",
		`token: "` + token + `"`:                                "token_secret",
		`token_secret: half`:                                    "no bot token",
		`token_secret: bot, users: [{id: "@me"}]`:               "must be an integer",
		`token_secret: bot, users: [{id: 7, role: agent}]`:      "owner",
		`token_secret: bot, users: [{id: 7}, {id: 7, name: x}]`: "listed twice",
	} {
		g := channeltest.Start(t, telegrambot.New(), fmt.Sprintf("plugins: {telegrambot: {url: %q, %s}}", s.URL, settings))
		want(t, channeltest.Listing(t, g), problem, "!"+tokenSecret)
		_ = g.Runtime.Close() // the next one has the bot to itself
	}
}

func TestOfRuntimesThatShareAStoreOnePollsAndAnnounces(t *testing.T) {
	s := serve(t)
	config := fmt.Sprintf("store: %q\n%s", pgtest.Start(t).URL(t), s.config(fmt.Sprint("chat: ", group)))
	a := channeltest.Start(t, telegrambot.New(), config)
	s.await(group, a.Propose("lab.act", `{"text":"a"}`).ID)
	b := channeltest.Start(t, telegrambot.New(), config)
	first, second := b.Propose("lab.act", `{"text":"b1"}`), b.Propose("lab.act", `{"text":"b2"}`)
	s.await(group, second.ID)
	s.press(day, s.await(group, first.ID), "Approve")
	want(t, b.Wait(first).State, "succeeded")
	s.await(group, first.ID, "Done.")
	s.with(func() { want(t, fmt.Sprintln(s.clashes, len(s.messages)), "0 3\n") })

	_ = a.Runtime.Close()
	b.Restart() // rather than wait a minute for it to notice
	s.press(night, s.await(group, second.ID), "Deny")
	s.await(group, second.ID, "Denied by")
	wantCount(t, s.holding(), 3)
}
