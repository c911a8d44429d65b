package adb

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// DarkTheme says when the phone uses its dark theme.
type DarkTheme string

// The modes of the dark theme.
const (
	DarkOff DarkTheme = "off"
	DarkOn  DarkTheme = "on"
	// DarkAuto is from sunset to sunrise.
	DarkAuto DarkTheme = "auto"
	// DarkSchedule is between the times that are set in Settings, from Android 11.
	DarkSchedule DarkTheme = "schedule"
	// DarkBedtime follows Bedtime mode, from Android 13.
	DarkBedtime DarkTheme = "bedtime"
)

const nightCommand = "cmd uimode night"

var (
	nightWords = map[DarkTheme]string{DarkOff: "no", DarkOn: "yes", DarkAuto: "auto", DarkSchedule: "custom_schedule", DarkBedtime: "custom_bedtime"}
	nightLine  = regexp.MustCompile(`(?m)^Night mode: (\w+)`)
)

// Before Android 13 there was one custom mode, which is the schedule.
const (
	oldScheduleWord = "custom"
	firstBedtimeSDK = 33
)

func parseDarkTheme(out string) (DarkTheme, error) {
	word := find(nightLine, out)
	for mode, known := range nightWords {
		if word == known || word == oldScheduleWord && mode == DarkSchedule {
			return mode, nil
		}
	}
	return "", unexpectedOutput("cmd uimode", out)
}

// DarkTheme reads the mode of the dark theme.
func (d *Device) DarkTheme(ctx context.Context) (DarkTheme, error) {
	return get(ctx, d, reads("Read the dark theme"), func(ctx context.Context) (DarkTheme, error) {
		out, err := d.checked(ctx, job{line: nightCommand})
		if err != nil {
			return "", err
		}
		return parseDarkTheme(out)
	})
}

// SetDarkTheme sets the mode of the dark theme, and waits until the phone reports it.
func (d *Device) SetDarkTheme(ctx context.Context, mode DarkTheme) error {
	word, known := nightWords[mode]
	if !known {
		return fmt.Errorf("%w: unknown mode %q; use one of %v", ErrInvalid, string(mode), slices.Sorted(maps.Keys(nightWords)))
	}
	return d.do(ctx, commits("Set the dark theme to %s", mode), func(ctx context.Context) error {
		sdk, err := d.ask(ctx, "getprop", "ro.build.version.sdk")
		if err != nil {
			return err
		}
		if mode == DarkSchedule && number(strings.TrimSpace(sdk)) < firstBedtimeSDK {
			word = oldScheduleWord
		}
		return d.changeUntil(ctx, nightCommand+" "+word, nightCommand, func(out string) bool {
			now, _ := parseDarkTheme(out) // an answer that cannot be read is no change
			return now == mode
		})
	})
}
