package android

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
)

// veil keeps the apps that an agent may not read out of what the whole phone
// reports: its log, processes, activities and packages.
type veil struct {
	call   *core.Call
	usual  core.Effect // for a read that concerns no app
	hidden map[string]bool
}

// deniedApp stands for the name of a hidden app.
const deniedApp = "(an app that you may not read)"

var packageLike = regexp.MustCompile(`[A-Za-z]\w*(?:\.[A-Za-z]\w*)+`)

func newVeil(call *core.Call) *veil {
	return &veil{call: call, usual: call.Explain("", "", core.Read).Effect, hidden: map[string]bool{}}
}

// hides also covers an app whose reads must ask, unless this request has asked.
func (v *veil) hides(app string) bool {
	hidden, known := v.hidden[app]
	if !known && app != "" {
		effect := v.call.Explain("", app, core.Read).Effect
		hidden = effect == core.Deny || effect == core.Ask && v.usual != core.Ask
		v.hidden[app] = hidden
	}
	return hidden
}

// mentioned returns a hidden app that text names, by its package or a class in it, or "".
func (v *veil) mentioned(text string) string {
	const mostParts = 10
	for _, name := range packageLike.FindAllString(text, -1) {
		parts := strings.Split(name, ".")
		for n := min(len(parts), mostParts); n >= 2; n-- {
			if app := strings.Join(parts[:n], "."); v.hides(app) {
				return app
			}
		}
	}
	return ""
}

// hidesAny reports whether the phone holds a hidden app, in any profile that can be listed.
func (v *veil) hidesAny(ctx context.Context) (bool, error) {
	all, err := readApps(ctx, v.call.Phone.Device())
	for _, p := range all.Profiles {
		all.Apps = append(all.Apps, p.Packages...)
	}
	return slices.ContainsFunc(all.Apps, v.hides), err
}

func (v *veil) state(s adb.State) adb.State {
	if v.hides(s.App) {
		s.App, s.Activity, s.Focus = deniedApp, "", ""
	}
	s.Covers = slices.Clone(s.Covers)
	for i, cover := range s.Covers {
		if v.mentioned(cover.Name) != "" {
			s.Covers[i].Name = deniedApp
		}
	}
	return s
}
