package adb

import (
	"context"
	"maps"
	"regexp"
	"slices"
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
const oldScheduleWord = "custom"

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
	return parsed(ctx, d, reads("Read the dark theme"), nightCommand, parseDarkTheme)
}

// SetDarkTheme sets the mode of the dark theme, and waits until the phone reports it.
func (d *Device) SetDarkTheme(ctx context.Context, mode DarkTheme) error {
	if err := oneOf("mode", mode, slices.Sorted(maps.Keys(nightWords))); err != nil {
		return err
	}
	return d.do(ctx, commits("Set the dark theme to %s", mode), func(ctx context.Context) error {
		sdk, err := d.sdk(ctx)
		if err != nil {
			return err
		}
		word := nightWords[mode]
		if mode == DarkSchedule && sdk < android13 {
			word = oldScheduleWord
		}
		return d.changeUntil(ctx, nightCommand+" "+word, nightCommand, func(out string) bool {
			now, _ := parseDarkTheme(out) // an answer that cannot be read is no change
			return now == mode
		})
	})
}
