// Package llmtest holds a model plugin to what all of them promise, against a local server.
package llmtest

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"sync"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/tapgate/tapgate/core"
)

// Key is the API key that [Connect] sets up.
const Key = "test-key-0123"

// Answer is one scripted response.
type Answer struct {
	Status int
	Body   string
}

// Received is one request as the server saw it.
type Received struct {
	Path   string
	Header http.Header
	Body   string
}

// Model is a plugin connected to a scripted server.
type Model struct {
	t       *testing.T
	handler core.ModelHandler

	mu       sync.Mutex
	received []Received
}

// Connect points a plugin at a server that gives the answers in turn, and then repeats the last.
func Connect(t *testing.T, plugin core.Plugin, path string, answers ...Answer) *Model {
	t.Helper()
	m := &Model{t: t}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		m.mu.Lock()
		defer m.mu.Unlock()
		answer := answers[min(len(m.received), len(answers)-1)]
		m.received = append(m.received, Received{r.URL.Path, r.Header, string(body)})
		if json.Valid([]byte(answer.Body)) {
			w.Header().Set("Content-Type", "application/json")
		}
		w.Header().Set("Retry-After", "0")
		w.WriteHeader(answer.Status)
		_, _ = io.WriteString(w, answer.Body)
	}))
	t.Cleanup(server.Close)
	err := plugin.(core.Initializer).Init(t.Context(), core.Setup{
		Settings: fmt.Appendf(nil, `{"url":%q,"key_secret":"key","model":"m1"}`, server.URL+path),
		Secret:   func(string) (string, error) { return Key, nil },
	})
	if err != nil {
		t.Fatal(err)
	}
	m.handler = plugin.(core.ModelOwner).Models()[0]
	return m
}

// Complete sends messages, with a system prompt and one tool.
func (m *Model) Complete(messages ...core.Message) (core.Message, error) {
	tool := core.ModelTool{Name: "run", Description: "Run it", Parameters: &jsonschema.Schema{
		Type: "object", Required: []string{"x"}, Properties: map[string]*jsonschema.Schema{"x": {Type: "integer"}},
	}}
	return m.handler.Complete(m.t.Context(), core.Prompt{System: "Be brief", Tools: []core.ModelTool{tool}, Messages: messages})
}

// WantLast checks the JSON of the last request, and returns it.
func (m *Model) WantLast(body string) Received {
	m.t.Helper()
	m.mu.Lock()
	defer m.mu.Unlock()
	last := m.received[len(m.received)-1]
	var got, want any
	if err := errors.Join(json.Unmarshal([]byte(last.Body), &got), json.Unmarshal([]byte(body), &want)); err != nil || !reflect.DeepEqual(got, want) {
		m.t.Errorf("the server got\n%s\nwant\n%s (%v)", last.Body, body, err)
	}
	return last
}

// Script is an API's documented answers. Error is a format for an error's message.
type Script struct{ Hello, CutShort, Declined, Error string }

// Failures checks how a plugin reports, and retries, what goes wrong.
func Failures(t *testing.T, plugin func() core.Plugin, s Script) {
	refusal := func(status int, message string) Answer { return Answer{status, fmt.Sprintf(s.Error, message)} }
	tests := []struct {
		name     string
		answers  []Answer
		want     string // empty for success
		requests int
	}{
		{"a rate limit that passes", []Answer{refusal(429, "slow down"), {200, s.Hello}}, "", 2},
		{"a rate limit that stays", []Answer{refusal(429, "slow down")}, "rate limit or quota is used up (429: slow down)", 3},
		{"overloaded", []Answer{refusal(529, "Overloaded")}, "overloaded or failing (529: Overloaded)", 3},
		{"a wrong key is not repeated", []Answer{refusal(401, "bad key "+Key)}, "refused the API key (401: bad key (the key))", 1},
		{"an unknown model", []Answer{refusal(404, "no such model")}, `m1", or the URL is wrong`, 1},
		{"a prompt too long", []Answer{refusal(400, "too long")}, "refused the prompt (400: too long)", 1},
		{"a local server's bare error", []Answer{{400, `{"error":"no tools"}`}}, "(400: no tools)", 1},
		{"a local server's flat error", []Answer{{400, `{"object":"error","message":"no tools"}`}}, "(400: no tools)", 1},
		{"a proxy's page", []Answer{{502, "<html>Bad Gateway</html>"}}, "failing (502)", 3},
		{"a web page", []Answer{{200, "<html>Welcome</html>"}}, "check the URL", 1},
		{"some other API", []Answer{{200, `{"ok":true}`}}, "check the URL", 1},
		{"cut short", []Answer{{200, s.CutShort}}, "cut short", 1},
		{"declined", []Answer{{200, s.Declined}}, "declined", 1},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			m := Connect(t, plugin(), "", tt.answers...)
			reply, err := m.Complete(core.Message{Text: "Hi"})
			switch {
			case tt.want == "" && (err != nil || reply.Text != "Hello"):
				t.Errorf("got %q, %v; want Hello", reply.Text, err)
			case tt.want != "" && (err == nil || !strings.Contains(err.Error(), tt.want)):
				t.Errorf("got %v, want an error with %q", err, tt.want)
			}
			if len(m.received) != tt.requests {
				t.Errorf("the server got %d requests, want %d", len(m.received), tt.requests)
			}
		})
	}
}
