package quicksettings

import (
	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/plugins/appkit"
)

func screens() []appkit.Screen {
	panel := appkit.Shade(adb.PanelQuickSettings, "Quick Settings", flashlightTile)
	return []appkit.Screen{panel, panel.Given("its tile on the first page", dndTile)}
}
