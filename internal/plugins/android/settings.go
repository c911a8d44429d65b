package android

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/onoff"
	"github.com/tapgate/tapgate/internal/base/printable"
	"github.com/tapgate/tapgate/internal/base/schema"
)

const settingNames = "wifi, bluetooth, airplane, mobile_data, location, auto_rotate, dnd, brightness, volume, screen_timeout (ms), or system|secure|global:KEY"

func settingsTool() core.Capability {
	parameters := schema.Of[settingsParams]()
	parameters.Properties["setting"].Description = settingNames
	return core.Capability{
		Name:        "settings",
		Description: "Read or change a system setting.",
		Parameters:  parameters,
		Risk:        core.Read,
		Headless:    true,
		Tool:        tool(groupSystem, core.Commit),
		Similes:     words("toggle, turn on, turn off, configure"),
		Keywords:    words("wifi, bluetooth, airplane mode, brightness, volume, do not disturb"),
		Prepare:     core.WithParams(prepareSettings),
		Run:         core.WithParams(runSettings),
	}
}

type settingsParams struct {
	Action  string `json:"action" enum:"get set"`
	Setting string `json:"setting"`
	Value   string `json:"value,omitempty" jsonschema:"on, off or a number"`
	Stream  string `json:"stream,omitempty" enum:"music ring alarm notification call system" default:"music"`
}

// setting is one thing that can be read, and the change that a call asks of it.
type setting struct {
	name     string
	isSwitch bool
	get      func(context.Context) (string, error)
	// to and set are the change, unless badValue says why there is none.
	to       string
	set      func(context.Context) error
	badValue error
}

func (p settingsParams) setting(ctx context.Context, phone *adb.Device) (setting, error) {
	value := strings.ToLower(strings.TrimSpace(p.Value))
	switch name := strings.ToLower(strings.TrimSpace(p.Setting)); name {
	case "wifi", "bluetooth", "airplane", "mobile_data", "location", "auto_rotate":
		return switchSetting(phone, adb.Switch(name), value), nil
	case "dnd":
		return dndSetting(phone, value), nil
	case "brightness":
		return numberSetting(name, value, 0, math.MaxInt16, phone.SetBrightness, func(ctx context.Context) (string, error) {
			level, err := phone.Brightness(ctx)
			return strconv.Itoa(level), err
		}), nil
	case "volume":
		return volumeSetting(ctx, phone, p.Stream, value)
	case "screen_timeout":
		const namespace, key = "system", "screen_off_timeout"
		return numberSetting("screen_timeout (ms)", value, 1000, math.MaxInt32, func(ctx context.Context, ms int) error {
			return phone.PutSetting(ctx, namespace, key, strconv.Itoa(ms))
		}, rawSetting(phone, namespace, key, "").get), nil
	}
	namespace, key, found := strings.Cut(p.Setting, ":")
	if !found {
		return setting{}, invalid("unknown setting %s; use %s", printable.Quote(p.Setting), settingNames)
	}
	return rawSetting(phone, namespace, key, p.Value), nil
}

func switchSetting(phone *adb.Device, s adb.Switch, value string) setting {
	var bad error
	on, ok := onoff.Parse(value)
	if !ok {
		bad = invalid("the value must be on or off, not %s", printable.Quote(value))
	}
	return setting{
		name: string(s), isSwitch: true, to: onoff.Word(on), badValue: bad,
		set: func(ctx context.Context) error { return phone.SetSwitch(ctx, s, on) },
		get: func(ctx context.Context) (string, error) {
			on, err := phone.Switch(ctx, s)
			return onoff.Word(on), err
		},
	}
}

// dndSetting takes "on" as the phone's own tile does, and so keeps alarms.
func dndSetting(phone *adb.Device, value string) setting {
	mode := adb.DND(value)
	var bad error
	if on, ok := onoff.Parse(value); ok {
		mode = either(on, adb.DNDPriority, adb.DNDOff)
	} else if mode != adb.DNDPriority && mode != adb.DNDAlarms && mode != adb.DNDSilence {
		bad = invalid("the value must be on, off, priority, alarms or silence, not %s", printable.Quote(value))
	}
	return setting{
		name: "dnd", isSwitch: true, to: string(mode), badValue: bad,
		set: func(ctx context.Context) error { return phone.SetDND(ctx, mode) },
		get: func(ctx context.Context) (string, error) {
			mode, err := phone.DND(ctx)
			return string(mode), err
		},
	}
}

func numberSetting(name, value string, least, most int, set func(context.Context, int) error, get func(context.Context) (string, error)) setting {
	n, err := strconv.Atoi(value)
	if err != nil || n < least || n > most {
		err = invalid("%s takes a whole number from %d to %d, not %s", name, least, most, printable.Quote(value))
	}
	return setting{name: name, to: strconv.Itoa(n), badValue: err, get: get, set: func(ctx context.Context) error { return set(ctx, n) }}
}

// volumeSetting reads the stream at once, since each has its own range.
func volumeSetting(ctx context.Context, phone *adb.Device, stream, value string) (setting, error) {
	v, err := phone.Volume(ctx, stream)
	return numberSetting(stream+" volume", value, v.Min, v.Max, func(ctx context.Context, level int) error {
		return phone.SetVolume(ctx, stream, level)
	}, func(context.Context) (string, error) { return fmt.Sprintf("%d of %d", v.Level, v.Max), nil }), err
}

func rawSetting(phone *adb.Device, namespace, key, value string) setting {
	s := setting{
		name: namespace + ":" + key, to: printable.Quote(value),
		set: func(ctx context.Context) error { return phone.PutSetting(ctx, namespace, key, value) },
		get: func(ctx context.Context) (string, error) { return phone.Setting(ctx, namespace, key) },
	}
	if value == "" {
		s.badValue = invalid("set needs a value")
	}
	return s
}

func prepareSettings(ctx context.Context, call *core.Call, p settingsParams) (core.Intent, error) {
	phone := call.Phone.Device()
	s, err := p.setting(ctx, phone)
	switch {
	case err != nil:
		return core.Intent{}, err
	case p.Action == "get":
		return core.Intent{Summary: "Read the setting " + s.name}, nil
	case s.badValue != nil:
		return core.Intent{}, s.badValue
	}
	now, err := s.get(ctx)
	intent := core.Intent{
		Summary: fmt.Sprintf("Set %s to %s", s.name, s.to), Context: []core.Fact{{Label: "Now", Text: cmp.Or(now, "not set")}},
		Risk: core.Commit, Why: "it changes a system setting",
	}
	intent.Replaces = now
	if s.name == "brightness" {
		if mode, _ := phone.Setting(ctx, "system", "screen_brightness_mode"); mode == "1" {
			intent.Replaces = automatic
		}
	}
	if s.isSwitch {
		intent.Summary += " (" + onoff.Flip(now, s.to) + ")"
	}
	if phone.Entry().Wireless() && (s.name == "wifi" && s.to == "off" || s.name == "airplane" && s.to == "on") {
		intent.Warnings = []string{"This phone is connected over the network, so this may cut tapgate off from it."}
	}
	return intent, err
}

// automatic is the brightness that only the settings plugin can set.
const automatic = "auto"

// undo sets the value that was there before.
func (p settingsParams) undo(s setting, was string) *core.Undo {
	switch {
	case s.name == "brightness" && was == automatic:
		return core.UndoBy("settings.change", map[string]string{"setting": s.name, "value": was})
	case s.name == p.Stream+" volume":
		was, _, _ = strings.Cut(was, " of ")
	}
	p.Value = was
	return core.UndoBy("android.settings", p)
}

func runSettings(ctx context.Context, call *core.Call, p settingsParams) (core.Result, error) {
	s, err := p.setting(ctx, call.Phone.Device())
	if err != nil {
		return core.Result{}, err
	}
	if p.Action == "set" {
		result, err := done(call, s.set(ctx))
		result.Undo = p.undo(s, call.Intent.Replaces)
		return result, err
	}
	value, err := s.get(ctx)
	if err != nil {
		return core.Result{}, err
	}
	return report(struct {
		Setting string `json:"setting"`
		Value   string `json:"value"`
	}{s.name, value}, s.name+either(value == "", " is not set", " is "+printable.Quote(value))), nil
}
