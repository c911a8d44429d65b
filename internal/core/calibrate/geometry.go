package calibrate

import (
	"fmt"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/screen"
)

// Grade is the result of a [Check].
type Grade string

// The grades.
const (
	Pass Grade = "pass"
	Note Grade = "note" // points will work, but hold only while this does
	Fail Grade = "fail"
)

// Check is one thing that a point's accuracy rests on.
type Check struct {
	Name   string `json:"name"`
	Grade  Grade  `json:"grade"`
	Found  string `json:"found"`
	Advice string `json:"advice,omitempty"`
}

// Geometry checks that a phone's display, picture, tree and input agree on
// where a point is. inputErr is the result of [adb.Device.ProbeInput].
func Geometry(display adb.Display, look *adb.Observation, inputErr error) []Check {
	size := Check{Name: "Size", Grade: Pass, Found: display.Size.String()}
	if display.Size != display.PhysicalSize {
		size.Grade, size.Found = Note, fmt.Sprintf("%s, overridden from %s", display.Size, display.PhysicalSize)
		size.Advice = "Points will hold for this resolution only."
	}
	density := Check{Name: "Density", Grade: Pass, Found: fmt.Sprintf("%d dpi", display.Density)}
	if display.Density != display.PhysicalDensity {
		density.Grade, density.Found = Note, fmt.Sprintf("%d dpi, overridden from %d", display.Density, display.PhysicalDensity)
		density.Advice = "Points will hold for this display size only."
	}
	rotation := Check{Name: "Rotation", Grade: Pass, Found: "upright"}
	if look.State.Rotation != 0 {
		rotation.Grade, rotation.Found = Note, "turned by "+degrees(look.State.Rotation)
		rotation.Advice = "Points will hold only while the phone is turned this way."
	}
	input := Check{Name: "Input", Grade: Pass, Found: "the phone accepts taps"}
	if inputErr != nil {
		input.Grade, input.Found, input.Advice = Fail, "refused", inputErr.Error()
	}
	return []Check{size, density, rotation, checkPicture(look), checkTree(look), input}
}

func checkPicture(look *adb.Observation) Check {
	const name = "Screenshot"
	if look.Picture == nil {
		return Check{name, Fail, "none", fmt.Sprint(look.PictureErr)}
	}
	got := screen.Size{Width: look.Picture.Bounds().Dx(), Height: look.Picture.Bounds().Dy()}
	want := look.State.Size
	scale := float64(got.Width) / float64(want.Width)
	switch skew := scale*float64(want.Height) - float64(got.Height); {
	case skew < -2 || skew > 2:
		return Check{name, Fail, fmt.Sprintf("%s, not the shape of the %s display", got, want), "Go by the elements or touch the phone, not by the picture."}
	case look.Blank:
		return Check{name, Note, "blank", "The window is secure or the screen is off. Go by the elements or touch the phone."}
	case got != want:
		return Check{name, Note, fmt.Sprintf("%s, scale %.2f", got, scale), "Points are kept in the display's pixels, not the picture's."}
	}
	return Check{Name: name, Grade: Pass, Found: got.String() + ", scale 1:1"}
}

func checkTree(look *adb.Observation) Check {
	const name = "Elements"
	switch bounds, size := look.Tree.Bounds(), look.State.Size; {
	case look.State.Locked || !look.State.Awake:
		return Check{name, Fail, "the phone is locked or asleep", "Unlock it."}
	case look.Tree == nil:
		return Check{name, Note, "cannot be read on this screen", "Points taken here get no selector, and a tap on one is always a commit."}
	case bounds.Right > size.Width || bounds.Bottom > size.Height:
		return Check{name, Fail, fmt.Sprintf("reach %dx%d, beyond the %s display", bounds.Right, bounds.Bottom, size), "Restart the app, then check again."}
	}
	return Check{Name: name, Grade: Pass, Found: fmt.Sprintf("%d, all within the display", len(look.Tree.Elements()))}
}
