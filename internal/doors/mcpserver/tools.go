package mcpserver

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/internal/base/digest"
	"github.com/tapgate/tapgate/internal/base/schema"
)

// catalogue is the tools and resources on offer.
type catalogue struct {
	mu    sync.Mutex
	fixed []string
	// capabilities holds, by tool name, those that have a tool of their own.
	capabilities map[string]door.Capability
	// parameters holds the schema of every capability, by its own name.
	parameters map[string]*jsonschema.Schema
	resources  []string
	// listed says that the client has a list, and outdated that the tools have changed since.
	listed, outdated atomic.Bool
}

func (c *catalogue) has(tool string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	_, ok := c.capabilities[tool]
	return ok || c.capabilities != nil && slices.Contains(c.fixed, tool)
}

func toolName(capability string) string { return strings.ReplaceAll(capability, ".", "_") }

// loadTools makes the connection live and, with refresh, brings the tools up to date.
func (s *server) loadTools(ctx context.Context, req mcp.Request, refresh bool) error {
	s.catalogue.mu.Lock()
	if s.catalogue.fixed == nil {
		s.addFixedTools()
	}
	s.catalogue.mu.Unlock()
	if err := s.attend(req); err != nil || !refresh {
		return err
	}
	plugins, err := s.agent.Skills(ctx, "")
	if err == nil {
		_, listing := req.(*mcp.ListToolsRequest)
		s.setTools(plugins, !listing)
	}
	return err
}

// setTools touches only the tools that differ. With tell, a client that has the old list hears of it.
func (s *server) setTools(plugins []door.Plugin, tell bool) {
	c := &s.catalogue
	c.mu.Lock()
	defer c.mu.Unlock()
	changing := func() {
		if tell && c.listed.Load() {
			c.outdated.Store(true)
		}
	}
	gone := c.capabilities
	c.capabilities, c.parameters = map[string]door.Capability{}, map[string]*jsonschema.Schema{}
	for _, plugin := range plugins {
		for _, capability := range plugin.Capabilities {
			c.parameters[capability.Name] = capability.Parameters
			name := toolName(capability.Name)
			if !s.offers(capability) || slices.Contains(c.fixed, name) {
				continue
			}
			if !reflect.DeepEqual(gone[name], capability) {
				changing()
				s.addCapability(capability)
			}
			c.capabilities[name] = capability
			delete(gone, name)
		}
	}
	if len(gone) > 0 {
		changing()
		s.mcp.RemoveTools(slices.Collect(maps.Keys(gone))...)
	}
}

func (s *server) offers(c door.Capability) bool {
	return c.Tool != nil && (len(s.opts.Groups) == 0 || slices.Contains(s.opts.Groups, c.Tool.Group))
}

// addCapability leaves validation to the gate, whose refusals name the remedy.
func (s *server) addCapability(c door.Capability) {
	maxRisk := c.Tool.MaxRisk
	if !maxRisk.Valid() || c.RequiresApproval {
		maxRisk = core.Commit
	}
	listed, added := withCommon(c.Parameters, maxRisk)
	if listed.Properties[detach] == nil {
		added = append(added, detach) // unlisted, so that the gate says why a tool cannot be detached
	}
	tool := &mcp.Tool{Name: toolName(c.Name), Description: c.Description, InputSchema: listed, Annotations: annotations(maxRisk)}
	s.mcp.AddTool(tool, func(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		proposal, err := splitArguments(schema.Normalize(req.Params.Arguments, c.Parameters, s.parametersOf(ctx)), added)
		if err != nil {
			return refused(err), nil
		}
		proposal.Capability = c.Name
		return s.propose(ctx, req, proposal), nil
	})
}

// parametersOf finds capabilities as a plan's steps name them. It asks the
// runtime at most once, for one that is new since the tools were listed.
func (s *server) parametersOf(ctx context.Context) schema.Capabilities {
	refresh := sync.OnceFunc(func() {
		if plugins, err := s.agent.Skills(ctx, ""); err == nil { // the proposal will report a failure
			s.setTools(plugins, true)
		}
	})
	return func(name string) *jsonschema.Schema {
		if s.catalogue.parametersOf(name) == nil {
			refresh()
		}
		return s.catalogue.parametersOf(name)
	}
}

func (c *catalogue) parametersOf(name string) *jsonschema.Schema {
	c.mu.Lock()
	defer c.mu.Unlock()
	return cmp.Or(c.parameters[name], c.parameters["android."+strings.TrimPrefix(name, "android_")])
}

// annotations gives none for a tool that may commit, which is what the protocol assumes of any tool.
func annotations(maxRisk core.Risk) *mcp.ToolAnnotations {
	switch maxRisk {
	case core.Read:
		return &mcp.ToolAnnotations{ReadOnlyHint: true}
	case core.Act:
		return &mcp.ToolAnnotations{DestructiveHint: new(false)}
	}
	return nil
}

const detach = "detach"

var detachOnly = &jsonschema.Schema{Properties: properties{detach: {Type: "boolean"}}}

// commonParameters belong to the proposal, not to the capability. They stand in
// every tool, so the instructions explain those that their names nearly do.
var commonParameters = []struct {
	name, description string
	changing          bool // listed only for tools that can change something
}{
	{"device", "", false},
	{"reason", "Why, for the person", true},
	{"idempotency_key", "", true},
}

// withCommon returns a tool's schema, and the common parameters that it accepts:
// those whose names the capability does not use itself.
func withCommon(own *jsonschema.Schema, maxRisk core.Risk) (listed *jsonschema.Schema, added []string) {
	listed = &jsonschema.Schema{}
	if own != nil {
		*listed = *own
	}
	// The gate refuses unknown parameters; some model APIs refuse the keyword that says so.
	listed.Type, listed.Types, listed.AdditionalProperties = "object", nil, nil
	properties := map[string]*jsonschema.Schema{}
	maps.Copy(properties, listed.Properties)
	listed.Properties = properties
	for _, p := range commonParameters {
		if properties[p.name] != nil {
			continue
		}
		added = append(added, p.name)
		if !p.changing || maxRisk != core.Read {
			properties[p.name] = &jsonschema.Schema{Type: "string", Description: p.description}
		}
	}
	return listed, added
}

// splitArguments moves the common parameters out of a call's arguments.
func splitArguments(arguments json.RawMessage, common []string) (p door.Proposal, err error) {
	var params map[string]json.RawMessage
	if len(arguments) > 0 && json.Unmarshal(arguments, &params) != nil {
		return p, core.Errorf(core.Invalid, "the arguments must be a JSON object")
	}
	into := map[string]*string{"device": &p.Device, "reason": &p.Reason, "idempotency_key": &p.IdempotencyKey}
	for _, name := range common {
		value, given := params[name]
		switch {
		case given && name == detach:
			var flag struct{ Detach bool }
			if json.Unmarshal(schema.Normalize(fmt.Appendf(nil, `{"detach":%s}`, value), detachOnly, nil), &flag) != nil {
				return p, core.Errorf(core.Invalid, "detach must be true or false")
			}
			p.Deferred = flag.Detach
		case !given || json.Unmarshal(value, into[name]) == nil:
		case name != "device" && json.Unmarshal(value, new(json.Number)) == nil: // a serial may have lost its leading zeros
			*into[name] = string(value)
		default:
			return p, core.Errorf(core.Invalid, "%s must be a string", name)
		}
		delete(params, name)
	}
	p.Params = json.RawMessage("{}")
	if len(params) > 0 {
		p.Params = json.RawMessage(digest.JSON(params))
	}
	return p, nil
}
