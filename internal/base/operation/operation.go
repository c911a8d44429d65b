// Package operation is the one table of what can be asked at a runtime's doors.
//
// An operation is declared once, with its route, the least role that may ask it
// and the runtime that must answer it. That declaration feeds the role check, the
// HTTP server and its client, the OpenAPI description and the relay between
// runtimes. To add one, give the door its method, and write the declaration and
// its stub side by side in operator.go or agent.go. Nothing compiles until the
// stub and the runtime's own method exist. Then run the API's tests with -update.
package operation

import (
	"context"
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/core"
)

// Operation is a declaration with its types erased.
type Operation struct {
	// Name is its route, such as "GET /v1/status". Other runtimes know it by that too.
	Name    string
	Role    core.Role // the least that may ask it
	Summary string
	// In is a struct. Out is the answer or, if it Streams, each event.
	In, Out reflect.Type
	Streams bool

	place func(in any) Place
	run   func(ctx context.Context, door any, c *Call) error
}

// Table holds the operations of both doors. It is complete once the package is initialised.
var Table []*Operation

// Route splits its name into an HTTP method and a path.
func (op *Operation) Route() (method, path string) {
	method, path, _ = strings.Cut(op.Name, " ")
	return method, path
}

// Admitted lists the roles that may do what needs the least role. An operator
// may also propose as an agent does; a viewer may not.
func Admitted(least core.Role) []core.Role {
	if least == core.Agent {
		return []core.Role{core.Agent, core.Operator, core.Owner}
	}
	people := []core.Role{core.Viewer, core.Operator, core.Owner}
	return people[slices.Index(people, least):]
}

// Permit is the one check of a role against a door.
func Permit(name string, role core.Role, admitted []core.Role) error {
	if !slices.Contains(admitted, role) {
		return core.Errorf(core.Forbidden, "that needs the %s role, and %s has the %s role", admitted[0], name, role)
	}
	return nil
}

// Where says which runtime of a team answers a call.
type Where int

// The places.
const (
	Anywhere    Where = iota // the shared store is all that it needs
	BesidePhone              // the one that has the phone, which must be there
	NearPhone                // the one that has the phone if any does, and otherwise this one
	WithRequest              // the one that holds the request
	FollowingUp              // the one that has the request's phone now if any does, and otherwise with the request
	Proposing                // beside the phone, if the capability needs one; a lost answer is asked for again
	Cancelling               // anywhere, and with the request too if that is running
)

// Place is where one call is answered. Name points into its input, at the phone or the request.
type Place struct {
	Where Where
	Name  *string
}

// Here is the place of an operation that any runtime can answer.
func Here[In any](*In) Place { return Place{} }

// Call is one use of an operation.
type Call struct {
	*Operation
	// Input and Output point to values of the operation's types.
	Input, Output any
	// Emit hears of a stream's events.
	Emit func(event any)
}

// NewCall returns a call whose input is yet to be decoded.
func (op *Operation) NewCall(emit func(event any)) *Call {
	return &Call{op, reflect.New(op.In).Interface(), reflect.New(op.Out).Interface(), emit}
}

// Place says where the call must be answered.
func (c *Call) Place() Place { return c.place(c.Input) }

// Run answers the call at a door of the operation's kind.
func (c *Call) Run(ctx context.Context, door any) error { return c.run(ctx, door, c) }

// Receive emits an event that has come from afar.
func (c *Call) Receive(encoded json.RawMessage) error {
	event := reflect.New(c.Out)
	if err := json.Unmarshal(encoded, event.Interface()); err != nil {
		return err
	}
	c.Emit(event.Elem().Interface())
	return nil
}

// Carrier takes a call to where it is answered.
type Carrier func(context.Context, *Call) error

// None is the input or output of an operation that has none.
type None struct{}

// Unary is an operation with one answer.
type Unary[In, Out any] struct{ *Operation }

// Stream is an operation that reports events until it returns.
type Stream[In, Event any] struct{ *Operation }

// New declares an operation that f answers, without listing it in the [Table].
// The wildcards of its route name fields of In.
func New[Door, In, Out any](name string, role core.Role, place func(*In) Place, summary string,
	f func(Door, context.Context, In) (Out, error),
) Unary[In, Out] {
	return Unary[In, Out]{&Operation{
		Name: name, Role: role, Summary: summary, In: reflect.TypeFor[In](), Out: reflect.TypeFor[Out](),
		place: func(in any) Place { return place(in.(*In)) },
		run: func(ctx context.Context, door any, c *Call) (err error) {
			*c.Output.(*Out), err = f(door.(Door), ctx, *c.Input.(*In))
			return err
		},
	}}
}

func define[Door, In, Out any](name string, role core.Role, place func(*In) Place, summary string,
	f func(Door, context.Context, In) (Out, error),
) Unary[In, Out] {
	op := New(name, role, place, summary, f)
	Table = append(Table, op.Operation)
	return op
}

func defineStream[Door, In, Event any](name string, role core.Role, place func(*In) Place, summary string,
	f func(Door, context.Context, In, func(Event)) error,
) Stream[In, Event] {
	op := define[Door, In, Event](name, role, place, summary, nil).Operation
	op.Streams = true
	op.run = func(ctx context.Context, door any, c *Call) error {
		return f(door.(Door), ctx, *c.Input.(*In), func(event Event) { c.Emit(event) })
	}
	return Stream[In, Event]{op}
}

// Call asks for the answer.
func (op Unary[In, Out]) Call(ctx context.Context, carry Carrier, in In) (Out, error) {
	var out Out
	err := carry(ctx, &Call{Operation: op.Operation, Input: &in, Output: &out})
	return out, err
}

// Send is Call for an operation with no output.
func (op Unary[In, Out]) Send(ctx context.Context, carry Carrier, in In) error {
	_, err := op.Call(ctx, carry, in)
	return err
}

func (op Stream[In, Event]) follow(ctx context.Context, carry Carrier, in In, f func(Event)) error {
	return carry(ctx, &Call{Operation: op.Operation, Input: &in, Output: new(Event), Emit: func(event any) { f(event.(Event)) }})
}

// NoInput adapts a method that takes only a context.
func NoInput[Door, Out any](f func(Door, context.Context) (Out, error)) func(Door, context.Context, None) (Out, error) {
	return func(d Door, ctx context.Context, _ None) (Out, error) { return f(d, ctx) }
}

// NoOutput adapts a method that returns only an error.
func NoOutput[Door, In any](f func(Door, context.Context, In) error) func(Door, context.Context, In) (None, error) {
	return func(d Door, ctx context.Context, in In) (None, error) { return None{}, f(d, ctx, in) }
}

type named struct {
	ID string `json:"id"`
}

// byID adapts a method that takes an ID.
func byID[Door, Out any](f func(Door, context.Context, string) (Out, error)) func(Door, context.Context, named) (Out, error) {
	return func(d Door, ctx context.Context, in named) (Out, error) { return f(d, ctx, in.ID) }
}

type onDevice struct {
	Device string `json:"device,omitempty"`
}

func besideDevice(in *onDevice) Place { return Place{BesidePhone, &in.Device} }
