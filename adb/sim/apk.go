package sim

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/adb/sim/internal/view"
	"github.com/tapgate/tapgate/internal/base/apk/apkbuild"
)

// Translations give an app's English wordings in another language. They may hold %s and %d.
type Translations map[string]string

// SetLanguage shows the apps in a language such as "pt", as far as they are translated.
func (p *Phone) SetLanguage(language string) { p.SetProp(localeProp, language) }

const localeProp = "persist.sys.locale"

func (p *Phone) translations(app *installed) Translations {
	language, _, _ := strings.Cut(p.props[localeProp], "-")
	return app.Languages[language]
}

func (t Translations) of(english string) string {
	if translated, ok := t[english]; ok {
		return translated
	}
	return english
}

func (t Translations) apply(s *view.Spec) {
	s.Text, s.Description, s.Hint = t.of(s.Text), t.of(s.Description), t.of(s.Hint)
}

// Say returns one of the app's wordings in the phone's language, with its
// placeholders filled. A view whose whole text is a wording needs no Say.
func (c *Context) Say(english string, values ...any) string {
	return fmt.Sprintf(c.phone.translations(c.act.app).of(english), values...)
}

// apkPaths lists an app's base and, as a store delivers them, a split for each language.
func (a *installed) apkPaths() []string {
	paths := []string{a.apkPath()}
	for _, language := range slices.Sorted(maps.Keys(pick(a.system, nil, a.Languages))) {
		paths = append(paths, path.Dir(a.apkPath())+"/split_config."+language+".apk")
	}
	return paths
}

// placeAPKs writes an app's files. Its resources have no names, as in an app that was shrunk.
func (p *Phone) placeAPKs(a *installed) {
	wordings := map[string]map[string]string{}
	for language, translations := range a.Languages {
		for english, translated := range translations {
			if wordings[english] == nil {
				wordings[english] = map[string]string{"": english}
			}
			wordings[english][language] = translated
		}
	}
	build := apkbuild.App{Package: a.Package, VersionCode: a.versionCode()}
	for _, english := range slices.Sorted(maps.Keys(wordings)) {
		build.Strings = append(build.Strings, apkbuild.String{Name: "0_resource_name_obfuscated", Wordings: wordings[english]})
	}
	if a.system {
		p.system.FS.Place(a.apkPath(), build.APK())
		return
	}
	for i, language := range append([]string{""}, slices.Sorted(maps.Keys(a.Languages))...) {
		p.system.FS.Place(a.apkPaths()[i], build.Split(language))
	}
}
