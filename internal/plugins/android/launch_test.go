package android_test

import (
	"testing"
	"testing/synctest"

	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/core"
)

func TestALaunchSaysWhatElseCameToTheFront(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const permissions = "com.android.permissioncontroller"
		d := start(t, denyBank)
		for _, call := range [][2]string{
			{"app", `{"action":"launch","package":"` + notes + `"}`}, {"ensure_ready", `{"package":"` + notes + `"}`}, {"open_link", `{"url":"https://notes.example/1"}`},
		} {
			for front, intrude := range map[string]func(){
				permissions:                      func() { d.Phone.ShowDialog(sim.Dialog{Package: permissions, Title: "Use the camera?"}) },
				"(an app that you may not read)": func() { _ = d.Phone.Open(bank) },
			} {
				d.Phone.Install(notesApp()) // closes it
				d.open("com.android.settings")
				d.Phone.OnCommand(func(string) {
					if d.Phone.Foreground() == notes {
						intrude()
					}
				})
				d.ok(core.Act, call[0], call[1]).says(notes+" was started, but "+front+" is in front").hides("Done", "Ready", bank)
				d.Phone.OnCommand(nil)
			}
		}
	})
}
