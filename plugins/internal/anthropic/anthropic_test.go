package anthropic_test

import (
	"fmt"
	"testing"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/plugins/internal/anthropic"
	"github.com/tapgate/tapgate/plugins/internal/llm/llmtest"
)

func message(content, stop string) string {
	return fmt.Sprintf(`{"id":"msg_1","type":"message","role":"assistant","model":"m1","content":%s,
		"stop_reason":%q,"stop_sequence":null,"usage":{"input_tokens":9,"output_tokens":3}}`, content, stop)
}

func TestAToolCallAndItsResult(t *testing.T) {
	const content = `[{"type":"thinking","thinking":"Hm.","signature":"c2ln"},{"type":"text","text":"On it"},
		{"type":"tool_use","id":"toolu_1","name":"run","input":{"x":1}}]`
	m := llmtest.Connect(t, anthropic.New(), "", llmtest.Answer{Status: 200, Body: message(content, "tool_use")})
	goal := core.Message{Text: "Go"}
	reply, err := m.Complete(goal)
	if err != nil || reply.Text != "On it" || fmt.Sprintf("%s", reply.Calls) != `[{toolu_1 run {"x":1}}]` {
		t.Fatalf("got %+v, %v", reply, err)
	}

	if _, err := m.Complete(goal, reply, core.Message{Text: "News", Results: []core.ToolResult{{ID: "toolu_1", Text: "Denied", Failed: true}}}); err != nil {
		t.Fatal(err)
	}
	got := m.WantLast(`{"model":"m1","max_tokens":8192,
		"system":[{"type":"text","text":"Be brief","cache_control":{"type":"ephemeral"}}],
		"tools":[{"name":"run","description":"Run it","input_schema":{"type":"object","required":["x"],"properties":{"x":{"type":"integer"}}}}],
		"messages":[{"role":"user","content":[{"type":"text","text":"Go"}]},
			{"role":"assistant","content":` + content + `},
			{"role":"user","content":[{"type":"tool_result","tool_use_id":"toolu_1","is_error":true,"content":[{"type":"text","text":"Denied"}]},{"type":"text","text":"News"}]}]}`)
	if got.Path != "/v1/messages" || got.Header.Get("X-Api-Key") != llmtest.Key || got.Header.Get("Authorization") != "Bearer "+llmtest.Key ||
		got.Header.Get("Anthropic-Version") != "2026-10-21" {
		t.Errorf("sent to %s with %v", got.Path, got.Header)
	}
}

func TestFailures(t *testing.T) {
	llmtest.Failures(t, anthropic.New, llmtest.Script{
		Hello:    message(`[{"type":"text","text":"Hello"}]`, "end_turn"),
		CutShort: message(`[{"type":"tool_use","id":"toolu_1","name":"run","input":{}}]`, "max_tokens"),
		Declined: message(`[]`, "refusal"),
		Error:    `{"type":"error","error":{"type":"api_error","message":%q}}`,
	})
}
