package adb

import (
	"context"
	"regexp"
	"slices"
)

// Recents is the list of recent apps.
type Recents struct {
	// Host is the app that draws it. It is empty if the phone does not say.
	Host string
	Apps []string
}

var (
	recentsHost = regexp.MustCompile(`mRecentsComponent=ComponentInfo\{([\w.]+)/`)
	// A task's affinity is often no package, so this goes by its activities.
	recentApp = regexp.MustCompile(`(?:realActivity=|mActivityComponent=|\bcmp=|ActivityRecord\{\w+ u\d+ )\{?([\w.]+)/`)
)

// Recents lists the apps that have a screen among the recent tasks.
func (d *Device) Recents(ctx context.Context) (Recents, error) {
	return parsed(ctx, d, reads("List the recent apps"), "dumpsys activity recents", func(dump string) (Recents, error) {
		recents := Recents{Host: find(recentsHost, dump)}
		for _, match := range recentApp.FindAllStringSubmatch(dump, -1) {
			if !slices.Contains(recents.Apps, match[1]) {
				recents.Apps = append(recents.Apps, match[1])
			}
		}
		if len(recents.Apps) == 0 { // the launcher's own task is always there
			return recents, unexpectedOutput("dumpsys activity recents", dump)
		}
		return recents, nil
	})
}
