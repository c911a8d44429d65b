package openai

import (
	"context"
	"encoding/json"
	"net/http"
	"regexp"
	"slices"

	"github.com/openai/openai-go/v3/packages/param"
	"github.com/openai/openai-go/v3/responses"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/plugins/internal/llm"
)

type item = responses.ResponseInputItemUnionParam

// respond uses the Responses API. The server is told to store nothing, since
// prompts hold the phone's screen, so its reasoning travels with each turn.
func respond(ctx context.Context, server llm.Server, model string, prompt core.Prompt) (core.Message, error) {
	params, err := responseRequest(model, prompt)
	if err != nil {
		return core.Message{}, err
	}
	var response *http.Response
	service := responses.NewResponseService(options(server, &response)...)
	answer, err := service.New(ctx, params)
	if err != nil {
		return core.Message{}, server.Failure(err, response, model)
	}
	return responseReply(answer)
}

func responseRequest(model string, prompt core.Prompt) (responses.ResponseNewParams, error) {
	params := responses.ResponseNewParams{Model: model, Store: param.NewOpt(false)}
	if !neverReasons.MatchString(model) {
		params.Include = []responses.ResponseIncludable{responses.ResponseIncludableReasoningEncryptedContent}
	}
	if prompt.System != "" {
		params.Instructions = param.NewOpt(prompt.System)
	}
	for _, tool := range prompt.Tools {
		parameters, err := parametersOf(tool)
		if err != nil {
			return params, err
		}
		function := responses.ToolParamOfFunction(tool.Name, parameters, false) // strict allows no optional parameter
		function.OfFunction.Description = param.NewOpt(tool.Description)
		params.Tools = append(params.Tools, function)
	}
	for _, message := range prompt.Messages {
		params.Input.OfInputItemList = append(params.Input.OfInputItemList, itemsOf(message)...)
	}
	return params, nil
}

// neverReasons matches the older models, which refuse a request for their reasoning.
var neverReasons = regexp.MustCompile(`^(ft:)?(chat)?gpt-[34]`)

type callOutput struct {
	Type   string `json:"type"`
	CallID string `json:"call_id"`
	Output string `json:"output"`
}

func itemsOf(message core.Message) (items []item) {
	if native := []json.RawMessage(nil); json.Unmarshal(message.Native, &native) == nil {
		for _, raw := range native {
			items = append(items, param.Override[item](raw))
		}
		return items
	}
	for _, result := range message.Results {
		items = append(items, param.Override[item](callOutput{"function_call_output", result.ID, textOf(result)}))
	}
	role := responses.EasyInputMessageRoleUser
	if message.FromModel {
		role = responses.EasyInputMessageRoleAssistant
	}
	if message.Text != "" {
		items = append(items, responses.ResponseInputItemParamOfMessage(message.Text, role))
	}
	for _, call := range message.Calls {
		items = append(items, responses.ResponseInputItemParamOfFunctionCall(string(call.Arguments), call.ID, call.Name))
	}
	return items
}

func responseReply(answer *responses.Response) (core.Message, error) {
	switch {
	case answer.IncompleteDetails.Reason == "content_filter":
		return core.Message{}, llm.ErrDeclined
	case answer.Status == responses.ResponseStatusIncomplete:
		return core.Message{}, llm.ErrCutShort
	case answer.Status == responses.ResponseStatusFailed:
		return core.Message{}, core.Errorf(core.Unavailable, "the model failed (%.300s); try again later", answer.Error.Message)
	case !answer.JSON.Output.Valid():
		return core.Message{}, llm.ErrNoMessage
	}
	message := core.Message{Text: answer.OutputText(), Native: json.RawMessage(answer.JSON.Output.Raw())}
	for _, output := range answer.Output {
		if slices.ContainsFunc(output.Content, func(part responses.ResponseOutputMessageContentUnion) bool { return part.Type == "refusal" }) {
			return core.Message{}, llm.ErrDeclined
		}
		if output.Type == "function_call" {
			message.Calls = append(message.Calls, core.ToolCall{ID: output.CallID, Name: output.Name, Arguments: json.RawMessage(output.AsFunctionCall().Arguments)})
		}
	}
	return message, nil
}
