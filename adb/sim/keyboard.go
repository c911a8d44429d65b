package sim

import (
	"image"
	"slices"
	"strconv"
	"strings"

	"github.com/tapgate/tapgate/adb/sim/internal/view"
	"github.com/tapgate/tapgate/adb/sim/ui"
)

const (
	keyboardPackage    = "com.google.android.inputmethod.latin"
	stockIME           = keyboardPackage + "/com.android.inputmethod.latin.LatinIME"
	dollarIME          = keyboardPackage + "/com.android.inputmethod.latin.LatinIME$Inner"
	adbKeyboardPackage = "com.android.adbkeyboard"
	adbIME             = adbKeyboardPackage + "/.AdbIME"
	currentIME         = "secure/default_input_method"
	enabledIMEs        = "secure/enabled_input_methods"
)

func stockKeyboard() App { return App{Package: keyboardPackage, Label: "Gboard"} }

// ADBKeyboard is the keyboard that types Unicode text sent by broadcast.
// Phones come without it.
func ADBKeyboard() App {
	return App{Package: adbKeyboardPackage, Label: "ADB Keyboard", Version: "2.0"}
}

func (p *Phone) imePackage() string {
	pkg, _, _ := strings.Cut(p.settings[currentIME], "/")
	return pkg
}

// editing is the state of text entry on one screen.
type editing struct {
	focus       *string // the focused field's value
	keyboard    bool
	afterCursor int // characters
	selectedAll bool
	autoFocused *string
}

func (e *editing) focusOn(field *string) {
	*e = editing{focus: field, keyboard: field != nil, autoFocused: e.autoFocused}
}

// settleFocus drops the focus of a field that has gone, and gives it to one that asks.
func (e *editing) settleFocus(content *view.Spec) {
	present := false
	content.Walk(func(s *view.Spec) {
		if s.AutoFocus && s.Value != e.autoFocused {
			e.autoFocused = s.Value
			e.focusOn(s.Value)
			if s.CursorFirst {
				e.moveCursor(len(*s.Value))
			}
		}
		present = present || s.Value != nil && s.Value == e.focus
	})
	if !present {
		e.focusOn(nil)
	}
}

// replace puts text in place of the selection or of some characters around the cursor.
func (e *editing) replace(before, after int, text string) {
	if e.focus == nil {
		return
	}
	runes := []rune(*e.focus)
	if e.selectedAll {
		runes, e.selectedAll = nil, false
	}
	cursor := max(len(runes)-e.afterCursor, 0)
	rest := runes[min(cursor+after, len(runes)):]
	*e.focus, e.afterCursor = string(runes[:max(cursor-before, 0)])+text+string(rest), len(rest)
}

func (e *editing) moveCursor(afterCursor int) {
	if e.focus != nil {
		e.afterCursor, e.selectedAll = min(max(afterCursor, 0), len([]rune(*e.focus))), false
	}
}

// commit enters text as a keyboard app does: a newline is only a character.
func (p *Phone) commit(text string) { p.scene().active().act.replace(0, 0, text) }

// typeKeys enters text key by key, so that a newline is Enter and a tab is Tab.
func (p *Phone) typeKeys(text string) {
	for {
		i := strings.IndexAny(text, "\n\t")
		if i < 0 {
			p.commit(text)
			return
		}
		p.commit(text[:i])
		p.editKey(pick(text[i] == '\n', "ENTER", "TAB"))
		text = text[i+1:]
	}
}

const selectAll = "CTRL_LEFT+A"

func (p *Phone) editKey(key string) {
	l := p.scene().active()
	fields := slices.DeleteFunc(slices.Collect(l.All()), func(n *view.Node) bool { return n.Value == nil })
	focused := slices.IndexFunc(fields, func(n *view.Node) bool { return n.Value == l.act.focus })
	switch e := &l.act.editing; key {
	case "DEL":
		e.replace(1, 0, "")
	case "FORWARD_DEL":
		e.replace(0, 1, "")
	case "MOVE_END":
		e.moveCursor(0)
	case "MOVE_HOME":
		e.moveCursor(1 << 30)
	case "DPAD_LEFT", "DPAD_RIGHT":
		e.moveCursor(e.afterCursor + pick(key == "DPAD_LEFT", 1, -1))
	case selectAll:
		e.selectedAll = true
	case "TAB":
		if len(fields) > 0 {
			e.focusOn(fields[(focused+1)%len(fields)].Value)
		}
	case "ENTER", "NUMPAD_ENTER":
		if focused >= 0 && fields[focused].OnEnter != nil {
			fields[focused].OnEnter()
		} else {
			e.replace(0, 0, "\n")
		}
	case "SPACE":
		e.replace(0, 0, " ")
	default:
		if len(key) == 1 {
			e.replace(0, 0, strings.ToLower(key))
		}
	}
}

// keyboardFrame reaches the bottom of the display, behind the navigation bar.
func (p *Phone) keyboardFrame() image.Rectangle {
	usable := p.usable()
	height := min(p.px(pick(p.imePackage() == adbKeyboardPackage, 24, 264)), usable.Dy()*11/20)
	return image.Rect(0, usable.Max.Y-height, usable.Max.X, p.size().Y)
}

func (p *Phone) keyboardView() *ui.View {
	board := ui.Column().ID("android:id/inputArea").Fill(0xe3e8f4).Pad(4, 4)
	if p.imePackage() == adbKeyboardPackage {
		return board.Add(ui.Note("ADB Keyboard {ON}").Center())
	}
	labels := map[string]string{"DEL": "←", "SPACE": "space", "ENTER": "enter"}
	height := (p.keyboardFrame().Dy()*160/p.density()-48)/4 - 8
	for _, keys := range []string{"Q W E R T Y U I O P", "A S D F G H J K L", "Z X C V B N M DEL", "SPACE ENTER"} {
		board.Add(ui.Row(ui.Each(strings.Fields(keys), func(key string) *ui.View {
			label := pick(labels[key] != "", labels[key], strings.ToLower(key))
			return ui.Text(label).OnTap(func() { p.editKey(key) }).Center().Grow().Height(height).Fill(0xffffff).Round(6)
		})...).Gap(4).Pad(0, 3))
	}
	return board
}

var keyNames = func() map[int]string {
	names := map[int]string{
		0: "UNKNOWN", 3: "HOME", 4: "BACK", 5: "CALL", 6: "ENDCALL", 19: "DPAD_UP", 20: "DPAD_DOWN", 21: "DPAD_LEFT", 22: "DPAD_RIGHT",
		23: "DPAD_CENTER", 24: "VOLUME_UP", 25: "VOLUME_DOWN", 26: "POWER", 27: "CAMERA", 59: "SHIFT_LEFT", 61: "TAB", 62: "SPACE",
		66: "ENTER", 67: "DEL", 79: "HEADSETHOOK", 82: "MENU", 83: "NOTIFICATION", 84: "SEARCH", 85: "MEDIA_PLAY_PAUSE", 86: "MEDIA_STOP", 87: "MEDIA_NEXT",
		88: "MEDIA_PREVIOUS", 92: "PAGE_UP", 93: "PAGE_DOWN", 111: "ESCAPE", 112: "FORWARD_DEL", 113: "CTRL_LEFT", 122: "MOVE_HOME",
		123: "MOVE_END", 126: "MEDIA_PLAY", 127: "MEDIA_PAUSE", 160: "NUMPAD_ENTER", 164: "VOLUME_MUTE", 187: "APP_SWITCH",
		220: "BRIGHTNESS_DOWN", 221: "BRIGHTNESS_UP", 223: "SLEEP", 224: "WAKEUP", 277: "CUT", 278: "COPY", 279: "PASTE",
	}
	for i := range 26 {
		names[29+i] = string(rune('A' + i))
	}
	for i := range 10 {
		names[7+i] = strconv.Itoa(i)
	}
	return names
}()

// keyName reads a key as `input` does: a bare number is a code, not a digit.
func keyName(arg string) string {
	if code, err := strconv.Atoi(arg); err == nil {
		return pick(keyNames[code] != "", keyNames[code], "CODE_"+arg)
	}
	for _, name := range keyNames {
		if name == strings.TrimPrefix(arg, "KEYCODE_") {
			return name
		}
	}
	return keyNames[0]
}
