package flow

import "github.com/tapgate/tapgate/adb/screen"

// Batch is the parameters of android.flow.
type Batch struct {
	Flows      []Source `json:"flows"`
	PatienceMS int      `json:"patience_ms,omitempty" range:"0 600000" jsonschema:"how long an element may take to appear"`
}

// Reports is the data of android.flow's result: a report for each flow that began.
type Reports struct {
	Flows []Report `json:"flows"`
}

// Report is what became of a flow.
type Report struct {
	Seconds float64 `json:"seconds"`
	// Steps are those that began, in order.
	Steps []Outcome `json:"steps"`
	// Read holds what copyTextFrom read, under its "as" or else under "text".
	Read map[string]string `json:"read,omitempty"`
	// Pictures are the paths of its images. In a result they follow those of the flows before it.
	Pictures []string `json:"pictures,omitempty"`
	Failure  *Failure `json:"failure,omitempty"`
}

// FailurePicture is the path of the picture that goes with a [Failure].
const FailurePicture = "failure.jpg"

// Status is how a step ended.
type Status string

// The statuses.
const (
	Passed  Status = "passed"
	Skipped Status = "skipped" // its condition did not hold, or it was optional
	Failed  Status = "failed"
)

// Outcome is one step as it ran.
type Outcome struct {
	Position
	Step   string `json:"step"`
	Depth  int    `json:"depth,omitempty"`
	Status Status `json:"status"`
}

// Failure is the step that stopped a run, and the screen just after.
type Failure struct {
	Outcome
	Error string `json:"error"`
	// Missed says that the screen was not as expected, rather than that the step could not run.
	Missed bool         `json:"missed,omitempty"`
	Tree   *screen.Tree `json:"tree,omitempty"`
}
