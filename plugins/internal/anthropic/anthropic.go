// Package anthropic connects Claude, through Anthropic's Messages API.
package anthropic

import (
	"context"
	"encoding/json"
	"net/http"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/param"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/plugins/internal/llm"
)

const maxTokens = 8192

// New returns the plugin, which stays dormant until it has a key or a URL.
func New() core.Plugin {
	return llm.New(llm.API{
		Name: "anthropic", DisplayName: "Anthropic", Description: "Claude, for the built-in agent",
		KeyVariable: "ANTHROPIC_API_KEY", URLVariable: "ANTHROPIC_BASE_URL",
		Large: "claude-sonnet-5-5", Small: "claude-haiku-5-5",
		Complete: complete,
	})
}

func complete(ctx context.Context, server llm.Server, model string, prompt core.Prompt) (core.Message, error) {
	var response *http.Response
	options := []option.RequestOption{option.WithEnvironmentProduction(), option.WithResponseInto(&response)}
	if server.URL != "" {
		options = append(options, option.WithBaseURL(server.URL))
	}
	if server.Key != "" {
		options = append(options, option.WithAPIKey(server.Key))
	}
	if server.Key != "" && server.URL != "" { // gateways may know only the header of the API's first version
		options = append(options, option.WithHeader("X-Api-Key", server.Key))
	}
	// The one service, not a client: that would link in the others, and read keys from the environment.
	service := sdk.NewMessageService(options...)
	answer, err := service.New(ctx, request(model, prompt))
	if err != nil {
		return core.Message{}, server.Failure(err, response, model)
	}
	return reply(answer)
}

func request(model string, prompt core.Prompt) sdk.MessageNewParams {
	params := sdk.MessageNewParams{Model: model, MaxTokens: maxTokens}
	if prompt.System != "" {
		params.System = []sdk.TextBlockParam{{Text: prompt.System, CacheControl: sdk.NewCacheControlEphemeralParam()}}
	}
	for _, tool := range prompt.Tools {
		params.Tools = append(params.Tools, sdk.ToolUnionParam{OfTool: &sdk.ToolParam{
			Name: tool.Name, Description: sdk.String(tool.Description),
			InputSchema: param.Override[sdk.ToolInputSchemaParam](tool.Parameters),
		}})
	}
	for _, message := range prompt.Messages {
		params.Messages = append(params.Messages, turn(message))
	}
	return params
}

// nativeTurn keeps the blocks as they came: thinking must go back unchanged.
type nativeTurn struct {
	Role    string          `json:"role"`
	Content json.RawMessage `json:"content"`
}

func turn(message core.Message) sdk.MessageParam {
	if message.Native != nil {
		return param.Override[sdk.MessageParam](message.Native)
	}
	var blocks []sdk.ContentBlockParamUnion
	for _, result := range message.Results { // the API wants these first
		blocks = append(blocks, sdk.NewToolResultBlock(result.ID, result.Text, result.Failed))
	}
	if message.Text != "" {
		blocks = append(blocks, sdk.NewTextBlock(message.Text))
	}
	for _, call := range message.Calls {
		blocks = append(blocks, sdk.NewToolUseBlock(call.ID, call.Arguments, call.Name))
	}
	if message.FromModel {
		return sdk.NewAssistantMessage(blocks...)
	}
	return sdk.NewUserMessage(blocks...)
}

func reply(answer *sdk.Message) (core.Message, error) {
	switch answer.StopReason {
	case sdk.StopReasonMaxTokens, sdk.StopReasonModelContextWindowExceeded, sdk.StopReasonSchemaEnforcementFailed:
		return core.Message{}, llm.ErrCutShort
	case sdk.StopReasonRefusal:
		return core.Message{}, llm.ErrDeclined
	}
	if !answer.JSON.Content.Valid() {
		return core.Message{}, llm.ErrNoMessage
	}
	native, err := json.Marshal(nativeTurn{"assistant", json.RawMessage(answer.JSON.Content.Raw())})
	message := core.Message{Native: native}
	for _, block := range answer.Content {
		switch block.Type {
		case "text":
			message.Text += block.Text
		case "tool_use":
			message.Calls = append(message.Calls, core.ToolCall{ID: block.ID, Name: block.Name, Arguments: block.Input})
		}
	}
	return message, err
}
