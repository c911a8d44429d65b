package risk

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core/internal/risk/commits"
	"github.com/tapgate/tapgate/core/internal/risk/view"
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
)

func isHarmlessKey(code adb.Keycode) bool { return slices.Contains(harmlessKeys, code.String()) }

func (j *screenJudge) key(key string, state adb.State) Verdict {
	code, err := adb.ParseKey(key)
	focused := j.tree.Focused()
	switch {
	case err != nil:
		return unknown("the key is not known")
	case isHarmlessKey(code):
		return act("the key only moves about the phone")
	case code == adb.KeyEnter, code == adb.KeyNumpadEnter, code == adb.KeyDpadCenter:
		return j.enter()
	case code == adb.KeySpace && focused != nil && focused.Tappable() && !focused.Editable():
		return j.enter()
	case code == adb.KeySpace, editingKey.MatchString(code.String()):
		typed := strings.TrimPrefix(code.String(), "KEYCODE_")
		if len(typed) > 1 { // neither a letter nor a digit
			typed = ""
		}
		return j.typing(adb.Input{Text: typed}, state)
	}
	return commit("the key is not one of the harmless ones")
}

// enter judges a key that activates whatever has the focus.
func (j *screenJudge) enter() Verdict {
	focused := j.tree.Focused()
	switch {
	case j.tree == nil:
		return unknown(whyNoTree)
	case focused == nil || !focused.Tappable() || view.IsCanvas(focused):
		return unknown("no control has the focus, so the key's target is not known")
	}
	v := j.press(j.screen.Target(focused, focused.Bounds.Center()))
	switch {
	case !focused.Editable() || v.Risk == adb.Commit:
		return v
	case j.screen.IsSearchBox(focused):
		return act("Enter in a search or address box only looks something up").on(focused)
	}
	return commit("Enter in a text field may send or submit it").on(focused)
}

func (j *screenJudge) typing(in adb.Input, state adb.State) Verdict {
	focused := j.tree.Focused()
	line, entered := strings.CutSuffix(in.Text, "\n")
	inField := focused != nil && focused.Editable()
	switch {
	case j.tree == nil:
		return unknown(whyNoTree)
	case !inField && focused != nil && focused.Tappable() && !view.IsCanvas(focused):
		return commit("the focus is on a control, not a text field, so a key may press it").on(focused)
	case !inField && !state.Keyboard:
		return unknown("no text field has the focus, so keys may act as shortcuts")
	case strings.ContainsAny(line, "\r\n"):
		return commit("a line break presses Enter, which may send or submit the text").on(focused)
	case strings.Contains(line, "\t"):
		return commit("a tab moves the focus, and the keys after it may press a button").on(focused)
	case commits.CarrierCode(line):
		return commit("a dial pad runs such a code as soon as it is typed").on(focused)
	case commits.EntersCode(j.screen, focused, line):
		return commit("the last character of a code or PIN may submit it").on(focused)
	case in.Clear && !inField:
		return unknown("the field cannot be read, so what clearing it would erase is not known")
	case in.Clear && commits.Erases(j.screen, focused, j.known.Typed):
		return commit("it erases a long text that the agent did not type").on(focused)
	case entered:
		return j.enter()
	}
	return act("it types into a text field").on(focused)
}
