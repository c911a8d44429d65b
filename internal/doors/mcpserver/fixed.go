package mcpserver

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/internal/base/digest"
	"github.com/tapgate/tapgate/internal/base/schema"
)

type properties = map[string]*jsonschema.Schema

func text(description string, choices ...any) *jsonschema.Schema {
	return &jsonschema.Schema{Type: "string", Description: description, Enum: choices}
}

// fixedTool is a tool that is no capability.
type fixedTool struct {
	name, description string
	maxRisk           core.Risk
	properties        properties
	required          []string
	run               func(context.Context, fixedCall) *mcp.CallToolResult
}

// fixedCall holds the arguments of whichever fixed tool was called.
type fixedCall struct {
	Format, Query, Plugin, Action, ID string
	Params                            json.RawMessage
	Detach                            bool

	req *mcp.CallToolRequest
	// common holds the device, the reason and the idempotency key.
	common door.Proposal
}

func (s *server) addFixedTools() {
	for _, tool := range []fixedTool{{
		name: "android_skills", maxRisk: core.Read, run: s.skills,
		description: "Index the plugin actions that work on this phone or, with a query, give the best few in full. Run one with android_plugin_action.",
		properties:  properties{"format": text("", "json", "markdown"), "query": text("What you want to do")},
	}, {
		name: "android_plugin_action", maxRisk: core.Commit, run: s.pluginAction,
		description: "Run a plugin's capability, as listed by android_skills. It may wait for a person's approval.",
		properties: properties{
			"plugin": text(""), "action": text("The capability"), "params": {Type: "object"},
			"detach": {Type: "boolean", Description: "Leave it for the person to approve hours later, even after you have gone"},
		},
		required: []string{"plugin", "action"},
	}, {
		name: "android_plugin_status", maxRisk: core.Read, run: s.pluginStatus,
		description: "Say whether each plugin is ready, and what is left of its rate limits.",
	}, {
		name: "android_plugin_cycle", maxRisk: core.Commit, run: s.pluginCycle,
		description: "Run one heartbeat of a plugin.",
		properties:  properties{"plugin": text("")},
		required:    []string{"plugin"},
	}, {
		name: "android_request", maxRisk: core.Act, run: s.request,
		description: "Wait again (the default) for a request that answered pending, read it or cancel it. list gives your detached requests, from earlier sessions too.",
		properties:  properties{"id": text(""), "action": text("", "wait", "read", "cancel", "list")},
	}} {
		s.addFixed(tool)
	}
}

func (s *server) addFixed(tool fixedTool) {
	own := &jsonschema.Schema{
		Type: "object", Properties: tool.properties, Required: tool.required,
		AdditionalProperties: &jsonschema.Schema{Not: &jsonschema.Schema{}},
	}
	listed, added := withCommon(own, tool.maxRisk)
	s.catalogue.fixed = append(s.catalogue.fixed, tool.name)
	s.mcp.AddTool(&mcp.Tool{Name: tool.name, Description: tool.description, InputSchema: listed, Annotations: annotations(tool.maxRisk)},
		func(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			common, err := splitArguments(schema.Normalize(req.Params.Arguments, own, s.parametersOf(ctx)), added)
			if err != nil {
				return refused(err), nil
			}
			call := fixedCall{req: req, common: common}
			if err := decodeValid(common.Params, own, &call); err != nil {
				return refused(core.Errorf(core.Invalid, "%s: %v", tool.name, err)), nil
			}
			return tool.run(ctx, call), nil
		})
}

func decodeValid(arguments json.RawMessage, own *jsonschema.Schema, into any) error {
	checker, err := schema.NewChecker(own, "parameter")
	if err == nil {
		_, err = checker.CheckJSON(arguments, false)
	}
	if err != nil {
		return err
	}
	return json.Unmarshal(arguments, into)
}

func (s *server) pluginAction(ctx context.Context, call fixedCall) *mcp.CallToolResult {
	proposal := call.common
	proposal.Deferred = call.Detach
	proposal.Capability = call.Plugin + "." + strings.TrimPrefix(call.Action, call.Plugin+".")
	find := s.parametersOf(ctx)
	proposal.Params = schema.Normalize(call.Params, find(proposal.Capability), find)
	return s.propose(ctx, call.req, proposal)
}

func (s *server) pluginStatus(ctx context.Context, call fixedCall) *mcp.CallToolResult {
	plugins, err := s.agent.PluginStatus(ctx, call.common.Device)
	if err != nil {
		return refused(err)
	}
	type status struct {
		Name string `json:"name"`
		*door.PluginStatus
		Error string `json:"error,omitempty"`
	}
	statuses := make([]status, len(plugins))
	for i, p := range plugins {
		statuses[i] = status{p.Name, p.Status, p.Error}
	}
	return textResult(digest.JSON(statuses))
}

func (s *server) pluginCycle(ctx context.Context, call fixedCall) *mcp.CallToolResult {
	return s.submit(ctx, call.req, func(ctx context.Context) (core.Request, error) {
		return s.agent.Cycle(ctx, door.Cycling{
			Plugin: call.Plugin, Device: call.common.Device, Reason: call.common.Reason, IdempotencyKey: call.common.IdempotencyKey,
		})
	})
}

func (s *server) request(ctx context.Context, call fixedCall) *mcp.CallToolResult {
	switch {
	case call.Action == "list":
		return s.listDeferred(ctx)
	case call.ID == "":
		return toolError("android_request: give the id of a request, or the action list.")
	case call.Action == "cancel":
		request, err := s.agent.Cancel(ctx, call.ID)
		if err == nil && request.State == core.Cancelled {
			return report(door.Outcome{Request: request}, false)
		}
		// It was too late, or it stops before its next step: say how it ends.
		if err != nil && !errors.Is(err, core.Conflict) {
			return stateUnknown(call.ID, err)
		}
	case call.Action == "read":
		outcome, err := s.agent.Wait(ctx, door.Waiting{ID: call.ID, Hold: -1}, nil)
		if err != nil {
			return stateUnknown(call.ID, err)
		}
		return s.result(outcome, true)
	}
	progress := startProgress(ctx, call.req)
	defer progress.stop()
	return s.hold(ctx, call.ID, progress, true)
}
