// Package core is the contract between tapgate and its plugins.
//
// A plugin describes itself and lists its capabilities; all else is optional.
// It reaches a phone only through the [Phone] of a [Call], where every step is
// judged, held to the policy and recorded. A plugin that panics or overruns
// loses that handle and ends its own request, never the runtime.
//
// Only the runtime implements [Gate], [Phone], [Fleet], [Approvals], [Tasks] and
// [Models], so a release may add methods to them. It may also add fields to any
// struct: name the fields in a literal.
package core

import (
	"context"
	"encoding/json"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/tapgate/tapgate/adb/screen"
)

// Plugin is all that a plugin must implement.
type Plugin interface {
	Info() Info
	Capabilities() []Capability
}

// Info describes a plugin. Only Name is required.
type Info struct {
	Name        string `json:"name"` // lower case; the prefix of its capabilities
	DisplayName string `json:"display_name"`
	Description string `json:"description,omitempty"`
	Version     string `json:"version,omitempty"`
	// TargetApps are the packages it works in. An approval covers no step elsewhere.
	TargetApps []string `json:"target_apps,omitempty"`
	// Instructions tell an agent the workflow, the limits and the errors.
	Instructions string    `json:"instructions,omitempty"`
	Locators     []Locator `json:"locators,omitempty"`
	// Screens say where the locators are, so that they can be tried on a phone.
	Screens []Screen `json:"screens,omitempty"`
	// Warnings are flaws for its author to mend, which do not stop it from loading.
	Warnings []string `json:"warnings,omitempty"`

	// Plugins load after their Dependencies, then by Priority, lower first.
	Dependencies []string `json:"dependencies,omitempty"`
	Priority     int      `json:"priority,omitempty"`
	// Settings is the schema of its entry under "plugins" in the config.
	Settings *jsonschema.Schema `json:"settings,omitempty"`
}

// Locator names a control, so that a plugin's logic never holds a coordinate.
// It resolves to the first selector that matches the live screen, else to the
// point calibrated on that phone, else to an error naming the calibrate command.
type Locator struct {
	Name        string `json:"name"`
	Description string `json:"description"` // what it is and on which screen
	// Selectors are tried in order. With none, the locator needs calibration.
	Selectors []screen.Selector `json:"selectors,omitempty"`
	// Reference was taken on a screen of ReferenceSize. It is only ever a
	// suggestion to the person who calibrates.
	Reference     screen.Point `json:"reference,omitzero"`
	ReferenceSize screen.Size  `json:"reference_size,omitzero"`
	// Commits makes a tap on it a commit, whichever tool makes the tap.
	Commits bool `json:"commits,omitempty"`
	// Opens says that a tap on it only opens a form, though its label is a
	// committing word: Reply under an email. That is believed only of its
	// selectors, in the plugin's own app, on the way to its approved commit.
	Opens bool `json:"opens,omitempty"`
	// Evidence says where the selectors were seen.
	Evidence string `json:"evidence,omitempty"`
}

// Capability is one thing that an agent can ask of a plugin.
type Capability struct {
	Name        string // without the plugin's prefix: "send"
	Description string
	// Parameters is an object schema. A proposal that does not fit it is
	// refused before it is queued; defaults are filled in.
	Parameters *jsonschema.Schema

	// RequiresApproval makes it a [Commit]. The approval covers its act steps
	// and one committing step.
	RequiresApproval bool
	// Risk is the least that it may be; empty means [Act]. A [Read] never waits
	// for the phone, and cannot change it unless Prepare raises the risk.
	Risk Risk
	// Generic marks a tool that acts wherever the agent aims it. Its acts ask
	// unless a grant or a rule allows them.
	Generic bool
	// Includes names, in full, other capabilities whose work this one does too.
	// A rule that denies or asks about one of them applies to this one as well.
	Includes []string
	// NoDevice capabilities need no phone, and get none.
	NoDevice bool
	// Headless capabilities do not use the screen, so they run on a locked phone.
	Headless bool
	// Secret lists parameters whose values reach no screen, log or agent.
	Secret []string
	// Typed lists parameters that are typed into whichever field has the focus.
	// The journal keeps them only once that field has proved to be an ordinary one.
	Typed []string
	// Timeout bounds Run, not counting waits for a person. Zero means two minutes.
	Timeout   time.Duration
	RateLimit RateLimit

	// Tool, if set, also offers it as the MCP tool PLUGIN_NAME.
	Tool *Tool
	// Similes, Keywords and Examples help a search to find it.
	Similes  []string
	Keywords []string
	Examples []Example

	// Prepare, if set, validates a proposal and says what it would do. Its
	// phone is read-only. It runs again before a request that waited is run.
	Prepare func(context.Context, *Call) (Intent, error)
	// Run carries it out. If nil, the Intent's Input is sent.
	Run func(context.Context, *Call) (Result, error)
}

// Tool describes a capability as an MCP tool.
type Tool struct {
	Group string `json:"group"` // for `tapgate mcp --skills`
	// MaxRisk is the most that any call can be. The tool's annotations follow it.
	MaxRisk Risk `json:"max_risk"`
}

// Example shows an agent one use of a capability.
type Example struct {
	Goal   string          `json:"goal"`
	Params json.RawMessage `json:"params"`
}

// RateLimit allows Limit runs in any period of Per. The zero value allows all.
type RateLimit struct {
	Limit int           `json:"limit"`
	Per   time.Duration `json:"per"`
}

// Allowance is what is left of a [RateLimit].
type Allowance struct {
	Capability string    `json:"capability,omitempty"`
	Remaining  int       `json:"remaining"`
	Limit      int       `json:"limit"`
	ResetsAt   time.Time `json:"resets_at,omitzero"`
}

// Intent is what a proposal would do, as the operator will read it.
type Intent struct {
	// Summary is the effect in plain words. tapgate writes it for an Input.
	Summary  string
	Details  []string // further lines, such as the steps of a plan
	Warnings []string
	// To names whom it reaches, such as a message's recipient. A list of requests leads with it.
	To string
	// Context helps the operator to decide: the last messages of a chat, a
	// setting's present value. It is no part of what is approved, and no agent is given it.
	Context []Fact
	// Resolved is what parameters turned out to name, each in its one true
	// spelling: {"to": {"+15550100"}} for "Sam". A rule's params are matched on
	// it. Name all that say whom or what the call reaches, or none if one is in doubt.
	Resolved map[string][]string
	// Risk raises the capability's risk for this call, and Why says why.
	Risk Risk
	Why  string
	// App is the package it works in, if not the plugin's first target app.
	App string
	// InForeground says that it works in whichever app is in front.
	InForeground bool
	// UsesScreen says that this call needs the screen, though its capability is Headless.
	UsesScreen bool
	// Private says that it reads the person's own data. On a locked phone it
	// then asks, unless a rule names the capability.
	Private bool
	// Roams says that Details list steps in several apps, so that a person's
	// approval covers its act steps in any app that is not denied.
	Roams bool
	// Flows are the hashes of the flows that it runs. Where rules trust them
	// all, it needs no approval, and nor do its steps.
	Flows []string
	// Input is the one input that it makes. tapgate aims and judges it, shows
	// its target, and rechecks it before Run, which sends it with [Phone.Do].
	Input *Input
	// Binding ties the approval to something outside the parameters, such as a
	// file's hash. If it has changed by dispatch, the request is stale.
	Binding string
	// Replaces is what it would overwrite or remove, as that is now, in any form
	// that changes when it does. It matters only when the call is an [Undo].
	Replaces string
	// Timeout replaces the capability's for this call.
	Timeout time.Duration
}

// Fact is one line of a request's context: "Ana, 14:02" and what she wrote.
// A request keeps the first 20, and 500 characters of each.
type Fact struct {
	Label string `json:"label"`
	Text  string `json:"text"`
}
