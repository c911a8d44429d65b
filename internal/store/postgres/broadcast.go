package postgres

import (
	"context"
	"encoding/base64"
	"strings"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/store"
	"github.com/tapgate/tapgate/internal/base/wait"
)

const maxBacklog = 1024

// broadcast has no sender if it marks a loss.
type broadcast struct {
	from    string
	message []byte
}

// listener is one run of Listen. The node's mutex guards its backlog.
type listener struct {
	backlog []broadcast
	signal  wait.Signal
}

func (l *listener) add(b broadcast) {
	if len(l.backlog) >= maxBacklog {
		l.backlog = []broadcast{{}}
	}
	l.backlog = append(l.backlog, b)
	l.signal.Fire()
}

func (l *listener) lose() { l.add(broadcast{}) }

// Broadcast implements [store.Cluster].
func (n *node) Broadcast(ctx context.Context, message []byte) error {
	if len(message) > store.MaxBroadcast {
		return core.Errorf(core.Invalid, "a broadcast holds at most %d bytes; send less", store.MaxBroadcast)
	}
	return n.exec(ctx, `SELECT pg_notify(channel(), $1)`, onBroadcast+" "+base64.StdEncoding.EncodeToString(message)+" "+n.name)
}

// Listen implements [store.Cluster].
func (n *node) Listen(ctx context.Context, f func(from string, message []byte)) error {
	l := &listener{backlog: []broadcast{{}}}
	n.mu.Lock()
	n.listeners[l] = struct{}{}
	n.mu.Unlock()
	defer func() {
		n.mu.Lock()
		defer n.mu.Unlock()
		delete(n.listeners, l)
	}()
	return n.Tail(ctx, &l.signal, func() (bool, error) {
		n.mu.Lock()
		backlog := l.backlog
		l.backlog = nil
		n.mu.Unlock()
		for _, b := range backlog {
			f(b.from, b.message)
		}
		return false, nil
	})
}

func (n *node) deliver(payload string) {
	encoded, from, _ := strings.Cut(payload, " ")
	if from == n.name {
		return
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	for l := range n.listeners { // each gets a copy of its own
		if message, err := base64.StdEncoding.DecodeString(encoded); err == nil {
			l.add(broadcast{from, message})
		}
	}
}
