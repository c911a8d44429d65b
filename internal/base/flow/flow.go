// Package flow reads and writes flows: steps on a phone, in Maestro's YAML.
//
// [Load] reads every file and fills in every variable, so what it returns is
// all that will run. It never touches a phone, and runs no script.
package flow

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"iter"
	"time"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/screen"
)

// Limits, all far above real use.
const (
	MaxBytes   = 512 << 10 // of a flow's files together
	MaxSteps   = 1000      // as written, counting a subflow at each use
	MaxRun     = 10_000    // steps that one run carries out
	MaxRepeats = 1000
	MaxWait    = 10 * time.Minute
	maxRetries = 3 // as in Maestro
	maxDepth   = 20
	maxValue   = 10_000 // bytes of one text, with its variables filled in
	maxCounted = 2000   // characters that counts such as {9} add to one regular expression
)

// Flow is a file with its subflows.
type Flow struct {
	Name  string // from the header, else the file's
	App   string
	Tags  []string
	Steps []Step
	// Finally runs after Steps, even if they fail.
	Finally []Step

	// Source is what was read: enough to load the same flow elsewhere.
	Source Source
	// Missing names the variables that have no value. Such a flow is well formed, but cannot run.
	Missing []string
	// Variables names those that it takes from outside, with a value or not.
	Variables []string
	// Defaults are the values that [Flow.Marshal] writes for variables that are not given.
	Defaults map[string]string
}

// Source is a flow's files, by their paths from the first one's folder, and the variables that they use.
type Source struct {
	File  string            `json:"file" jsonschema:"which of the files to run"`
	Files map[string]string `json:"files" jsonschema:"the text of the flow and its subflows, by path"`
	Env   map[string]string `json:"env,omitempty" jsonschema:"the values of its variables"`
}

// Hash identifies exactly these files and variables.
func (s Source) Hash() string {
	data, _ := json.Marshal(s) // text always encodes, and keys are sorted
	return fmt.Sprintf("sha256:%x", sha256.Sum256(data))
}

// Command is what a step does. The comments name the fields of [Step] that it reads.
type Command string

// The commands. All but the last are Maestro's.
const (
	LaunchApp             Command = "launchApp"  // App, Resume, Clear, Permissions, Extras
	StopApp               Command = "stopApp"    // App
	KillApp               Command = "killApp"    // App
	ClearState            Command = "clearState" // App
	OpenLink              Command = "openLink"   // Text, App
	TapOn                 Command = "tapOn"      // Target, Point, Count, Duration between taps
	LongPressOn           Command = "longPressOn"
	DoubleTapOn           Command = "doubleTapOn"
	InputText             Command = "inputText" // Text, Variable
	EraseText             Command = "eraseText" // Count
	PressKey              Command = "pressKey"  // Text: Android's name for the key
	Back                  Command = "back"
	HideKeyboard          Command = "hideKeyboard"
	Scroll                Command = "scroll"
	ScrollUntilVisible    Command = "scrollUntilVisible" // Target, Direction, Timeout, Visibility, Center
	Swipe                 Command = "swipe"              // Point and To, or Direction, Target and Point; Duration
	AssertVisible         Command = "assertVisible"      // When
	AssertNotVisible      Command = "assertNotVisible"   // When
	ExtendedWaitUntil     Command = "extendedWaitUntil"  // When, Timeout
	WaitForAnimationToEnd Command = "waitForAnimationToEnd"
	TakeScreenshot        Command = "takeScreenshot" // Text: the path, Target
	CopyTextFrom          Command = "copyTextFrom"   // Target, Variable
	PasteText             Command = "pasteText"
	RunFlow               Command = "runFlow"       // When, Steps, Finally, Text: the file
	Repeat                Command = "repeat"        // Count, When, Steps
	Retry                 Command = "retry"         // Count, Steps, Finally
	RunCapability         Command = "runCapability" // Text: its name, Params
)

// Step is one command.
type Step struct {
	Command  Command
	At       Position
	Label    string
	Optional bool
	// Commits is tapgate's own key: it marks the step that a flow plugin's approval is for.
	Commits bool
	// Uses names the variables from outside the flow whose values are in it, or in its steps.
	Uses []string

	Target *Selector
	// Point is within Target, if there is one.
	Point, To *Point
	Direction Direction
	Text      string
	// Variable is, for inputText, written in place of Text; for copyTextFrom it names what was read.
	Variable string
	// Count is [Unbounded] for a repeat that has only a condition.
	Count int
	// Timeout is zero for the command's usual one.
	Timeout, Duration time.Duration
	Visibility        int // percent
	Center            bool

	App           string
	Resume, Clear bool
	Permissions   map[string]bool // granted or not, by Android's name or [AllPermissions]
	Extras        []adb.Extra
	Params        json.RawMessage

	When           *Condition
	Steps, Finally []Step
}

// Unbounded is the Count of a repeat that ends by its condition alone.
const Unbounded = -1

// AllPermissions stands for those of an app's permissions that are not named.
const AllPermissions = "all"

// Condition holds when all of its parts do.
type Condition struct {
	Visible, NotVisible *Selector
	// Never says that it names another platform, or a value that is false.
	Never bool
}

// Direction is where a finger moves or, for a scroll, where the content lies.
type Direction string

// The directions.
const (
	Up    Direction = "up"
	Down  Direction = "down"
	Left  Direction = "left"
	Right Direction = "right"
)

// Point is in pixels, or in percent of the screen or an element.
type Point struct {
	X, Y    int
	Percent bool
}

// In returns the place on the screen. 100% is the last pixel.
func (p Point) In(area screen.Rect) screen.Point {
	if p.Percent {
		p.X, p.Y = min(area.Width()*p.X/100, area.Width()-1), min(area.Height()*p.Y/100, area.Height()-1)
	}
	return screen.Point{X: area.Left + p.X, Y: area.Top + p.Y}
}

func (p Point) String() string {
	if p.Percent {
		return fmt.Sprintf("%d%%,%d%%", p.X, p.Y)
	}
	return fmt.Sprintf("%d,%d", p.X, p.Y)
}

// Position is a line of a file.
type Position struct {
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
}

func (p Position) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// All yields every step in the order written, with how deep it is nested.
func (f *Flow) All() iter.Seq2[int, *Step] {
	return func(yield func(int, *Step) bool) { _ = walk(f.Steps, 0, yield) && walk(f.Finally, 0, yield) }
}

func walk(steps []Step, depth int, yield func(int, *Step) bool) bool {
	for i := range steps {
		if s := &steps[i]; !yield(depth, s) || !walk(s.Steps, depth+1, yield) || !walk(s.Finally, depth+1, yield) {
			return false
		}
	}
	return true
}
