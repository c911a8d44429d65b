package door

import (
	"context"
	"net/http"

	"github.com/tapgate/tapgate/core"
)

// Doors is the service that lets a plugin in as an agent or, if it carries
// people's decisions from elsewhere, as an operator. Find it with [core.Lookup].
type Doors interface {
	Agent(Peer) Agent
	Operator(Person) Operator
}

// Policy is the service that says whether an action is allowed, and why.
type Policy interface {
	Explain(ctx context.Context, c Case) (core.Ruling, error)
}

// Route is a plugin's [core.Route], ready to be served. The server checks the
// caller against Public and Role; Handler does all else, under any prefix.
type Route struct {
	Plugin string
	Method string
	// Path is a pattern for [http.ServeMux] that begins with /PLUGIN/. The
	// routes of a runtime never conflict, and change when its plugins do.
	Path    string
	Public  bool
	Role    core.Role // the least that may call it
	Handler http.Handler
}
