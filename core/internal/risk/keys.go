package risk

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/screen"
)

var (
	// POWER is absent because five presses call the emergency services, and
	// MEDIA_PLAY_PAUSE because it answers a ringing call.
	harmlessKeys = strings.Fields(`BACK HOME APP_SWITCH ESCAPE MENU NOTIFICATION SEARCH SETTINGS TAB COPY
		DPAD_UP DPAD_DOWN DPAD_LEFT DPAD_RIGHT PAGE_UP PAGE_DOWN MOVE_HOME MOVE_END
		VOLUME_UP VOLUME_DOWN VOLUME_MUTE BRIGHTNESS_UP BRIGHTNESS_DOWN WAKEUP SLEEP
		MEDIA_PLAY MEDIA_PAUSE MEDIA_STOP MEDIA_NEXT MEDIA_PREVIOUS MEDIA_REWIND MEDIA_FAST_FORWARD`)
	editingKey = regexp.MustCompile(`^([A-Z]|KEYCODE_\d|DEL|FORWARD_DEL|COMMA|PERIOD|GRAVE|MINUS|EQUALS|PLUS|AT|` +
		`(LEFT|RIGHT)_BRACKET|(BACK)?SLASH|SEMICOLON|APOSTROPHE)$`)
	// carrierCode matches what a dial pad runs as soon as it is typed, such as *#06#.
	carrierCode = regexp.MustCompile(`^[*#][*#\d]*#\*?$`)
)

func isHarmlessKey(code adb.Keycode) bool { return slices.Contains(harmlessKeys, code.String()) }

func (j *Judge) key(key string, state adb.State, tree *screen.Tree) Verdict {
	code, err := adb.ParseKey(key)
	focused := tree.Focused()
	switch {
	case err != nil:
		return unknown("the key is not known")
	case isHarmlessKey(code):
		return act("the key only moves about the phone")
	case code == adb.KeyEnter, code == adb.KeyNumpadEnter, code == adb.KeyDpadCenter:
		return j.enter(tree)
	case code == adb.KeySpace && focused != nil && focused.Tappable() && !focused.Editable():
		return j.enter(tree)
	case code == adb.KeySpace, editingKey.MatchString(code.String()):
		return j.typing("", state, tree)
	}
	return commit("the key is not one of the harmless ones")
}

// enter judges a key that activates whatever has the focus.
func (j *Judge) enter(tree *screen.Tree) Verdict {
	focused := tree.Focused()
	switch {
	case tree == nil:
		return unknown(whyNoTree)
	case focused == nil || !focused.Tappable() || isCanvas(focused):
		return unknown("no control has the focus, so the key's target is not known")
	}
	v := j.press(tree, newTarget(focused, focused.Bounds.Center()))
	switch {
	case !focused.Editable() || v.Level == adb.Commit:
		return v
	case isSearchBox(focused):
		return act("Enter in a search or address box only looks something up").on(focused)
	}
	return commit("Enter in a text field may send or submit it").on(focused)
}

func (j *Judge) typing(text string, state adb.State, tree *screen.Tree) Verdict {
	focused := tree.Focused()
	line, entered := strings.CutSuffix(text, "\n")
	inField := focused != nil && focused.Editable()
	switch {
	case tree == nil:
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
	case entered:
		return j.enter(tree)
	}
	return act("it types into a text field").on(focused)
}

// isSearchBox goes by the names of a field and of the views just around it,
// never by its text: an agent can type "search" into anything.
func isSearchBox(field *screen.Node) bool {
	const levels = 3
	id, hint := idPhrase(field.ID()), newPhrase(cmp.Or(field.Hint, field.Description))
	switch {
	case field.Password:
		return false
	case len(hint) > 0 && hint[:min(2, len(hint))].has(search) && !hint[:1].has(compose):
		return true
	case id.has(compose) && !id.has(search), hint.has(compose):
		return false
	case id.has(search), hint.has(search), strings.Contains(field.Class, "Search"):
		return true
	}
	around := lineage(field)
	return slices.ContainsFunc(around[:min(levels+1, len(around))], func(n *screen.Node) bool {
		return !isLarge(n) && idHas(n, "search", "searchbox", "searchbar")
	})
}
