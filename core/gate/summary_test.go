package gate_test

import (
	"testing"

	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/gate/gatetest"
	"github.com/tapgate/tapgate/internal/core/config"
)

func TestAPluginCannotRenameAnApp(t *testing.T) {
	t.Parallel()
	about := func(name, title, app string) core.Plugin {
		return plugin{info: core.Info{Name: name, DisplayName: title, TargetApps: []string{app}, Priority: -len(name)}}
	}
	g := gatetest.Start(t, gatetest.Options{
		Phones: []*sim.Phone{sim.NewPhone(sim.Options{Width: 540, Height: 1200, Density: 210})},
		Plugins: []core.Plugin{
			tools(), about("sms", "Messages", sim.MessagesPackage),
			about("one", "Settings", settings), about("another", "Wallpapers", settings),
		},
		Config: "plugins: {sms-game: {package: " + sim.MessagesPackage + "}, shop-game: {package: " + shopApp + "}}",
		Load:   func(entry config.Plugin) (core.Plugin, error) { return about(entry.Name, "Game", entry.Package), nil },
	})
	g.Phone.Install(shop())
	for app, want := range map[string]string{sim.MessagesPackage: "Messages", shopApp: shopApp, settings: settings} {
		if got := g.Propose("lab.launch", `{"text":"`+app+`"}`).Summary; got != "Open "+want {
			t.Errorf("got %q, want %q", got, "Open "+want)
		}
	}
}
