package gate

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core/internal/secrets"
)

// verbs are all that is said of an input that was never aimed.
var verbs = map[adb.InputKind]string{
	adb.Tap: "Tap", adb.LongPress: "Long-press", adb.Swipe: "Swipe", adb.Key: "Press a key",
	adb.Type: "Type", adb.Launch: "Open an app", adb.Start: "Open a link",
}

// summarize says what an input does, from its parameters and the screen alone.
func summarize(s *shot, app string) string {
	in, label := s.input, s.verdict.Label
	var words string
	switch in.Kind {
	case adb.Launch:
		return "Open " + cmp.Or(app, in.App)
	case adb.Start:
		words = "Open " + intentInWords(in.Intent)
	case adb.Tap, adb.LongPress:
		words = verbs[in.Kind] + " at " + in.At.String()
		if label != "" {
			words = verbs[in.Kind] + " " + quote(label)
		}
	case adb.Swipe:
		words = fmt.Sprintf("Swipe %s from %s to %s%s", direction(in.At, in.To), in.At, in.To, labelled(" on ", label))
	case adb.Key:
		words = "Press " + keyName(in.Key) + labelled(" on ", label)
	case adb.Type:
		words = typingInWords(s)
	}
	if s.verdict.Flips != "" && !s.hitsKeyboard() {
		words += " (" + s.verdict.Flips + ")"
	}
	if s.hitsKeyboard() {
		words += " on the keyboard"
	}
	if app != "" {
		words += " in " + app
	}
	if chat := s.on.Tree.Chat(); chat != "" && (s.verdict.Level == adb.Commit || in.Kind == adb.Type) && !s.opens() {
		words += ", in the chat " + quote(chat)
	}
	return words
}

var lineBreak = regexp.MustCompile(`\r\n?|\n`)

func typingInWords(s *shot) string {
	var parts []string
	for i, line := range lineBreak.Split(s.input.Text, -1) {
		if i > 0 {
			parts = append(parts, "press Enter")
		}
		if line != "" && s.intoPassword() && !secrets.OnlyPlaceholders(line) {
			parts = append(parts, "type "+secrets.Mask)
		} else if line != "" {
			parts = append(parts, "type "+quote(line))
		}
	}
	if s.input.Clear {
		parts = append([]string{"clear the field"}, parts...)
	}
	words := cmp.Or(strings.Join(parts, ", then "), "type nothing")
	if s.intoPassword() {
		words += " (password field)"
	}
	return strings.ToUpper(words[:1]) + words[1:]
}

func intentInWords(intent *adb.Intent) string {
	words := cmp.Or(intent.Data, intent.Component, intent.Action)
	if intent.Data != "" && intent.Action != "" && intent.Action != "android.intent.action.VIEW" {
		words += " with " + intent.Action
	}
	for _, extra := range intent.Extras {
		words += ", " + extra.Key + " " + quote(extra.Value)
	}
	return words
}

func keyName(key string) string {
	if code, err := adb.ParseKey(key); err == nil {
		return code.String()
	}
	return key
}

func direction(from, to screen.Point) string {
	dx, dy := to.X-from.X, to.Y-from.Y
	switch sideways := dx*dx > dy*dy; {
	case sideways && dx > 0:
		return "right"
	case sideways:
		return "left"
	case dy > 0:
		return "down"
	}
	return "up"
}

func labelled(preposition, label string) string {
	if label == "" {
		return ""
	}
	return preposition + quote(label)
}

// quote escapes only quotation marks, so that text cannot pose as the end of
// the sentence. Whoever shows it escapes the rest.
func quote(text string) string { return `"` + strings.ReplaceAll(text, `"`, `\"`) + `"` }

// appName is what the one compiled-in plugin that is about an app calls it, or
// else the package. An installed plugin's title is no evidence of an app's name.
func (r *Runtime) appName(app string) string {
	var names []string
	for _, info := range r.compiledIn() {
		if len(info.TargetApps) > 0 && info.TargetApps[0] == app {
			names = append(names, info.DisplayName)
		}
	}
	if len(names) != 1 {
		return app
	}
	return cmp.Or(names[0], app)
}
