package webhook_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tapgate/tapgate/core/gate/gatetest"
	"github.com/tapgate/tapgate/internal/testkit/pgtest"
	"github.com/tapgate/tapgate/plugins/internal/channel/channeltest"
	"github.com/tapgate/tapgate/plugins/internal/webhook"
)

const key = "thirty-two bytes for this test!!"

var want = channeltest.Want

// receiver checks signatures as a user's would, and keeps a line for each message that it takes.
type receiver struct {
	*httptest.Server
	t      *testing.T
	status atomic.Int64

	mu    sync.Mutex
	taken string
}

func receive(t *testing.T) *receiver {
	t.Setenv("TAPGATE_SECRET_HOOK", base64.StdEncoding.EncodeToString([]byte(key)))
	r := &receiver{t: t}
	r.status.Store(http.StatusNoContent)
	r.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		body, _ := io.ReadAll(req.Body)
		id, mac := req.Header.Get("webhook-id"), hmac.New(sha256.New, []byte(key))
		mac.Write([]byte(id + "." + req.Header.Get("webhook-timestamp") + "." + string(body)))
		if req.Header.Get("webhook-signature") != "v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil)) || req.URL.Path != "/private-path" {
			t.Errorf("%s came to %s, signed %v", body, req.URL, req.Header)
		}
		status := int(r.status.Load())
		if status < 300 {
			r.mu.Lock()
			defer r.mu.Unlock()
			r.taken += fmt.Sprintf("%s %s\n", id, body)
		}
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(status)
	}))
	t.Cleanup(r.Close)
	return r
}

func (r *receiver) config(more string) string {
	return fmt.Sprintf("plugins: {webhook: {url: %q, signing_secret: hook, %s}}", r.URL+"/private-path", more)
}

func (r *receiver) start(more string) *gatetest.Gate {
	return channeltest.Start(r.t, webhook.New(), r.config(more))
}

func (r *receiver) await(text string) string {
	r.t.Helper()
	return channeltest.Await(r.t, text, func() string {
		r.mu.Lock()
		defer r.mu.Unlock()
		return r.taken
	})
}

func awaitListing(t *testing.T, g *gatetest.Gate, text string) string {
	t.Helper()
	return channeltest.Await(t, text, func() string { return channeltest.Listing(t, g) })
}

func TestWhatIsSent(t *testing.T) {
	for more, parts := range map[string][]string{
		"":              {`!"jpeg"`, `!"changes"`, "!private draft"},
		"screens: true": {`"jpeg":"/9j/`, `"before":"a private draft"`},
	} {
		t.Run(more, func(t *testing.T) {
			r := receive(t)
			g := r.start(more)
			g.Run("lab.read", "")
			req := g.Propose("lab.send", "")
			want(t, r.await(req.ID+"_1_pending"), `"type":"request.waiting"`, `"risk":"commit"`, `"agent":"test-agent"`)
			channeltest.Compose(t, g.Phone, "another")
			g.Approve(req)
			r.await(req.ID + "_2_pending")
			g.Deny(req, "not that")
			got := r.await(req.ID + "_2_denied")
			want(t, got, `"type":"request.settled"`, `"by":"tester","role":"owner","reason":"not that"`, "!lab.read")
			want(t, got, parts...)
		})
	}
}

func TestOnlyTheChosenEventsAreSent(t *testing.T) {
	r := receive(t)
	req := r.start("events: [request.settled]").Run("lab.act", "")
	want(t, r.await(req.ID+"_1_succeeded"), "!request.waiting", "!"+channeltest.Draft)
}

func TestAMessageIsKeptUntilItIsTaken(t *testing.T) {
	for _, status := range []int64{503, 401, 307} {
		r := receive(t)
		r.status.Store(status)
		g := r.start("")
		first, second := g.Propose("lab.act", `{"text":"1"}`), g.Propose("lab.act", `{"text":"2"}`)
		want(t, awaitListing(t, g, `"state":"next in`), fmt.Sprint("status ", status), `"ready":false`, "!private-path")
		r.status.Store(200)
		g.Restart()
		before, _, _ := strings.Cut(r.await(second.ID), second.ID)
		want(t, before, first.ID)
		awaitListing(t, g, `"ready":true`)
	}
}

func TestARefusedMessageHoldsUpNoOther(t *testing.T) {
	r := receive(t)
	r.status.Store(413)
	g := r.start("")
	refused := g.Propose("lab.act", `{"text":"1"}`)
	awaitListing(t, g, "not sent again")
	r.status.Store(200)
	want(t, r.await(g.Propose("lab.act", `{"text":"2"}`).ID), "!"+refused.ID)
}

func TestAReceiverThatIsDownIsReportedWithoutItsURL(t *testing.T) {
	r := receive(t)
	r.Config.Handler = http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	g := r.start("")
	g.Propose("lab.act", "")
	want(t, awaitListing(t, g, "cannot reach the receiver"), "!private-path")
}

func TestSettingsThatAreRefused(t *testing.T) {
	t.Setenv("TAPGATE_SECRET_SHORT", "hunter22")
	for settings, problem := range map[string]string{
		`{}`:                             `"dormant":true`,
		`{url: "https://hooks.invalid"}`: "never sent unsigned",
		`{url: "hooks.invalid"}`:         "name a host",
		`{url: "http://hooks.invalid"}`:  "unless it is on this machine",
		`{url: "https://hooks.invalid", signing_secret: short}`:    "at least 24 bytes",
		`{url: "https://hooks.invalid", signing_secret: hunter22}`: "not the secret itself",
		`{url: "https://hooks.invalid", events: [waiting]}`:        "request.waiting",
	} {
		want(t, channeltest.Listing(t, channeltest.Start(t, webhook.New(), "plugins: {webhook: "+settings+"}")), problem, "!hunter22")
	}
}

func TestRuntimesThatShareAStoreSendEachMessageOnce(t *testing.T) {
	r := receive(t)
	config := fmt.Sprintf("store: %q\n%s", pgtest.Start(t).URL(t), r.config(""))
	a, b := channeltest.Start(t, webhook.New(), config), channeltest.Start(t, webhook.New(), config)
	fromA, fromB := a.Propose("lab.act", `{"text":"a"}`), b.Propose("lab.act", `{"text":"b"}`)
	b.Deny(fromA, "")
	a.Deny(fromB, "")
	for _, id := range []string{fromA.ID + "_1_pending", fromB.ID + "_1_pending", fromA.ID + "_1_denied", fromB.ID + "_1_denied"} {
		r.await(id)
	}
	if got := r.await(a.Propose("lab.act", `{"text":"last"}`).ID); strings.Count(got, "\n") != 5 {
		t.Errorf("want five messages, got\n%s", got)
	}
}
