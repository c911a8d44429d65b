// Package quicksettings reads and sets the switches of the Quick Settings panel.
package quicksettings

import (
	"fmt"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/onoff"
	"github.com/tapgate/tapgate/plugins/appkit"
	"github.com/tapgate/tapgate/plugins/internal/kit/system"
)

const instructions = `state reads every switch. Each other action names the position wanted, so repeating it is harmless.
Wi-Fi, Bluetooth and Do Not Disturb use system commands. The flashlight, and Do Not Disturb before Android 11, need an unlocked phone with the tile on the panel's first page.
Turning Wi-Fi off cuts off a phone that is connected over the network: the result is then "unknown".`

// New returns the plugin.
func New() core.Plugin {
	return &appkit.App{
		Name: "quicksettings", Title: "Quick Settings", Description: "Switch Wi-Fi, Bluetooth, Do Not Disturb and the flashlight.",
		Packages: []string{"com.android.systemui"}, Instructions: instructions, Catalog: &known, Screens: screens(),
		Actions: []appkit.Action{
			appkit.Read("state", "Say which switches are on.", state).Keywords("toggles tiles status"),
			appkit.Commit("flashlight", "Turn the flashlight on or off.", appkit.Unlimited, flashlight).Keywords("torch light"),
			appkit.Commit("wifi", "Turn Wi-Fi on or off.", appkit.Unlimited, radio(adb.WiFi)).Headless().Keywords("wlan internet"),
			appkit.Commit("bluetooth", "Turn Bluetooth on or off.", appkit.Unlimited, radio(adb.Bluetooth)).Headless(),
			appkit.Commit("dnd", "Turn Do Not Disturb on or off.", appkit.Unlimited, dnd).Headless().
				Keywords("do not disturb silence quiet mute").Example("Silence the phone for a meeting", `{"state":"on"}`),
		},
	}
}

func state(s *appkit.Session, _ appkit.None) (appkit.Plan, error) {
	return appkit.Plan{Summary: "Read the switches of Quick Settings", Run: func() (core.Result, error) {
		mode, err := s.Device().DND(s.Context())
		s.Fail(err)
		all := map[adb.Switch]string{"dnd": string(mode)}
		for _, which := range []adb.Switch{adb.WiFi, adb.Bluetooth, adb.MobileData, adb.Airplane, adb.Location, adb.AutoRotate, adb.Flashlight} {
			on, err := s.Device().Switch(s.Context(), which)
			s.Fail(err)
			all[which] = onoff.Word(on)
		}
		return appkit.Report(all)
	}}, nil
}

type switchParams struct {
	State string `json:"state" jsonschema:"on or off" range:"1 20"`
}

// undoable has a switch's plan undone by the same action, if the present position could be read.
func undoable(s *appkit.Session, plan appkit.Plan) appkit.Plan {
	if plan.Replaces != "" {
		plan.Undo = core.UndoBy(s.Request.Capability, switchParams{plan.Replaces})
	}
	return plan
}

func radio(which adb.Switch) func(*appkit.Session, switchParams) (appkit.Plan, error) {
	return func(s *appkit.Session, p switchParams) (appkit.Plan, error) {
		plan, err := system.Switch(s, which, p.State)
		return undoable(s, plan), err
	}
}

func flashlight(s *appkit.Session, p switchParams) (appkit.Plan, error) {
	on, err := system.ParseOnOff(p.State)
	plan := appkit.Plan{Summary: "Turn the flashlight " + onoff.Word(on), Run: func() (core.Result, error) {
		setTile(s, flashlightTile, on, func() (bool, error) { return s.Device().Switch(s.Context(), adb.Flashlight) })
		return appkit.Say("The flashlight is %s.", onoff.Word(on))
	}}
	if now, err := s.Device().Switch(s.Context(), adb.Flashlight); err == nil {
		plan = system.Flips(plan, onoff.Word(now), onoff.Word(on))
	}
	return undoable(s, plan), err
}

type dndParams struct {
	State string `json:"state" jsonschema:"on, off, alarms (only they sound) or silence (not even they do)" range:"1 20"`
}

func dnd(s *appkit.Session, p dndParams) (appkit.Plan, error) {
	plan, mode, err := system.DND(s, p.State)
	plan = undoable(s, plan)
	if err != nil || system.HasDNDCommand(s) {
		return plan, err
	}
	if mode != adb.DNDOff && mode != adb.DNDPriority {
		return plan, core.Errorf(core.Unavailable, "before Android 11, Do Not Disturb can only be turned on or off")
	}
	plan.UsesScreen = true
	plan.Run = func() (core.Result, error) {
		setTile(s, dndTile, mode != adb.DNDOff, func() (bool, error) {
			now, err := s.Device().DND(s.Context())
			return now != adb.DNDOff, err
		})
		return appkit.Say("Do Not Disturb is %s.", onoff.Word(mode != adb.DNDOff))
	}
	return plan, nil
}

// setTile taps a tile once, unless it is as wanted. A tile that reports its
// position outranks setting, which some phones do not keep.
func setTile(s *appkit.Session, tile appkit.Locator, on bool, setting func() (bool, error)) {
	asWanted := func() (bool, error) {
		if node, _ := s.Find(tile); node != nil && node.Control() != nil && node.Control().Checkable {
			return node.Control().Checked == on, nil
		}
		now, err := setting()
		return now == on, err
	}
	system.ShowPanel(s, adb.PanelQuickSettings)
	s.Await(appkit.Shows(tile))
	already, err := asWanted()
	s.Fail(err)
	if !already {
		in, err := s.TapOn(tile)
		s.Fail(err)
		s.CommitInput(in)
		s.Confirm(func() error {
			s.Look()
			if done, err := asWanted(); done || err != nil {
				return err
			}
			return fmt.Errorf("the tile is still %s", onoff.Word(!on))
		})
	}
	system.ShowPanel(s, adb.PanelClosed)
}
