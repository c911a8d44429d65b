package flow

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tapgate/tapgate/adb"
)

func (f *fields) appID(s *Step) {
	s.App = f.app.text
	if f.take("appId") != nil {
		s.App = f.packageName(f.values["appId"]).text
	}
}

func (f *fields) launch(s *Step) {
	f.appID(s)
	stop := f.state(f.take("stopApp"))
	s.Resume, s.Clear = stop != nil && !*stop, f.flag(f.take("clearState"))
	f.flag(f.take("clearKeychain")) // only iOS has one
	f.permissions(s)
	arguments := f.fields(f.take("arguments"), "arguments")
	for _, key := range arguments.keys {
		n := arguments.take(key.Value)
		extra := adb.Extra{Key: f.value(key).text, Value: f.value(n).text}
		if _, err := strconv.ParseInt(n.Value, 10, 32); err == nil && n.Tag == "!!int" {
			extra.Type = adb.ExtraInt
		} else if n.Tag != "!!str" {
			extra.Type = map[string]adb.ExtraType{"!!int": adb.ExtraLong, "!!bool": adb.ExtraBool, "!!float": adb.ExtraFloat}[n.Tag]
		}
		s.Extras = append(s.Extras, extra)
	}
}

// permissionGroups are Maestro's names for Android's permissions.
var permissionGroups = map[string]string{
	"bluetooth": "BLUETOOTH_CONNECT BLUETOOTH_SCAN", "calendar": "READ_CALENDAR WRITE_CALENDAR", "camera": "CAMERA",
	"contacts": "READ_CONTACTS WRITE_CONTACTS", "location": "ACCESS_COARSE_LOCATION ACCESS_FINE_LOCATION",
	"medialibrary": "READ_EXTERNAL_STORAGE WRITE_EXTERNAL_STORAGE READ_MEDIA_AUDIO READ_MEDIA_IMAGES READ_MEDIA_VIDEO",
	"microphone":   "RECORD_AUDIO", "notifications": "POST_NOTIFICATIONS", "phone": "CALL_PHONE ANSWER_PHONE_CALLS",
	"sms": "READ_SMS RECEIVE_SMS SEND_SMS", "storage": "READ_EXTERNAL_STORAGE WRITE_EXTERNAL_STORAGE",
}

func (f *fields) permissions(s *Step) {
	given := f.fields(f.take("permissions"), "permissions")
	if len(given.keys) > 0 {
		s.Permissions = map[string]bool{}
	}
	for _, key := range given.keys {
		granted := f.choice(given.take(key.Value), "allow", "deny", "unset") == "allow"
		group, known := permissionGroups[key.Value]
		for name := range strings.FieldsSeq(group) {
			s.Permissions["android.permission."+name] = granted
		}
		if key.Value == AllPermissions || strings.Contains(key.Value, ".") {
			s.Permissions[key.Value] = granted
		} else if !known {
			f.fail(key, "%s is not a permission on Android%s", key.Value, hint(key.Value, append(slices.Sorted(maps.Keys(permissionGroups)), AllPermissions)))
		}
	}
}

// keyCodes are Android's codes for Maestro's keys.
var keyCodes = map[string]adb.Keycode{
	"Enter": 66, "Backspace": 67, "Back": 4, "Home": 3, "Lock": 276, "Volume Up": 24, "Volume Down": 25, "Escape": 111, "Power": 26, "Tab": 61,
	"Remote Dpad Up": 19, "Remote Dpad Down": 20, "Remote Dpad Left": 21, "Remote Dpad Right": 22, "Remote Dpad Center": 23,
	"Remote Media Play Pause": 85, "Remote Media Stop": 86, "Remote Media Next": 87, "Remote Media Previous": 88,
	"Remote Media Rewind": 89, "Remote Media Fast Forward": 90, "Remote System Navigation Up": 280, "Remote System Navigation Down": 281,
	"Remote Button A": 96, "Remote Button B": 97, "Remote Menu": 82,
	"TV Input": 178, "TV Input HDMI 1": 243, "TV Input HDMI 2": 244, "TV Input HDMI 3": 245,
}

// key takes Maestro's names, and Android's too.
func (f *fields) key(s *Step) {
	n := f.need("key")
	text, ok := f.settled(n)
	code, err := adb.ParseKey(text)
	for name, maestros := range keyCodes {
		if strings.EqualFold(name, text) {
			code, err = maestros, nil
		}
	}
	s.Text = code.String()
	if ok && err != nil {
		f.fail(n, "%q is not a key%s", text, hint(text, slices.Sorted(maps.Keys(keyCodes))))
	}
}

// keyName is Maestro's name for a key, where it has one.
func keyName(key string) string {
	code, _ := adb.ParseKey(key)
	for name, maestros := range keyCodes {
		if code == maestros {
			return name
		}
	}
	return key
}
