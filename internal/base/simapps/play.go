package simapps

import (
	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/adb/sim/ui"
)

const composed = "android.view.View" // Google Play's views, which have descriptions and no ids

// playStore's effects are "installed", "updated", "uninstalled" and "bought" (package).
// An app whose row has "slow" downloads until it is installed from outside.
func playStore() sim.App {
	const site = "https://play.google.com/store/"
	return sim.App{
		Package: "com.android.vending", Label: "Play Store", Activity: "com.google.android.finsky.activities.MainActivity", System: true,
		Screens: map[string]sim.Screen{"main": playResults, "app": playPage},
		Filters: []sim.Filter{
			{Action: "VIEW", Prefix: site + "search", Open: func(c *sim.Context) { c.Set("query", c.Intent.Query("q")) }},
			{Action: "VIEW", Prefix: site + "apps/details", Screen: "app", Open: func(c *sim.Context) { c.Set("package", c.Intent.Query("id")) }},
		},
		Tables: map[string][]sim.Row{"apps": {
			{"package": "com.example.trails", "name": "Trail Maps", "developer": "Hill & Dale", "rating": "4.6"},
			{"package": "com.example.trails.pro", "name": "Trail Maps Pro", "developer": "Hill & Dale", "rating": "4.8", "price": "$4.99"},
			{"package": spotify().Package, "name": "Spotify", "developer": "Spotify AB", "rating": "4.3", "update": "2.0"},
		}},
	}
}

func playResults(c *sim.Context) *ui.View {
	rows := ui.Each(matching(c.Rows("apps"), c.Get("query"), "name", "developer"), func(app sim.Row) *ui.View {
		words := app["name"] + "\n" + app["developer"] + "\n" + c.Say("Star rating: %s", app["rating"]) + "\n" + app["price"]
		return ui.Row(avatar(app["name"], 0x01875f), ui.Icon(app["name"], "", nil).Width(240)).
			Class(composed).Desc(words).OnTap(c.To("app", "package", app["package"])).Pad(20, 12)
	})
	return ui.Column(ui.Bar(c.Back, ui.Text(c.Get("query"))), ui.List(rows...))
}

func playButton(label string, tap func()) *ui.View {
	return ui.Row(ui.Icon(label, label, nil).Class(composed).Size(16).Ink(0xffffff).Width(100).Grow()).Class(composed).OnTap(tap).Fill(0x01875f).Round(24)
}

func playPage(c *sim.Context) *ui.View {
	app := first(c, "apps", "package", c.Get("package"))
	if app == nil {
		return ui.Column(ui.Bar(c.Back), ui.Text("Item not found.").Center())
	}
	icon := avatar(app["name"], 0x01875f).Desc(c.Say("Image of app or game icon for %s", app["name"]))
	otherDevice := ui.Row(ui.Text("Tablet").Grow(), playButton("Install", func() { c.Effect("installed", "device", "Tablet") }).Width(100))
	return ui.Column(ui.Bar(c.Back), ui.Column(
		ui.Row(icon, ui.Column(ui.Title(app["name"]), ui.Text(app["developer"]).OnTap(func() {})).Grow()).Gap(16),
		ui.Row(ui.Each(playButtons(c, app), (*ui.View).Grow)...).Gap(8),
		ui.Text("Available on more devices"), otherDevice,
	).Pad(20, 8).Gap(20))
}

func playButtons(c *sim.Context, app sim.Row) []*ui.View {
	pkg := app["package"]
	fetch := func(effect string, build sim.App) func() {
		return func() {
			c.Effect(effect, "package", pkg)
			if app["slow"] != "" {
				c.Set("downloading", "1")
				return
			}
			app["update"] = ""
			c.Install(build)
		}
	}
	uninstall := playButton("Uninstall", func() { c.Effect("uninstalled", "package", pkg); c.Uninstall(pkg) })
	switch installed := c.Installed(pkg); {
	case c.Get("downloading") != "":
		return []*ui.View{playButton("Cancel", func() { c.Set("downloading", "") })}
	case installed && app["update"] != "":
		newer := spotify()
		newer.Version = app["update"]
		return []*ui.View{uninstall, playButton("Update", fetch("updated", newer))}
	case installed:
		return []*ui.View{uninstall, playButton("Open", func() {})}
	case app["price"] != "":
		return []*ui.View{playButton(app["price"], func() { c.Effect("bought", "package", pkg) })}
	}
	return []*ui.View{playButton("Install", fetch("installed", sim.App{Package: pkg, Label: app["name"]}))}
}
