package phone

import "github.com/tapgate/tapgate/plugins/appkit"

const (
	nameKind   = "vnd.android.cursor.item/name"
	numberKind = "vnd.android.cursor.item/phone_v2"
)

var (
	known appkit.Catalog

	callLogURI     = known.Command("the call log", "AOSP", "content://call_log/calls")
	numbersURI     = known.Command("contacts' numbers", "AOSP", "content://com.android.contacts/data/phones")
	rawContactsURI = known.Command("a contact in one account", "AOSP", "content://com.android.contacts/raw_contacts")
	dataURI        = known.Command("its names and numbers", "AOSP", "content://com.android.contacts/data")

	dialLink = known.Intent("the dialer, filled in", "Android's documentation", "DIAL", "tel:{NUMBER}")
	digits   = known.Control("digits", "the number above the dial pad", "AOSP 14; public automation code", "id=digits")

	_ = known.Command("placing a call", "Android's documentation", "CALL tel:{NUMBER}")
	_ = known.Command("hanging up", "Android's documentation", "input keyevent KEYCODE_ENDCALL")
	_ = known.Command("whether there is a call", "public automation code", "dumpsys telephony.registry")
)

func screens() []appkit.Screen {
	return []appkit.Screen{appkit.Linked(dialLink.With(""), "the dial pad", digits)}
}
