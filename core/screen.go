package core

import (
	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/screen"
)

// Screen says where some of a plugin's locators are, and how to get there.
// `tapgate calibrate check` walks the screens by itself, and tries each
// locator. It types nothing, and the gate refuses it every commit.
type Screen struct {
	Name string `json:"name"` // as it reads after "on": "the list of chats"
	// Via leads there from the screen that the app opens on, which has none itself.
	Via []Move `json:"via,omitempty"`
	// Shows names its locators. One that is not found there is missing.
	Shows []string `json:"shows"`
	// Needs, if set, is what they also depend on, which a walk cannot bring
	// about: "a draft". One that is not found is then not reached, not missing.
	Needs string `json:"needs,omitempty"`
	// Repeats says that they show once in each row of a list, so that several matches are no fault.
	Repeats bool `json:"repeats,omitempty"`
}

// Move is one step on the way to a [Screen]; set one field.
type Move struct {
	// Tap names one of the plugin's locators. A walk stops at one that commits.
	Tap string `json:"tap,omitempty"`
	// Pick taps one of many, such as a row: the last in sight, of the first selector with any match.
	Pick []screen.Selector `json:"pick,omitempty"`
	// Open is sent to the app. It must not fill in a draft.
	Open *adb.Intent `json:"open,omitempty"`
	// Panel pulls down the shade.
	Panel adb.Panel `json:"panel,omitempty"`
}
