package gate

import (
	"encoding/json"
	"slices"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/internal/registry"
	"github.com/tapgate/tapgate/core/internal/secrets"
	"github.com/tapgate/tapgate/core/policy"
)

// caller is whoever proposes: an agent's connection, or an operator.
type caller struct {
	door.Peer
	role core.Role // set only for an operator
}

func callerOf(req core.Request) caller {
	return caller{Peer: door.Peer{Name: req.Agent, Channel: req.Channel, Connection: req.Connection}}
}

func (c caller) isOperator() bool { return c.Channel == core.Console }

// connection names one connection. A client cannot take over another agent's
// by guessing its ID, because the name is part of it.
func (c caller) connection() string {
	key, _ := json.Marshal([]string{string(c.Channel), c.Name, c.Connection}) // strings always encode
	return string(key)
}

// seat names whatever owns element numbers, grants and the active device: the
// connection. Scripts connect once a command, so theirs are shared.
func (c caller) seat() string {
	if c.Channel == core.CLI {
		c.Connection = ""
	}
	return c.connection()
}

func (c caller) owns(req core.Request) bool { return req.Agent == c.Name && req.Channel == c.Channel }

// job is what an approval is for. It is replaced whole, never changed, once
// its request is recorded.
type job struct {
	caller caller
	entry  *registry.Entry
	params json.RawMessage // not redacted
	device string
	// proposal is the key by which a retry joins it.
	proposal string
	// hidden values are kept out of everything that is recorded or shown.
	hidden secrets.Values
	reason string // not redacted; empty unless it was proposed just so

	intent core.Intent
	deed
	// inline marks one step of a running capability: it has no Prepare or Run of its own.
	inline bool
	// edited marks a job that an operator aimed anew, on the screen that they then see.
	edited bool
	// duplicate warns that it may do again what a request with an unknown outcome did.
	// repeatsUnknown says that it is that very request, so that no rule allows it.
	duplicate      string
	repeatsUnknown bool
	// unassessed marks a job rebuilt from the journal after a restart.
	unassessed bool
}

// deed is the part of a request, or of a step, that the policy rules on.
type deed struct {
	risk    core.Risk
	summary string
	why     string
	// app is where it takes effect. alsoShown are other apps on that screen: they can only get it denied.
	app        string
	appUnknown bool
	alsoShown  []string
	// mustAsk overrides any rule or grant that would allow it.
	mustAsk bool
	// private marks a read of what a locked phone protects.
	private bool
	// shot is its input, and the screen that it was judged on.
	shot *shot
}

func (j *job) needsTurn() bool { return j.device != "" && j.risk != core.Read }

// needsScreen reports whether it has to wait for an awake, unlocked phone.
func (j *job) needsScreen() bool {
	return j.needsTurn() && (j.shot != nil || j.intent.UsesScreen || !j.entry.Headless)
}

func (j *job) targets(app string) bool {
	return slices.ContainsFunc(j.entry.Plugin.TargetApps, func(pattern string) bool {
		return pattern != "" && policy.Match(pattern, app)
	})
}

// leastRisk is what a capability is before any call of it has been looked at.
func leastRisk(c core.Capability) core.Risk {
	switch {
	case c.RequiresApproval:
		return core.Commit
	case c.Risk.Valid():
		return c.Risk
	}
	return core.Act
}

func higher(a, b core.Risk) core.Risk {
	if b.Above(a) {
		return b
	}
	return a
}
