package api

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/testkit/testenv"
)

// withToken returns a URL of /mcp for clients that cannot send a token. It passes on the Host and the Origin.
func (s *site) withToken(token string) string {
	target := must(url.Parse(s.url))(s.t)
	proxy := httptest.NewServer(&httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(target)
			r.Out.Host = r.In.Host
			r.Out.Header.Set("Authorization", "Bearer "+token)
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) },
	})
	s.t.Cleanup(func() {
		proxy.CloseClientConnections()
		proxy.Close()
	})
	return proxy.URL + mcpPath
}

func TestMCPOverHTTP(t *testing.T) {
	s, ctx := newSite(t, Remote{}), t.Context()
	transport := &mcp.StreamableClientTransport{Endpoint: s.withToken(s.tokens[core.Agent])}
	session := must(mcp.NewClient(&mcp.Implementation{Name: "any-name"}, nil).Connect(ctx, transport, nil))(t)
	defer session.Close()
	succeeded := make(chan bool, 1)
	var answer string
	propose := func() core.Request {
		go func() {
			result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: "android_key", Arguments: map[string]string{"key": "back"}})
			if answer = fmt.Sprint("no answer: ", err); err == nil {
				answer = result.Content[0].(*mcp.TextContent).Text
			}
			succeeded <- err == nil && !result.IsError
		}()
		return s.NextPending()
	}

	r := s.Approve(propose())
	if !receive(t, succeeded) || r.Agent != "agent" || r.Channel != core.HTTP {
		t.Errorf("the call failed, or came as %s by %s", r.Agent, r.Channel)
	}
	r = propose()
	if status, _ := s.ask(s.newToken("other", core.Agent), "DELETE /mcp", "", "Mcp-Session-Id", session.ID()); status != http.StatusNotFound {
		t.Errorf("another token named the session, and got %d", status)
	}
	check(t, s.as(core.Owner).RevokeToken(ctx, "agent"))
	if got := s.Wait(r); got.State != core.Cancelled || receive(t, succeeded) || len(s.Phone.Inputs()) != 1 {
		t.Errorf("after a revocation the request is %s, with the inputs %v", got.State, s.Phone.Inputs())
	}
	if !strings.Contains(answer, "revoked") || !strings.Contains(answer, r.ID) {
		t.Errorf("the held call got %q, want to hear that its token was revoked", answer)
	}
}

// The suite's other scenarios call its own sample tools, prompts and resources,
// or features that tapgate does not offer.
func TestConformance(t *testing.T) {
	suite := filepath.Join(testenv.NodeTools(t), "node_modules", "@modelcontextprotocol", "conformance", "dist", "index.js")
	s := newSite(t, Remote{})
	cmd := exec.CommandContext(t.Context(), "node", suite, "server", "--url", s.withToken(s.tokens[core.Agent]))
	cmd.Dir = t.TempDir()
	out, _ := cmd.CombinedOutput() // it exits 1 for those others
	for _, scenario := range []string{
		"server-initialize", "ping", "logging-set-level", "tools-list", "resources-list", "server-sse-multiple-streams", "dns-rebinding-protection",
	} {
		if !regexp.MustCompile(scenario + `: [1-9]\d* passed, 0 failed`).Match(out) {
			t.Errorf("%s did not pass", scenario)
		}
	}
	if t.Failed() {
		t.Logf("%s", out)
	}
}
