package external

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/plugins/external/internal/manifest"
)

// The messages of docs/plugin-protocol.md.

const protocolVersion = 1

// origin says which call a message belongs to, and which phone that has.
type origin struct {
	Call   string `json:"call,omitempty"`
	Serial string `json:"serial,omitempty"`
}

// request is the parameters of any request to a plugin.
type request struct {
	origin
	Protocol int                        `json:"protocol,omitempty"`
	Settings map[string]json.RawMessage `json:"settings,omitempty"`
	Action   string                     `json:"action,omitempty"`
	Params   json.RawMessage            `json:"params,omitempty"`
}

type description struct {
	Name         string          `json:"name"`
	Manifest     json.RawMessage `json:"manifest"`
	Capabilities []manifest.Tool `json:"capabilities"`
	Heartbeat    bool            `json:"heartbeat"`
}

type outcome struct {
	Success  *bool           `json:"success"`
	Text     string          `json:"text"`
	Data     json.RawMessage `json:"data"`
	Error    json.RawMessage `json:"error"`
	LogEntry json.RawMessage `json:"logEntry"`
	Budget   json.RawMessage `json:"budget"`
	Undo     json.RawMessage `json:"undo"`
}

// undo is nil unless the outcome names one of the plugin's own tools.
func (o *outcome) undo(tools []manifest.Tool) *core.Undo {
	var call request
	if json.Unmarshal(o.Undo, &call) != nil || !hasTool(tools, call.Action) {
		return nil
	}
	return &core.Undo{Capability: call.Action, Params: call.Params}
}

func hasTool(tools []manifest.Tool, name string) bool {
	return slices.ContainsFunc(tools, func(t manifest.Tool) bool { return t.Name == name })
}

func (o *outcome) result() core.Result {
	result := core.Result{Text: o.Text, LogEntry: text(o.LogEntry)}
	if o.Data != nil {
		result.Data = o.Data
	}
	if text(o.Budget) == "" {
		return result
	}
	// The result's own Budget is the agent's, and people are shown a text in place of the data.
	var object map[string]json.RawMessage
	if json.Unmarshal(o.Data, &object) == nil && object != nil && object["budget"] == nil {
		object["budget"] = o.Budget
		result.Data = object
	} else {
		result.Data = map[string]json.RawMessage{"data": o.Data, "budget": o.Budget}
	}
	return result
}

type status struct {
	Ready     bool                       `json:"ready"`
	Message   string                     `json:"message"`
	Metadata  map[string]json.RawMessage `json:"metadata"`
	RateLimit *struct {
		Remaining, Limit float64
		ResetsAt         json.RawMessage
	} `json:"rateLimit"`
}

func (s status) status() core.Status {
	const longest = 1000
	out := core.Status{Ready: s.Ready, Message: fmt.Sprintf("%.*s", longest, s.Message), Metadata: map[string]string{}}
	for key, value := range s.Metadata {
		out.Metadata[key] = fmt.Sprintf("%.*s", longest, text(value))
	}
	if limit := s.RateLimit; limit != nil {
		resets, _ := time.Parse(time.RFC3339, text(limit.ResetsAt)) // it may be left out
		out.RateLimits = []core.Allowance{{Remaining: int(limit.Remaining), Limit: int(limit.Limit), ResetsAt: resets}}
	}
	return out
}

// text is a string without its quotes, nothing for null, and any other value as JSON.
func text(value json.RawMessage) (s string) {
	if json.Unmarshal(value, &s) != nil {
		return string(value)
	}
	return s
}
