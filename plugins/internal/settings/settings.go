// Package settings opens the pages of Android's Settings, and reads and changes the common settings.
package settings

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/plugins/appkit"
	"github.com/tapgate/tapgate/plugins/internal/kit"
	"github.com/tapgate/tapgate/plugins/internal/kit/system"
)

const instructions = `read and change use system commands, so they work on a locked phone and in any language. read with no setting lists them all.
For anything else, open its page, which lists the rows in view, and go on with the android tools.
change reads the value back before it succeeds. Do Not Disturb needs Android 11; quicksettings.dnd also works before that.
Turning Wi-Fi off or airplane mode on cuts off a phone that is connected over the network: the result is then "unknown".`

// New returns the plugin.
func New() core.Plugin {
	return &appkit.App{
		Name: "settings", Title: "Settings", Description: "Open any page of Settings, and read or change a setting.",
		Packages: []string{"com.android.settings"}, Catalog: &known,
		Instructions: instructions + "\nPages: " + names(pages) + ".\nSettings: " + names(values) + ".",
		Actions: []appkit.Action{
			appkit.Act("open", "Open a page of Settings, and list the rows in view.", open).Keywords("screen preferences"),
			appkit.Read("read", "Read one setting, or all the common ones.", read).Keywords("brightness volume timeout location theme"),
			appkit.Commit("change", "Change a setting.", appkit.Unlimited, change).Headless().
				Keywords("set turn brightness volume timeout location airplane rotate dark theme night mode").Example("Keep the screen on longer", `{"setting":"screen_timeout","value":"5 minutes"}`),
		},
	}
}

func names[T any](table map[string]T) string {
	return strings.Join(slices.Sorted(maps.Keys(table)), ", ")
}

var separators = strings.NewReplacer("wi-fi", "wifi", "wi\u2011fi", "wifi", "airplane mode", "airplane", "do not disturb", "dnd",
	"dark mode", "dark_theme", "dark_mode", "dark_theme", "night mode", "dark_theme", " ", "_", "-", "_")

// key lets a name be written as the phone shows it: "Wi-Fi", "Battery Saver".
func key(name string) string { return separators.Replace(strings.ToLower(strings.TrimSpace(name))) }

type openParams struct {
	Page string `json:"page,omitempty" jsonschema:"a page's name such as wifi, an action such as android.settings.NFC_SETTINGS, or a package for that app's page" default:"home" range:"1 200"`
}

type row struct {
	Title   string `json:"title"`
	Summary string `json:"summary,omitempty"`
	// On is absent unless the row has a switch that reports its position.
	On *bool `json:"on,omitempty"`
}

func destination(s *appkit.Session, page string) (intent adb.Intent, label string, err error) {
	page = strings.TrimSpace(page)
	dotted := adb.CheckPackage(page) == nil
	switch name, listed := pages[key(page)]; {
	case listed:
		return pageIntent(name), "the " + strings.ReplaceAll(key(page), "_", " ") + " page", nil
	case dotted && strings.HasPrefix(page, "android.settings."):
		return adb.Intent{Action: page}, page, nil
	case dotted:
		installed, err := s.Device().Installed(s.Context(), page)
		if err == nil && !installed { // Settings would open and close again
			err = core.Errorf(core.NotFound, "%s is not installed, so it has no page in Settings", page)
		}
		return appPage.With(page), "the page of " + page, err
	}
	return intent, "", core.Errorf(core.Invalid, "Settings has no page called %s; use a package, an android.settings action or one of %s", appkit.Quote(page), names(pages))
}

// owner returns the app that has a page. Some, such as the default apps, are not in Settings itself.
func owner(s *appkit.Session, intent adb.Intent, label string) (string, error) {
	for _, intent.Package = range []string{s.Package(), ""} {
		component, err := s.Device().Resolve(s.Context(), intent)
		if !errors.Is(err, adb.ErrNoActivity) {
			pkg, _, _ := strings.Cut(component, "/")
			return cmp.Or(intent.Package, pkg), err
		}
	}
	return "", core.Errorf(core.NotFound, "this phone cannot open %s directly; open the home page and go on with the android tools", label)
}

func open(s *appkit.Session, p openParams) (appkit.Plan, error) {
	intent, label, err := destination(s, p.Page)
	if err == nil {
		intent.Package, err = owner(s, intent, label)
	}
	return appkit.Plan{Summary: fmt.Sprintf("Open %s in Settings", label), Run: func() (core.Result, error) {
		s.Open(intent)
		if intent.Package != s.Package() {
			return appkit.Say("Opened %s, which belongs to %s; look at the screen.", label, intent.Package)
		}
		if !s.Reaches(appkit.Listed(rows)) { // a page may be empty, never rest, or pass on to another app
			return appkit.Say("Opened %s, which shows no rows that can be read; look at the screen.", label)
		}
		return appkit.Listing("Rows in view on "+label, kit.Map(rows.Items(s.Tree()), func(it appkit.Item) row {
			control, _ := s.In(it, toggle) // most rows have none
			return row{it.Text, cmp.Or(it.Fields[1], it.Fields[0]), position(control)}
		}))
	}}, err
}

func position(control *screen.Node) *bool {
	if control == nil || !control.Checkable {
		return nil
	}
	return &control.Checked
}

type readParams struct {
	Setting string `json:"setting,omitempty" jsonschema:"such as wifi or brightness; all of them if left out" range:"0 100"`
}

type reading struct {
	Setting string `json:"setting"`
	Value   string `json:"value,omitempty"`
	Error   string `json:"error,omitempty"`
}

func lookup(name string) (value, error) {
	v, ok := values[key(name)]
	if !ok {
		return v, core.Errorf(core.Invalid, "no setting is called %s; use one of %s, or android_settings for a raw key", appkit.Quote(name), names(values))
	}
	return v, nil
}

func read(s *appkit.Session, p readParams) (appkit.Plan, error) {
	if p.Setting == "" {
		return appkit.Plan{Summary: "Read the common settings", Run: func() (core.Result, error) {
			return appkit.Listing("Settings", kit.Map(slices.Sorted(maps.Keys(values)), func(name string) reading {
				text, err := values[name].read(s)
				if err != nil {
					return reading{Setting: name, Error: err.Error()}
				}
				return reading{Setting: name, Value: text}
			}))
		}}, nil
	}
	v, err := lookup(p.Setting)
	return appkit.Plan{Summary: "Read the setting " + key(p.Setting), Run: func() (core.Result, error) {
		text, err := v.read(s)
		s.Fail(err)
		return appkit.Report(reading{Setting: key(p.Setting), Value: text})
	}}, err
}

type changeParams struct {
	Setting string `json:"setting" jsonschema:"such as wifi or brightness" range:"1 100"`
	Value   string `json:"value" jsonschema:"on or off; a level such as 128 or 50%; a time such as 2 minutes" range:"1 100"`
}

func change(s *appkit.Session, p changeParams) (appkit.Plan, error) {
	v, err := lookup(p.Setting)
	if err != nil {
		return appkit.Plan{}, err
	}
	plan, err := v.plan(s, p.Value)
	plan.Resolved = map[string][]string{"setting": {key(p.Setting)}}
	if err == nil && plan.Replaces == "" {
		if now, unread := v.read(s); unread == nil {
			plan.Replaces = now
		}
	}
	if was, _, _ := strings.Cut(plan.Replaces, " of "); was != "" { // a volume reads "5 of 15"
		plan.Undo = core.UndoBy("settings.change", changeParams{key(p.Setting), was})
	}
	if plan.Context == nil {
		plan.Context = func() []core.Fact {
			now, err := v.read(s)
			s.Fail(err)
			return system.Now(now)
		}
	}
	return plan, err
}
