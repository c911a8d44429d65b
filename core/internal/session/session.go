// Package session says who is asking.
//
// An agent's name keys rules and budgets. Element numbers, grants, leases and
// the active phone belong to its session, which no other agent can take over.
package session

import (
	"cmp"
	"encoding/json"
	"sync"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
)

// Life is how long the records of a session outlive their last use.
const Life = 24 * time.Hour

// Caller is whoever proposes: an agent's connection, or an operator.
type Caller struct {
	door.Peer
	Role core.Role `json:"role,omitempty"` // set only for an operator
}

// Of returns the caller that made a request.
func Of(req core.Request) Caller {
	return Caller{Peer: door.Peer{Name: req.Agent, Channel: req.Channel, Connection: req.Connection}}
}

// Parse is the inverse of [Caller.Key] and of [Caller.Session].
func Parse(key string) (Caller, bool) {
	var parts [3]string
	err := json.Unmarshal([]byte(key), &parts)
	return Caller{Peer: door.Peer{Channel: core.Channel(parts[0]), Name: parts[1], Connection: parts[2]}}, err == nil
}

// IsOperator reports whether it is a person at the operators' door.
func (c Caller) IsOperator() bool { return c.Channel == core.Console }

// Key names one connection. A client cannot take over another agent's by
// guessing its ID, because the name is part of it.
func (c Caller) Key() string {
	key, _ := json.Marshal([]string{string(c.Channel), c.Name, c.Connection}) // strings always encode
	return string(key)
}

// Session is the connection's key, except for scripts: they connect once a command, so they share one.
func (c Caller) Session() string {
	if c.Channel == core.CLI {
		c.Connection = ""
	}
	return c.Key()
}

// Owns reports whether a request is this agent's, under any of its connections.
func (c Caller) Owns(req core.Request) bool { return req.Agent == c.Name && req.Channel == c.Channel }

// Connections are those that are open at this runtime. It is safe for concurrent use.
type Connections struct {
	mu   sync.Mutex
	open map[string]*connection
}

type connection struct {
	name  string
	holds int
}

// Attend counts a connection, and returns a function that reports whether it was the last hold on it.
func (cs *Connections) Attend(c Caller) (leave func() (last bool)) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if cs.open == nil {
		cs.open = map[string]*connection{}
	}
	conn := cmp.Or(cs.open[c.Key()], &connection{name: c.Name})
	conn.holds++
	cs.open[c.Key()] = conn
	return func() bool {
		cs.mu.Lock()
		defer cs.mu.Unlock()
		conn.holds--
		if conn.holds == 0 {
			delete(cs.open, c.Key())
		}
		return conn.holds == 0
	}
}

// Agents maps the key of each open connection to its agent's name.
func (cs *Connections) Agents() map[string]string {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	names := map[string]string{}
	for key, conn := range cs.open {
		names[key] = conn.name
	}
	return names
}
