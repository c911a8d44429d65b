package core

import (
	"context"
	"encoding/json"

	"github.com/google/jsonschema-go/jsonschema"
)

// ModelOwner is a plugin that connects a language model.
type ModelOwner interface {
	Models() []ModelHandler
}

// ModelKind is what a model is for.
type ModelKind string

// The kinds of model.
const (
	LargeModel ModelKind = "large" // the most able
	SmallModel ModelKind = "small" // quick and cheap
)

// ModelHandler answers prompts of one kind. The one of highest Priority is used.
type ModelHandler struct {
	Kind     ModelKind
	Priority int
	Complete func(context.Context, Prompt) (Message, error)
}

// Models is the service that reaches whichever model is connected.
type Models interface {
	Complete(ctx context.Context, kind ModelKind, prompt Prompt) (Message, error)
}

// Prompt is a conversation that ends with the user's turn.
type Prompt struct {
	System   string
	Messages []Message
	Tools    []ModelTool
}

// ModelTool is something that a model may call.
type ModelTool struct {
	Name        string
	Description string
	Parameters  *jsonschema.Schema
}

// Message is one turn: the model's, with Calls, or the user's, with their Results.
type Message struct {
	FromModel bool
	Text      string
	Calls     []ToolCall
	Results   []ToolResult
	// Native is a model's turn in its handler's own form, with whatever must be sent back unchanged.
	Native json.RawMessage
}

// ToolCall is a model's use of a tool. Arguments are as it wrote them, and may not be JSON.
type ToolCall struct {
	ID        string
	Name      string
	Arguments json.RawMessage
}

// ToolResult answers a [ToolCall].
type ToolResult struct {
	ID     string
	Text   string
	Failed bool
}
