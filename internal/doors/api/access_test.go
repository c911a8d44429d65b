package api

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"flag"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/internal/base/operation"
	"github.com/tapgate/tapgate/internal/testkit/testenv"
)

var update = flag.Bool("update", false, "rewrite docs/openapi.json and the routes in docs/api.md")

var wildcard = regexp.MustCompile(`\{\w+\}`)

// otherRoutes are those outside the table, with who may call them. Nil is anyone.
var otherRoutes = map[string][]core.Role{
	"GET /healthz":               nil,
	"GET /plugins/notes/about/":  nil,
	"GET /v1/openapi.json":       Roles(),
	"GET /metrics":               {core.Viewer, core.Operator, core.Owner},
	"GET /plugins/notes/list":    {core.Viewer, core.Operator, core.Owner},
	"POST /plugins/notes/import": {core.Operator, core.Owner},
	"POST /mcp":                  {core.Agent},
}

func TestEveryRouteWithEveryRole(t *testing.T) {
	s := newSite(t, Remote{Rate: 10_000})
	routes := maps.Clone(otherRoutes)
	for _, e := range table() {
		routes[wildcard.ReplaceAllString(e.Name, "nosuch")] = operation.Admitted(e.Role)
		if e.Role == core.Agent != strings.HasPrefix(e.path, "/v1/agent/") {
			t.Errorf("%s is for the role %s", e.Name, e.Role)
		}
	}
	for route, roles := range routes {
		for _, role := range Roles() {
			status, text := s.ask(s.tokens[role], route, "")
			allowed := roles == nil || slices.Contains(roles, role)
			if allowed == (status == http.StatusForbidden) || status == http.StatusUnauthorized ||
				status == http.StatusInternalServerError || strings.Contains(text, "there is no route") {
				t.Errorf("%s as %s (allowed: %v): %d %s", route, role, allowed, status, text)
			}
		}
		for _, token := range []string{"", s.tokens[core.Owner] + "x"} {
			if status, text := s.ask(token, route, ""); (status == http.StatusUnauthorized) != (roles != nil) {
				t.Errorf("%s with the token %q: %d %s", route, token, status, text)
			}
		}
	}
}

// The documents are reviewed, so this also holds each route to its role.
func TestTheDocsMatchTheRoutes(t *testing.T) {
	document := must(json.MarshalIndent(must(openAPI())(t), "", " "))(t)
	rows := "| Route | Least role | Does |\n|---|---|---|\n"
	for _, e := range slices.SortedFunc(slices.Values(table()), func(a, b *endpoint) int { return strings.Compare(a.path+" "+a.method, b.path+" "+b.method) }) {
		rows += fmt.Sprintf("| `%s` | %s | %s%s |\n", e.Name, e.Role, e.Summary, map[bool]string{true: " (stream)"}[e.Streams])
	}
	manual := must(os.ReadFile(filepath.Join(testenv.Root(), "docs", "api.md")))(t)
	for name, want := range map[string]string{
		"openapi.json": string(document) + "\n",
		"api.md":       regexp.MustCompile(`\| Route \| Least role .*\n(\|.*\n)*`).ReplaceAllLiteralString(string(manual), rows),
	} {
		path := filepath.Join(testenv.Root(), "docs", name)
		if *update {
			check(t, os.WriteFile(path, []byte(want), 0o644))
		}
		if got, _ := os.ReadFile(path); string(got) != want || name == "api.md" && !strings.Contains(want, rows) {
			t.Errorf("docs/%s is out of date; run go test ./internal/doors/api -update", name)
		}
	}
}

func TestTheAgentsSocketHasNoOperatorsRoute(t *testing.T) {
	s := newSite(t, Remote{})
	l := must(net.Listen("tcp", "127.0.0.1:0"))(t)
	s.server.ServeAgents(l)
	s.url = "http://" + l.Addr().String()
	for _, e := range table() {
		_, text := s.ask(s.tokens[core.Owner], wildcard.ReplaceAllString(e.Name, "nosuch"), "")
		if strings.Contains(text, "there is no route") == (e.Role == core.Agent) {
			t.Errorf("%s: %s", e.Name, text)
		}
	}
}

func TestAnAgentSeesOnlyItsOwnRequests(t *testing.T) {
	s, ctx := newSite(t, Remote{}), t.Context()
	mine, _ := s.attend(ctx, s.tokens[core.Agent])
	r := must(mine.Propose(ctx, press("back")))(t)
	// The headers claim to be the first agent; the token decides.
	other := NewAgent(s.link(s.newToken("other", core.Agent)), Identity{Agent: "agent", Connection: "c1"})
	_, waitErr := other.Wait(ctx, door.Waiting{ID: r.ID, Hold: -1}, nil)
	_, cancelErr := other.Cancel(ctx, r.ID)
	if !errors.Is(waitErr, core.NotFound) || !errors.Is(cancelErr, core.NotFound) {
		t.Errorf("another agent got %v and %v", waitErr, cancelErr)
	}
	if serverOperations := must(other.Propose(ctx, press("back")))(t); serverOperations.ID == r.ID || serverOperations.Agent != "other" || serverOperations.Channel != core.HTTP {
		t.Errorf("another agent's proposal is %+v", serverOperations)
	}
	decided := must(s.as(core.Operator).Decide(ctx, door.Verdict{ID: r.ID, Revision: 1, Approve: true}))(t)
	if decided.Decision.By != "operator" {
		t.Errorf("the journal names %q", decided.Decision.By)
	}
}

func TestRevocationEndsLiveConnections(t *testing.T) {
	s, ctx := newSite(t, Remote{}), t.Context()
	agent, agentEnded := s.attend(ctx, s.tokens[core.Agent])
	r := must(agent.Propose(ctx, press("back")))(t)
	_, watchEnded := s.watch(s.as(core.Viewer))

	check(t, s.as(core.Owner).RevokeToken(ctx, "agent"))
	check(t, s.Runtime.Store().Delete(ctx, "token", "viewer")) // as another runtime on the store would
	for _, ended := range []<-chan error{agentEnded, watchEnded} {
		if err := receive(t, ended); !errors.Is(err, core.Forbidden) {
			t.Errorf("the connection ended with %v", err)
		}
	}
	if got := s.Wait(r); got.State != core.Cancelled {
		t.Errorf("the revoked agent's request is %s", got.State)
	}
	s.newToken("agent", core.Agent)
	if _, err := agent.Skills(ctx, ""); !errors.Is(err, core.Forbidden) {
		t.Errorf("the old secret of a name that is used again: %v", err)
	}
}

func TestRevocationEndsWhatNoConnectionHolds(t *testing.T) {
	s, ctx := newSite(t, Remote{}), t.Context()
	script := NewAgent(s.link(s.tokens[core.Agent]), Identity{Connection: "c1"})
	r := must(script.Propose(ctx, press("back")))(t)
	s.Decide(door.Verdict{ID: r.ID, Revision: 1, Approve: true, Grant: time.Hour})
	lease := must(script.Propose(ctx, door.Proposal{Capability: "android.devices", Params: []byte(`{"action":"lease","minutes":60}`)}))(t)
	if lease.State == core.Pending {
		s.Approve(lease)
	}
	s.Wait(lease)
	check(t, s.Operator.Pause(ctx, true))
	granted := must(script.Propose(ctx, press("home")))(t)
	pending := must(script.Propose(ctx, door.Proposal{Capability: "android.shell", Params: []byte(`{"command":"id"}`)}))(t)
	held := func() string {
		return fmt.Sprint(must(s.Operator.Request(ctx, granted.ID))(t).State, " ", must(s.Operator.Request(ctx, pending.ID))(t).State,
			", grants ", len(must(s.Operator.Grants(ctx))(t)), ", lease ", must(s.Operator.Devices(ctx))(t)[0].LeasedTo)
	}
	for _, step := range []struct{ revoke, want string }{
		{"viewer", "approved pending, grants 1, lease agent"},
		{"agent", "cancelled cancelled, grants 0, lease "},
	} {
		check(t, s.as(core.Owner).RevokeToken(ctx, step.revoke))
		if got := held(); got != step.want {
			t.Errorf("after revoking %s: %q, want %q", step.revoke, got, step.want)
		}
	}
}

func TestSecretsAreNotKept(t *testing.T) {
	s := newSite(t, Remote{})
	secret := s.tokens[core.Owner][len("tapgate_owner_"):]
	_, kept := s.ask(s.tokens[core.Owner], "GET /v1/tokens", "")
	for _, path := range must(filepath.Glob(filepath.Join(s.Home, "tapgate.db*")))(t) {
		kept += string(must(os.ReadFile(path))(t))
	}
	if strings.Contains(kept, secret) || !strings.Contains(kept, "created the owner token") {
		t.Error("the secret is in the list or the store, or the journal lacks the token")
	}
}

func TestBadHTTPRequestsAreRefused(t *testing.T) {
	s := newSite(t, Remote{Hosts: []string{"lab.example"}})
	for _, tt := range []struct {
		name, route, body string
		headers           []string
		status            int
		says              string
	}{
		{"another site's page", "GET /healthz", "", []string{"Origin", "https://other.example"}, 403, "other.example"},
		{"a page with no origin", "POST /mcp", "", []string{"Origin", "null"}, 403, "web page"},
		{"its own page", "GET /healthz", "", []string{"Origin", s.url}, 200, "ok"},
		{"a rebound name", "GET /v1/status", "", []string{"Host", "other.example"}, 403, "--allow-host"},
		{"an allowed name", "GET /v1/status", "", []string{"Host", "LAB.example:80"}, 200, `"role":"owner"`},
		{"too large", "POST /v1/requests", `{"reason":"` + strings.Repeat("x", maxBody), nil, 413, "8 MB"},
		{"not JSON", "POST /v1/requests", `{"capability":`, nil, 400, "body"},
		{"two objects", "POST /v1/requests", `{} {}`, nil, 400, "more follows"},
		{"a misspelt key", "POST /v1/requests/x/decision", `{"aprove":true}`, nil, 400, "aprove"},
		{"no verdict", "POST /v1/requests/x/decision", `{}`, nil, 400, "approve"},
		{"a misspelt filter", "GET /v1/requests?state=pending", "", nil, 400, `\"state\"`},
		{"a bad number", "GET /v1/requests?limit=ten", "", nil, 400, "ten"},
		{"a pause that says nothing", "PUT /v1/pause", `{}`, nil, 400, "paused"},
		{"a bad role", "POST /v1/tokens", `{"name":"a","role":"root"}`, nil, 400, "viewer"},
		{"a name in use", "POST /v1/tokens", `{"name":"agent","role":"owner"}`, nil, 409, "revoke it first"},
		{"no such route", "GET /v2/status", "", nil, 404, "openapi"},
	} {
		if status, text := s.ask(s.tokens[core.Owner], tt.route, tt.body, tt.headers...); status != tt.status || !strings.Contains(text, tt.says) {
			t.Errorf("%s: got %d %s, want %d with %s", tt.name, status, text, tt.status, tt.says)
		}
	}
}

func TestEachTokenHasItsOwnRate(t *testing.T) {
	s := newSite(t, Remote{Rate: 1})
	for range 1000 {
		if status, _ := s.ask(s.tokens[core.Viewer], "GET /v1/grants", ""); status == http.StatusTooManyRequests {
			must(s.as(core.Owner).Grants(t.Context()))(t)
			must(s.as(core.Viewer).Grants(t.Context()))(t) // our client waits its turn
			return
		}
	}
	t.Error("no request was limited")
}

func TestBadTokensDoNotFailTheHealthCheck(t *testing.T) {
	s := newSite(t, Remote{})
	for range 10_000 {
		if status, _ := s.ask("revoked", "GET /v1/status", ""); status == http.StatusTooManyRequests {
			break
		}
	}
	for range 20 {
		if status, text := s.ask("", "GET /healthz", ""); status != http.StatusOK {
			t.Fatalf("got %d %s", status, text)
		}
	}
}

func TestTLS(t *testing.T) {
	if _, err := (Remote{Address: "0.0.0.0:0"}).Listen(); err == nil || !strings.Contains(err.Error(), "--insecure") {
		t.Errorf("plain HTTP beyond loopback: %v", err)
	}
	donor := httptest.NewTLSServer(nil) // for its certificate
	donor.Close()
	cert, file := donor.TLS.Certificates[0], filepath.Join(t.TempDir(), "both.pem")
	check(t, os.WriteFile(file, slices.Concat(
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert.Certificate[0]}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(cert.PrivateKey))(t)}),
	), 0o600))

	s := newSite(t, Remote{CertFile: file, KeyFile: file})
	o := s.as(core.Viewer)
	if _, err := o.Status(t.Context()); err == nil || !strings.Contains(err.Error(), "certificate") {
		t.Errorf("an unknown certificate: %v", err)
	}
	trusted := x509.NewCertPool()
	trusted.AddCert(donor.Certificate())
	o.client.http.Transport.(*http.Transport).TLSClientConfig = &tls.Config{RootCAs: trusted}
	if status := must(o.Status(t.Context()))(t); status.You.Name != "viewer" || !strings.HasPrefix(s.url, "https://") {
		t.Errorf("%s answers %+v", s.url, status)
	}
}
