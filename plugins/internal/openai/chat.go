package openai

import (
	"context"
	"encoding/json"
	"net/http"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/shared"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/plugins/internal/llm"
)

// chat uses Chat Completions.
func chat(ctx context.Context, server llm.Server, model string, prompt core.Prompt) (core.Message, error) {
	params, err := chatRequest(model, prompt)
	if err != nil {
		return core.Message{}, err
	}
	var response *http.Response
	service := sdk.NewChatCompletionService(options(server, &response)...)
	answer, err := service.New(ctx, params)
	if err != nil {
		return core.Message{}, server.Failure(err, response, model)
	}
	return chatReply(answer)
}

func chatRequest(model string, prompt core.Prompt) (sdk.ChatCompletionNewParams, error) {
	params := sdk.ChatCompletionNewParams{Model: model}
	if prompt.System != "" {
		params.Messages = append(params.Messages, sdk.SystemMessage(prompt.System))
	}
	for _, tool := range prompt.Tools {
		parameters, err := parametersOf(tool)
		if err != nil {
			return params, err
		}
		function := shared.FunctionDefinitionParam{Name: tool.Name, Description: sdk.String(tool.Description), Parameters: parameters}
		params.Tools = append(params.Tools, sdk.ChatCompletionFunctionTool(function))
	}
	for _, message := range prompt.Messages {
		for _, result := range message.Results {
			params.Messages = append(params.Messages, sdk.ToolMessage(textOf(result), result.ID))
		}
		if message.FromModel {
			params.Messages = append(params.Messages, chatTurn(message))
		} else if message.Text != "" {
			params.Messages = append(params.Messages, sdk.UserMessage(message.Text))
		}
	}
	return params, nil
}

func chatTurn(message core.Message) sdk.ChatCompletionMessageParamUnion {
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

func chatReply(answer *sdk.ChatCompletion) (core.Message, error) {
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
