// Package calibrate holds the places that a person has marked on a phone, and
// decides when one may be used.
//
// A point is used only under the [Profile] that it was taken with, and only
// while the same kind of control lies under it. Anything derived from a point
// of another profile is a [Suggestion], which only a person can accept.
// The package touches no phone and no store.
package calibrate

import (
	"cmp"
	"fmt"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/screen"
)

// Profile is what a point depends on. Phones with equal profiles share their points.
type Profile struct {
	Model string `json:"model"`
	// Size is the display as it is rotated, after any override.
	Size    screen.Size `json:"size"`
	Density int         `json:"density"`
	// Rotation counts quarter turns.
	Rotation   int    `json:"rotation"`
	App        string `json:"app"`
	AppVersion string `json:"app_version"`
}

// ProfileOf returns the profile of an app on a phone in that state.
func ProfileOf(model string, state adb.State, app adb.App) Profile {
	version := app.VersionName
	if app.VersionCode != 0 {
		version = fmt.Sprintf("%s (%d)", cmp.Or(version, "build"), app.VersionCode)
	}
	return Profile{Model: model, Size: state.Size, Density: state.Density, Rotation: state.Rotation, App: app.Package, AppVersion: version}
}

// Drift lists, in words, how now differs from p. It is empty if they are equal.
func (p Profile) Drift(now Profile) []string {
	var drift []string
	compare := func(what string, was, is any) {
		if was != is {
			drift = append(drift, fmt.Sprintf("%s was %v, now %v", what, was, is))
		}
	}
	compare("model", p.Model, now.Model)
	compare("size", p.Size, now.Size)
	compare("density", p.Density, now.Density)
	compare("rotation", degrees(p.Rotation), degrees(now.Rotation))
	compare("app", p.App, now.App)
	compare("app version", cmp.Or(p.AppVersion, "unknown"), cmp.Or(now.AppVersion, "unknown"))
	return drift
}

// String returns "Pixel 8, 1080x2400, 420 dpi, 0°, com.example.shop 2.1".
func (p Profile) String() string {
	return fmt.Sprintf("%s, %s, %d dpi, %s, %s %s", p.Model, p.Size, p.Density, degrees(p.Rotation), p.App, p.AppVersion)
}

func (p Profile) laidOutFor(state adb.State) bool {
	return p.Size == state.Size && p.Density == state.Density && p.Rotation == state.Rotation
}

func degrees(quarterTurns int) string { return fmt.Sprintf("%d°", quarterTurns*90) }
