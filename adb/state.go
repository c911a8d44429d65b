package adb

import "github.com/tapgate/tapgate/adb/screen"

// State is what the phone shows, short of its contents.
type State struct {
	// App and Activity are in front. They are empty when that is not known.
	App      string `json:"app"`
	Activity string `json:"activity"`
	// Focus is the title of the window that takes keys, which may be a popup or the shade.
	Focus    string `json:"focus"`
	Awake    bool   `json:"awake"`
	Locked   bool   `json:"locked"`
	Keyboard bool   `json:"keyboard"`
	// Covers lie above the app. A stock dump leaves them out.
	Covers []Cover `json:"covers,omitempty"`
	// Size is the whole display as it is now rotated, after any override.
	Size    screen.Size `json:"size"`
	Density int         `json:"density"`
	// Rotation counts quarter turns, from 0 to 3.
	Rotation int `json:"rotation"`
}

// Cover is a window that would take a touch meant for the app.
type Cover struct {
	Name     string `json:"name"`
	Keyboard bool   `json:"keyboard,omitempty"`
	// Bounds is empty when the extent is not known.
	Bounds screen.Rect `json:"bounds,omitzero"`
}
