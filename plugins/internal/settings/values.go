package settings

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/onoff"
	"github.com/tapgate/tapgate/plugins/appkit"
	"github.com/tapgate/tapgate/plugins/internal/kit"
	"github.com/tapgate/tapgate/plugins/internal/kit/system"
)

// value is a setting that a command can read and change.
type value struct {
	read func(*appkit.Session) (string, error)
	plan func(s *appkit.Session, to string) (appkit.Plan, error)
}

var values = map[string]value{
	"wifi": switched(adb.WiFi), "bluetooth": switched(adb.Bluetooth), "mobile_data": switched(adb.MobileData),
	"airplane": switched(adb.Airplane), "location": switched(adb.Location), "auto_rotate": switched(adb.AutoRotate),
	"media_volume": volume("media", "music"), "ring_volume": volume("ring", "ring"), "alarm_volume": volume("alarm", "alarm"),
	"dnd":            {readDND, planDND},
	"dark_theme":     {readDarkTheme, planDarkTheme},
	"brightness":     {readBrightness, planBrightness},
	"screen_timeout": {readTimeout, planTimeout},
}

func switched(which adb.Switch) value {
	return value{
		func(s *appkit.Session) (string, error) {
			on, err := s.Device().Switch(s.Context(), which)
			return onoff.Word(on), err
		},
		func(s *appkit.Session, to string) (appkit.Plan, error) { return system.Switch(s, which, to) },
	}
}

func readDND(s *appkit.Session) (string, error) {
	mode, err := s.Device().DND(s.Context())
	return string(mode), err
}

func planDND(s *appkit.Session, to string) (appkit.Plan, error) {
	p, _, err := system.DND(s, to)
	if err == nil && !system.HasDNDCommand(s) {
		err = core.Errorf(core.Unavailable, "no command sets Do Not Disturb before Android 11; use quicksettings.dnd")
	}
	return p, err
}

func readDarkTheme(s *appkit.Session) (string, error) {
	mode, err := s.Device().DarkTheme(s.Context())
	return string(mode), err
}

// darkThemes gives each mode's summary, and the first release that has it.
var darkThemes = map[adb.DarkTheme]struct {
	summary      string
	android, sdk int
}{
	adb.DarkOn:       {"Turn the dark theme on", 10, 29},
	adb.DarkOff:      {"Turn the dark theme off", 10, 29},
	adb.DarkAuto:     {"Use the dark theme from sunset to sunrise", 10, 29},
	adb.DarkSchedule: {"Use the dark theme at the times set in Settings", 11, 30},
	adb.DarkBedtime:  {"Use the dark theme in Bedtime mode", 13, 33},
}

func planDarkTheme(s *appkit.Session, to string) (appkit.Plan, error) {
	mode := adb.DarkTheme(kit.Fold(to))
	if on, err := system.ParseOnOff(to); err == nil {
		mode = adb.DarkTheme(onoff.Word(on))
	}
	theme, known := darkThemes[mode]
	info, err := s.Device().Info(s.Context())
	switch {
	case err != nil:
		return appkit.Plan{}, err
	case !known:
		return appkit.Plan{}, core.Errorf(core.Invalid, "%s is not a mode of the dark theme; use on, off, auto (sunset to sunrise), schedule or bedtime", appkit.Quote(to))
	case info.SDK < theme.sdk:
		return appkit.Plan{}, core.Errorf(core.Unavailable, "dark_theme %s needs Android %d", mode, theme.android)
	}
	now, err := readDarkTheme(s)
	p := system.Change(s, theme.summary, func(ctx context.Context) error { return s.Device().SetDarkTheme(ctx, mode) })
	return system.Flips(p, now, string(mode)), err
}

// parseLevel reads a level, or a percentage of the top one.
func parseLevel(text string, top int) (int, error) {
	level := strings.TrimSuffix(strings.TrimSpace(text), fmt.Sprint(" of ", top)) // as read gives it
	digits, percent := strings.CutSuffix(level, "%")
	n, err := strconv.Atoi(strings.TrimSpace(digits))
	switch {
	case err != nil || n < 0:
	case percent && n <= 100:
		return (n*top + 50) / 100, nil
	case !percent && n <= top:
		return n, nil
	}
	return 0, core.Errorf(core.Invalid, "%s is not a level; give 0 to %d, or a percentage such as 50%%", appkit.Quote(text), top)
}

func volume(name, stream string) value {
	return value{
		func(s *appkit.Session) (string, error) {
			v, err := s.Device().Volume(s.Context(), stream)
			return fmt.Sprintf("%d of %d", v.Level, v.Max), err
		},
		func(s *appkit.Session, to string) (appkit.Plan, error) {
			v, err := s.Device().Volume(s.Context(), stream)
			s.Fail(err)
			level, err := parseLevel(to, v.Max)
			return system.Change(s, fmt.Sprintf("Set the %s volume to %d of %d", name, level, v.Max), func(ctx context.Context) error {
				return s.Device().SetVolume(ctx, stream, level)
			}), err
		},
	}
}

const (
	brightest      = 255 // on most phones
	brightnessMode = "screen_brightness_mode"
	timeoutKey     = "screen_off_timeout"
)

func readBrightness(s *appkit.Session) (string, error) {
	if mode, err := s.Device().Setting(s.Context(), "system", brightnessMode); err != nil || mode == "1" {
		return "auto", err
	}
	level, err := s.Device().Brightness(s.Context())
	return strconv.Itoa(level), err
}

func planBrightness(s *appkit.Session, to string) (appkit.Plan, error) {
	if key(to) == "auto" || key(to) == "automatic" {
		return system.Change(s, "Turn automatic brightness on", func(ctx context.Context) error {
			return s.Device().PutSetting(ctx, "system", brightnessMode, "1")
		}), nil
	}
	level, err := parseLevel(to, brightest)
	return system.Change(s, fmt.Sprintf("Set the brightness to %d of %d, with automatic brightness off", level, brightest), func(ctx context.Context) error {
		return s.Device().SetBrightness(ctx, level)
	}), err
}

func readTimeout(s *appkit.Session) (string, error) {
	text, err := s.Device().Setting(s.Context(), "system", timeoutKey)
	if millis, notNumber := strconv.Atoi(text); notNumber == nil {
		text = spell(time.Duration(millis) * time.Millisecond)
	}
	return text, err
}

func spell(d time.Duration) string {
	switch {
	case d == time.Minute:
		return "1 minute"
	case d%time.Minute == 0:
		return fmt.Sprintf("%d minutes", d/time.Minute)
	}
	return fmt.Sprintf("%d seconds", d/time.Second)
}

var unitWord = kit.Pattern(`\s*([hms])(?:ours?|in(?:ute)?s?|ec(?:ond)?s?)?\b\s*`)

func planTimeout(s *appkit.Session, to string) (appkit.Plan, error) {
	const shortest, longest = 10 * time.Second, 24 * time.Hour
	d, err := time.ParseDuration(unitWord().ReplaceAllString(strings.ToLower(strings.TrimSpace(to)), "$1"))
	if d = d.Round(time.Second); err != nil || d < shortest || d > longest {
		return appkit.Plan{}, core.Errorf(core.Invalid, "%s is not a time from 10 seconds to 24 hours; write one such as 2 minutes", appkit.Quote(to))
	}
	return system.Change(s, "Set the screen to turn off after "+spell(d), func(ctx context.Context) error {
		return s.Device().PutSetting(ctx, "system", timeoutKey, strconv.FormatInt(d.Milliseconds(), 10))
	}), nil
}
