package store

import "context"

// The largest messages that runtimes can send one another, in bytes.
const (
	MaxCall      = 64 << 20
	MaxBroadcast = 5000
)

// Cluster is implemented by a [Store] that several runtimes use at once.
//
// A runtime is a member from when it opens the store until it closes it, or
// has been out of touch for a few seconds during which the database was up. A
// restart of the database therefore costs nobody their place. One that was
// taken for dead joins again when it can, and may find its requests settled.
//
// One live process holds a name: opening the store under a name that is in
// use is a [core.Conflict].
//
// The methods that take a function return when ctx ends or the store closes,
// and carry on across a lost connection.
type Cluster interface {
	// Members returns the names of the live runtimes, this one's too, in order.
	Members(ctx context.Context) ([]string, error)
	// WatchMembers calls f with the members now, and whenever they change. A
	// runtime that was restarted is a change, even if it was never seen to be gone.
	WatchMembers(ctx context.Context, f func(members []string)) error

	// Call has the named runtime handle a payload, at most once, and returns the reply.
	// An error that wraps [core.ErrUnknown] says that it may have been handled.
	// After any other, such as [core.Unavailable] for a dead runtime, it was
	// not and never will be. If ctx ends, the error also wraps ctx.Err().
	Call(ctx context.Context, runtime string, payload []byte) (reply []byte, err error)
	// Serve handles the calls to this runtime, each in its own goroutine, and
	// waits for them before it returns. Calls that come earlier wait for it.
	// A handler's context ends when its caller gives up or dies.
	Serve(ctx context.Context, handle func(ctx context.Context, from string, payload []byte) (reply []byte)) error

	// Broadcast sends a message to the other runtimes that are listening now. Nothing is kept.
	Broadcast(ctx context.Context, message []byte) error
	// Listen calls f with the others' broadcasts, in order. Some are lost if f
	// falls far behind or the connection breaks. A call with an empty from and no
	// message comes first, and again after any loss: read afresh what the messages are about.
	Listen(ctx context.Context, f func(from string, message []byte)) error
}
