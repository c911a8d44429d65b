// Package api carries the two doors of a runtime over HTTP.
//
// No call reaches the runtime without a role that its operation admits. The client
// repeats only what is safe to repeat, and otherwise reports the outcome as unknown.
//
// The server, the client and the OpenAPI description are all made from the
// table in package operation, which says how to add a route.
package api

import (
	"context"
	"net/http"
	"reflect"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/internal/base/operation"
)

// endpoint is an operation as a route. The path's wildcards name fields of its
// input, and the others travel in the query of a GET or DELETE, else in the body.
type endpoint struct {
	*operation.Operation
	method, path string
}

type none = operation.None

func endpointOf(op *operation.Operation) *endpoint {
	method, path := op.Route()
	return &endpoint{op, method, path}
}

func (e *endpoint) hasBody() bool {
	return e.In.NumField() > 0 && e.method != http.MethodGet && e.method != http.MethodDelete
}

func (e *endpoint) inPath(name string) bool { return strings.Contains(e.path, "{"+name+"}") }

var stopRuntime = operation.New("POST /v1/stop", core.Owner, operation.Here, "End the runtime; waiting requests stay in the queue",
	func(c *caller, _ context.Context, _ none) (none, error) {
		c.server.opts.Log.Info("asked to stop", "by", c.name)
		c.server.opts.Stop()
		return none{}, nil
	})

// serverOperations are the operations that the server answers itself.
var serverOperations = []*operation.Operation{stopRuntime.Operation, createToken.Operation, listTokens.Operation, revokeToken.Operation}

// table lists every route.
func table() (endpoints []*endpoint) {
	for _, op := range slices.Concat(operation.Table, serverOperations) {
		endpoints = append(endpoints, endpointOf(op))
	}
	return endpoints
}

func (e *endpoint) serve(w http.ResponseWriter, r *http.Request, c *caller) {
	var answerer any = c
	if runtime := c.server.opts.Runtime; e.Role == core.Agent {
		answerer = runtime.Agent(c.peer)
	} else if !slices.Contains(serverOperations, e.Operation) {
		answerer = runtime.Operator(door.Person{Name: c.name, Role: c.role, Serial: c.peer.Serial})
	}
	call := e.NewCall(nil)
	err := e.bind(r, call.Input)
	if err == nil && e.Streams {
		c.server.stream(w, r, func(ctx context.Context, send func(any)) error {
			call.Emit = send
			return call.Run(ctx, answerer)
		})
		return
	}
	if err == nil {
		err = call.Run(r.Context(), answerer)
	}
	if err != nil {
		c.server.refuse(w, err)
		return
	}
	if status, ok := call.Output.(*door.Status); ok && c.mismatch != nil {
		status.Problems = append([]string{c.mismatch.Error()}, status.Problems...)
	}
	reply(w, http.StatusOK, reflect.ValueOf(call.Output).Elem().Interface())
}
