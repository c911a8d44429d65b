package adb

import (
	"image"
	"time"

	"github.com/tapgate/tapgate/adb/screen"
)

// ObserveOptions says what to read besides the [State].
type ObserveOptions struct{ Tree, Picture bool }

// Observation is one look at the screen. The tree and the picture fail apart:
// a video has no tree, and its picture is still good.
type Observation struct {
	State      State        `json:"state"`
	Tree       *screen.Tree `json:"tree,omitempty"`
	TreeErr    error        `json:"-"`
	Picture    image.Image  `json:"-"`
	PictureErr error        `json:"-"`
	// Blank marks the black picture of a secure window.
	Blank bool      `json:"blank,omitempty"`
	At    time.Time `json:"at"`
}
