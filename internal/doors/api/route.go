// Package api carries the two doors of a runtime over HTTP.
//
// One table of typed routes feeds the server, the client and the OpenAPI
// description. To add a route, [define] it and give the client a method that
// calls it, as operator.go does; then run the tests with -update.
package api

import (
	"context"
	"net/http"
	"reflect"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/core"
)

// endpoint is a route with its types erased.
type endpoint struct {
	method, path string
	role         core.Role // the least that may call it
	summary      string
	in, out      reflect.Type
	streams      bool
	serve        func(http.ResponseWriter, *http.Request, *caller)
}

// table holds every route. It is complete once the package is initialised.
var table []*endpoint

// route is a call with one answer.
type route[In, Out any] struct{ *endpoint }

// stream is a call that answers with server-sent events.
type stream[In, Event any] struct{ *endpoint }

// none is the input or output of a route that has none.
type none struct{}

// define adds a route that calls f on what via picks. In is a struct: the
// path's wildcards name its fields, and the others travel in the query of a GET
// or DELETE, else in the body. The client repeats a GET or PUT that is cut off.
func define[Door, In, Out any](via func(*caller) Door, pattern string, role core.Role, summary string,
	f func(Door, context.Context, In) (Out, error),
) route[In, Out] {
	e := register[In, Out](pattern, role, summary)
	e.serve = func(w http.ResponseWriter, r *http.Request, c *caller) {
		var in In
		if err := e.bind(r, &in); err != nil {
			c.server.refuse(w, err)
			return
		}
		out, err := f(via(c), r.Context(), in)
		if err != nil {
			c.server.refuse(w, err)
			return
		}
		reply(w, http.StatusOK, out)
	}
	return route[In, Out]{e}
}

// defineStream is [define] for a call that reports events until it returns.
func defineStream[Door, In, Event any](via func(*caller) Door, pattern string, role core.Role, summary string,
	f func(Door, context.Context, In, func(Event)) error,
) stream[In, Event] {
	e := register[In, Event](pattern, role, summary)
	e.streams = true
	e.serve = func(w http.ResponseWriter, r *http.Request, c *caller) {
		var in In
		if err := e.bind(r, &in); err != nil {
			c.server.refuse(w, err)
			return
		}
		c.server.stream(w, r, func(ctx context.Context, send func(any)) error {
			return f(via(c), ctx, in, func(event Event) { send(event) })
		})
	}
	return stream[In, Event]{e}
}

func register[In, Out any](pattern string, role core.Role, summary string) *endpoint {
	method, path, _ := strings.Cut(pattern, " ")
	e := &endpoint{
		method: method, path: path, role: role, summary: summary,
		in: reflect.TypeFor[In](), out: reflect.TypeFor[Out](),
	}
	table = append(table, e)
	return e
}

func (e *endpoint) pattern() string { return e.method + " " + e.path }

func (e *endpoint) hasBody() bool {
	return e.in.NumField() > 0 && e.method != http.MethodGet && e.method != http.MethodDelete
}

func (e *endpoint) inPath(name string) bool { return strings.Contains(e.path, "{"+name+"}") }

// admitted lists the roles that may call a route of that least role. An
// operator may also propose as an agent does; a viewer may not.
func admitted(least core.Role) []core.Role {
	if least == core.Agent {
		return []core.Role{core.Agent, core.Operator, core.Owner}
	}
	people := []core.Role{core.Viewer, core.Operator, core.Owner}
	return people[slices.Index(people, least):]
}

type named struct {
	ID string `json:"id"`
}

type onDevice struct {
	Device string `json:"device,omitempty"`
}

// noInput adapts a method that takes only a context.
func noInput[Door, Out any](f func(Door, context.Context) (Out, error)) func(Door, context.Context, none) (Out, error) {
	return func(d Door, ctx context.Context, _ none) (Out, error) { return f(d, ctx) }
}

// noOutput adapts a method that returns only an error.
func noOutput[Door, In any](f func(Door, context.Context, In) error) func(Door, context.Context, In) (none, error) {
	return func(d Door, ctx context.Context, in In) (none, error) { return none{}, f(d, ctx, in) }
}

// byID adapts a method that takes an ID.
func byID[Door, Out any](f func(Door, context.Context, string) (Out, error)) func(Door, context.Context, named) (Out, error) {
	return func(d Door, ctx context.Context, in named) (Out, error) { return f(d, ctx, in.ID) }
}
