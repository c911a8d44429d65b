package apptest

import (
	"slices"
	"strings"
	"testing"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/plugins/appkit"
)

func (l lab) status() core.Status {
	l.t.Helper()
	plugins, err := l.Agent.PluginStatus(l.t.Context(), "")
	if err != nil || len(plugins) != 1 {
		l.t.Fatalf("the plugins are %+v, %v", plugins, err)
	}
	return *plugins[0].Status
}

func (l lab) wantStatus(ready bool, message string) {
	l.t.Helper()
	if s := l.status(); s.Ready != ready || !strings.Contains(s.Message, message) {
		l.t.Errorf("the status is %+v, want ready: %t, %q", s, ready, message)
	}
}

func TestStatus(t *testing.T) {
	t.Parallel()
	l := start(t, "whatsapp", sim.Pixel8())
	l.wantStatus(true, "")
	if limits := l.status().RateLimits; len(limits) != 1 || limits[0].Capability != "whatsapp.send" || limits[0].Remaining != appkit.Messaging.Limit {
		t.Errorf("the rate limits are %+v", limits)
	}

	l.check(l.Phone.SignOut(whatsApp))
	l.ends(core.Failed, "WhatsApp is signed out", "whatsapp.chats")
	l.check(l.Phone.Open(sim.SettingsPackage))
	l.wantStatus(false, "signed out")

	l.check(l.Phone.Uninstall(whatsApp))
	l.wantStatus(false, "not installed")
	l.refused("not installed", "whatsapp.send", "to", "Team A", "text", note)
}

func TestWhatReachesOthersHasARateLimit(t *testing.T) {
	limited := map[string]bool{}
	for _, app := range apps() {
		for _, c := range app.Capabilities() {
			limited[app.Name+"."+c.Name] = c.RequiresApproval && c.RateLimit.Limit > 0
		}
	}
	for _, c := range commits {
		if !limited[c.capability] && c.capability != "gmail.archive" {
			t.Errorf("%s needs approval and a rate limit", c.capability)
		}
	}
}

// homemade is a plugin for the simulated Gmail, with one action.
func homemade(known *appkit.Catalog, action appkit.Action) *appkit.App {
	return &appkit.App{Name: "homemade", Title: "Gmail", Packages: []string{"com.google.android.gm"}, Catalog: known, Actions: []appkit.Action{action}}
}

func (l lab) centreOf(id string) screen.Point {
	l.t.Helper()
	look, err := l.Operator.Look(l.t.Context(), door.Looking{})
	l.check(err)
	node, err := look.Tree.Find(screen.Selector{ResourceID: id})
	l.check(err)
	return node.Bounds.Center()
}

func TestALocatorWithoutEvidenceWaitsForCalibration(t *testing.T) {
	t.Parallel()
	var known appkit.Catalog
	button := known.Committing("send", "the send button", "")
	app := homemade(&known, appkit.Commit("send", "Send.", appkit.Unlimited, func(s *appkit.Session, _ appkit.None) (appkit.Plan, error) {
		return appkit.Plan{Summary: "Send", Run: func() (core.Result, error) {
			s.Open(adb.Intent{Action: "android.intent.action.SENDTO", Data: "mailto:sam@example.com"})
			s.Press(button, appkit.Mentions("sam@example.com"), func(*appkit.Session) error { return nil })
			return appkit.Say("Sent.")
		}}, nil
	}))
	l := startWith(t, app, sim.Pixel8())
	if !strings.Contains(app.Info().Instructions, "`tapgate calibrate homemade`") || len(l.status().NeedsCalibration) != 1 {
		t.Errorf("the instructions are %q and the status is %+v", app.Info().Instructions, l.status())
	}
	l.ends(core.Failed, "`tapgate calibrate homemade`", "homemade.send")
	l.didNothing()

	l.Calibrate("homemade.send", l.centreOf("send"))
	l.ends(core.Succeeded, "", "homemade.send")
	l.did("sent", "to", "sam@example.com")
}

func TestAnOpeningControlStillAsksOutsideAnApprovedCommit(t *testing.T) {
	t.Parallel()
	var known appkit.Catalog
	button := known.Opening("reply", "the Reply button", "the simulator", "id=reply_button")
	l := startWith(t, homemade(&known, appkit.Act("open", "Open.", func(s *appkit.Session, _ appkit.None) (appkit.Plan, error) {
		return appkit.Plan{Summary: "Open", Run: func() (core.Result, error) { s.Tap(button); return appkit.Say("Open.") }}, nil
	})), sim.Pixel8())
	l.inside("com.google.android.gm", func(c *sim.Context) { c.Go("mail", "id", "1") })
	req := l.Propose("homemade.open", "")
	next := l.Until(func(r core.Request) bool { return r.State == core.Pending || r.State.Settled() }, req)
	if next.Parent != req.ID || next.Risk != core.Commit || slices.Contains(l.Phone.Texts(), "Compose") {
		t.Errorf("%s is a %s, %s", next.Summary, next.Risk, next.State)
	}
}
