package appkit

import (
	"context"
	"fmt"
	"strings"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/onoff"
)

var switchNames = map[adb.Switch]string{
	adb.WiFi: "Wi-Fi", adb.Bluetooth: "Bluetooth", adb.MobileData: "mobile data",
	adb.Airplane: "airplane mode", adb.Location: "location", adb.AutoRotate: "auto-rotate",
}

// OnOff says "on" or "off".
func OnOff(on bool) string { return onoff.Word(on) }

// ParseOnOff reads the position of a switch as people write it.
func ParseOnOff(text string) (bool, error) {
	if on, ok := onoff.Parse(fold(text)); ok {
		return on, nil
	}
	return false, core.Errorf(core.Invalid, "%s is neither on nor off", Quote(text))
}

// Change is the plan of one command that checks its own effect.
func (s *Session) Change(summary string, command func(context.Context) error) Plan {
	return Plan{Summary: summary, Run: func() (core.Result, error) {
		s.Commit(command)
		return Say("Done: %s.", summary)
	}}
}

// Switch plans to turn something on or off, and warns if adb depends on it.
func (s *Session) Switch(which adb.Switch, value string) (Plan, error) {
	on, err := ParseOnOff(value)
	p := s.Change(fmt.Sprintf("Turn %s %s", switchNames[which], OnOff(on)), func(ctx context.Context) error {
		return s.Device().SetSwitch(ctx, which, on)
	})
	if now, err := s.Device().Switch(s.ctx, which); err == nil && now != on {
		p.Details = []string{OnOff(now) + " → " + OnOff(on)}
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

// HasDNDCommand reports whether the plan of [Session.DND] can run, as it can from Android 11.
func (s *Session) HasDNDCommand() bool {
	const android11 = 30
	info, err := s.Device().Info(s.ctx)
	s.Fail(err)
	return info.SDK >= android11
}

// DND plans to set Do Not Disturb. "on" is what the phone's own tile sets.
func (s *Session) DND(value string) (Plan, adb.DND, error) {
	mode := adb.DND(strings.ToLower(strings.TrimSpace(value)))
	if on, err := ParseOnOff(value); on {
		mode = adb.DNDPriority
	} else if err == nil {
		mode = adb.DNDOff
	}
	summary, known := dndSummaries[mode]
	if !known {
		return Plan{}, "", core.Errorf(core.Invalid, "%s is not a mode of Do Not Disturb; use on, off, alarms or silence", Quote(value))
	}
	return s.Change(summary, func(ctx context.Context) error { return s.Device().SetDND(ctx, mode) }), mode, nil
}
