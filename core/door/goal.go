package door

import (
	"context"
	"time"

	"github.com/tapgate/tapgate/core"
)

// Pilot runs the built-in agent, which proposes like any other.
type Pilot interface {
	// Pursue works on a goal, telling f of each step, until the model answers
	// or ctx ends. A spent budget is [core.Limited]. What waits is then withdrawn.
	Pursue(ctx context.Context, goal Goal, f func(Step)) error
}

// Goal is a job for the built-in agent. Only Text is required.
type Goal struct {
	Text   string         `json:"text"`
	Device string         `json:"device,omitempty"`
	Model  core.ModelKind `json:"model,omitempty"`
	// Steps bounds its tool calls, and Time all of it, waits for a person included.
	Steps int           `json:"steps,omitempty"`
	Time  time.Duration `json:"time,omitempty"`
}

// The budget of a [Goal] that names none.
const (
	DefaultSteps = 30
	DefaultTime  = 15 * time.Minute
)

// StepKind says what a [Step] reports.
type StepKind string

// The kinds of step. What the model says or answers is its claim, no more.
const (
	Said     StepKind = "said"     // the model's words on the way
	Waits    StepKind = "waits"    // Request is not settled yet
	Did      StepKind = "did"      // Request is settled, in whatever state
	Refused  StepKind = "refused"  // a call never became a request
	Answered StepKind = "answered" // the model's last words
)

// Step is one thing that the built-in agent did. Text says it in a line or a paragraph.
type Step struct {
	Kind    StepKind      `json:"kind"`
	Text    string        `json:"text"`
	Request *core.Request `json:"request,omitempty"`
}
