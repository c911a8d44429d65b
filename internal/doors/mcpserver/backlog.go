package mcpserver

import (
	"context"
	"encoding/json"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"golang.org/x/sync/semaphore"
)

// A backlog holds this many messages, and lines of this many bytes. Past either, the input is not read.
const (
	backlogMessages = 10_000
	backlogBytes    = 2 * maxLine
)

// backlog holds the messages that were read and not yet started. A call is
// small and its answer large, so this is where work waits for a slow reader.
type backlog struct {
	inOrder chan queued
	room    *semaphore.Weighted
	// cancels overtake it, so that a held call can always be withdrawn.
	cancels chan jsonrpc.Message

	mu     sync.Mutex
	wanted map[jsonrpc.ID]bool // the calls in it, and whether they are still wanted
}

type queued struct {
	message jsonrpc.Message
	size    int64
}

func newBacklog() *backlog {
	return &backlog{
		inOrder: make(chan queued, backlogMessages), room: semaphore.NewWeighted(backlogBytes),
		cancels: make(chan jsonrpc.Message), wanted: map[jsonrpc.ID]bool{},
	}
}

// add waits for room, or for ctx to end.
func (b *backlog) add(ctx context.Context, message jsonrpc.Message, size int) {
	r, _ := message.(*jsonrpc.Request)
	if r != nil && r.Method == "notifications/cancelled" {
		if !b.cancelQueued(r.Params) {
			send(ctx, b.cancels, message)
		}
		return
	}
	if r != nil && r.IsCall() {
		b.mu.Lock()
		b.wanted[r.ID] = true
		b.mu.Unlock()
	}
	if b.room.Acquire(ctx, int64(size)) == nil {
		send(ctx, b.inOrder, queued{message, int64(size)})
	}
}

func send[T any](ctx context.Context, to chan<- T, value T) {
	select {
	case to <- value:
	case <-ctx.Done():
	}
}

// cancelQueued cancels a call that has not started, and reports whether it found it.
func (b *backlog) cancelQueued(params json.RawMessage) (found bool) {
	var cancelled struct {
		RequestID any `json:"requestId"`
	}
	_ = json.Unmarshal(params, &cancelled) // what cannot be read is the SDK's to refuse
	id, _ := jsonrpc.MakeID(cancelled.RequestID)
	b.mu.Lock()
	defer b.mu.Unlock()
	_, found = b.wanted[id]
	if found {
		b.wanted[id] = false
	}
	return found
}

// take is for what came out of inOrder. It reports false for a call that was cancelled.
func (b *backlog) take(q queued) bool {
	b.room.Release(q.size)
	r, ok := q.message.(*jsonrpc.Request)
	if !ok {
		return true
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	wanted, known := b.wanted[r.ID]
	delete(b.wanted, r.ID)
	return wanted || !known
}
