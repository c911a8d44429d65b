package adb

import (
	"strconv"
	"strings"
)

// Keycode is one of Android's KeyEvent codes.
type Keycode int

// The keys that can press a control, and so may commit. [ParseKey] gives any other.
const (
	KeyDpadCenter  Keycode = 23
	KeySpace       Keycode = 62
	KeyEnter       Keycode = 66
	KeyNumpadEnter Keycode = 160
)

const (
	keyTab        Keycode = 61
	keyDel        Keycode = 67
	keyForwardDel Keycode = 112
	keyMoveEnd    Keycode = 123
	keyAppSwitch  Keycode = 187
	keyWakeUp     Keycode = 224
)

// lastKeycode leaves room above the codes of Android 16.
const lastKeycode = 400

// keyRuns lists names of consecutive codes, under the code of the first.
var keyRuns = map[Keycode]string{
	1: `SOFT_LEFT SOFT_RIGHT HOME BACK CALL ENDCALL 0 1 2 3 4 5 6 7 8 9 STAR POUND
		DPAD_UP DPAD_DOWN DPAD_LEFT DPAD_RIGHT DPAD_CENTER VOLUME_UP VOLUME_DOWN POWER CAMERA CLEAR
		A B C D E F G H I J K L M N O P Q R S T U V W X Y Z COMMA PERIOD
		ALT_LEFT ALT_RIGHT SHIFT_LEFT SHIFT_RIGHT TAB SPACE SYM EXPLORER ENVELOPE ENTER DEL
		GRAVE MINUS EQUALS LEFT_BRACKET RIGHT_BRACKET BACKSLASH SEMICOLON APOSTROPHE SLASH AT
		NUM HEADSETHOOK FOCUS PLUS MENU NOTIFICATION SEARCH MEDIA_PLAY_PAUSE MEDIA_STOP MEDIA_NEXT
		MEDIA_PREVIOUS MEDIA_REWIND MEDIA_FAST_FORWARD MUTE PAGE_UP PAGE_DOWN`,
	111: `ESCAPE FORWARD_DEL CTRL_LEFT CTRL_RIGHT CAPS_LOCK SCROLL_LOCK META_LEFT META_RIGHT FUNCTION
		SYSRQ BREAK MOVE_HOME MOVE_END INSERT FORWARD MEDIA_PLAY MEDIA_PAUSE`,
	160: `NUMPAD_ENTER`,
	164: `VOLUME_MUTE`,
	176: `SETTINGS`,
	187: `APP_SWITCH`,
	219: `ASSIST BRIGHTNESS_DOWN BRIGHTNESS_UP MEDIA_AUDIO_TRACK SLEEP WAKEUP`,
	277: `CUT COPY PASTE`,
}

var keyNames, keyCodes = func() (map[Keycode]string, map[string]Keycode) {
	names := map[Keycode]string{}
	codes := map[string]Keycode{"RECENTS": keyAppSwitch, "BACKSPACE": keyDel, "RETURN": KeyEnter}
	for first, run := range keyRuns {
		for i, name := range strings.Fields(run) {
			names[first+Keycode(i)], codes[name] = name, first+Keycode(i)
		}
	}
	return names, codes
}()

// ParseKey reads a key's name, in any case and with or without "KEYCODE_", or
// its code. As on the phone, "5" is code 5 and "KEYCODE_5" is the digit.
func ParseKey(key string) (Keycode, error) {
	name := strings.ToUpper(strings.TrimSpace(key))
	code := keyCodes[strings.TrimPrefix(name, "KEYCODE_")]
	if n, err := strconv.Atoi(name); err == nil {
		code = Keycode(n)
	}
	if code >= 1 && code <= lastKeycode {
		return code, nil
	}
	return 0, invalid("unknown key %q; use a name such as back, home, enter, tab, del or app_switch, or a code from 1 to %d", key, lastKeycode)
}

// String gives a form that [ParseKey] reads back: "BACK", or the code of a key without a name.
func (k Keycode) String() string {
	name, ok := keyNames[k]
	switch {
	case !ok:
		return strconv.Itoa(int(k))
	case name[0] <= '9':
		return "KEYCODE_" + name
	default:
		return name
	}
}
