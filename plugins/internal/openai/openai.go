// Package openai connects OpenAI's models through its Responses API, and any
// server that speaks its Chat Completions API, as most that run models locally do.
package openai

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"regexp"

	"github.com/openai/openai-go/v3/option"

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

var (
	openAIsOwn = regexp.MustCompile(`^$|^https://([^/]+\.)?api\.openai\.com(/|$)`)
	// From gpt-5.6 on, Chat Completions refuses tools to a model that reasons, whichever proxy is in between.
	needsResponses = regexp.MustCompile(`^gpt-(5\.([6-9]|\d\d)|[6-9])`)
)

func usesResponses(url, model string) bool {
	return openAIsOwn.MatchString(url) || needsResponses.MatchString(model)
}

func complete(ctx context.Context, server llm.Server, model string, prompt core.Prompt) (core.Message, error) {
	if usesResponses(server.URL, model) {
		return respond(ctx, server, model, prompt)
	}
	return chat(ctx, server, model, prompt)
}

// options are for one service, not a client: that would link in the others, and read keys from the environment.
func options(server llm.Server, response **http.Response) []option.RequestOption {
	all := []option.RequestOption{option.WithEnvironmentProduction(), option.WithResponseInto(response)}
	if server.URL != "" {
		all = append(all, option.WithBaseURL(server.URL))
	}
	if server.Key != "" {
		all = append(all, option.WithAPIKey(server.Key))
	}
	return all
}

func parametersOf(tool core.ModelTool) (parameters map[string]any, err error) {
	schema, err := json.Marshal(tool.Parameters)
	err = errors.Join(err, json.Unmarshal(schema, &parameters))
	return parameters, err
}

// textOf says in words that a call failed, since neither API has a flag for it.
func textOf(result core.ToolResult) string {
	if result.Failed {
		return "Error: " + result.Text
	}
	return result.Text
}
