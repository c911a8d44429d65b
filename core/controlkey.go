package core

import "github.com/tapgate/tapgate/adb"

// ControlKey names one input on one control of one app, so that the operator
// can call it harmless. Two keys name the same thing only if they are equal.
//
// A swipe with no ID and no Label is a scroll of the app where its screen
// cannot be read. ID and Label come from the phone: escape them for display.
type ControlKey struct {
	App   string        `json:"app"`
	Input adb.InputKind `json:"input"`
	ID    string        `json:"id,omitempty"`
	Label string        `json:"label,omitempty"`
}
