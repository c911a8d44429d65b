package risk

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/screen"
)

var (
	// POWER is absent because five presses call the emergency services,
	// MEDIA_PLAY_PAUSE because it answers a ringing call, and the keys for volume
	// and brightness because they change a setting.
	harmlessKeys = strings.Fields(`BACK HOME APP_SWITCH ESCAPE MENU NOTIFICATION SEARCH SETTINGS TAB COPY
		DPAD_UP DPAD_DOWN DPAD_LEFT DPAD_RIGHT PAGE_UP PAGE_DOWN MOVE_HOME MOVE_END
		WAKEUP SLEEP
		MEDIA_PLAY MEDIA_PAUSE MEDIA_STOP MEDIA_NEXT MEDIA_PREVIOUS MEDIA_REWIND MEDIA_FAST_FORWARD`)
	editingKey = regexp.MustCompile(`^([A-Z]|KEYCODE_\d|DEL|FORWARD_DEL|COMMA|PERIOD|GRAVE|MINUS|EQUALS|PLUS|AT|` +
		`(LEFT|RIGHT)_BRACKET|(BACK)?SLASH|SEMICOLON|APOSTROPHE)$`)
	// carrierCode matches what a dial pad runs as soon as it is typed, such as *#06#.
	carrierCode = regexp.MustCompile(`^[*#][*#\d]*#\*?$`)
	codeLength  = regexp.MustCompile(`^\p{Nd}{4,8}$`)
)

func isHarmlessKey(code adb.Keycode) bool { return slices.Contains(harmlessKeys, code.String()) }

func (s *scene) key(key string, state adb.State) Verdict {
	code, err := adb.ParseKey(key)
	focused := s.tree.Focused()
	switch {
	case err != nil:
		return unknown("the key is not known")
	case isHarmlessKey(code):
		return act("the key only moves about the phone")
	case code == adb.KeyEnter, code == adb.KeyNumpadEnter, code == adb.KeyDpadCenter:
		return s.enter()
	case code == adb.KeySpace && focused != nil && focused.Tappable() && !focused.Editable():
		return s.enter()
	case code == adb.KeySpace, editingKey.MatchString(code.String()):
		typed := strings.TrimPrefix(code.String(), "KEYCODE_")
		if len(typed) > 1 { // neither a letter nor a digit
			typed = ""
		}
		return s.typing(adb.Input{Text: typed}, state)
	}
	return commit("the key is not one of the harmless ones")
}

// enter judges a key that activates whatever has the focus.
func (s *scene) enter() Verdict {
	focused := s.tree.Focused()
	switch {
	case s.tree == nil:
		return unknown(whyNoTree)
	case focused == nil || !focused.Tappable() || isCanvas(focused):
		return unknown("no control has the focus, so the key's target is not known")
	}
	v := s.target(focused, focused.Bounds.Center()).press()
	switch {
	case !focused.Editable() || v.Risk == adb.Commit:
		return v
	case s.isSearchBox(focused):
		return act("Enter in a search or address box only looks something up").on(focused)
	}
	return commit("Enter in a text field may send or submit it").on(focused)
}

func (s *scene) typing(in adb.Input, state adb.State) Verdict {
	focused := s.tree.Focused()
	line, entered := strings.CutSuffix(in.Text, "\n")
	inField := focused != nil && focused.Editable()
	switch {
	case s.tree == nil:
		return unknown(whyNoTree)
	case !inField && focused != nil && focused.Tappable() && !isCanvas(focused):
		return commit("the focus is on a control, not a text field, so a key may press it").on(focused)
	case !inField && !state.Keyboard:
		return unknown("no text field has the focus, so keys may act as shortcuts")
	case strings.ContainsAny(line, "\r\n"):
		return commit("a line break presses Enter, which may send or submit the text").on(focused)
	case strings.Contains(line, "\t"):
		return commit("a tab moves the focus, and the keys after it may press a button").on(focused)
	case carrierCode.MatchString(line):
		return commit("a dial pad runs such a code as soon as it is typed").on(focused)
	case s.entersCode(focused, line):
		return commit("the last character of a code or PIN may submit it").on(focused)
	case in.Clear && !inField:
		return unknown("the field cannot be read, so what clearing it would erase is not known")
	case in.Clear && s.erases(focused):
		return commit("it erases a long text that the agent did not type").on(focused)
	case entered:
		return s.enter()
	}
	return act("it types into a text field").on(focused)
}

// entersCode reports whether text may complete a code. The field is nil, or no
// field at all, where an app draws its own boxes for the digits.
func (s *scene) entersCode(field *screen.Node, text string) bool {
	if text == "" || len(s.tree.Roots) == 0 || field != nil && field.Editable() && s.isSearchBox(field) {
		return false
	}
	digits := hasDigit(text) && !hasLetter(text)
	if field != nil {
		name := slices.Concat(s.id(field), s.hint(field))
		if name.mentions(code) || name.hasAny("code") && !name.hasAny("zip", "postal", "post", "country", "area") || field.Password && digits {
			return true
		}
		if field.Editable() && s.isMessageField(field) {
			return false
		}
		understood := len(name) > 0 && name.madeOf("en", place, topic, filler)
		if !understood && len(s.contents(window(field)).fields) == 1 && codeLength.MatchString(text) {
			return true // the screen may ask for a code in any language
		}
	}
	return slices.ContainsFunc(s.tree.Roots, func(w *screen.Node) bool {
		asked := func() bool { return s.says(w, "code", func(p phrase) bool { return p.mentions(code) }) }
		if digits {
			return s.showsPrice(w) || asked()
		}
		return !strings.Contains(text, " ") && asked() && s.spends(w)
	})
}

// erases reports whether emptying field loses more of a person's text than is quickly typed again.
func (s *scene) erases(field *screen.Node) bool {
	const short = 40 // characters
	if field.Password || field.Text == field.Hint || s.isSearchBox(field) {
		return false
	}
	rest := field.Text
	for _, typed := range slices.Backward(s.known.Typed) {
		rest = strings.Replace(rest, strings.TrimSpace(typed), "", 1)
	}
	return utf8.RuneCountInString(strings.TrimSpace(rest)) > short
}
