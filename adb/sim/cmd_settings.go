package sim

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"maps"
	"math"
	"slices"
	"strings"
)

const (
	stayAwake   = "global/stay_on_while_plugged_in"
	musicVolume = "system/volume_music_speaker"
	maxVolume   = 25
)

func stockSettings(o Options) map[string]string {
	id := fnv.New64()
	fmt.Fprint(id, o.Serial)
	return map[string]string{
		wifiToggle.key: "1", dataToggle.key: "1", bluetoothToggle.key: "1", airplaneToggle.key: "0", zenToggle.key: "0",
		torchToggle.key: "0", rotateToggle.key: "0", stayAwake: "0", musicVolume: "10", currentIME: stockIME, enabledIMEs: stockIME,
		"global/adb_enabled": "1", "global/auto_time": "1", "global/device_name": o.Model, "global/low_power": "0",
		"system/user_rotation": "0", "system/screen_brightness": "102", "system/screen_brightness_mode": "1", "system/screen_off_timeout": "30000",
		"secure/android_id": fmt.Sprintf("%016x", id.Sum64()), "secure/location_mode": "3", "secure/accessibility_enabled": "0",
	}
}

func runSettings(p *Phone, c *call) int {
	if c.Arg(0) == "--user" || c.Arg(1) == "--user" {
		c.Option("--user")
	}
	verb, namespace := c.Shift(), strings.ToLower(c.Shift())
	key := namespace + "/" + c.Arg(0)
	value, set := p.settings[key]
	switch {
	case !slices.Contains([]string{"get", "put", "delete", "list"}, verb):
		return c.Fail(255, "Invalid command: %s", verb)
	case !slices.Contains([]string{"system", "secure", "global"}, namespace):
		return c.Fail(255, "Invalid namespace '%s'", namespace)
	case verb == "list":
		for _, key := range slices.Sorted(maps.Keys(p.settings)) {
			if name, ok := strings.CutPrefix(key, namespace+"/"); ok {
				c.Say("%s=%s", name, p.settings[key])
			}
		}
		return 0
	case len(c.Args) < pick(verb == "put", 2, 1):
		return c.Fail(255, "Bad arguments")
	case verb == "get":
		return c.Say("%s", pick(set, value, "null"))
	case p.faults[InputDenied]:
		return p.throw(c, verb, securityException, "Permission denial: writing to settings requires:android.permission.WRITE_SECURE_SETTINGS")
	case verb == "delete":
		delete(p.settings, key)
		return c.Say("Deleted %d rows", pick(set, 1, 0))
	}
	p.settings[key] = c.Arg(1)
	return 0
}

// switchTo sets a toggle from enable, disable, enabled or disabled.
func (p *Phone) switchTo(c *call, t toggle, word string) int {
	word = strings.TrimSuffix(word, "d")
	if word != "enable" && word != "disable" {
		return unknownCommand(c, word)
	}
	t.set(p, word == "enable")
	return 0
}

func runSvc(p *Phone, c *call) int {
	radio, known := map[string]toggle{"wifi": wifiToggle, "data": dataToggle, "bluetooth": bluetoothToggle}[c.Arg(0)]
	plugs := map[string]string{"true": "7", "false": "0", "ac": "1", "usb": "2", "wireless": "4"}[c.Arg(2)]
	switch {
	case known && (radio != bluetoothToggle || p.since(android9)):
		return p.switchTo(c, radio, c.Arg(1))
	case c.Arg(0) == "power" && c.Arg(1) == "stayon" && plugs != "":
		p.settings[stayAwake], p.asleep = plugs, p.asleep && plugs == "0"
		return 0
	}
	return c.Fail(0, "Available commands:\n    help     Show information about the subcommands")
}

func runBluetooth(p *Phone, c *call) int { return p.switchTo(c, bluetoothToggle, c.Arg(0)) }

func runWifi(p *Phone, c *call) int {
	switch verb := c.Shift(); {
	case verb == "set-wifi-enabled":
		return p.switchTo(c, wifiToggle, c.Arg(0))
	case verb != "status":
		return p.throw(c, verb, securityException, "Uid 2000 does not have access to %s wifi command (or such command doesn't exist)", verb)
	case wifiToggle.on(p):
		return c.Say("Wifi is enabled\nWifi is connected to %q", p.network())
	}
	return c.Say("Wifi is disabled")
}

func runConnectivity(p *Phone, c *call) int {
	switch verb := c.Shift(); {
	case verb != "airplane-mode":
		return unknownCommand(c, verb)
	case c.Arg(0) == "":
		return c.Say("%s", pick(airplaneToggle.on(p), "enabled", "disabled"))
	}
	return p.switchTo(c, airplaneToggle, c.Arg(0))
}

// nightModes gives, for each word of `cmd uimode night`, the value of
// ui_night_mode and of its custom type, and the releases that know the word.
var nightModes = []struct {
	word, mode, custom string
	since, before      int
}{
	{"no", "1", "", 0, math.MaxInt}, {"yes", "2", "", 0, math.MaxInt}, {"auto", "0", "", 0, math.MaxInt},
	{"custom", "3", "", android11, android13},
	{"custom_schedule", "3", "0", android13, math.MaxInt}, {"custom_bedtime", "3", "1", android13, math.MaxInt},
}

func runUIMode(p *Phone, c *call) int {
	const customType = "secure/ui_night_mode_custom_type"
	if verb := c.Shift(); verb != "night" {
		return unknownCommand(c, verb)
	}
	for _, m := range nightModes {
		if !p.since(m.since) || p.since(m.before) {
			continue
		}
		if c.Arg(0) == m.word {
			p.settings[darkToggle.key], p.settings[customType] = m.mode, cmp.Or(m.custom, "-1")
			return c.Say("Night mode: %s", m.word)
		}
		if c.Arg(0) == "" && m.mode == cmp.Or(p.settings[darkToggle.key], "1") && (m.custom == "" || m.custom == p.settings[customType]) {
			return c.Say("Night mode: %s", m.word)
		}
	}
	if c.Arg(0) == "" {
		return c.Say("Night mode: unknown")
	}
	return c.Fail(255, "Error: mode must be 'yes', 'no', or 'auto'%s",
		pick(p.since(android13), ", or 'custom_schedule', or 'custom_bedtime'", pick(p.since(android11), ", or 'custom'", "")))
}

func runStatusBar(p *Phone, c *call) int {
	switch verb := c.Shift(); verb {
	case "expand-notifications":
		p.openShade(shadeScreen)
	case "expand-settings":
		p.openShade(tilesScreen)
	case "collapse":
		p.overlay = pick(p.locked, p.overlay, nil)
	case "click-tile": // reaches only tiles that apps provide
	default:
		return unknownCommand(c, verb)
	}
	return 0
}

func runNotification(p *Phone, c *call) int {
	verb := c.Shift()
	keyed := slices.IndexFunc(p.notices, func(n Notification) bool { return p.noticeKey(n) == c.Arg(len(c.Args)-1) })
	switch {
	case verb == "post":
		title := c.Option("-t")
		p.notify(Notification{Title: title, Tag: c.Arg(0), Text: c.Arg(1)})
		return c.Say("posting:\n  Notification(channel=shell_cmd)")
	case !p.since(android11):
		return unknownCommand(c, verb)
	case verb == "set_dnd":
		mode := map[string]string{"off": "0", "all": "0", "priority": "1", "on": "2", "none": "2", "alarms": "3"}[c.Arg(0)]
		p.settings[zenToggle.key] = cmp.Or(mode, p.settings[zenToggle.key])
	case verb == "list":
		for _, n := range p.notices {
			c.Say("%s", p.noticeKey(n))
		}
	case verb != "get" && verb != "snooze":
		return unknownCommand(c, verb)
	case keyed < 0:
		c.Say("error: no active notification matching key: %s", c.Arg(len(c.Args)-1))
		return 1
	case verb == "get":
		p.printNotice(c, p.notices[keyed], true)
	default:
		p.dismiss(p.notices[keyed])
	}
	return 0
}

func runLockSettings(p *Phone, c *call) int {
	c.Option("--user")
	old, verb := c.Option("--old"), c.Shift()
	refuse := func(format string, args ...any) int { c.Say(format, args...); return 255 }
	switch {
	case verb == "get-disabled":
		return c.Say("%t", p.settings[lockDisabled] == "1")
	case p.credential != "" && old == "" && p.since(android15):
		return refuse("User has a lock credential, but old credential was not provided")
	case p.wrongAttempts >= 5:
		return refuse("Request throttled")
	case old != p.credential && p.credential == "":
		return refuse("Old password provided but user has no password")
	case old != p.credential:
		p.wrongAttempts++
		p.effect(systemUIPackage, "unlock_failed")
		return refuse("Old password '%s' didn't match", old)
	}
	p.wrongAttempts = 0
	switch verb {
	case "verify":
		return c.Say("Lock credential verified successfully")
	case "set-disabled":
		p.settings[lockDisabled] = pick(c.Arg(0) == "true", "1", "0")
		return c.Say("Lock screen disabled set to %s", c.Arg(0))
	case "clear":
		p.credential = ""
		return c.Say("Lock credential cleared")
	case "set-pin", "set-password", "set-pattern":
		p.credential = c.Arg(0)
		return c.Say("%s set to '%s'", strings.Replace(verb, "set-p", "P", 1), c.Arg(0))
	}
	return unknownCommand(c, verb)
}
