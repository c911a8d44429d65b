package demo

import (
	"context"

	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/internal/doors/demo/lamp"
)

// calibrateGalaxy does what the lamp plugin's author did: it marks the
// reference points on the phone that they were taken on. The Pixel is left to the person.
func (d *Demo) calibrateGalaxy(ctx context.Context) error {
	if err := d.phones[galaxy].Open(lamp.Package); err != nil {
		return err
	}
	author := d.runtime.Operator(door.Person{Name: "demo", Role: core.Operator, Serial: galaxy})
	look, err := author.Look(ctx, door.Looking{})
	if err != nil {
		return err
	}
	marking := door.Marking{Screen: look}
	for _, locator := range (lamp.Plugin{}).Info().Locators {
		if locator.ReferenceSize == look.State.Size {
			marking.Places = append(marking.Places, door.Place{Name: "lamp." + locator.Name, At: locator.Reference, Exact: true})
		}
	}
	_, err = author.Mark(ctx, marking)
	return err
}

// brighten fails on the Pixel, naming the calibrate command, until the person has marked the control there.
func brighten() scene {
	return scene{
		func(*sim.Phone) error { return nil },
		[]step{{tool: "android_plugin_action", args: args{"plugin": "lamp", "action": "brighter"}, reason: "it is getting dark"}},
	}
}
