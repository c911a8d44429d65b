package sim

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/binary"
	"io/fs"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/tapgate/tapgate/adb/sim/internal/shell"
)

// Appium's UiAutomator2 server, as version 10.6.6 behaves.
const (
	appiumApp     = "io.appium.uiautomator2.server"
	appiumTestApp = appiumApp + ".test"
	appiumRunner  = appiumTestApp + "/androidx.test.runner.AndroidJUnitRunner"
	appiumVersion = "10.6.6"
)

// appiumPackage recognises the server's real APKs by a name in their manifest.
func appiumPackage(apk []byte) (App, bool) {
	archive, err := zip.NewReader(bytes.NewReader(apk), int64(len(apk)))
	if err != nil {
		return App{}, false
	}
	manifest, _ := fs.ReadFile(archive, "AndroidManifest.xml") // without one it is no package of theirs
	for _, app := range []App{{Package: appiumTestApp}, {Package: appiumApp, Version: appiumVersion}} {
		if name, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune(app.Package+"\x00"))); bytes.Contains(manifest, name) {
			return app, true
		}
	}
	return App{}, false
}

// runActivityManager lets an instrumentation run without holding the phone.
func runActivityManager(p *Phone, c *call) int {
	if c.Arg(0) != "instrument" {
		return held(runAM)(p, c)
	}
	component := c.Arg(len(c.Args) - 1)
	if component != appiumRunner || read(p, func() bool { return p.app(appiumApp) == nil || p.app(appiumTestApp) == nil }) {
		c.Say("INSTRUMENTATION_STATUS: Error=Unable to find instrumentation info for: ComponentInfo{%s}\nINSTRUMENTATION_STATUS_CODE: -1", component)
		return c.Fail(1, "android.util.AndroidException: INSTRUMENTATION_FAILED: %s", component)
	}
	p.with(func() { p.stop(p.app(appiumApp)) })
	if !shell.Sleep(c, p.opts.Timing.HelperStart) {
		return c.Killed()
	}
	i := slices.Index(c.Args, "DISABLE_SUPPRESS_ACCESSIBILITY_SERVICES")
	if ended, started := p.startAppium(i >= 0 && strings.EqualFold(c.Arg(i+1), "true")); started {
		select {
		case <-ended:
		case <-c.Done(): // the server is an app, and outlives the command that started it
			return c.Killed()
		}
	}
	return c.Say("INSTRUMENTATION_RESULT: shortMsg=Process crashed.\nINSTRUMENTATION_CODE: 0")
}

func (p *Phone) startAppium(spareServices bool) (ended <-chan struct{}, started bool) {
	automation, err := p.openAutomation()
	if err != nil {
		return nil, false
	}
	life, end := context.WithCancel(context.Background())
	s := &appiumServer{automation: automation, life: life, settings: appiumDefaults()}
	p.with(func() {
		app := p.app(appiumApp)
		if started = app != nil; !started {
			return
		}
		p.ports["tcp:6790"], p.ports["tcp:7810"] = s.living(s.serveCommands), s.living(s.serveFrames)
		app.pid, p.asleep = p.nextID()+20000, false
		app.onStop = func() {
			end()
			delete(p.ports, "tcp:6790")
			delete(p.ports, "tcp:7810")
			p.dumping = false
		}
		if p.faults[TalkBack] && !spareServices {
			p.effect(talkBackPackage, "suspended")
		}
	})
	if !started {
		end()
		automation.Close()
	}
	return life.Done(), started
}
