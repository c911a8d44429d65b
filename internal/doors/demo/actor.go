package demo

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"iter"
	"maps"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/internal/base/wait"
	"github.com/tapgate/tapgate/internal/doors/mcpserver"
)

// agentName labels every request that is made while the console is open.
const agentName = "scripted-agent"

// actor is the scripted agent on one phone. It knows only what MCP tells it.
type actor struct {
	session *mcp.ClientSession
	serial  string
	pause   time.Duration
}

// forever goes round and round the scenes.
func forever(scenes []scene) iter.Seq[scene] {
	return func(yield func(scene) bool) {
		for i := 0; yield(scenes[i%len(scenes)]); i++ {
		}
	}
}

// perform plays the scenes as an agent of that name, unless ctx ends or MCP fails.
func (d *Demo) perform(ctx context.Context, name string, phone *sim.Phone, scenes iter.Seq[scene], pause time.Duration) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	clientEnd, serverEnd := mcp.NewInMemoryTransports()
	d.actors.Go(func() {
		_ = mcpserver.Serve(ctx, serverEnd, mcpserver.Options{Connect: func(client string) door.Agent { // the client hears of any failure
			return d.runtime.Agent(door.Peer{Name: client, Channel: core.Stdio, Connection: rand.Text()})
		}})
	})
	session, err := mcp.NewClient(&mcp.Implementation{Name: name}, nil).Connect(ctx, clientEnd, nil)
	if err != nil {
		return err
	}
	defer session.Close()
	a := actor{session, phone.Serial(), pause}
	for s := range scenes {
		if err := s.stage(phone); err != nil {
			return fmt.Errorf("set the demo's scene: %w", err)
		}
		if err := a.play(ctx, s.steps); err != nil {
			return fmt.Errorf("the demo's agent: %w", err)
		}
	}
	return nil
}

// play stops at the first step that does not succeed, reacting if it was denied.
func (a actor) play(ctx context.Context, steps []step) error {
	for _, s := range steps {
		state, err := a.call(ctx, s)
		if err := wait.Sleep(ctx, a.pause); err != nil {
			return err
		}
		if state == core.Denied {
			return a.play(ctx, s.ifDenied)
		}
		if state != core.Succeeded {
			return err
		}
	}
	return nil
}

// call proposes, and waits for as long as the answer is "pending", unless the step is left for later.
func (a actor) call(ctx context.Context, s step) (core.State, error) {
	params := args{"device": a.serial, "reason": s.reason}
	maps.Copy(params, s.args)
	call := &mcp.CallToolParams{Name: s.tool, Arguments: params}
	for {
		result, err := a.session.CallTool(ctx, call)
		if err != nil {
			return core.Failed, err
		}
		var answer struct {
			State core.State
			ID    string
		}
		if text, ok := result.Content[0].(*mcp.TextContent); ok {
			_ = json.Unmarshal([]byte(text.Text), &answer) // a success or a refusal is prose
		}
		switch {
		case answer.State == core.Pending && s.args["detach"] == nil:
			call = &mcp.CallToolParams{Name: "android_request", Arguments: args{"id": answer.ID}}
		case !result.IsError:
			return core.Succeeded, nil
		case answer.State == "":
			return core.Failed, nil
		default:
			return answer.State, nil
		}
	}
}
