package tui_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/google/jsonschema-go/jsonschema"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/gate/gatetest"
	"github.com/tapgate/tapgate/internal/core/calibrate"
	"github.com/tapgate/tapgate/internal/doors/demo/lamp"
	"github.com/tapgate/tapgate/tui/internal/calibration"
	"github.com/tapgate/tapgate/tui/internal/consoletest"
	"github.com/tapgate/tapgate/tui/internal/keys"
)

// bench is the Calibrate screen, on a phone that shows the lamp app.
type bench struct {
	*consoletest.Console
	t *testing.T
}

// lampPhone has the layout of a Pixel 8 in a sixteenth of the pixels.
func lampPhone() *sim.Phone {
	phone := sim.NewPhone(sim.Options{Width: 270, Height: 600, Density: 105, Apps: []sim.App{lamp.App()}})
	_ = phone.Open(lamp.Package) // it has just been installed
	return phone
}

func lampGate(t *testing.T, phones ...*sim.Phone) *gatetest.Gate {
	t.Helper()
	t.Parallel()
	return consoletest.Gate(t, gatetest.Options{Phones: append([]*sim.Phone{lampPhone()}, phones...), Plugins: []core.Plugin{promptLamp{}}, Config: "plugins: {lamp: {wait_seconds: 0}}"})
}

// promptLamp takes the setting that spares a walk its waits: simulated screens change at once.
type promptLamp struct{ lamp.Plugin }

func (p promptLamp) Info() core.Info {
	info := p.Plugin.Info()
	info.Settings = &jsonschema.Schema{}
	return info
}

func atGeometry(t *testing.T, g *gatetest.Gate, plugin string) bench {
	t.Helper()
	start := &calibration.Start{Plugin: plugin, Device: g.Phone.Serial()}
	return bench{consoletest.Open(t, g, consoletest.Options{Calibrate: start}).Want("Geometry", "Screenshot"), t}
}

func atLocators(t *testing.T, g *gatetest.Gate) bench {
	t.Helper()
	b := atGeometry(t, g, "")
	b.Press(keys.Open).Want(" of 4")
	return b
}

func (b bench) points() calibrate.Points {
	b.t.Helper()
	points, err := b.Operator.Points(b.t.Context())
	if err != nil {
		b.t.Fatal(err)
	}
	return points
}

func (b bench) wantEffects(want ...string) {
	b.t.Helper()
	var got []string
	for _, effect := range b.Phone.Effects() {
		got = append(got, effect.Kind)
	}
	if !slices.Equal(got, want) {
		b.t.Fatalf("the lamp did %q, want %q:\n%s", got, want, b.Text())
	}
}

func (b bench) wantRun(capability, params string, effects ...string) {
	b.t.Helper()
	b.Phone.Forget()
	if req := b.Run(capability, params); req.State != core.Succeeded {
		b.t.Fatalf("%s is %s: %s", capability, req.State, req.Error)
	}
	b.wantEffects(effects...)
}

func (b bench) plus() screen.Point {
	b.t.Helper()
	look, err := b.Operator.Look(b.t.Context(), door.Looking{Device: b.Phone.Serial()})
	if err != nil {
		b.t.Fatal(err)
	}
	return look.Tree.FindAll(screen.Selector{ResourceID: "step"})[0].Bounds.Center()
}

// touch touches the phone itself, once the console is listening.
func (b bench) touch(at screen.Point) {
	b.t.Helper()
	b.Until("getevent", func() bool { return b.Phone.TouchListeners() == 1 })
	b.Phone.Touch(at.X, at.Y)
}

func TestCalibrationStartsWithTheGeometry(t *testing.T) {
	g := lampGate(t)
	g.Phone.SetFault(sim.InputDenied, true)
	b := atGeometry(t, g, "nothing")
	b.Want("✓ Size       270x600", "✗ Input", "may not work", `no running plugin "nothing"`)
	g.Phone.SetFault(sim.InputDenied, false)
	b.Press(keys.Refresh).Want("✓ Input", "Ready.").Press(keys.Open).Want("0 of 4")
}

func TestWalkingThroughAPlugin(t *testing.T) {
	g := lampGate(t)
	b := atLocators(t, g)
	b.Want("0 of 4", "lamp.brighter", "guess 20 %", "scaled from 720,2030")
	b.Press(keys.MoveCrosshair, keys.Up, keys.Open).Want("Saved brighter.", "1 of 4", "lamp.timer")
	b.Press(keys.AcceptSure).Want("Saved 2 points.", "3 of 4", "lamp.new_bulb", "likely 60 %", "COMMITS")
	b.Press(keys.Undo).Want("Undid saving 2 points.", "1 of 4").Press(keys.AcceptSure).Want("3 of 4")
	b.wantEffects()
	b.Model.Close()

	b = atLocators(t, g)
	b.Want("3 of 4", "lamp.new_bulb", "id=bulb_v2").Press(keys.Open).Want("All of lamp works", "4 of 4")
	b.wantRun("lamp.brighter", "", "brighter")
	b.wantRun("lamp.new_bulb", "", "ordered")
}

func TestAfterACheckOnlyTheRestIsAskedAbout(t *testing.T) {
	g := lampGate(t)
	b := atLocators(t, g)
	if err := g.Phone.Open(sim.SettingsPackage); err != nil {
		t.Fatal(err)
	}
	b.Press(keys.Refresh).Want("unchecked").Press(keys.WalkScreens).Want("lamp: 2 working, 2 to calibrate", "2 of 4", "Desk lamp", "lamp.brighter")
	b.Press(keys.MoveCrosshair, keys.Up, keys.Open).Want("Saved brighter.", "3 of 4", "lamp.new_bulb", "nothing matches")
	b.Press(keys.Open).Want("All of lamp works", "4 of 4")
	b.Click("power").Want("needs no calibration")
	if b.wantEffects(); len(b.points()) != 2 {
		t.Errorf("the points are %v, want only the two that were missing", b.points())
	}
	b.Model.Close()
	atGeometry(t, g, "lamp").Press(keys.Open).Want("4 of 4").Press(keys.WalkScreens).Want("lamp: 4 working")
}

func TestAChangedPhoneFlagsItsPoints(t *testing.T) {
	b := atLocators(t, lampGate(t))
	b.Press(keys.MoveCrosshair, keys.Up, keys.Open).Want("1 of 4")
	b.Phone.Resize(270, 600, 96)
	b.Press(keys.Refresh).Want("0 of 4").Click("! brighter").Want("density was 105, now 96", "the control marked on")
	b.Press(keys.Open).Want("1 of 4")
	b.wantRun("lamp.brighter", "", "brighter")
}

func TestNamingAPointWithTheMouse(t *testing.T) {
	b := atLocators(t, lampGate(t))
	b.Press(keys.NamePoint).Type("a.b").Key("enter").Want("cannot name a point").Key("ctrl+u").Type("Egg timer").Key("enter")
	b.Want("egg_timer", "needed").Click("Timer").Want("and id=timer").Press(keys.Open).Want(`android_tap {"point": "egg_timer"}`)
	b.wantRun("android.tap", `{"point":"egg_timer"}`, "timed")

	b.Press(keys.ForgetPoint).Want("None yet.")
	if points := b.points(); len(points) > 0 {
		t.Errorf("%v are left", points)
	}
	b.Press(keys.Undo).Want("✓ egg_timer")
}

func TestTheCrosshairSnapsUnlessItIsMovedFreely(t *testing.T) {
	b := atLocators(t, lampGate(t))
	b.Click("Timer").Press(keys.SnapRight).Want("and id=bulb_v2").Press(keys.SnapRight, keys.SnapLeft).Want("and id=timer")
	x, y := b.Find("New bulb")
	b.Send(tea.MouseMsg{X: x + 3, Y: y, Button: tea.MouseButtonLeft, Action: tea.MouseActionMotion}).Want("New bulb Button", "with no selector")
	b.Press(keys.TypePlace).Type("270,1").Key("enter").Want("off this 270x600 screen")
	b.Press(keys.TypePlace).Type("100,100").Key("enter").Press(keys.NudgeRight, keys.ZoomCrosshair, keys.NudgeDown, keys.Open)
	if p := b.points()[0]; p.At != (screen.Point{X: 106, Y: 102}) || !p.Selector.IsZero() {
		t.Errorf("saved %+v", p)
	}
}

func TestAScreenWithNoTreeCanBeCalibrated(t *testing.T) {
	g := lampGate(t)
	g.Phone.SetFault(sim.NeverIdle, true)
	b := atLocators(t, g)
	b.Want("135,411, with no selector").Press(keys.MoveCrosshair, keys.Up).Want("135,384").Press(keys.Open).Want("1 of 4")
}

func TestTouchingThePhonePlacesTheCrosshair(t *testing.T) {
	for rotation := range 4 {
		t.Run(strings.Repeat("turn", rotation), func(t *testing.T) {
			g := lampGate(t)
			g.Phone.Resize(480, 600, 105) // the lamp fits either way up
			g.Phone.Rotate(rotation)
			b := atLocators(t, g)
			plus := b.plus()
			b.Press(keys.Touch).Want("Touch it on the phone now.")
			b.touch(screen.Point{X: plus.X + 5, Y: plus.Y - 5})
			b.Want("as it was", "Saves    "+plus.String()).Press(keys.Open).Want("1 of 4", "60 %")
		})
	}
}

func TestThePictureFollowsThePersonsTouches(t *testing.T) {
	b := atLocators(t, lampGate(t))
	b.touch(b.plus())
	b.Want("as it was", "50 %").Pass(2*time.Second).WantNo("as it was", "50 %")
	b.Press(keys.ShowQueue).Until("getevent to end", func() bool { return b.Phone.TouchListeners() == 0 })
}

func TestATestTapOnACommittingControlAsksFirst(t *testing.T) {
	b := atLocators(t, lampGate(t))
	b.Click("new_bulb").Press(keys.Touch).Want("Touch a committing control?").Key("esc")
	b.Press(keys.TestTap).Want(`it presses "new_bulb", which takes effect`).Press(keys.Confirm).Read().Key("esc")
	b.WantNo("working…")
	b.wantEffects()
	b.Press(keys.TestTap).Read().Press(keys.Confirm).Want("You tapped")
	b.wantEffects("ordered")
	b.Press(keys.Refresh).Want("You tapped") // as when an event makes it read the phone again

	b.Press(keys.Open).Want("1 of 4").Click("new_bulb").Press(keys.TestTap).Want("Confirm").Key("esc").WantNo("working…")
	b.wantEffects("ordered")
	b.Press(keys.TestTap).Want("Confirm").Read().Press(keys.Confirm).Want("Tapped new_bulb.")
	b.wantEffects("ordered", "ordered")
}

func TestCalibratingASecondPhone(t *testing.T) {
	other := sim.NewPhone(sim.Options{Model: "Other", Width: 360, Height: 740, Density: 140, Apps: []sim.App{lamp.App()}})
	b := atLocators(t, lampGate(t, other))
	b.Press(keys.AcceptSure).Want("2 of 4")
	b.Press(keys.OtherPhone).Type("Other").Key("enter").Want("360x740", "Ready.").Press(keys.Open).Want("0 of 4", "goes there")
	b.Press(keys.OpenApp).Want("Desk lamp").Press(keys.AcceptSure).Want("2 of 4")
	if points := b.points(); len(points) != 4 {
		t.Errorf("the phones have %d points, want two each", len(points))
	}
	b.Server.Unplug(other)
	b.WantNo("360x740")
}

func TestAViewerCannotCalibrate(t *testing.T) {
	g := lampGate(t)
	viewer := g.Runtime.Operator(door.Person{Name: "guest", Role: core.Viewer})
	c := consoletest.Open(t, g, consoletest.Options{Operator: viewer}).Press(keys.ShowCalibrate).Want("0 of 4")
	c.Press(keys.AcceptSure).Want("you are a viewer", "0 of 4")
}

func TestCalibrateFitsAnyTerminal(t *testing.T) {
	b := atLocators(t, lampGate(t))
	for _, size := range [][2]int{{0, 0}, {1, 1}, {12, 5}, {40, 12}, {300, 6}} {
		b.Resize(size[0], size[1]).Press(keys.NudgeUp, keys.ZoomCrosshair)
	}
	b.Resize(160, 48).Want("Close up", "the button that orders a bulb")
}
