package adb

import (
	"time"

	"github.com/tapgate/tapgate/adb/screen"
)

// InputKind names a way to move about the phone.
type InputKind string

// The kinds of [Input], and the fields that each reads.
const (
	Tap       InputKind = "tap"        // At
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
	// Key is a name or a code; see [ParseKey].
	Key string `json:"key,omitempty"`
	// Text goes to the focused field. Each newline in it presses Enter, and each tab Tab.
	Text string `json:"text,omitempty"`
	// Clear empties the field first.
	Clear  bool    `json:"clear,omitempty"`
	App    string  `json:"app,omitempty"`
	Intent *Intent `json:"intent,omitempty"`
}
