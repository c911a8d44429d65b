package openai_test

import (
	"bytes"
	"context"
	"fmt"
	"testing"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/plugins/internal/llm/llmtest"
	"github.com/tapgate/tapgate/plugins/internal/openai"
)

// named is the plugin with another model in its settings.
type named struct {
	core.Plugin
	model string
}

func (n named) Init(ctx context.Context, setup core.Setup) error {
	setup.Settings = bytes.Replace(setup.Settings, []byte("m1"), []byte(n.model), 1)
	return n.Plugin.(core.Initializer).Init(ctx, setup)
}

func (n named) Models() []core.ModelHandler { return n.Plugin.(core.ModelOwner).Models() }

func response(status, output string) string {
	return fmt.Sprintf(`{"id":"resp_1","object":"response","created_at":1,"status":%s,"output":[%s]}`, status, output)
}

func said(part string) string {
	return `{"type":"message","id":"msg_1","role":"assistant","status":"completed","content":[` + part + `]}`
}

func TestReasoningGoesBackWithAToolsResult(t *testing.T) {
	turn := `{"type":"reasoning","id":"rs_1","summary":[],"encrypted_content":"c2VhbGVk"},` + said(`{"type":"output_text","text":"On it","annotations":[]}`) +
		`,{"type":"function_call","id":"fc_1","call_id":"call_1","name":"run","arguments":"{\"x\":1}"}`
	m := llmtest.Connect(t, named{openai.New(), "gpt-5.6-sol"}, "/v1", llmtest.Answer{Status: 200, Body: response(`"completed"`, turn)})
	goal := core.Message{Text: "Go"}
	reply, err := m.Complete(goal)
	if err != nil || reply.Text != "On it" || fmt.Sprintf("%s", reply.Calls) != `[{call_1 run {"x":1}}]` {
		t.Fatalf("got %+v, %v", reply, err)
	}

	reply.FromModel = true
	if _, err := m.Complete(goal, reply, core.Message{Text: "News", Results: []core.ToolResult{{ID: "call_1", Text: "Denied", Failed: true}}}); err != nil {
		t.Fatal(err)
	}
	got := m.WantLast(`{"model":"gpt-5.6-sol","store":false,"include":["reasoning.encrypted_content"],"instructions":"Be brief",
		"tools":[{"type":"function","name":"run","description":"Run it","strict":false,"parameters":{"type":"object","required":["x"],"properties":{"x":{"type":"integer"}}}}],
		"input":[{"role":"user","content":"Go"},` + turn + `,
			{"type":"function_call_output","call_id":"call_1","output":"Error: Denied"},{"role":"user","content":"News"}]}`)
	if got.Path != "/v1/responses" || got.Header.Get("Authorization") != "Bearer "+llmtest.Key {
		t.Errorf("sent to %s with %v", got.Path, got.Header)
	}
}

func TestFailuresOfResponses(t *testing.T) {
	llmtest.Failures(t, func() core.Plugin { return named{openai.New(), "gpt-6-m1"} }, llmtest.Script{
		Hello:    response(`"completed"`, said(`{"type":"output_text","text":"Hello"}`)),
		CutShort: response(`"incomplete","incomplete_details":{"reason":"max_output_tokens"}`, `{"type":"function_call","call_id":"c","name":"run","arguments":"{"}`),
		Declined: response(`"completed"`, said(`{"type":"refusal","refusal":"No."}`)),
		Error:    `{"error":{"message":%q,"type":"api_error","param":null,"code":null}}`,
	})
}
