package sim

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"slices"
	"time"

	"github.com/tapgate/tapgate/adb/sim/ui"
)

const (
	launcherPackage = "com.google.android.apps.nexuslauncher"
	systemUIPackage = "com.android.systemui"

	shadeScreen, tilesScreen = "shade", "tiles"
	lockScreen, pinScreen    = "lock", "pin"
)

func launcher() App {
	return App{Package: launcherPackage, Label: "Launcher", Activity: ".NexusLauncherActivity", Screens: map[string]Screen{mainScreen: homeScreen}}
}

func homeScreen(c *Context) *ui.View {
	p := c.phone
	apps := slices.DeleteFunc(slices.Clone(p.apps), func(a *installed) bool { return !a.launchable() })
	slices.SortFunc(apps, func(a, b *installed) int { return cmp.Compare(a.Label, b.Label) })
	columns := max(p.size().X/p.px(96), 1)
	grid := ui.List().ID("workspace").Gap(16)
	for line := range slices.Chunk(apps, columns) {
		row := ui.Row(ui.Each(line, func(app *installed) *ui.View {
			icon := ui.Icon(string([]rune(app.Label)[:1]), "", nil).Fill(colourOf(app.Package)).Ink(0xffffff).Size(26).Width(56).Height(56).Round(28)
			return ui.Column(icon, ui.Text(app.Label).Size(13).Center()).Desc(app.Label).OnTap(func() { p.launch(app) }).Gap(6).Grow()
		})...)
		for range columns - len(line) {
			row.Add(ui.Space())
		}
		grid.Add(row)
	}
	return ui.Column(ui.Title(c.Now().Format("Mon, Jan 2")).ID("date").Pad(12, 32), grid).Pad(12, 0).Fill(0xd6e4f7)
}

func colourOf(name string) uint32 {
	colours := []uint32{0x1a73e8, 0x188038, 0xd93025, 0x9334e6, 0xe8710a, 0x007b83, 0x5f6368, 0xb80672}
	return colours[crc32.ChecksumIEEE([]byte(name))%uint32(len(colours))]
}

func (p *Phone) statusBar() *ui.View {
	return ui.Row(
		ui.Text(p.opts.Now().Format("15:04")).ID("clock").Size(14).Bold(), ui.Space(),
		ui.Text(fmt.Sprintf("%d%%", p.battery)).Size(14),
	).Pad(20, 0)
}

func (p *Phone) navigationBar() *ui.View {
	button := func(glyph, label, id, key string) *ui.View {
		return ui.Icon(glyph, label, func() { p.press(key) }).ID(id).Size(16).Ink(0x5f636b)
	}
	return ui.Row(
		ui.Space(), button("◄", "Back", "back", "BACK"), ui.Space(), button("●", "Home", "home", "HOME"),
		ui.Space(), button("■", "Overview", "recent_apps", "APP_SWITCH"), ui.Space(),
	)
}

func systemUI() App {
	return App{Package: systemUIPackage, Label: "System UI", Secure: []string{pinScreen}, Screens: map[string]Screen{
		shadeScreen: notificationShade, tilesScreen: quickSettings, lockScreen: keyguard, pinScreen: pinEntry,
	}}
}

func keyguard(c *Context) *ui.View {
	return ui.Column(
		ui.Text(c.Now().Format("15:04")).Size(72).Center(), ui.Text(c.Now().Format("Mon, Jan 2")).Center(),
		ui.Space(), ui.Note("Swipe up to unlock").Center(),
	).Pad(24, 48).Fill(0xc3d3ee)
}

func pinEntry(c *Context) *ui.View {
	check := func() {
		if c.Get("pinEntry") == c.phone.credential {
			c.phone.unlock()
			return
		}
		c.Set("pinEntry", "")
		c.Set("message", "Wrong PIN")
		c.Effect("unlock_failed")
	}
	title := ui.Title(cmp.Or(c.Get("message"), "Enter your PIN")).Center()
	return ui.Column(title, c.Field("pinEntry", "").Password().Focus().OnEnter(check)).Pad(48, 48).Gap(24).Fill(0xc3d3ee)
}

// Notification is an entry in the shade.
type Notification struct {
	Package, Tag string
	Title, Text  string
	Reply        bool // offers a reply field, whose use is the effect "replied", with to and text
	// Actions are buttons that show once it is expanded. One removes it, with the effect "pressed", with action and title.
	Actions []string
	Ongoing bool // a swipe does not remove it

	id     int
	posted time.Time
}

func (p *Phone) notify(n Notification) {
	n.id, n.posted, n.Package = p.nextID(), p.opts.Now(), cmp.Or(n.Package, shellPackage)
	p.notices = slices.DeleteFunc(p.notices, func(old Notification) bool { return n.Tag != "" && old.Tag == n.Tag && old.Package == n.Package })
	p.notices = slices.Insert(p.notices, 0, n)
}

func (p *Phone) dismiss(n Notification) {
	p.notices = slices.DeleteFunc(p.notices, func(other Notification) bool { return other.id == n.id })
}

func notificationShade(c *Context) *ui.View {
	p := c.phone
	list := ui.List(ui.Each(p.notices, func(n Notification) *ui.View { return notificationRow(c, n) })...)
	if len(p.notices) == 0 {
		list.Add(ui.Note("No notifications").Center())
	} else {
		list.Add(ui.Button("Clear all", func() {
			c.Effect("cleared", "count", fmt.Sprint(len(p.notices)))
			p.notices, p.overlay = nil, nil
		}).ID("dismiss_text").End())
	}
	return ui.Column(ui.Title(c.Now().Format("Mon, Jan 2")), list.ID("notification_stack_scroller").Gap(8)).Pad(16, 16).Gap(16).Fill(0xdde1ea)
}

func notificationRow(c *Context, n Notification) *ui.View {
	p, label := c.phone, n.Package
	app := p.app(n.Package)
	if app != nil {
		label = app.Label
	}
	open := func() {
		p.dismiss(n)
		p.overlay = nil
		if app != nil {
			p.launch(app)
		}
	}
	row := ui.Column(
		ui.Note(label).ID("android:id/app_name_text"), ui.Text(n.Title).ID("android:id/title").Bold(), ui.Text(n.Text).ID("android:id/big_text"),
	).ID("expandableNotificationRow").OnTap(open).Pad(16, 12).Gap(2).Fill(0xffffff).Round(20)
	if !n.Ongoing {
		row.OnFling(func() { p.dismiss(n) })
	}
	if len(n.Actions) > 0 {
		row.Add(notificationActions(c, n))
	}
	if c.Get("replying") != fmt.Sprint(n.id) {
		return row.Add(ui.If(n.Reply, ui.Button("Reply", func() { c.Set("replying", fmt.Sprint(n.id)) }).ID("android:id/action0").End()))
	}
	send := func() {
		p.effect(n.Package, "replied", "to", n.Title, "text", c.Get("remote_input_text"))
		c.Set("remote_input_text", "")
		p.dismiss(n)
	}
	return row.Add(ui.Row(
		c.Field("remote_input_text", "Reply").Focus().OnEnter(send).Grow(),
		ui.Icon("►", "Send", send).ID("remote_input_send").Enabled(c.Get("remote_input_text") != ""),
	))
}

func notificationActions(c *Context, n Notification) *ui.View {
	if id := fmt.Sprint(n.id); c.Get("expanded") != id {
		return ui.Icon("▼", "Expand", func() { c.Set("expanded", id) }).Class("android.widget.Button").ID("android:id/expand_button").End()
	}
	return ui.Row(ui.Each(n.Actions, func(label string) *ui.View {
		return ui.Button(label, func() {
			c.phone.effect(n.Package, "pressed", "action", label, "title", n.Title)
			c.phone.dismiss(n)
		}).ID("android:id/action0")
	})...)
}

// toggle is a setting that is on unless it is 0 or unset.
type toggle struct{ label, key string }

var (
	wifiToggle      = toggle{"Wi-Fi", "global/wifi_on"}
	dataToggle      = toggle{"Mobile data", "global/mobile_data"}
	bluetoothToggle = toggle{"Bluetooth", "global/bluetooth_on"}
	airplaneToggle  = toggle{"Airplane mode", "global/airplane_mode_on"}
	zenToggle       = toggle{"Do Not Disturb", "global/zen_mode"}
	torchToggle     = toggle{"Flashlight", "secure/flashlight_enabled"}
	rotateToggle    = toggle{"Auto-rotate", "system/accelerometer_rotation"}
	// darkToggle is 2 for on and 1 for off.
	darkToggle = toggle{"Dark theme", "secure/ui_night_mode"}
)

// setting gives mobile data a key for each subscription where there are two SIM slots.
func (t toggle) setting(p *Phone) string {
	return t.key + pick(t == dataToggle && p.faults[DualSIM], p.settings["global/multi_sim_data_call"], "")
}

func (t toggle) on(p *Phone) bool {
	value := cmp.Or(p.settings[t.setting(p)], "0")
	return pick(t == darkToggle, value == "2", value != "0")
}

func (t toggle) set(p *Phone, on bool) {
	p.settings[t.setting(p)] = pick(t == darkToggle, pick(on, "2", "1"), pick(on, "1", "0"))
}

func (t toggle) flip(p *Phone) func() { return func() { t.set(p, !t.on(p)) } }

func quickSettings(c *Context) *ui.View {
	p := c.phone
	if t, open := map[string]toggle{"Internet": wifiToggle, "Bluetooth": bluetoothToggle}[c.Get("dialog")]; open {
		done := ui.Button("Done", func() { c.Set("dialog", "") }).ID("done_button").End()
		return ui.Column(ui.Title(c.Get("dialog")).Center(), switchRow(c, t), done).Pad(16, 48).Gap(16)
	}
	tile := func(t toggle) *ui.View {
		tap, state := t.flip(p), pick(t.on(p), "On", "Off")
		if t.key == wifiToggle.key || t == bluetoothToggle {
			tap = func() { c.Set("dialog", t.label) }
		}
		return ui.Column(ui.Text(t.label).ID("tile_label").Bold(), ui.Note(state)).Class("android.widget.Switch").Desc(t.label).
			Checked(t.on(p)).OnTap(tap).Grow().Pad(16, 16).Round(24).Fill(pick[uint32](t.on(p), 0xa8c7fa, 0xffffff))
	}
	pager := ui.List().ID("qs_pager").Gap(8)
	for pair := range slices.Chunk([]toggle{{"Internet", wifiToggle.key}, bluetoothToggle, torchToggle, zenToggle, airplaneToggle, rotateToggle}, 2) {
		pager.Add(ui.Row(ui.Each(pair, tile)...))
	}
	return ui.Column(ui.Title(c.Now().Format("Mon, Jan 2")), pager).ID("quick_settings_panel").Pad(16, 16).Gap(16).Fill(0xdde1ea)
}
