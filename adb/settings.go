package adb

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// switchTimeout is how long a radio may take to follow its switch.
const switchTimeout = 10 * time.Second

var settingKey = regexp.MustCompile(`^\w[\w.:-]*$`)

func checkSetting(namespace, key string) error {
	if !slices.Contains([]string{"system", "secure", "global"}, namespace) {
		return invalid("unknown namespace %q; use system, secure or global", namespace)
	}
	if !settingKey.MatchString(key) {
		return invalid("%q is not the name of a setting", key)
	}
	return nil
}

// Setting reads a key in the "system", "secure" or "global" namespace. One that is not set is "".
func (d *Device) Setting(ctx context.Context, namespace, key string) (string, error) {
	if err := checkSetting(namespace, key); err != nil {
		return "", err
	}
	return get(ctx, d, reads("Read the setting %s:%s", namespace, key), func(ctx context.Context) (string, error) {
		return d.setting(ctx, namespace, key)
	})
}

func (d *Device) setting(ctx context.Context, namespace, key string) (string, error) {
	out, err := d.run(ctx, job{line: command("settings", "get", namespace, key)})
	if err != nil {
		return "", err
	}
	if out.ExitCode != 0 || out.Stderr != "" { // a value may read like a complaint
		err = judge("settings", out)
	}
	if value := strings.TrimSuffix(out.Stdout, "\n"); err == nil && value != "null" {
		return value, nil
	}
	return "", err
}

// PutSetting writes a key and reads it back. Android also stores keys that do nothing.
func (d *Device) PutSetting(ctx context.Context, namespace, key, value string) error {
	if err := checkSetting(namespace, key); err != nil {
		return err
	}
	return d.do(ctx, commits("Set %s:%s to %q", namespace, key, value), func(ctx context.Context) error {
		return d.putSetting(ctx, namespace, key, value)
	})
}

func (d *Device) putSetting(ctx context.Context, namespace, key, value string) error {
	if err := d.change(ctx, "settings", "put", namespace, key, value); err != nil {
		return err
	}
	kept, err := d.setting(ctx, namespace, key)
	if err == nil && kept != value && value != "null" {
		err = fmt.Errorf("the phone keeps %q for %s, not %q", kept, key, value)
	}
	return cutOff(err)
}

// Switch is something that is on or off.
type Switch string

// The switches. Turning WiFi off or Airplane on cuts off a phone whose [Entry] is Wireless.
const (
	WiFi       Switch = "wifi"
	Bluetooth  Switch = "bluetooth"
	MobileData Switch = "mobile_data"
	Airplane   Switch = "airplane"
	Location   Switch = "location"
	AutoRotate Switch = "auto_rotate"
	// Flashlight can only be read: its tile is the one way to set it.
	Flashlight Switch = "flashlight"
)

// readMobileData allows for a phone with several SIM slots, which keeps the
// switch of each subscription under its id, once it has been touched.
const readMobileData = `v=null; case $(getprop persist.radio.multisim.config) in dsds|dsda|tsts) ` +
	`v=$(settings get global mobile_data$(settings get global multi_sim_data_call));; esac; ` +
	`if [ "$v" = null ]; then settings get global mobile_data; else echo "$v"; fi`

var switches = map[Switch]struct{ name, read, on, off string }{
	WiFi:       {"Wi-Fi", "settings get global wifi_on", "svc wifi enable", "svc wifi disable"},
	Bluetooth:  {"Bluetooth", "settings get global bluetooth_on", "svc bluetooth enable", "svc bluetooth disable"},
	MobileData: {"mobile data", readMobileData, "svc data enable", "svc data disable"},
	Airplane: {
		"airplane mode", "settings get global airplane_mode_on",
		"cmd connectivity airplane-mode enable", "cmd connectivity airplane-mode disable",
	},
	Location: {
		"location", "settings get secure location_mode",
		"settings put secure location_mode 3", "settings put secure location_mode 0",
	},
	AutoRotate: {
		"auto-rotate", "settings get system accelerometer_rotation",
		"settings put system accelerometer_rotation 1", "settings put system accelerometer_rotation 0",
	},
	Flashlight: {name: "the flashlight", read: "settings get secure flashlight_enabled"},
}

func (s Switch) check() error { return oneOf("switch", s, slices.Sorted(maps.Keys(switches))) }

// on reads a switch's setting. Wi-Fi at 3 is off for airplane mode.
func (s Switch) on(value string) bool {
	n := number(value)
	return n > 0 && (s != WiFi || n != 3)
}

// Switch reports whether s is on.
func (d *Device) Switch(ctx context.Context, s Switch) (bool, error) {
	if err := s.check(); err != nil {
		return false, err
	}
	return get(ctx, d, reads("Read whether %s is on", switches[s].name), func(ctx context.Context) (bool, error) {
		out, err := d.checked(ctx, job{line: switches[s].read})
		return s.on(out), err
	})
}

// SetSwitch turns s on or off, and waits until the phone says that it is.
func (d *Device) SetSwitch(ctx context.Context, s Switch, on bool) error {
	if err := s.check(); err != nil {
		return err
	}
	line, word := switches[s].off, "off"
	if on {
		line, word = switches[s].on, "on"
	}
	if line == "" {
		return fmt.Errorf("switching %s by command is %w; tap its tile in Quick Settings", switches[s].name, ErrUnsupported)
	}
	return d.do(ctx, commits("Turn %s %s", switches[s].name, word), func(ctx context.Context) error {
		return d.changeUntil(ctx, line, switches[s].read, func(value string) bool { return s.on(value) == on })
	})
}

// changeUntil runs a silent command, and polls another until its answer shows the change.
func (d *Device) changeUntil(ctx context.Context, line, read string, changed func(string) bool) error {
	if _, err := d.checked(ctx, job{line: line, changes: true}); err != nil {
		return err
	}
	done, err := await(ctx, switchTimeout, func() (bool, error) {
		value, err := d.checked(ctx, job{line: read})
		return err == nil && changed(value), err
	})
	if err == nil && !done {
		err = fmt.Errorf("the phone took the command, but had not switched after %v", switchTimeout)
	}
	return cutOff(err)
}

// DND is a mode of Do Not Disturb.
type DND string

// The modes of Do Not Disturb. The phone's own tile turns on DNDPriority.
const (
	DNDOff      DND = "off"
	DNDPriority DND = "priority"
	// DNDSilence silences alarms too.
	DNDSilence DND = "silence"
	DNDAlarms  DND = "alarms"
)

// zenModes is in the order of the values of zen_mode.
var zenModes = []DND{DNDOff, DNDPriority, DNDSilence, DNDAlarms}

const readZenMode = "settings get global zen_mode"

// DND reads the mode of Do Not Disturb.
func (d *Device) DND(ctx context.Context) (DND, error) {
	return parsed(ctx, d, reads("Read Do Not Disturb"), readZenMode, func(out string) (DND, error) {
		if n := number(out); n >= 0 && n < len(zenModes) {
			return zenModes[n], nil
		}
		return "", unexpectedOutput("settings", out)
	})
}

// SetDND sets the mode of Do Not Disturb, from Android 11.
func (d *Device) SetDND(ctx context.Context, mode DND) error {
	if err := oneOf("mode", mode, zenModes); err != nil {
		return err
	}
	word := string(mode)
	if mode == DNDSilence {
		word = "on"
	}
	return d.do(ctx, commits("Set Do Not Disturb to %s", mode), func(ctx context.Context) error {
		return d.changeUntil(ctx, "cmd notification set_dnd "+word, readZenMode, func(value string) bool {
			return number(value) == slices.Index(zenModes, mode)
		})
	})
}

// Brightness reads the backlight's level. The top is 255 on most phones.
func (d *Device) Brightness(ctx context.Context) (int, error) {
	return get(ctx, d, reads("Read the brightness"), func(ctx context.Context) (int, error) {
		value, err := d.setting(ctx, "system", "screen_brightness")
		return number(value), err
	})
}

// SetBrightness sets the backlight's level, and turns automatic brightness off.
func (d *Device) SetBrightness(ctx context.Context, level int) error {
	if level < 0 {
		return invalid("brightness cannot be negative")
	}
	return d.do(ctx, commits("Set the brightness to %d, and turn automatic brightness off", level), func(ctx context.Context) error {
		if err := d.putSetting(ctx, "system", "screen_brightness_mode", "0"); err != nil {
			return err
		}
		return cutOff(d.putSetting(ctx, "system", "screen_brightness", strconv.Itoa(level)))
	})
}
