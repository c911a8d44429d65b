package tui_test

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"go/parser"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/adb/sim/ui"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/gate/gatetest"
	"github.com/tapgate/tapgate/internal/core/config"
	"github.com/tapgate/tapgate/tui/internal/consoletest"
	"github.com/tapgate/tapgate/tui/internal/explore"
	"github.com/tapgate/tapgate/tui/internal/keys"
)

func exploring(t *testing.T, phones ...*sim.Phone) *consoletest.Console {
	t.Helper()
	t.Parallel()
	if len(phones) == 0 {
		phones = []*sim.Phone{smallPhone(t, "till")}
	}
	g := consoletest.Gate(t, gatetest.Options{Phones: phones})
	return atRest(consoletest.Open(t, g, consoletest.Options{
		Width: 120, Height: 36, Console: config.Console{Picture: "wireframe"}, Explore: &explore.Start{Device: phones[0].Serial()},
	}).Want("Tree"))
}

// atRest waits until the picture shows what the last step led to.
func atRest(c *consoletest.Console) *consoletest.Console {
	return c.Until("the step and its reading", func() bool { return !c.Has("working…") && !c.Has("reading…") })
}

func choose(c *consoletest.Console, search string) *consoletest.Console {
	return c.Press(keys.Filter).Type(search).Key("enter", "esc")
}

// onPicture is the cell of the phone's panel in which some words start.
func onPicture(t *testing.T, c *consoletest.Console, words string) (x, y int) {
	t.Helper()
	left, _ := c.Find("Pixel 8")
	for y, line := range strings.Split(c.Text(), "\n") {
		if before, _, found := strings.Cut(string([]rune(line)[left-2:]), words); found {
			return left - 2 + len([]rune(before)), y
		}
	}
	t.Fatalf("the picture lacks %q:\n%s", words, c.Text())
	return 0, 0
}

func clipboard(t *testing.T, c *consoletest.Console) string {
	t.Helper()
	copies := regexp.MustCompile("\x1b]52;c;([^\a]*)\a").FindAllStringSubmatch(c.Terminal.String(), -1)
	if len(copies) == 0 {
		t.Fatalf("nothing was copied:\n%s", c.Text())
	}
	text, err := base64.StdEncoding.DecodeString(copies[len(copies)-1][1])
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestExploreLinksTreeAndPicture(t *testing.T) {
	c := exploring(t).Want("Text       Details", "an act", "360x800")
	c.Press(keys.Down).Want("Text       Help")
	if x, y := onPicture(t, c, "┏"); !strings.Contains(strings.Join(strings.Split(c.Text(), "\n")[y:y+4], ""), "Help") || x == 0 {
		t.Errorf("the box is not round Help:\n%s", c.Text())
	}
	c.Press(keys.First, keys.Fold).Want("1 of ").WantNo(`"Pay"`)
	x, y := onPicture(t, c, "Pay")
	c.ClickAt(x, y).Want(`Button "Pay"`, "Text       Pay", "COMMIT")
	if c.Send(tea.MouseMsg{X: x, Y: y, Action: tea.MouseActionMotion}); !regexp.MustCompile(`─ \d+,\d+ ╯`).MatchString(c.Text()) {
		t.Errorf("no coordinates under the pointer:\n%s", c.Text())
	}
	c.Press(keys.Up).Want("Text       Help")
	c.Press(keys.PointAt).Type("9000,1").Key("enter").Want("off this 360x800 screen")
	c.Press(keys.Zoom).Want("×3").Press(keys.Back).WantNo("×3")
	choose(c, "ttl12").Want("Text       Total: 12 EUR", `"Checkout"`)
	wantEffects(t, c, "")

	c.Phone.Rotate(1)
	c.Press(keys.Refresh).Want("800x360", "Text       Total: 12 EUR")
}

func TestExploreSelectors(t *testing.T) {
	c := choose(exploring(t), "Pay").Press(keys.CopySelector)
	selector := clipboard(t, c)
	c.Press(keys.CopyLocator)
	locator := clipboard(t, c)
	if _, err := parser.ParseExpr(locator); err != nil || !strings.Contains(locator, `"Pay"`) || !strings.Contains(locator, "Commits: true") {
		t.Errorf("copied %s (%v)", locator, err)
	}
	c.Press(keys.TrySelector).Type("class=Button").Want("3 matches").Type(" nope=1").Want("nope").WantNo("matches")
	c.Key("esc").Press(keys.First, keys.TrySelector).Type(selector).Want("✓ unique", "Text       Pay")
}

func TestExploreTapsThroughTheGate(t *testing.T) {
	c := exploring(t)
	atRest(c.Press(keys.TapHere).Want(`✓ Tap "Details"`))
	choose(c, "Pay").Press(keys.TapHere).Want("Asks because").Key("esc")
	wantEffects(t, atRest(c), "details")
	atRest(c.Press(keys.TapHere).Want("Asks because").Read().Press(keys.Confirm).Want(`✓ Tap "Pay"`))
	wantEffects(t, c, "details paid")

	c.Phone.ReplaceText("Pay", "Erase")
	atRest(c.Press(keys.TapHere).Want("✗ ", `"Erase"`))
	wantEffects(t, c, "details paid")

	atRest(c.Press(keys.PressHome).WantNo("Checkout"))
	c.Press(keys.Launch).Want("Open an app").Type("tll").Key("enter").Want("Checkout")
	c.Press(keys.RunHere).Type("android.key").Key("enter").Type("home").Key("enter").Want("Press").Key("esc").WantNo("Checkout")
	c.Press(keys.ShowJournal).Want(`Tap "Details"`, `Tap "Pay"`)
}

func TestExploreOffersOnlyAppsThatCanBeOpened(t *testing.T) {
	c := exploring(t).Press(keys.Launch).Want("Open an app", tillApp, sim.SettingsPackage)
	c.Type("systemui").Want("Nothing matches.")

	c.SetConfig("policy: [{effect: deny, app: " + sim.SettingsPackage + "}]")
	data, _ := json.Marshal(c.Run("android.device_info", `{"what":"apps"}`).Result.Data)
	if _, icons, _ := strings.Cut(string(data), `"launchable"`); !strings.Contains(icons, tillApp) || strings.Contains(icons, sim.SettingsPackage) {
		t.Errorf("an agent that may not use Settings is given %s", data)
	}
}

func TestExploreWheel(t *testing.T) {
	c := exploring(t).Press(keys.Wheel).Want("DRIVING")
	held := c.Approve(c.Propose("android.tap", `{"text":"Help"}`))
	c.Gate.Until(func(r core.Request) bool { return strings.Contains(r.Note, "driving") }, held)

	x, y := onPicture(t, c, "Details")
	atRest(c.ClickAt(x, y).Want("✓ Tap"))
	wantEffects(t, c, "details")
	left := func(action tea.MouseAction, y int) {
		c.Send(tea.MouseMsg{X: x, Y: y, Button: tea.MouseButtonLeft, Action: action})
	}
	left(tea.MouseActionPress, y)
	c.Pass(time.Second)
	left(tea.MouseActionRelease, y)
	atRest(c.Want("✓ Long"))
	left(tea.MouseActionPress, 28)
	left(tea.MouseActionMotion, 22)
	left(tea.MouseActionRelease, 22)
	atRest(c.Want("nothing there scrolls").Read().Press(keys.Confirm).Want("✓ S"))

	wantState(t, c, held, core.Approved)
	c.Press(keys.ShowQueue)
	wantState(t, c, held, core.Succeeded)
	c.Press(keys.ShowExplore).WantNo("DRIVING")
}

// wheelLog is an operator that notes each call for the wheel.
type wheelLog struct {
	door.Operator
	calls chan time.Duration
}

func (w wheelLog) Wheel(ctx context.Context, ask door.Wheel) error {
	w.calls <- ask.For
	return w.Operator.Wheel(ctx, ask)
}

func TestExploreRenewsTheWheelUntilItCloses(t *testing.T) {
	t.Parallel()
	g := tillGate(t)
	log := wheelLog{g.Operator, make(chan time.Duration, 10)}
	c := consoletest.Open(t, g, consoletest.Options{Operator: log, Explore: &explore.Start{}}).Want("Tree")
	c.Press(keys.Wheel).Pass(15 * time.Second).Pass(15 * time.Second).Model.Close()
	var got []time.Duration
	for len(log.calls) > 0 {
		got = append(got, <-log.calls)
	}
	if fmt.Sprint(got) != "[30s 30s 30s 0s]" {
		t.Errorf("the wheel was asked for %v", got)
	}
}

func TestExploreFollowsAndCompares(t *testing.T) {
	c := exploring(t).Press(keys.Down, keys.Follow, keys.Changes).Want("No words")
	c.Phone.ReplaceText("Total: 12 EUR", "Total: 99 EUR")
	c.Pass(time.Second).Want("~ Total: 12 EUR → Total: 99 EUR")
	c.Pass(time.Second).Want("→ Total: 99 EUR").Press(keys.Back).Want("Text       Help")
	c.Press(keys.Follow)
	c.Phone.ReplaceText("Checkout", "Receipt")
	if c.Pass(time.Second).Has("Receipt") {
		t.Error("it still follows the phone")
	}
	c.Run("android.key", `{"key":"home"}`)
	c.WantNo("Total")
}

func formPhone(t *testing.T, serial string, width, height int) *sim.Phone {
	var note string
	app := sim.App{Package: "com.example.form", Label: "Form", Activity: ".Main", Screens: map[string]sim.Screen{
		"main": func(c *sim.Context) *ui.View {
			return ui.Column(ui.Field(&note, "Note").ID("note"), ui.Space(), ui.Button("Pay", func() { c.Effect("paid " + note) })).Pad(16, 16)
		},
	}}
	opts := sim.Pixel8()
	opts.Serial, opts.Width, opts.Height, opts.Density, opts.Apps = serial, width, height, 160, []sim.App{app}
	phone := sim.NewPhone(opts)
	if err := phone.Open(app.Package); err != nil {
		t.Fatal(err)
	}
	return phone
}

func TestExploreReplaysAMacroOnAnotherPhone(t *testing.T) {
	other := formPhone(t, "wide", 480, 640)
	c := exploring(t, formPhone(t, "narrow", 320, 720), other).Press(keys.Record)
	atRest(c.Press(keys.TypeText).Type("rent").Key("enter").Want("REC 2"))
	choose(c, "Pay").Press(keys.TapHere).Want("Asks because").Read().Press(keys.Confirm).Want("REC 3")
	atRest(c).Press(keys.Record).Type("a/b").Key("enter").Want("not a macro's name", "REC 3")
	c.Press(keys.Record).Type("pay rent").Key("enter").Want("Saved the macro").WantNo("REC")

	c.Press(keys.ExplorePhone).Type("wide").Key("enter").Want("480x640")
	c.Press(keys.Replay).Want("3 steps").Key("enter").Want("Asks because").Read().Press(keys.Confirm).Want("✓ Run the macro")
	if effects := other.Effects(); len(effects) != 1 || effects[0].Kind != "paid rent" {
		t.Errorf("the other phone did %v", effects)
	}
}

func TestExploreRecordsAPasswordAsAParameter(t *testing.T) {
	var password string
	opts := sim.Pixel8()
	opts.Width, opts.Height, opts.Density = 360, 800, 160
	opts.Apps = []sim.App{{Package: "com.example.login", Label: "Login", Screens: map[string]sim.Screen{
		"main": func(*sim.Context) *ui.View {
			return ui.Column(ui.Field(&password, "Password").Password(), ui.Icon("+", "", func() {}), ui.Icon("-", "", func() {})).Pad(16, 16)
		},
	}}}
	phone := sim.NewPhone(opts)
	if err := phone.Open("com.example.login"); err != nil {
		t.Fatal(err)
	}
	c := exploring(t, phone).Press(keys.Record, keys.TypeText).Type("hunter2").WantNo("hunter2")
	atRest(c.Key("enter").Want("as the parameter PASSWORD", "REC 2"))
	c.Press(keys.Last).Want("nth=2", "by position")

	password = ""
	c.Press(keys.Record).Type("in").Key("enter").Want("Saved the macro")
	if saved, err := os.ReadFile(filepath.Join(c.Home, "data", "android", "macros", "in.yaml")); err != nil || strings.Contains(string(saved), "hunter2") {
		t.Errorf("the macro holds %s (%v)", saved, err)
	}
	c.Press(keys.Replay).Want("2 steps").Key("enter").Want("PASSWORD").Type("hunter3").WantNo("hunter3").Key("enter").Want("✓ Run the macro")
	if password != "hunter3" {
		t.Errorf("the replay typed %q", password)
	}
}

func TestExploreSavedScreens(t *testing.T) {
	c := exploring(t).Press(keys.SaveScreen).Type("till").Key("enter").Want("Saved ")
	c.Press(keys.SaveScreen).Type("till").Key("enter").Want("✗ ")
	c.Phone.ReplaceText("Checkout", "Receipt")
	c.Press(keys.Refresh).Want("Receipt").Press(keys.OpenScreen).Key("enter").Want("SAVED", "Checkout")
	c.Press(keys.TapHere).Want("this is a saved screen").Press(keys.Changes).Want("Receipt → Checkout")
	c.Press(keys.Back, keys.Back).WantNo("SAVED").Want(`"Receipt"`)

	folder := filepath.Join(c.Home, "screens")
	saved, err := explore.ReadSaved(filepath.Join(folder, "till.png"))
	if err != nil {
		t.Fatal(err)
	}
	alone := consoletest.Open(t, c.Gate, consoletest.Options{Explore: &explore.Start{Saved: saved, Device: "gone"}})
	choose(alone.Want("SAVED", "360x800"), "Pay").Want("COMMIT")

	for name, want := range map[string]string{"till.png": "move it away", "bad.xml": "not a UI dump"} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte("hello"), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := explore.ReadSaved(filepath.Join(folder, name)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("a broken %s gave %v", name, err)
		}
	}
}

// hugeScreen has 5,000 nodes, all of them listed and in sight, over a phone's picture.
func hugeScreen(b *testing.B, g *gatetest.Gate) *explore.Saved {
	var dump strings.Builder
	const node = `<node class="android.widget.%s" package="com.example" text="%s" clickable="%t" enabled="true" bounds="[%d,%d][%d,%d]">`
	fmt.Fprintf(&dump, "<hierarchy>"+node, "FrameLayout", "", false, 0, 0, 1080, 2400)
	for i := range 1000 {
		x, y := i%10*108, i/10*24
		fmt.Fprintf(&dump, node, "LinearLayout", "", true, x, y, x+108, y+24)
		for j := range 4 {
			fmt.Fprintf(&dump, node+"</node>", "TextView", fmt.Sprintf("item %d.%d", i, j), false, x+27*j, y, x+27*j+27, y+24)
		}
		dump.WriteString("</node>")
	}
	look, err := g.Operator.Look(b.Context(), door.Looking{Picture: true})
	stem := filepath.Join(b.TempDir(), "huge")
	if err = errors.Join(err, os.WriteFile(stem+".xml", []byte(dump.String()+"</node></hierarchy>"), 0o600), os.WriteFile(stem+".jpg", look.JPEG, 0o600)); err != nil {
		b.Fatal(err)
	}
	saved, err := explore.ReadSaved(stem + ".xml")
	if err != nil {
		b.Fatal(err)
	}
	return saved
}

// BenchmarkExploreKey times a key on a 5,000-node tree at 160 by 48, until its frame is encoded.
func BenchmarkExploreKey(b *testing.B) {
	g := consoletest.Gate(b, gatetest.Options{})
	saved := hugeScreen(b, g)
	for _, test := range []struct{ name, mode, first, repeated string }{
		{"down/blocks", "blocks", "", "j"},
		{"down/wireframe", "wireframe", "", "j"},
		{"down/kitty", "kitty", "", "j"},
		{"down/sixel", "sixel", "", "j"},
		{"fold/blocks", "blocks", "home", "space"},
		{"search/blocks", "blocks", "/", "i t 7 backspace backspace backspace"},
		{"picture/blocks", "blocks", "tab", "j"},
	} {
		b.Run(test.name, func(b *testing.B) {
			c := consoletest.Open(b, g, consoletest.Options{
				Width: 160, Height: 48, Console: config.Console{Picture: test.mode}, Graphics: bothProtocols, Explore: &explore.Start{Saved: saved},
			}).Want("5001 nodes").Key(strings.Fields(test.first)...)
			var took []time.Duration
			for repeated := strings.Fields(test.repeated); b.Loop(); c.Send(nil) {
				key, _ := keys.Parse(repeated[len(took)%len(repeated)])
				c.Terminal.Reset()
				start := time.Now()
				c.Paint(key)
				took = append(took, time.Since(start))
			}
			reportSpread(b, took)
		})
	}
}
