package settings

import (
	"strings"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/plugins/appkit"
)

const recorded = "recorded on stock Android, MIUI and vivo"

var (
	known appkit.Catalog

	pageAction = known.Command("a page", "AOSP; public automation code", "android.settings.NAME_SETTINGS")
	appPage    = known.Intent("an app's page", "AOSP", "android.settings.APPLICATION_DETAILS_SETTINGS", "package:{PACKAGE}")
	_          = known.Command("values", "AOSP", "settings, svc, cmd connectivity, cmd notification, cmd uimode, cmd media_session")

	toggle = known.Text("a row's switch", recorded, "class=Switch")
	rows   = appkit.List{
		Row: known.Text("a row's title", recorded, "id=android:id/title"),
		Fields: []appkit.Locator{
			known.Text("its summary", recorded, "id=android:id/summary"),
			known.Text("its value", "recorded on MIUI", "id=text_right"),
		},
	}
)

// pages gives the NAME in each page's action.
var pages = map[string]string{
	"home": "", "search": "APP_SEARCH",
	"wifi": "WIFI", "network": "WIRELESS", "bluetooth": "BLUETOOTH", "hotspot": "TETHER", "vpn": "VPN", "data_saver": "DATA_SAVER",
	"cast": "CAST", "airplane": "AIRPLANE_MODE", "nfc": "NFC", "roaming": "DATA_ROAMING",
	"display": "DISPLAY", "night_light": "NIGHT_DISPLAY", "dark_theme": "DARK_THEME", "sound": "SOUND", "dnd": "ZEN_MODE",
	"notifications": "NOTIFICATION", "apps": "APPLICATION", "default_apps": "MANAGE_DEFAULT_APPS",
	"security": "SECURITY", "privacy": "PRIVACY", "location": "LOCATION_SOURCE", "accessibility": "ACCESSIBILITY",
	"accounts": "SYNC", "add_account": "ADD_ACCOUNT", "usage_access": "USAGE_ACCESS",
	"date": "DATE", "about": "DEVICE_INFO", "storage": "INTERNAL_STORAGE", "battery_saver": "BATTERY_SAVER",
	"language": "LOCALE", "keyboard": "INPUT_METHOD", "developer": "APPLICATION_DEVELOPMENT",
}

func pageIntent(name string) adb.Intent {
	if name != "" {
		name += "_"
	}
	return adb.Intent{Action: strings.Replace(pageAction, "NAME_", name, 1)}
}
