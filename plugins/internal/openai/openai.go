// Package openai connects any server that speaks OpenAI's Chat Completions
// API, which includes most that run models locally.
package openai

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/shared"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/plugins/internal/llm"
)

// New returns the plugin, which stays dormant until it has a key or a URL.
func New() core.Plugin {
	return llm.New(llm.API{
		Name: "openai", DisplayName: "OpenAI-compatible", Description: "OpenAI's models or a local server's, for the built-in agent",
		KeyVariable: "OPENAI_API_KEY", URLVariable: "OPENAI_BASE_URL",
		Large: "gpt-5.5", Small: "gpt-5.4-mini",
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
	params, err := request(model, prompt)
	if err != nil {
		return core.Message{}, err
	}
	// The one service, not a client: that would link in the others, and read keys from the environment.
	service := sdk.NewChatCompletionService(options...)
	answer, err := service.New(ctx, params)
	if err != nil {
		return core.Message{}, server.Failure(err, response, model)
	}
	return reply(answer)
}

func request(model string, prompt core.Prompt) (sdk.ChatCompletionNewParams, error) {
	params := sdk.ChatCompletionNewParams{Model: model}
	if prompt.System != "" {
		params.Messages = append(params.Messages, sdk.SystemMessage(prompt.System))
	}
	for _, tool := range prompt.Tools {
		function := shared.FunctionDefinitionParam{Name: tool.Name, Description: sdk.String(tool.Description)}
		schema, err := json.Marshal(tool.Parameters)
		if err = errors.Join(err, json.Unmarshal(schema, &function.Parameters)); err != nil {
			return params, err
		}
		params.Tools = append(params.Tools, sdk.ChatCompletionFunctionTool(function))
	}
	for _, message := range prompt.Messages {
		for _, result := range message.Results {
			if result.Failed { // the API has no flag for it
				result.Text = "Error: " + result.Text
			}
			params.Messages = append(params.Messages, sdk.ToolMessage(result.Text, result.ID))
		}
		if message.FromModel {
			params.Messages = append(params.Messages, modelTurn(message))
		} else if message.Text != "" {
			params.Messages = append(params.Messages, sdk.UserMessage(message.Text))
		}
	}
	return params, nil
}

func modelTurn(message core.Message) sdk.ChatCompletionMessageParamUnion {
	turn := sdk.AssistantMessage(message.Text)
	for _, call := range message.Calls {
		turn.OfAssistant.ToolCalls = append(turn.OfAssistant.ToolCalls, sdk.ChatCompletionMessageToolCallUnionParam{
			OfFunction: &sdk.ChatCompletionMessageFunctionToolCallParam{
				ID:       call.ID,
				Function: sdk.ChatCompletionMessageFunctionToolCallFunctionParam{Name: call.Name, Arguments: string(call.Arguments)},
			},
		})
	}
	return turn
}

func reply(answer *sdk.ChatCompletion) (core.Message, error) {
	if len(answer.Choices) == 0 {
		return core.Message{}, llm.ErrNoMessage
	}
	choice := answer.Choices[0]
	switch {
	case choice.FinishReason == "length":
		return core.Message{}, llm.ErrCutShort
	case choice.FinishReason == "content_filter" || choice.Message.Refusal != "":
		return core.Message{}, llm.ErrDeclined
	}
	message := core.Message{Text: choice.Message.Content}
	for _, call := range choice.Message.ToolCalls {
		message.Calls = append(message.Calls, core.ToolCall{ID: call.ID, Name: call.Function.Name, Arguments: json.RawMessage(call.Function.Arguments)})
	}
	return message, nil
}
