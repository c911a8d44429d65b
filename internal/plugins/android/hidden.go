package android

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
)

// hiddenApps keeps the apps that an agent may not read out of what the whole phone
// reports: its log, processes, activities and packages.
type hiddenApps struct {
	call  *core.Call
	usual core.Effect // for a read that concerns no app
	known map[string]bool
}

// deniedApp stands for the name of a hidden app.
const deniedApp = "(an app that you may not read)"

var packageLike = regexp.MustCompile(`[A-Za-z]\w*(?:\.[A-Za-z]\w*)+`)

func hiddenFrom(call *core.Call) *hiddenApps {
	return &hiddenApps{call: call, usual: call.Explain("", "", core.Read).Effect, known: map[string]bool{}}
}

// has also covers an app whose reads must ask, unless this request has asked.
func (h *hiddenApps) has(app string) bool {
	hidden, known := h.known[app]
	if !known && app != "" {
		effect := h.call.Explain("", app, core.Read).Effect
		hidden = effect == core.Deny || effect == core.Ask && h.usual != core.Ask
		h.known[app] = hidden
	}
	return hidden
}

// mentioned returns a hidden app that text names, by its package or a class in it, or "".
func (h *hiddenApps) mentioned(text string) string {
	const mostParts = 10
	for _, name := range packageLike.FindAllString(text, -1) {
		parts := strings.Split(name, ".")
		for n := min(len(parts), mostParts); n >= 2; n-- {
			if app := strings.Join(parts[:n], "."); h.has(app) {
				return app
			}
		}
	}
	return ""
}

// anyInstalled reports whether the phone holds a hidden app, in any profile that can be listed.
func (h *hiddenApps) anyInstalled(ctx context.Context) (bool, error) {
	all, err := readApps(ctx, h.call.Phone.Device())
	for _, p := range all.Profiles {
		all.Apps = append(all.Apps, p.Packages...)
	}
	return slices.ContainsFunc(all.Apps, h.has), err
}

func (h *hiddenApps) state(s adb.State) adb.State {
	if h.has(s.App) {
		s.App, s.Activity, s.Focus = deniedApp, "", ""
	}
	s.Covers = slices.Clone(s.Covers)
	for i, cover := range s.Covers {
		if h.mentioned(cover.Name) != "" {
			s.Covers[i].Name = deniedApp
		}
	}
	return s
}
