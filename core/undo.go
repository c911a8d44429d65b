package core

import "encoding/json"

// Undo is the call that takes back what a request did. A person may have it
// proposed later, as a request of their own on the same phone.
//
// The runtime prepares that call as soon as the request has succeeded, and drops
// an Undo that is refused. It notes the [Intent.Replaces] of that moment, and
// never runs the call once that differs. So the plugin only names the call, and
// has that call's Prepare say what it would overwrite or remove.
type Undo struct {
	Capability string          `json:"capability"` // in full: "settings.change"
	Params     json.RawMessage `json:"params"`
	// Summary and Digest are set by the runtime, for operators alone: what the
	// call would do, and a hash of what it would replace.
	Summary string `json:"summary,omitempty"`
	Digest  string `json:"digest,omitempty"`
}

// UndoBy returns a call of a capability, or nil if JSON cannot hold params.
func UndoBy(capability string, params any) *Undo {
	encoded, err := json.Marshal(params)
	if err != nil {
		return nil
	}
	return &Undo{Capability: capability, Params: encoded}
}

// Undo is how the request can be taken back, or nil.
func (r Request) Undo() *Undo {
	if r.State != Succeeded || r.Result == nil {
		return nil
	}
	return r.Result.Undo
}
