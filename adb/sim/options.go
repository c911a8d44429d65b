package sim

import (
	"cmp"
	"fmt"
	"sync/atomic"
	"time"
)

// Options describe a phone. What is left zero is a Pixel 8's.
type Options struct {
	Serial        string // by default, a new one for each phone
	Model         string
	Manufacturer  string
	Product       string
	Width, Height int // of the panel, upright
	Density       int
	SDK           int // 26 (Android 8) to 37 (Android 17)
	Timing        Timing
	Apps          []App            // beside the launcher, Settings and Messages, which they may replace
	Now           func() time.Time // the phone's clock
}

// Pixel8 is a 1080x2400 phone on Android 14.
func Pixel8() Options {
	return Options{Model: "Pixel 8", Manufacturer: "Google", Product: "shiba", Width: 1080, Height: 2400, Density: 420, SDK: 34}
}

// GalaxyS9 is a 1440x2960 phone on Android 10.
func GalaxyS9() Options {
	return Options{Model: "Galaxy S9", Manufacturer: "samsung", Product: "starqltezc", Width: 1440, Height: 2960, Density: 560, SDK: 29}
}

var phonesMade atomic.Int64

func (o Options) withDefaults() Options {
	d := Pixel8()
	o.Serial = cmp.Or(o.Serial, fmt.Sprintf("SIM%05d", phonesMade.Add(1)))
	o.Model, o.Manufacturer, o.Product = cmp.Or(o.Model, d.Model), cmp.Or(o.Manufacturer, d.Manufacturer), cmp.Or(o.Product, d.Product)
	o.Width, o.Height, o.Density = cmp.Or(o.Width, d.Width), cmp.Or(o.Height, d.Height), cmp.Or(o.Density, d.Density)
	o.SDK = cmp.Or(o.SDK, d.SDK)
	if o.Now == nil {
		o.Now = time.Now
	}
	return o
}

// Timing is how long commands take. The zero value is instant.
type Timing struct {
	Tree, TreeTimeout time.Duration // a dump; one that never finds the screen at rest
	PNG, Raw          time.Duration // a screenshot
	Input, Other      time.Duration
	// InputStart is added to Input up to Android 11, where the command starts a Java process.
	InputStart    time.Duration
	HelperTree    time.Duration // one run of the helper
	KeyboardStart time.Duration // from choosing a keyboard until it hears broadcasts
}

// PhoneTiming models a real phone, from figures that others have published.
func PhoneTiming() Timing {
	const ms = time.Millisecond
	return Timing{
		Tree: 2200 * ms, TreeTimeout: 10 * time.Second, PNG: 800 * ms, Raw: 300 * ms, Input: 150 * ms, Other: 30 * ms,
		InputStart: 550 * ms, HelperTree: 270 * ms, KeyboardStart: 200 * ms,
	}
}

// API levels, by the release that people know.
const (
	android9  = 28
	android10 = 29
	android11 = 30
	android12 = 31
	android13 = 33
	android14 = 34
	android15 = 35
	android16 = 36
	android17 = 37
)

func (p *Phone) since(sdk int) bool { return p.opts.SDK >= sdk }

// pick is the conditional expression that output formats are full of.
func pick[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}
