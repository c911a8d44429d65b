package adb

import (
	"time"
	"unicode/utf8"

	"github.com/tapgate/tapgate/adb/screen"
)

// InputKind names a way to move about the phone.
type InputKind string

// The kinds of [Input], and the fields that each reads.
const (
	Tap       InputKind = "tap"        // At, Double
	LongPress InputKind = "long_press" // At, Duration
	Swipe     InputKind = "swipe"      // At, To, Duration
	Key       InputKind = "key"        // Key
	Type      InputKind = "type"       // Text, Clear
	Start     InputKind = "start"      // Intent
	Launch    InputKind = "launch"     // App
)

// Input is one thing that a finger could do. Points are pixels of the display
// as it is now rotated.
type Input struct {
	Kind InputKind    `json:"kind"`
	At   screen.Point `json:"at,omitzero"`
	To   screen.Point `json:"to,omitzero"`
	// Duration is 300 ms for a swipe and 800 ms for a long press when zero.
	Duration time.Duration `json:"duration,omitempty"`
	// Double makes a tap two, in quick succession.
	Double bool `json:"double,omitempty"`
	// Key is a name or a code; see [ParseKey].
	Key string `json:"key,omitempty"`
	// Text goes to the focused field. Each newline in it presses Enter, and each tab Tab.
	Text string `json:"text,omitempty"`
	// Clear empties the field first.
	Clear  bool    `json:"clear,omitempty"`
	App    string  `json:"app,omitempty"`
	Intent *Intent `json:"intent,omitempty"`
}

// maxText is the most characters that one [Input] types.
const maxText = 10_000

func (in Input) validate() error {
	switch in.Kind {
	case Tap, LongPress, Swipe:
		if min(in.At.X, in.At.Y, in.To.X, in.To.Y) < 0 {
			return invalid("a point on the screen cannot be negative")
		}
		if in.Duration < 0 || in.Duration > longestGesture {
			return invalid("a gesture lasts up to %v, not %v", longestGesture, in.Duration)
		}
		return nil
	case Key:
		_, err := ParseKey(in.Key)
		return err
	case Type:
		if in.Text == "" && !in.Clear {
			return invalid("there is no text to type")
		}
		if n := utf8.RuneCountInString(in.Text); n > maxText {
			return invalid("the text has %d characters, and the limit is %d", n, maxText)
		}
		return nil
	case Launch:
		return CheckPackage(in.App)
	case Start:
		if in.Intent == nil {
			return invalid("there is no intent to start")
		}
		return in.Intent.validate()
	default:
		return invalid("unknown kind of input %q", in.Kind)
	}
}
