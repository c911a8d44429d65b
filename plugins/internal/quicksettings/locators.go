package quicksettings

import (
	"fmt"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/plugins/appkit"
)

var (
	known appkit.Catalog

	_ = known.Command("the panel", "AOSP", "cmd statusbar expand-settings")
	_ = known.Command("the radios", "AOSP", "svc wifi, svc bluetooth")
	_ = known.Command("whether the flashlight is on, if its tile does not say", "AOSP", "settings get secure flashlight_enabled")
	_ = known.Command("Do Not Disturb, from Android 11", "AOSP", "cmd notification set_dnd")

	flashlightTile = tile("flashlight", "Flashlight")
	dndTile        = tile("dnd", "Do Not Disturb")
)

// tile covers the panel as views and in Compose, where tiles come in two sizes.
func tile(name, label string) appkit.Locator {
	return known.Control(name, "the "+label+" tile of Quick Settings", "AOSP, 2025",
		fmt.Sprintf("id=tile_label exact=%q", label), fmt.Sprintf("id=qs_tile_small desc=%q", label), fmt.Sprintf("id=qs_tile_large has=(exact=%q)", label))
}

func screens() []appkit.Screen {
	panel := appkit.Shade(adb.PanelQuickSettings, "Quick Settings", flashlightTile)
	return []appkit.Screen{panel, panel.Given("its tile on the first page", dndTile)}
}
