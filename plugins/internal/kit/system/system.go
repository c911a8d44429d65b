// Package system reads and changes the phone's own settings.
package system

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/onoff"
	"github.com/tapgate/tapgate/plugins/appkit"
	"github.com/tapgate/tapgate/plugins/internal/kit"
)

var switchNames = map[adb.Switch]string{
	adb.WiFi: "Wi-Fi", adb.Bluetooth: "Bluetooth", adb.MobileData: "mobile data",
	adb.Airplane: "airplane mode", adb.Location: "location", adb.AutoRotate: "auto-rotate",
}

// ParseOnOff reads the position of a switch as people write it.
func ParseOnOff(text string) (bool, error) {
	if on, ok := onoff.Parse(kit.Fold(text)); ok {
		return on, nil
	}
	return false, core.Errorf(core.Invalid, "%s is neither on nor off", appkit.Quote(text))
}

// Change is the plan of one command that checks its own effect.
func Change(s *appkit.Session, summary string, command func(context.Context) error) appkit.Plan {
	return appkit.Plan{Summary: summary, Run: func() (core.Result, error) {
		s.Commit(command)
		return appkit.Say("Done: %s.", summary)
	}}
}

// Now is the context of a setting: its present value.
func Now(value string) []core.Fact { return []core.Fact{{Label: "Now", Text: value}} }

// Flips adds a switch's present and coming positions to its plan.
func Flips(p appkit.Plan, now, to string) appkit.Plan {
	p.Summary += " (" + onoff.Flip(now, to) + ")"
	p.Context, p.Replaces = func() []core.Fact { return Now(now) }, now
	return p
}

// Switch plans to turn something on or off, and warns if adb depends on it.
func Switch(s *appkit.Session, which adb.Switch, value string) (appkit.Plan, error) {
	on, err := ParseOnOff(value)
	p := Change(s, fmt.Sprintf("Turn %s %s", switchNames[which], onoff.Word(on)), func(ctx context.Context) error {
		return s.Device().SetSwitch(ctx, which, on)
	})
	if now, err := s.Device().Switch(s.Context(), which); err == nil {
		p = Flips(p, onoff.Word(now), onoff.Word(on))
	}
	if s.Device().Entry().Wireless() && (which == adb.WiFi && !on || which == adb.Airplane && on) {
		p.Warnings = []string{"adb reaches this phone over the network. This may cut tapgate off from it until someone undoes it on the phone."}
	}
	return p, err
}

var dndSummaries = map[adb.DND]string{
	adb.DNDOff:      "Turn Do Not Disturb off",
	adb.DNDPriority: "Turn Do Not Disturb on",
	adb.DNDAlarms:   "Turn Do Not Disturb on, letting only alarms through",
	adb.DNDSilence:  "Turn Do Not Disturb on, silencing alarms too",
}

// HasDNDCommand reports whether the plan of [DND] can run, as it can from Android 11.
func HasDNDCommand(s *appkit.Session) bool {
	const android11 = 30
	info, err := s.Device().Info(s.Context())
	s.Fail(err)
	return info.SDK >= android11
}

// DND plans to set Do Not Disturb. "on" is what the phone's own tile sets.
func DND(s *appkit.Session, value string) (appkit.Plan, adb.DND, error) {
	mode := adb.DND(strings.ToLower(strings.TrimSpace(value)))
	if on, err := ParseOnOff(value); on {
		mode = adb.DNDPriority
	} else if err == nil {
		mode = adb.DNDOff
	}
	summary, known := dndSummaries[mode]
	if !known {
		return appkit.Plan{}, "", core.Errorf(core.Invalid, "%s is not a mode of Do Not Disturb; use on, off, alarms or silence", appkit.Quote(value))
	}
	p := Change(s, summary, func(ctx context.Context) error { return s.Device().SetDND(ctx, mode) })
	if now, err := s.Device().DND(s.Context()); err == nil {
		p = Flips(p, dndWord(now), dndWord(mode))
	}
	return p, mode, nil
}

func dndWord(mode adb.DND) string {
	if mode == adb.DNDPriority {
		return "on"
	}
	return string(mode)
}

// Zone is the phone's time zone.
func Zone(s *appkit.Session) *time.Location {
	zone, err := s.Device().TimeZone(s.Context())
	s.Fail(err)
	return cmp.Or(zone, time.UTC)
}

// ShowPanel opens or closes the shade.
func ShowPanel(s *appkit.Session, p adb.Panel) {
	s.Exec(func(ctx context.Context) error { return s.Device().ShowPanel(ctx, p) })
}
