package demo

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/gate"
	"github.com/tapgate/tapgate/internal/core/transfer"
	"github.com/tapgate/tapgate/internal/doors/demo/lamp"
	"github.com/tapgate/tapgate/internal/plugins/android"
)

func TestAPointMissesOnTheOtherPhoneUntilItIsCalibrated(t *testing.T) {
	ctx := t.Context()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	d, err := Start(ctx, gate.Options{Plugins: []core.Plugin{android.New()}})
	check(err)
	t.Cleanup(func() { check(d.Close()) })
	d.stop() // the scripted agent would move the phones
	d.actors.Wait()

	// run returns the request's error, and what the lamp did.
	run := func(device, capability, params string) (failure string, effects []string) {
		t.Helper()
		d.phones[device].Forget()
		req, err := d.Operator.Propose(ctx, door.Proposal{Capability: capability, Params: []byte(params), Device: device})
		check(err)
		if req.State == core.Pending {
			_, err = d.Operator.Decide(ctx, door.Verdict{ID: req.ID, Revision: req.Revision, Approve: true})
			check(err)
		}
		outcome, err := d.Operator.Wait(ctx, door.Waiting{ID: req.ID, Hold: time.Minute}, nil)
		check(err)
		for _, effect := range d.phones[device].Effects() {
			effects = append(effects, effect.Kind)
		}
		return outcome.Request.Error, effects
	}
	wantBrighter := func(device string) {
		t.Helper()
		if failure, effects := run(device, "lamp.brighter", "{}"); failure != "" || !slices.Equal(effects, []string{"brighter"}) {
			t.Fatalf("on %s the lamp did %q: %s", device, effects, failure)
		}
	}

	wantBrighter(galaxy)
	if failure, effects := run(pixel, "lamp.brighter", "{}"); effects != nil || !strings.Contains(failure, "`tapgate calibrate lamp`") {
		t.Fatalf("before calibration the lamp did %q: %s", effects, failure)
	}

	look, err := d.Operator.Look(ctx, door.Looking{Device: pixel})
	check(err)
	reference := lamp.Plugin{}.Info().Locators[1].Reference
	for at, want := range map[screen.Point][]string{reference: nil, transfer.Scale(reference, lamp.ReferenceSize, look.State.Size): {"dimmer"}} {
		if failure, effects := run(pixel, "android.tap", fmt.Sprintf(`{"x":%d,"y":%d}`, at.X, at.Y)); failure != "" || !slices.Equal(effects, want) {
			t.Errorf("a tap at %s did %q, want %q: %s", at, effects, want, failure)
		}
	}

	standings, err := d.Operator.Survey(ctx, door.Surveying{Device: pixel, Plugin: "lamp", Screen: &look})
	check(err)
	_, err = d.Operator.Mark(ctx, door.Marking{Device: pixel, Screen: look, Places: []door.Place{{Name: "lamp.brighter", At: standings[1].Suggestion.At}}})
	check(err)
	wantBrighter(pixel)
	wantBrighter(galaxy)
}
