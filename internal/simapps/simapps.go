// Package simapps holds simulated copies of the apps that tapgate has plugins
// for. Their ids, descriptions and links follow recordings and public automation
// code; their layout and content are made up.
package simapps

import "github.com/tapgate/tapgate/adb/sim"

// All returns them, for [sim.Options].Apps.
func All() []sim.App {
	return []sim.App{
		sim.ADBKeyboard(),
	}
}
