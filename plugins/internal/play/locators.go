package play

import "github.com/tapgate/tapgate/plugins/appkit"

const (
	documented = "Google's documentation"
	puma       = "NetherlandsForensicInstitute/puma, 53.3"
	iconOf     = "Image of app or game icon for "
)

// None of these can be calibrated: a paid app's price stands where Install does.
var (
	known appkit.Catalog

	searchLink = known.Link("a search", documented, "https://play.google.com/store/search?q={QUERY}&c=apps")
	pageLink   = known.Link("an app's page", documented, "https://play.google.com/store/apps/details?id={PACKAGE}")
	_          = known.Command("the installed version", "AOSP; recorded", "dumpsys package")

	results = appkit.List{Row: known.Text("an app among the results", "public automation code", `desc="Star rating:"`)}
	icon    = known.Text("the icon on an app's page", "recorded", `desc="`+iconOf+`"`)

	installButton   = known.Text("its Install button", "recorded; "+puma, "exact=Install")
	updateButton    = known.Text("its Update button", puma, "exact=Update")
	uninstallButton = known.Text("its Uninstall button", puma, "exact=Uninstall")
	cancelButton    = known.Text("the Cancel button of a download", puma, "exact=Cancel")
)
