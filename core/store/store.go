// Package store is what a runtime needs of its storage.
//
// Every write is durable when it returns, and is compare-and-set, so that
// several runtimes can share one store. Each change of a request is one
// transaction with its entry in the writer's own hash chain.
//
// Missing things are [core.NotFound] errors, and lost races [core.Conflict].
package store

import (
	"context"
	"encoding/json"
	"time"

	"github.com/tapgate/tapgate/core"
)

// Factory opens the store at a location, such as a file's path or a URL, on
// behalf of the named runtime.
type Factory func(ctx context.Context, location, runtime string) (Store, error)

// Store is safe for concurrent use.
type Store interface {
	Requests
	Journal
	Records
	// Tables creates or extends a plugin's own tables.
	Tables(ctx context.Context, plugin string, tables []core.Table) (core.Tables, error)
	Close() error
}

// Eraser is a store whose files keep deleted data until it is told to erase it.
type Eraser interface {
	// Erase removes what has been deleted or overwritten.
	Erase(ctx context.Context) error
}

// Counter is a store that can count requests without reading them.
type Counter interface {
	// CountByAgent counts what [Requests.List] would list.
	CountByAgent(ctx context.Context, q core.Query) (map[string]int, error)
}

// Requests holds every request and the screen that it was decided on.
type Requests interface {
	// Save writes a change. Version 1 creates the request; any other must follow the stored one.
	// A settled request never changes. To repeat a change exactly, after an error, does no harm.
	Save(ctx context.Context, c Change) error
	Request(ctx context.Context, id string) (core.Request, error)
	// List is in order of creation, and leaves out the images of results.
	List(ctx context.Context, q core.Query) ([]core.Request, error)
	// Keyed finds the request that was created with that Change.Key.
	Keyed(ctx context.Context, key string) (core.Request, error)
	Snapshot(ctx context.Context, id string) (core.Snapshot, error)
}

// Change is a new version of a request.
type Change struct {
	Request core.Request
	Actor   string
	// Snapshot, if set, replaces the request's saved screen.
	Snapshot *core.Snapshot
	// Key, if set on creation, must be new: retries find the request by it.
	Key string
}

// Journal is the record of every change.
type Journal interface {
	// Note records something that is no request, such as a pause or a grant.
	Note(ctx context.Context, actor, text string) error
	// Head returns the cursor of the newest entry.
	Head(ctx context.Context) (string, error)
	// Follow calls f with every entry after a cursor, of every runtime, until
	// ctx ends. It misses none, even across a lost connection, and does not poll when idle.
	Follow(ctx context.Context, after string, f func(Entry)) error
	// Verify checks the chains, and the requests and screens against them.
	Verify(ctx context.Context) (Verification, error)
	// Prune removes expired records, and settled requests until both bounds hold:
	// for size, reads and pictures first and commits last. Zero means no bound.
	// The chain stays verifiable.
	Prune(ctx context.Context, maxAge time.Duration, maxBytes int64) (removed int, err error)
}

// Entry is one link of a chain.
type Entry struct {
	Cursor  string // opaque
	Runtime string // its writer
	At      time.Time
	Actor   string
	Note    string
	// Request is nil for a note. It is as it stands now, without images;
	// State is the one that this entry gave it.
	Request *core.Request
	State   core.State
}

// Verification is the result of checking the journal.
type Verification struct {
	Entries  int      `json:"entries"`
	Requests int      `json:"requests"`
	Problems []string `json:"problems"` // empty when it is intact
}

// Records holds small shared things by kind and key: grants, tokens, profiles.
// An expired record reads as missing.
type Records interface {
	Get(ctx context.Context, kind, key string) (Record, error)
	// Put writes a record. Version 1 creates it; any other must follow the one
	// that was read. A record is created at a random version, so that it is
	// never taken for an earlier one with its key.
	Put(ctx context.Context, r Record) error
	// Delete succeeds on a missing record.
	Delete(ctx context.Context, kind, key string) error
	// All lists a kind in order of key.
	All(ctx context.Context, kind string) ([]Record, error)
}

// Record is one value in [Records].
type Record struct {
	Kind    string
	Key     string
	Value   json.RawMessage
	Version int64
	Expires time.Time // zero means never
}
