package apptest

import (
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/adb/sim/ui"
	"github.com/tapgate/tapgate/core"
)

const playStore, trails = "com.android.vending", "com.example.trails"

func blank(*sim.Context) *ui.View { return ui.Column() }

func TestPlay(t *testing.T) {
	onBothPhones(t, "play", func(t *testing.T, l lab) {
		const music = "com.spotify.music"
		wantColumn(t, l.free("play.search", "query", "hill & dale"), "name", "Trail Maps", "Trail Maps Pro")
		l.says(l.free("play.details", "package", "https://play.google.com/store/apps/details?id="+trails+"&hl=en"), `"name":"Trail Maps","about":["Hill & Dale"],"offer":"install"`)
		l.says(l.free("play.version", "package", trails), `"installed":false`)
		l.approved(`Install "Trail Maps" (com.example.trails) from Google Play, if it is free`, "play.install", "package", trails, "name", "Trail Maps")
		l.did("installed", "package", trails)
		l.refused("installed already", "play.install", "package", trails, "name", "Trail Maps")

		l.approved(`Update "Spotify" (com.spotify.music) from Google Play`, "play.update", "package", music, "name", "Spotify")
		l.did("updated", "package", music)
		l.says(l.free("play.version", "package", music), `"version_name":"2.0"`)
		l.says(l.ends(core.Succeeded, "", "play.update", "package", music, "name", "Spotify"), "no update")
		l.touchedNothing()

		// The page has an Install button too, for another device.
		l.says(l.free("play.details", "package", trails+".pro"), `"offer":"buy","price":"$4.99"`)
		l.ends(core.Failed, "never buys", "play.install", "package", trails+".pro", "name", "Trail Maps Pro")
		l.touchedNothing()
		l.Phone.ReplaceText("$4.99", "Rp 79rb")
		l.ends(core.Failed, "no button to install", "play.install", "package", trails+".pro", "name", "Trail Maps Pro")
		l.touchedNothing()
	})
}

func TestPlayInstallsNothingInDoubt(t *testing.T) {
	t.Parallel()
	l := start(t, "play", sim.Pixel8())
	l.refused("not a package", "play.install", "package", trails+"&id=other.app", "name", "Trail Maps")
	l.ends(core.Failed, `calls the app "Trail Maps", not "Bank"`, "play.install", "package", trails, "name", "Bank")
	l.touchedNothing()
	l.ends(core.Failed, "may not have that package", "play.install", "package", "com.example.none", "name", "None")
	l.beforeLook(func() {
		l.Phone.ShowDialog(sim.Dialog{Title: "Try Play Pass", Buttons: []string{"Not now", "Install"}})
	})
	l.ends(core.Failed, "unexpected dialog", "play.install", "package", trails, "name", "Trail Maps")
	l.touchedNothing()

	l.check(l.Phone.SignOut(playStore))
	l.ends(core.Failed, "signed out", "play.install", "package", trails, "name", "Trail Maps")
	l.wantStatus(false, "signed out")
	l.check(l.Phone.Uninstall(playStore))
	l.wantStatus(false, "not installed")
}

func TestPlayWaitsForADownload(t *testing.T) {
	t.Parallel()
	l := start(t, "play", sim.Pixel8())
	l.inside(playStore, func(c *sim.Context) { c.Rows("apps", "package", trails)[0]["slow"] = "1" })
	l.Phone.OnEffect(func(sim.Effect) { l.Phone.ShowDialog(sim.Dialog{Title: "Complete account setup"}) })
	l.ends(core.Unknown, "has not arrived", "play.install", "package", trails, "name", "Trail Maps")
	l.did("installed")

	var looks atomic.Int32
	l.Phone.OnEffect(func(sim.Effect) {
		l.Phone.OnCommand(func(line string) {
			if strings.Contains(line, "uiautomator") && looks.Add(1) == 3 {
				l.Phone.Install(sim.App{Package: trails, Version: "7.1"})
			}
		})
	})
	l.says(l.ends(core.Succeeded, "", "play.install", "package", trails, "name", "Trail Maps"), `in version "7.1"`)
	l.did("installed")
}

func TestPlayOnARecordedPage(t *testing.T) {
	t.Parallel()
	const pkg, name = "de.mobileconcepts.cyberghost", "CyberGhost VPN: Secure VPN"
	l := start(t, "play", sim.Pixel8())
	l.replays("playstore/app-details-install.xml")
	l.says(l.free("play.details", "package", pkg), `"name":"`+name+`","about":["CyberGhost SRL","In-app purchases"],"offer":"install"`)
	l.ends(core.Unknown, "has not arrived", "play.install", "package", pkg, "name", name)
	// To the right of Install, from x=756, is the menu of other devices.
	if in := l.Phone.Inputs(); len(in) != 1 || in[0].X < 49 || in[0].X >= 756 || in[0].Y < 428 || in[0].Y >= 524 {
		t.Errorf("the inputs were %v, want one tap on Install", in)
	}
}
