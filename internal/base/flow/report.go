package flow

import "github.com/tapgate/tapgate/adb/screen"

// Report is what became of a run. It is the data of android.flow's result.
type Report struct {
	// Steps are those that began, in order.
	Steps []Outcome `json:"steps"`
	// Read holds what copyTextFrom read, under its "as" or else under "text".
	Read map[string]string `json:"read,omitempty"`
	// Pictures are the paths of the result's images.
	Pictures []string `json:"pictures,omitempty"`
	Failure  *Failure `json:"failure,omitempty"`
}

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
	Tree *screen.Tree `json:"tree,omitempty"`
	JPEG []byte       `json:"jpeg,omitempty"`
}
