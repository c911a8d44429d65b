package aim

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core/internal/secrets"
	"github.com/tapgate/tapgate/internal/base/printable"
)

// Verbs are all that is said of an input that was never aimed.
var Verbs = map[adb.InputKind]string{
	adb.Tap: "Tap", adb.LongPress: "Long-press", adb.Swipe: "Swipe", adb.Key: "Press a key",
	adb.Type: "Type", adb.Launch: "Open an app", adb.Start: "Open a link",
}

// summarize says what an input does, from its parameters and the screen alone.
func summarize(in *Input, app string) string {
	label := in.verdict.Label
	var words string
	switch in.Kind {
	case adb.Launch:
		return "Open " + cmp.Or(app, in.App)
	case adb.Start:
		words = "Open " + intentInWords(in.Intent)
	case adb.Tap, adb.LongPress:
		words = Verbs[in.Kind] + " at " + in.At.String()
		if label != "" {
			words = Verbs[in.Kind] + " " + printable.InQuotes(label)
		}
	case adb.Swipe:
		words = fmt.Sprintf("Swipe %s from %s to %s%s", direction(in.At, in.To), in.At, in.To, labelled(" on ", label))
	case adb.Key:
		words = "Press " + keyName(in.Key) + labelled(" on ", label)
	case adb.Type:
		words = typingInWords(in)
	}
	if in.hitsKeyboard() {
		words += " on the keyboard"
	} else if in.verdict.Flips != "" {
		words += " (" + in.verdict.Flips + ")"
	}
	if app != "" {
		words += " in " + app
	}
	if chat := in.Chat(); chat != "" {
		words += ", in the chat " + printable.InQuotes(chat)
	}
	return words
}

// Chat names the chat in which it writes or commits, if it does. It is "" for a nil Input.
func (in *Input) Chat() string {
	if !in.Sends() || in.OpensApp() || in.verdict.Risk != adb.Commit && in.Kind != adb.Type {
		return ""
	}
	return in.On.Tree.Chat()
}

var lineBreak = regexp.MustCompile(`\r\n?|\n`)

func typingInWords(in *Input) string {
	var parts []string
	for i, line := range lineBreak.Split(in.Text, -1) {
		if i > 0 {
			parts = append(parts, "press Enter")
		}
		if line != "" && in.IntoPassword() && !secrets.OnlyPlaceholders(line) {
			parts = append(parts, "type "+secrets.Mask)
		} else if line != "" {
			parts = append(parts, "type "+printable.InQuotes(line))
		}
	}
	if in.Clear {
		parts = append([]string{"clear the field"}, parts...)
	}
	words := cmp.Or(strings.Join(parts, ", then "), "type nothing")
	if in.IntoPassword() {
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
		words += ", " + extra.Key + " " + printable.InQuotes(extra.Value)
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
	return preposition + printable.InQuotes(label)
}
