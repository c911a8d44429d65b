package core

import (
	"encoding/json"
	"time"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/screen"
)

// Risk is what an action could cost. A phone's commands have one too.
type Risk = adb.Risk

// The risks, least first.
const (
	Read   = adb.Read   // changes nothing
	Act    = adb.Act    // moves about the phone
	Commit = adb.Commit // affects another person, sends, spends, or cannot be undone
)

// State is where a request stands.
type State string

// The first three states are open; a request that has left them never changes again.
const (
	Pending   State = "pending"
	Approved  State = "approved"
	Running   State = "running"
	Succeeded State = "succeeded"
	Failed    State = "failed"
	Denied    State = "denied"
	Expired   State = "expired"
	Cancelled State = "cancelled"
	Stale     State = "stale"   // the screen moved on
	Unknown   State = "unknown" // cut off while running; never run again by itself
)

// Settled reports whether s is final.
func (s State) Settled() bool { return s != Pending && s != Approved && s != Running }

// Channel is the way by which a request arrived.
type Channel string

// The channels.
const (
	Stdio   Channel = "stdio"
	HTTP    Channel = "http"
	CLI     Channel = "cli"
	Task    Channel = "task"    // tasks, heartbeats and the built-in agent
	Console Channel = "console" // the operator's own actions
)

// Role is what the holder of a token may do.
type Role string

// The roles. Each of the last three includes the one before it.
const (
	Agent    Role = "agent"    // proposes, and sees only its own requests
	Viewer   Role = "viewer"   // sees everything
	Operator Role = "operator" // decides and drives
	Owner    Role = "owner"    // manages tokens and plugins
)

// Request is one proposed action and its fate.
type Request struct {
	ID string `json:"id"`
	// Revision rises when what the operator must judge has changed.
	Revision   int             `json:"revision"`
	State      State           `json:"state"`
	Risk       Risk            `json:"risk"`
	Capability string          `json:"capability"`
	Params     json.RawMessage `json:"params"`
	Device     string          `json:"device"`
	Agent      string          `json:"agent"`
	// Reason is the agent's claim. Summary and Why are tapgate's own words.
	Reason    string    `json:"reason"`
	Summary   string    `json:"summary"`
	ExpiresAt time.Time `json:"expires_at"`

	Why      string   `json:"why,omitempty"` // why it asks
	Details  []string `json:"details,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
	App      string   `json:"app,omitempty"`
	Target   *Target  `json:"target,omitempty"`
	// To is whom it reaches, and Context what its plugin shows to operators alone.
	To      string `json:"to,omitempty"`
	Context []Fact `json:"context,omitempty"`
	// Private says that its wording quotes what its agent may not read unasked, such as a
	// contact on a locked phone. That agent is not given the wording until a person approves.
	Private bool `json:"private,omitempty"`
	// Resolved is what its parameters turned out to name, and AskedBy the rule that makes it ask.
	Resolved map[string][]string `json:"resolved,omitempty"`
	AskedBy  string              `json:"asked_by,omitempty"`
	// Unrecognised is the control, if the request asks only because that is not
	// recognised. An operator may then call it harmless.
	Unrecognised *ControlKey `json:"unrecognised,omitempty"`
	// Changes is how the screen differs from the one approved in the last revision.
	Changes []screen.Change `json:"changes,omitempty"`
	// Options are the answers, if the request is a plugin's question.
	Options []string `json:"options,omitempty"`
	// Roles may approve it; empty means any operator.
	Roles []Role `json:"roles,omitempty"`
	// Parent is the running request of which this is a step.
	Parent string `json:"parent,omitempty"`
	// RetryOf is the expired request that it proposes again, or UndoOf the one
	// that it takes back. ProposedBy is the operator who asked for that.
	RetryOf    string `json:"retry_of,omitempty"`
	UndoOf     string `json:"undo_of,omitempty"`
	ProposedBy string `json:"proposed_by,omitempty"`
	// EditedBy is the operator who changed Params, and Proposed what the agent had asked for.
	EditedBy string          `json:"edited_by,omitempty"`
	Proposed json.RawMessage `json:"proposed,omitempty"`
	// Seal names the record that holds an edit's redacted parameters.
	Seal string `json:"seal,omitempty"`
	// Sealed is, encrypted, the typed text of a pending request. The doors give the text or nothing.
	Sealed []byte `json:"sealed,omitempty"`

	Decision *Decision `json:"decision,omitempty"`
	// Revise is the change that a person wants, who denied it in order to have it proposed again.
	Revise string `json:"revise,omitempty"`
	// Note says what an open request waits for, such as an unlocked phone.
	Note string `json:"note,omitempty"`
	// Ran reports that something was, or may have been, changed on the phone.
	Ran bool `json:"ran"`
	// Inputs are what its plugin sent to the phone, in order, besides the one that Summary names.
	Inputs []string `json:"inputs,omitempty"`
	Result *Result  `json:"result,omitempty"`
	// Error is the cause of any ending but success.
	Error string `json:"error,omitempty"`

	Channel        Channel   `json:"channel"`
	Connection     string    `json:"connection,omitempty"`
	IdempotencyKey string    `json:"idempotency_key,omitempty"`
	Detached       bool      `json:"detached,omitempty"` // outlives its connection
	Deferred       bool      `json:"deferred,omitempty"` // is detached, and may wait for hours
	Binding        string    `json:"binding,omitempty"`
	Runtime        string    `json:"runtime"`
	CreatedAt      time.Time `json:"created_at"`
	UpdatedAt      time.Time `json:"updated_at"`
	// Version rises with every change, so that the newer of two copies is known.
	Version int64 `json:"version"`
}

// NoteLocked is the Note of a request that waits for its phone to be unlocked.
const NoteLocked = "the phone is locked; it runs once the person unlocks the phone"

// Target is what an input would hit, in phone pixels.
type Target struct {
	Label  string       `json:"label,omitempty"`
	Bounds screen.Rect  `json:"bounds"`
	Point  screen.Point `json:"point"`
	To     screen.Point `json:"to,omitzero"` // where a swipe ends
}

// Decider is the kind of authority behind a decision.
type Decider string

// The deciders.
const (
	ByOperator Decider = "operator"
	ByRule     Decider = "rule"
	ByGrant    Decider = "grant"
	ByParent   Decider = "parent" // a step of an approved plan
	ByDefault  Decider = "default"
)

// Decision records who or what approved or denied a request.
type Decision struct {
	Approved bool      `json:"approved"`
	Kind     Decider   `json:"kind"`
	By       string    `json:"by"`             // the operator's name, or the rule or grant in words
	Role     Role      `json:"role,omitempty"` // the operator's
	Reason   string    `json:"reason,omitempty"`
	Answer   string    `json:"answer,omitempty"`
	At       time.Time `json:"at"`
}

// Effect is what the policy does with a request.
type Effect string

// The effects. Deny beats ask, which beats allow.
const (
	Allow Effect = "allow"
	Ask   Effect = "ask"
	Deny  Effect = "deny"
)

// Ruling is the policy's answer, and what decided it.
type Ruling struct {
	Effect Effect  `json:"effect"`
	Kind   Decider `json:"kind"`
	Rule   int     `json:"rule,omitempty"` // counted from 1
	By     string  `json:"by"`             // the rule, grant or default in words
	Reason string  `json:"reason,omitempty"`
	Roles  []Role  `json:"roles,omitempty"`
	// Resolved is what the parameters turned out to name, if a case was explained with them.
	Resolved map[string][]string `json:"resolved,omitempty"`
	// Named says that the rule which allows it names the capability, without wildcards.
	Named bool `json:"-"`
	// Trusted says that the rule which allows it names its flow, by hash.
	Trusted bool `json:"-"`
}

// Query selects requests. Its fields are ANDed, and empty ones match all.
type Query struct {
	States     []State `json:"states,omitempty"`
	Risk       Risk    `json:"risk,omitempty"`
	Agent      string  `json:"agent,omitempty"`
	Device     string  `json:"device,omitempty"`
	Capability string  `json:"capability,omitempty"`
	Runtime    string  `json:"runtime,omitempty"`
	Deferred   bool    `json:"deferred,omitempty"`
	// Search finds words, or their beginnings, in what the journal shows.
	Search string `json:"search,omitempty"`
	// Since leaves out the requests that had ended by then.
	Since time.Time `json:"since,omitzero"`
	// HideReads leaves out the reads that succeeded.
	HideReads bool `json:"hide_reads,omitempty"`
	// Oldest lists the oldest first instead of the newest.
	Oldest bool `json:"oldest,omitempty"`
	// After is the ID of the last request of the page before.
	After string `json:"after,omitempty"`
	Limit int    `json:"limit,omitempty"` // 0 means all
}

// Snapshot is a screen as it is stored and shown to operators.
type Snapshot struct {
	State     adb.State    `json:"state"`
	Tree      *screen.Tree `json:"tree,omitempty"`
	TreeError string       `json:"tree_error,omitempty"`
	JPEG      []byte       `json:"jpeg,omitempty"` // scaled down; the phone's size is State.Size
	Blank     bool         `json:"blank,omitempty"`
	At        time.Time    `json:"at"`
	// Later passes only to and from a store: the screens that were kept once the
	// request had been decided. If it was decided on no screen, all else is zero.
	Later *Screens `json:"-"`
}

// Screens are what the journal keeps of a request's phone. Either may be nil.
type Screens struct {
	// Before is the screen that it was decided on, or else the one on which its plugin committed.
	Before *Snapshot `json:"before,omitempty"`
	// After is the screen that a commit left, or the one that a failure ended on.
	After *Snapshot `json:"after,omitempty"`
}

// Drafts returns what the text fields hold on the screen of a committing input,
// which may send it. A picture is too small to show that whole.
func (r Request) Drafts(tree *screen.Tree) (texts []string) {
	if r.Risk != Commit || r.Target == nil {
		return nil
	}
	for n := range tree.All() {
		if n.Editable() && !n.Password && n.Text != "" && n.Text != n.Hint {
			texts = append(texts, n.Text)
		}
	}
	return texts
}
