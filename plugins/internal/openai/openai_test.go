package openai_test

import (
	"fmt"
	"testing"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/plugins/internal/llm/llmtest"
	"github.com/tapgate/tapgate/plugins/internal/openai"
)

func completion(message, finish string) string {
	return fmt.Sprintf(`{"id":"chatcmpl-1","object":"chat.completion","created":1,"model":"m1",
		"choices":[{"index":0,"message":%s,"finish_reason":%q}]}`, message, finish)
}

func TestAToolCallAndItsResult(t *testing.T) {
	const turn = `{"role":"assistant","content":"On it","tool_calls":[{"id":"call_1","type":"function","function":{"name":"run","arguments":"{\"x\":1}"}}]}`
	m := llmtest.Connect(t, openai.New(), "/v1", llmtest.Answer{Status: 200, Body: completion(turn, "tool_calls")})
	goal := core.Message{Text: "Go"}
	reply, err := m.Complete(goal)
	if err != nil || reply.Text != "On it" || fmt.Sprintf("%s", reply.Calls) != `[{call_1 run {"x":1}}]` {
		t.Fatalf("got %+v, %v", reply, err)
	}

	reply.FromModel = true
	if _, err := m.Complete(goal, reply, core.Message{Text: "News", Results: []core.ToolResult{{ID: "call_1", Text: "Denied", Failed: true}}}); err != nil {
		t.Fatal(err)
	}
	got := m.WantLast(`{"model":"m1",
		"tools":[{"type":"function","function":{"name":"run","description":"Run it","parameters":{"type":"object","required":["x"],"properties":{"x":{"type":"integer"}}}}}],
		"messages":[{"role":"system","content":"Be brief"},{"role":"user","content":"Go"},` + turn + `,
			{"role":"tool","tool_call_id":"call_1","content":"Error: Denied"},{"role":"user","content":"News"}]}`)
	if got.Path != "/v1/chat/completions" || got.Header.Get("Authorization") != "Bearer "+llmtest.Key {
		t.Errorf("sent to %s with %v", got.Path, got.Header)
	}
}

func TestFailures(t *testing.T) {
	llmtest.Failures(t, openai.New, llmtest.Script{
		Hello:    completion(`{"role":"assistant","content":"Hello"}`, "stop"),
		CutShort: completion(`{"role":"assistant","content":"Hel"}`, "length"),
		Declined: completion(`{"role":"assistant","content":null,"refusal":"No."}`, "stop"),
		Error:    `{"error":{"message":%q,"type":"api_error","param":null,"code":null}}`,
	})
}
