package transfer_test

import (
	"testing"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/adb/sim/ui"
	"github.com/tapgate/tapgate/internal/core/transfer"
)

// reflowingApp has controls that do nothing but record their name, so that
// the phone itself says which one a point lands on.
func reflowingApp(layout string, german bool) sim.App {
	say := func(english, translation string) string {
		if german {
			return translation
		}
		return english
	}
	main := func(c *sim.Context) *ui.View {
		does := func(name string) func() { return func() { c.Effect(name) } }
		list := ui.List()
		for i, name := range []string{"Ada", "Ben", "Cleo", "Dev", "Eli", "Fay", "Gus", "Hal", "Ines", "Jo", "Kai", "Lea", "Max", "Noor"} {
			switch layout {
			case "contacts":
				list.Add(ui.Row(ui.Text(name).Grow(), ui.Icon("☎", say("Call", "Anrufen"), does("call "+name)).ID("call"),
					ui.Icon("×", "", does("remove "+name))).OnTap(does(name)).Pad(16, 12))
			case "chat":
				list.FromEnd().Add(ui.Item(does(name), ui.Text(name), ui.Note("A message that is long enough to wrap on a narrow phone, but not on a tablet")))
			case "settings":
				letter := string(rune('A' + i))
				list.Add(ui.Row(ui.Text(say("Option "+letter, "Wahl "+letter)).Grow(), ui.Switch(i%2 == 0, does(letter))).Pad(16, 16))
			}
		}
		return ui.Column(
			ui.Bar(nil, ui.Icon("←", say("Back", "Zurück"), does("back")), ui.Title(layout).Grow(),
				ui.Icon("+", "", does("add")), ui.Icon("?", "", does("help")), ui.Icon("⋮", say("More", "Mehr"), does("more")).ID("overflow")),
			list,
			ui.Row(ui.Space(), ui.Button(say("Cancel", "Abbrechen"), does("cancel")), ui.Button(say("Save", "Speichern"), does("save"))).Pad(16, 8).Gap(8))
	}
	return sim.App{Package: "com.example.reflow", Label: "Reflow", Screens: map[string]sim.Screen{"main": main}}
}

type display struct {
	size   screen.Size
	tree   *screen.Tree
	tap    func(screen.Point) string // names the control that took the tap
	points map[string]screen.Point   // one in each control
}

func show(t *testing.T, app sim.App, width, height, density int) display {
	t.Helper()
	phone := sim.NewPhone(sim.Options{Width: width, Height: height, Density: density, Apps: []sim.App{app}})
	if err := phone.Open(app.Package); err != nil {
		t.Fatal(err)
	}
	d := display{size: screen.Size{Width: width, Height: height}, tree: parse(t, phone.Dump()), points: map[string]screen.Point{}}
	d.tap = func(p screen.Point) string {
		phone.Forget()
		phone.Touch(p.X, p.Y)
		if err := phone.Open(app.Package); err != nil { // a stray tap may have gone Home
			t.Fatal(err)
		}
		for _, effect := range phone.Effects() {
			return effect.Kind
		}
		return ""
	}
	for _, e := range d.tree.Elements() {
		if p := e.Node.Visible().Center(); e.Node.Clickable && d.tap(p) != "" {
			d.points[d.tap(p)] = p
		}
	}
	return d
}

func (s *score) addDisplays(t *testing.T, from, to display) {
	t.Helper()
	for name, p := range from.points {
		_, shared := to.points[name]
		if !shared {
			s.absent++
		} else if s.shared++; to.tap(transfer.Scale(p, from.size, to.size)) == name {
			s.scaledRight++
		}
		switch m, err := transfer.Point(from.tree, to.tree, p); {
		case err == nil && to.tap(m.Point) == name:
			s.right++
		case err == nil:
			s.wrong++
			t.Logf("wrong: %q from %s to %s became %q", name, from.size, to.size, to.tap(m.Point))
		case shared:
			t.Logf("unsure: %q from %s to %s", name, from.size, to.size)
		}
	}
}

func TestSimulatedLayouts(t *testing.T) {
	panels := [][3]int{{1080, 2400, 420}, {1440, 2960, 640}, {720, 1280, 320}, {2560, 1600, 320}}
	var english, german score
	for _, layout := range []string{"contacts", "chat", "settings"} {
		var displays, translated []display
		for _, p := range panels {
			displays = append(displays, show(t, reflowingApp(layout, false), p[0], p[1], p[2]))
			translated = append(translated, show(t, reflowingApp(layout, true), p[0], p[1], p[2]))
		}
		for i, from := range displays {
			for j := range displays {
				if i != j {
					english.addDisplays(t, from, displays[j])
					german.addDisplays(t, from, translated[j])
				}
			}
		}
	}
	english.wantThresholds(t)
	german.wantThresholds(t)
}
