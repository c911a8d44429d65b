package adb

import (
	"strings"
	"testing"

	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/adb/sim/ui"
)

func TestALaunchOpensTheAppsOwnIcon(t *testing.T) {
	const app = "org.example.chat.beta"
	for _, tt := range [][2]string{
		{".MainActivity", "leakcanary.internal.activity.LeakLauncherActivity"},
		{"org.example.chat.ui.Home", "org.library.Inspector"},
		{"io.flutter.embedding.android.FlutterActivity", "com.chuckerteam.chucker.internal.ui.MainActivity"},
		{"org.example.chat.Main", ".DebugActivity"},
	} {
		for _, listed := range [][2]string{tt, {tt[1], tt[0]}} {
			b := newBench(t, small)
			blank := func(*sim.Context) *ui.View { return ui.Title("Chat") }
			b.phone.Install(sim.App{
				Package: app, Activity: listed[1], Activities: map[string]string{"first": listed[0]},
				Screens: map[string]sim.Screen{"main": blank, "first": blank}, Filters: []sim.Filter{{Action: "MAIN", Screen: "first"}},
			})
			check(t, b.Send(t.Context(), Input{Kind: Launch, App: app}))
			state, err := b.Device.State(t.Context())
			check(t, err)
			if !strings.HasSuffix(state.Activity, tt[0]) {
				t.Errorf("of %q it opened %s", listed, state.Activity)
			}
		}
	}
}
