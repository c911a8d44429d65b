package sim

import (
	"slices"
	"strings"

	"github.com/tapgate/tapgate/adb/sim/ui"
)

// SettingsPackage is the Settings app, which every phone has.
const SettingsPackage = "com.android.settings"

// settingsPage is a page of Settings. Each of its actions NAME stands for
// android.settings.NAME_SETTINGS.
type settingsPage struct {
	title, summary, parent, actions string
	toggles                         []toggle
	more                            func(c *Context) []*ui.View
}

func settingsPages() []settingsPage {
	const network, display, sound, apps, security, system = "Network & internet", "Display", "Sound & vibration", "Apps", "Security & privacy", "System"
	return []settingsPage{
		{title: network, summary: "Mobile, Wi-Fi, hotspot", actions: "WIRELESS AIRPLANE_MODE DATA_ROAMING", toggles: []toggle{airplaneToggle, dataToggle}},
		{title: "Internet", parent: network, actions: "WIFI", toggles: []toggle{wifiToggle}, more: wifiNetworks},
		{title: "Hotspot & tethering", parent: network, actions: "TETHER"},
		{title: "Data Saver", parent: network, actions: "DATA_SAVER"},
		{title: "VPN", parent: network, actions: "VPN"},
		{title: "Connected devices", summary: "Bluetooth, pairing", actions: "BLUETOOTH NFC CAST", toggles: []toggle{bluetoothToggle}},
		{title: apps, summary: "Recent apps, default apps", actions: "APPLICATION", more: appList},
		{title: "Default apps", parent: apps, actions: "MANAGE_DEFAULT_APPS"},
		{title: "Usage access", parent: apps, actions: "USAGE_ACCESS"},
		{title: "Notifications", summary: "Notification history, conversations", actions: "NOTIFICATION APP_NOTIFICATION"},
		{title: "Battery", summary: "Usage, Battery Saver", actions: "BATTERY_SAVER", toggles: []toggle{{"Use Battery Saver", "global/low_power"}}},
		{title: "Storage", summary: "19% used", actions: "INTERNAL_STORAGE"},
		{title: sound, summary: "Volume, haptics, Do Not Disturb", actions: "SOUND ZEN_MODE ZEN_MODE_PRIORITY", toggles: []toggle{zenToggle}},
		{title: display, summary: "Dark theme, font size, brightness", actions: "DISPLAY NIGHT_DISPLAY DARK_THEME", toggles: []toggle{
			{"Adaptive brightness", "system/screen_brightness_mode"}, darkToggle,
			{"Night Light", "secure/night_display_activated"}, {"Auto-rotate screen", rotateToggle.key},
		}},
		{title: "Accessibility", summary: "Display, interaction, audio", actions: "ACCESSIBILITY"},
		{title: security, summary: "App security, device lock, permissions", actions: "SECURITY PRIVACY"},
		{title: "Location", summary: "App access", actions: "LOCATION_SOURCE", toggles: []toggle{{"Use location", "secure/location_mode"}}},
		{title: "Passwords & accounts", summary: "Saved passwords, autofill, synced accounts", actions: "SYNC ADD_ACCOUNT"},
		{title: system, summary: "Languages, gestures, time, backup"},
		{title: "Languages", parent: system, actions: "LOCALE"},
		{title: "Keyboard", parent: system, actions: "INPUT_METHOD"},
		{title: "Date & time", parent: system, actions: "DATE", toggles: []toggle{{"Set time automatically", "global/auto_time"}}},
		{title: "Developer options", parent: system, actions: "APPLICATION_DEVELOPMENT", toggles: []toggle{{"Stay awake", stayAwake}}},
		{title: "About phone", summary: "Model, Android version", actions: "DEVICE_INFO", more: aboutPhone},
	}
}

func settingsApp() App {
	app := App{
		Package: SettingsPackage, Label: "Settings", Activity: ".Settings",
		Screens:    map[string]Screen{mainScreen: settingsHome, "search": settingsSearch, "network": joinNetwork, "app": appInfo},
		Activities: map[string]string{},
		Filters: []Filter{
			{Action: "android.settings.SETTINGS", Screen: mainScreen},
			{Action: "android.settings.APP_SEARCH_SETTINGS", Screen: "search"},
			{Action: "android.settings.APPLICATION_DETAILS_SETTINGS", Prefix: "package:", Screen: "app", Open: func(c *Context) {
				c.Set("package", c.Intent.After("package:"))
			}},
		},
	}
	for _, page := range settingsPages() {
		app.Screens[page.title], app.Activities[page.title] = page.view, ".SubSettings"
		for name := range strings.FieldsSeq(page.actions) {
			app.Filters = append(app.Filters, Filter{Action: "android.settings." + name + "_SETTINGS", Screen: page.title})
		}
	}
	return app
}

func preference(title, summary string, tap func()) *ui.View {
	return ui.Item(tap, ui.Text(title).ID("android:id/title").Size(19), ui.If(summary != "", ui.Note(summary).ID("android:id/summary")))
}

func switchRow(c *Context, t toggle) *ui.View {
	return preference(t.label, "", t.flip(c.phone)).Add(ui.Switch(t.on(c.phone), nil).ID("switch_widget"))
}

func pageLinks(c *Context, wanted func(settingsPage) bool) []*ui.View {
	return ui.Each(settingsPages(), func(page settingsPage) *ui.View {
		return ui.If(wanted(page), preference(page.title, page.summary, c.To(page.title)))
	})
}

func settingsHome(c *Context) *ui.View {
	search := ui.Row(ui.Text("Search settings").ID("search_action_bar_title").Size(19)).ID("search_action_bar").OnTap(c.To("search"))
	return ui.Column(
		ui.Column(ui.Title("Settings").ID("homepage_title").Size(34), search.Pad(20, 0).Height(52).Fill(0xe3e8f4).Round(26)).Pad(20, 16).Gap(16),
		ui.List(pageLinks(c, func(page settingsPage) bool { return page.parent == "" })...).ID("recycler_view"),
	)
}

func titledPage(c *Context, title string, rows ...*ui.View) *ui.View {
	return ui.Column(ui.Bar(c.Back, ui.Title(title)), ui.List(rows...).ID("recycler_view"))
}

func (page settingsPage) view(c *Context) *ui.View {
	rows := pageLinks(c, func(child settingsPage) bool { return child.parent == page.title })
	rows = append(rows, ui.Each(page.toggles, func(t toggle) *ui.View { return switchRow(c, t) })...)
	if page.more != nil {
		rows = append(rows, page.more(c)...)
	}
	return titledPage(c, page.title, rows...)
}

func settingsSearch(c *Context) *ui.View {
	const field = "com.google.android.settings.intelligence:id/open_search_view_edit_text"
	matches := func(text string) bool {
		return c.Get(field) != "" && strings.Contains(strings.ToLower(text), strings.ToLower(c.Get(field)))
	}
	return ui.Column(
		ui.Bar(c.Back, c.Field(field, "Search settings").Focus().OnEnter(func() { c.act.keyboard = false }).Grow()),
		ui.List(pageLinks(c, func(page settingsPage) bool {
			return matches(page.title) || slices.ContainsFunc(page.toggles, func(t toggle) bool { return matches(t.label) })
		})...),
	)
}

func (p *Phone) network() string {
	if settings := p.app(SettingsPackage); settings != nil && settings.saved["network"] != "" {
		return settings.saved["network"]
	}
	return "Home"
}

func wifiNetworks(c *Context) []*ui.View {
	return ui.Each([]string{"Home", "Office", "Cafe"}, func(name string) *ui.View {
		return ui.If(wifiToggle.on(c.phone), preference(name, pick(name == c.phone.network(), "Connected", ""), c.To("network", "name", name)))
	})
}

func joinNetwork(c *Context) *ui.View {
	connect := func() {
		c.Effect("connected", "network", c.Get("name"), "password", c.Get("password"))
		c.Saved()["network"] = c.Get("name")
		c.Back()
	}
	return titledPage(c, c.Get("name"), ui.Column(
		c.Field("password", "Password").Password().Focus().OnEnter(connect),
		ui.Button("Connect", connect).ID("android:id/button1").Enabled(c.Get("password") != "").End(),
	).Pad(20, 16).Gap(16))
}

func appList(c *Context) []*ui.View {
	return ui.Each(c.phone.apps, func(app *installed) *ui.View {
		return ui.If(app.launchable(), preference(app.Label, "", c.To("app", "package", app.Package)))
	})
}

func appInfo(c *Context) *ui.View {
	app := c.phone.app(c.Get("package"))
	if app == nil {
		return titledPage(c, "App info")
	}
	uninstall := func() {
		c.Ask(Dialog{Title: app.Label, Message: "Do you want to uninstall this app?", Buttons: []string{"Cancel", "OK"}, OnButton: func(text string) {
			if text == "OK" {
				c.Effect("uninstalled", "package", app.Package)
				c.Uninstall(app.Package)
				c.Back()
			}
		}})
	}
	return titledPage(c, "App info", preference(app.Label, "version "+app.Version, nil), ui.Row(
		ui.If(!app.system, ui.Button("Uninstall", uninstall)), ui.Button("Force stop", func() { c.phone.stop(app) }),
	).Pad(20, 8))
}

func aboutPhone(c *Context) []*ui.View {
	return []*ui.View{preference("Model", c.phone.opts.Model, nil), preference("Android version", c.phone.props["ro.build.version.release"], nil)}
}
