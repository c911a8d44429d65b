package core

import (
	"context"
	"encoding/json"
	"time"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/screen"
)

// Call is one use of a capability. Nothing in it works once Run has returned.
type Call struct {
	Gate
	// Request has no ID yet in Prepare, and its Params are redacted.
	Request Request
	Params  json.RawMessage
	// Intent is what Prepare returned.
	Intent Intent
	// Previous holds the results of the earlier steps of the same plan.
	Previous []Result
	// Phone is nil for a NoDevice capability.
	Phone Phone
	Fleet Fleet
}

// Gate is what a running capability can ask of the runtime.
type Gate interface {
	// Progress tells the console and the agent how the work is going.
	Progress(message string)
	// Ask puts a question to the operator and returns the chosen option. A
	// denial or a time-out is an error. The phone is released meanwhile.
	Ask(ctx context.Context, q Question) (string, error)
	// Step runs another capability as a child request, on the same phone.
	Step(ctx context.Context, capability string, params json.RawMessage) (Result, error)
	// Commits counts the committing steps that this call and its child requests have sent so far.
	Commits() int
	// Validate reports whether params fit a capability that this agent may use.
	Validate(capability string, params json.RawMessage) error
	// Explain says how the policy treats this agent doing that, and why. An
	// empty capability means the running one.
	Explain(capability, app string, risk Risk) Ruling
	// HasSecret reports whether params hold a value that their capability declares secret.
	HasSecret(capability string, params json.RawMessage) bool
	// MaskedCodes lists the one-time codes of the last result that hid some from this agent, on this phone.
	MaskedCodes() []MaskedCode
	// GiveCodes adds some of them to the result that the agent alone gets. It is a committing step.
	GiveCodes(ctx context.Context, codes []MaskedCode) error
	// Remember and Recall are the working memory of the agent's connection.
	Remember(ctx context.Context, key string, value any) error
	Recall(ctx context.Context, key string, value any) (found bool, err error)
}

// MaskedCode stands for a one-time code.
type MaskedCode struct {
	ID      string
	Context string // the words around it
}

// Phone is a capability's handle on a phone. A step that the request's
// approval does not cover becomes a child request, and the method waits for it.
type Phone interface {
	Info() Device
	// Look reads the screen. A missing tree or picture is reported in the
	// observation, not as an error.
	Look(ctx context.Context, opts adb.ObserveOptions) (*adb.Observation, error)
	// Shown makes a look the one that the agent's element numbers and scaled
	// points refer to. scale is that of the picture sent, or 0 for none.
	Shown(ctx context.Context, look *adb.Observation, scale float64) error
	// Locate resolves one of the plugin's locators on a look.
	Locate(ctx context.Context, look *adb.Observation, locator string) (Spot, error)
	// Do aims, judges and sends one input. It is never retried.
	Do(ctx context.Context, in Input) error
	// Commit runs step as one committing step, whatever its parts are judged
	// to be. At most one input inside it may be judged a commit.
	Commit(ctx context.Context, summary string, step func(context.Context) error) error
	// Wake turns the screen on. It does not unlock it.
	Wake(ctx context.Context) error
	// Device offers every other command, each gated by its own effect.
	Device() *adb.Device
}

// Fleet is the phones that an agent can choose from. Its changes are act steps.
type Fleet interface {
	// Devices lists the phones; active is the ID that the agent's calls go to.
	Devices(ctx context.Context) (devices []Device, active string, err error)
	// Use makes a phone the active one of the agent's connection. It is no step.
	Use(ctx context.Context, device string) (Device, error)
	// SetAlias names a phone for everyone. An empty device removes the alias.
	SetAlias(ctx context.Context, alias, device string) error
	// Lease keeps other agents from changing a phone for d. Zero gives it back.
	Lease(ctx context.Context, device string, d time.Duration) error
	// Server runs f on the first adb server, as a step of that risk. The client reaches no phone.
	Server(ctx context.Context, risk Risk, summary string, f func(context.Context, *adb.Client) error) error
}

// Spot is where a locator was found.
type Spot struct {
	Point screen.Point
	Node  *screen.Node // nil for a calibrated point with no control under it
}

// Input is a touch, key, text or launch, and what it is aimed at.
type Input struct {
	adb.Input
	On Aim
}

// Aim says where a tap or long press lands; set one field. With none, it lands
// on the input's own point.
type Aim struct {
	Element  int // a number from the look last shown to the agent
	Selector screen.Selector
	Locator  string       // the plugin's own, "PLUGIN.NAME", or a point that the user named
	Node     *screen.Node // from an earlier look; it must still be there
	// Scroll, "up" or "down", makes a swipe scroll the screen's main list.
	Scroll string
	// Scaled says that the input's points were read off the picture last shown.
	Scaled bool
}

// Tap returns a tap on a target.
func Tap(on Aim) Input { return Input{Input: adb.Input{Kind: adb.Tap}, On: on} }

// Scroll returns a swipe that shows what lies "up" or "down" in the screen's main list.
func Scroll(direction string) Input {
	return Input{Input: adb.Input{Kind: adb.Swipe}, On: Aim{Scroll: direction}}
}

// Type returns the typing of text into the focused field.
func Type(text string) Input { return Input{Input: adb.Input{Kind: adb.Type, Text: text}} }

// Key returns a press of a key such as "back".
func Key(name string) Input { return Input{Input: adb.Input{Kind: adb.Key, Key: name}} }

// Launch returns the opening of an app.
func Launch(app string) Input { return Input{Input: adb.Input{Kind: adb.Launch, App: app}} }

// Start returns the sending of an intent.
func Start(intent adb.Intent) Input { return Input{Input: adb.Input{Kind: adb.Start, Intent: &intent}} }

// Result is what a capability reports. It is kept even beside an error.
type Result struct {
	// Text is what people are shown, or else Data is. Agents get both, less the lines
	// that repeat Data as JSON, but only the Text of a capability that is a [Tool].
	Text string `json:"text,omitempty"`
	// Data is any value that JSON can hold; readers get it as a json.RawMessage
	// or decoded, so they use [Result.Decode].
	Data   any     `json:"data,omitempty"`
	Images []Image `json:"images,omitempty"`
	// LogEntry is one line for the journal.
	LogEntry string `json:"log_entry,omitempty"`
	// Undo, beside a success, is how to take it back.
	Undo *Undo `json:"undo,omitempty"`
	// Budget is set by the runtime when the agent has one.
	Budget *Budget `json:"budget,omitempty"`
}

// Decode copies Data into v.
func (r Result) Decode(v any) error {
	data, err := json.Marshal(r.Data)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, v)
}

// Image is a picture for an agent.
type Image struct {
	MIME string `json:"mime"`
	Data []byte `json:"data"`
}

// Budget is an agent's use of its current window. A limit of 0 is no limit.
type Budget struct {
	StepsUsed     int       `json:"steps_used"`
	StepLimit     int       `json:"step_limit"`
	TimeElapsedMS int64     `json:"time_elapsed_ms"`
	TimeLimitMS   int64     `json:"time_limit_ms"`
	ResetsAt      time.Time `json:"resets_at,omitzero"`
}

// Question is put to the operator in the middle of an action.
type Question struct {
	Title   string        `json:"title"`
	Options []string      `json:"options"` // approving without a choice takes the first
	Timeout time.Duration `json:"-"`       // zero means approval.timeout
	Roles   []Role        `json:"-"`       // who may answer; empty means any operator
}

// ApproveOrDeny is a question whose only answer is "approve"; a denial is Ask's error.
func ApproveOrDeny(title string) Question {
	return Question{Title: title, Options: []string{"approve"}}
}

// YesOrNo is a question whose answers are "yes" and "no".
func YesOrNo(title string) Question { return Question{Title: title, Options: []string{"yes", "no"}} }
