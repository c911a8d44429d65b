package sim_test

import (
	"fmt"
	"image"
	"image/png"
	"slices"
	"strings"
	"testing"

	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/adb/sim/ui"
)

func TestSendingByHandAtEverySizeAndRotation(t *testing.T) {
	for _, opts := range []sim.Options{sim.Pixel8(), sim.GalaxyS9()} {
		for rotation := range 4 {
			t.Run(fmt.Sprint(opts.Model, "/", rotation), func(t *testing.T) {
				b := start(t, opts)
				b.Rotate(rotation)
				b.tap("Messages", "Team A", "compose_message_text")
				b.exec("input text see%syou")
				b.wantEffects()
				b.tap("Send SMS")
				b.wantEffects(sim.MessagesPackage + ` sent text="see you" to="+15550100"`)
				wantIn(t, b.exec("content query --uri content://sms/sent --projection body"), "Row: 0 body=see you\n")
			})
		}
	}
}

func TestEditing(t *testing.T) {
	tests := []struct{ name, line, want string }{
		{"the intent fills the draft", "true", "draft"},
		{"delete takes from the end", "input keyevent 67 DEL", "dra"},
		{"the cursor moves", "input keyevent MOVE_HOME FORWARD_DEL; input text c", "craft"},
		{"select all is replaced", "input keycombination 113 29; input text new", "new"},
		{"a number is a code, not a digit", "input keyevent 5 KEYCODE_5", "draft5"},
		{"percent has no escape", "input text '%%s!'", "draft% !"},
		{"one character that cannot be typed spoils all", "input text 'aé'", "draft"},
		{"the broadcast needs its keyboard", "am broadcast -a ADB_INPUT_B64 --es msg 5YWt", "draft"},
		{"ADBKeyboard types Unicode", "I=com.android.adbkeyboard/.AdbIME; ime enable $I; ime set $I; am broadcast -a ADB_INPUT_B64 --es msg 5YWt", "draft六"},
		{"a newline is Enter, which sends", "input text 'a\nb'", "b"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			b := start(t, sim.Options{Apps: []sim.App{sim.ADBKeyboard()}})
			b.exec("am start -a android.intent.action.SENDTO -d smsto:%2B15550199 --es sms_body draft")
			b.tap("compose_message_text")
			b.exec(tt.line)
			if got := b.Texts(); !slices.Equal([]string{got[0], got[len(got)-1]}, []string{"+15550199", tt.want}) {
				t.Errorf("the screen says %q, want the draft %q", got, tt.want)
			}
		})
	}
}

func TestKeyboardTakesTapsMeantForWhatItCovers(t *testing.T) {
	b := start(t, sim.Options{})
	b.SetFault(sim.KeyboardOverlap, true)
	b.tap("Messages", "Team A", "compose_message_text")
	wantIn(t, b.exec("uiautomator dump /dev/tty"), "NOT inputmethod")
	wantIn(t, b.exec("uiautomator dump --windows /dev/tty"), "TYPE_INPUT_METHOD")
	wantIn(t, b.exec("dumpsys input_method; dumpsys window windows"), "mInputShown=true", "SkRegion((0,1581,1080,2400))")
	b.tap("compose_message_text")
	if !b.find("Text message").Empty() {
		t.Error("a tap on the covered field typed nothing")
	}
}

func TestSettings(t *testing.T) {
	b := start(t, sim.Options{})
	b.tap("Settings")
	if !b.find("About phone").Empty() {
		t.Fatal("the last row shows before scrolling")
	}
	b.exec("input swipe 500 2000 500 700; input swipe 500 2000 500 700")
	b.tap("About phone", "Pixel 8", "Navigate up", "Search settings")
	b.exec("input text airplane")
	b.tap("Network & internet", "Airplane mode", "Internet", "Cafe")
	b.exec("input text hunter2")
	wantIn(t, b.exec("uiautomator dump /dev/tty; cmd connectivity airplane-mode"), `text="•••••••"`, `password="true"`, "NOT hunter2", "\nenabled\n")
	b.tap("Connect")
	b.wantEffects(`com.android.settings connected network="Cafe" password="hunter2"`)
}

func TestLockScreen(t *testing.T) {
	b := start(t, sim.Options{})
	icon := b.find("Settings")
	b.Lock()
	b.tapIn(icon)
	b.exec("wm dismiss-keyguard; input text 9999; input keyevent ENTER")
	wantIn(t, b.exec("dumpsys window"), "showing=true", "NOT com.android.settings", "u0 NotificationShade}\n")
	b.exec("input text 1234; input keyevent ENTER")
	wantIn(t, b.exec("dumpsys window policy"), "showing=false")
}

func TestShadeAndTiles(t *testing.T) {
	b := start(t, sim.Options{})
	b.ReceiveSMS("+15550102", "ping")
	b.exec("cmd statusbar expand-notifications")
	b.tap("action0")
	b.exec("input text pong")
	b.tap("remote_input_send")
	b.wantEffects(sim.MessagesPackage + ` replied text="pong" to="Sam Lee"`)
	b.exec("cmd statusbar expand-settings")
	b.tap("Flashlight")
	if got := b.Setting("secure", "flashlight_enabled"); got != "1" {
		t.Errorf("flashlight_enabled = %q after a tap on its tile", got)
	}
}

func shop() sim.App {
	home := func(c *sim.Context) *ui.View {
		return ui.List(ui.Each(c.Rows("goods"), func(good sim.Row) *ui.View {
			return ui.Item(c.To("good", "name", good["name"]), ui.Text(good["name"]))
		})...)
	}
	good := func(c *sim.Context) *ui.View {
		return ui.Column(ui.Text("$5"), ui.Button("Buy", func() {
			c.Ask(sim.Dialog{Title: "Sure?", OnButton: func(string) {
				c.Effect("bought", "name", c.Get("name"))
				c.Delete("goods", c.Rows("goods", "name", c.Get("name"))[0])
				c.Back()
			}})
		}))
	}
	return sim.App{
		Package: "com.example.shop", Label: "Shop", Screens: map[string]sim.Screen{"main": home, "good": good},
		Tables: map[string][]sim.Row{"goods": {{"name": "tea"}, {"name": "red jam"}}},
		Filters: []sim.Filter{{Action: "VIEW", Prefix: "shop://", Screen: "good", Open: func(c *sim.Context) {
			c.Set("name", c.Intent.Query("q"))
		}}},
	}
}

func TestAnAppKeepsItsDataOnEachPhone(t *testing.T) {
	opts := sim.Options{Apps: []sim.App{shop()}}
	b, other := start(t, opts), start(t, opts)
	b.exec("am start -a android.intent.action.VIEW -d 'shop://find?q=red%20jam'")
	b.tap("Buy", "OK", "Shop")
	other.tap("Shop")
	b.wantEffects(`com.example.shop bought name="red jam"`)
	if got := fmt.Sprint(b.Texts(), other.Texts()); got != "[tea] [tea red jam]" {
		t.Errorf("the two phones show %s", got)
	}
}

func TestSurprises(t *testing.T) {
	b := start(t, sim.Options{Apps: []sim.App{shop()}})
	b.tap("Shop", "tea")
	shows := func(want string) {
		t.Helper()
		if got := strings.Join(b.Texts(), "|"); !strings.HasPrefix(got, want) {
			t.Errorf("the screen says %q, want %q", got, want)
		}
	}
	b.ReplaceText("$5", "$50")
	shows("$50|Buy")
	b.ShowDialog(sim.Dialog{Title: "Rate us"})
	shows("Rate us|OK")
	b.exec("input keyevent BACK")
	must(0, b.SignOut("com.example.shop"))
	shows("Sign in to Shop")
	must(0, b.Uninstall("com.example.shop"))
	shows("Mon, Mar 2|Messages|Settings")
}

func TestScreenshots(t *testing.T) {
	b := start(t, sim.GalaxyS9())
	b.Rotate(1)
	raw := b.exec("screencap")
	picture := must(png.Decode(strings.NewReader(b.exec("screencap -p")))).(*image.RGBA)
	if picture.Rect.Max != image.Pt(2960, 1440) || raw[16:] != string(picture.Pix) {
		t.Errorf("the PNG, of size %v, and the raw picture differ", picture.Rect.Max)
	}
	if b.exec("screencap") != raw {
		t.Error("a screen at rest gave two pictures")
	}
	b.ReplaceText("Messages", "六")
	six := b.exec("screencap")
	if b.ReplaceText("六", "七"); b.exec("screencap") == six {
		t.Error("two characters that the font lacks look the same")
	}
}
