package apptest

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/adb/sim/ui"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/internal/base/simapps"
	"github.com/tapgate/tapgate/internal/core/calibrate"
)

// walk walks a plugin's screens as the operator, and returns how its locators then stand, by name.
func (l lab) walk(plugin string) map[string]calibrate.Standing {
	l.t.Helper()
	l.Phone.Forget()
	req, err := l.Operator.Propose(l.t.Context(), door.Proposal{Capability: plugin + "." + calibrate.WalkCapability})
	l.check(err)
	if req = l.Wait(req); req.State != core.Succeeded || req.Risk != core.Act || len(req.Inputs) == 0 {
		l.t.Fatalf("the walk is a %s that is %s after the journalled inputs %q: %s", req.Risk, req.State, req.Inputs, req.Error)
	}
	l.didNothing()
	return l.survey(plugin)
}

func (l lab) survey(plugin string) map[string]calibrate.Standing {
	l.t.Helper()
	standings, err := l.Operator.Survey(l.t.Context(), door.Surveying{Plugin: plugin})
	l.check(err)
	byName := map[string]calibrate.Standing{}
	for _, s := range standings {
		byName[strings.TrimPrefix(s.Name, plugin+".")] = s
	}
	return byName
}

func (l lab) wantOutcome(s calibrate.Standing, outcome calibrate.Outcome, why string) {
	l.t.Helper()
	if s.Outcome != outcome || !strings.Contains(s.Why, why) {
		l.t.Errorf("%s is %s (%s), want %s (%s)", s.Name, s.Outcome, s.Why, outcome, why)
	}
}

// outOfReach are the locators that a walk cannot bring on a new phone's screen.
var outOfReach = []string{
	"whatsapp.send", "telegram.send", "instagram.send", "instagram.comment_field", "instagram.post_comment", "x.replying_to",
	"youtube.like", "spotify.play", "spotify.player_bar", "spotify.player_title", "spotify.save",
}

func TestAWalkFindsEveryPluginsLocatorsAndCommitsNothing(t *testing.T) {
	for _, app := range apps() {
		info := app.Info()
		if len(info.Locators) == 0 {
			continue
		}
		t.Run(info.Name, func(t *testing.T) {
			onBothPhones(t, info.Name, func(t *testing.T, l lab) {
				l.SetConfig("plugins: {" + info.Name + ": {wait_seconds: 0}}\npolicy: [{effect: allow, capability: " + info.Name + ".check_locators, risk: commit}]")
				front, settings := l.Phone.Foreground(), l.settings()
				for _, s := range l.walk(info.Name) {
					switch {
					case s.Screen == "":
						t.Errorf("%s is on no screen; add it to its plugin's screens.go", s.Name)
					case slices.Contains(outOfReach, s.Name):
						l.wantOutcome(s, calibrate.NotReached, "")
					default:
						l.wantOutcome(s, calibrate.Found, "")
					}
				}
				for _, in := range l.Phone.Inputs() {
					if in.Kind == sim.Text || in.Kind == sim.Key && in.Key != "BACK" && in.Key != "HOME" {
						t.Errorf("the walk sent %v", in)
					}
				}
				if now := l.Phone.Foreground(); now != front || l.settings() != settings {
					t.Errorf("the walk began in %s and ended in %s; the settings were\n%s\nand are\n%s", front, now, settings, l.settings())
				}
			})
		})
	}
}

// updated returns WhatsApp in a new version, which has renamed some ids.
func updated(version string, renamed map[string]string) sim.App {
	all := simapps.All()
	app := all[slices.IndexFunc(all, func(a sim.App) bool { return a.Package == whatsApp })]
	app.Version, app.Screens = version, maps.Clone(app.Screens)
	for name, build := range app.Screens {
		app.Screens[name] = func(c *sim.Context) *ui.View {
			root := build(c)
			for views := slices.Clone(root.Spec().Children); len(views) > 0; views = append(views[1:], views[0].Children...) {
				if id, ok := renamed[views[0].ID]; ok {
					views[0].ID = id
				}
			}
			return root
		}
	}
	return app
}

func TestAWalkFindsWhatAnUpdateBrokeAndThenItsCalibration(t *testing.T) {
	onBothPhones(t, "whatsapp", func(t *testing.T, l lab) {
		l.wantOutcome(l.walk("whatsapp")["field"], calibrate.Found, "")
		l.Phone.Install(updated("3.0", map[string]string{"entry": "composer"}))
		l.wantOutcome(l.survey("whatsapp")["field"], calibrate.NotReached, "no walk has tried it")

		found := l.walk("whatsapp")
		l.wantOutcome(found["field"], calibrate.Lost, "nothing matches on a chat")
		l.wantOutcome(found["title"], calibrate.Found, "")
		plugins, err := l.Agent.PluginStatus(t.Context(), "")
		if l.check(err); !slices.Equal(plugins[0].Status.NeedsCalibration, []string{"whatsapp.field"}) {
			t.Errorf("agents hear that %q need calibration", plugins[0].Status.NeedsCalibration)
		}

		req, err := l.Operator.Propose(t.Context(), door.Proposal{Capability: "whatsapp." + calibrate.WalkCapability, Params: []byte(`{"to":"field"}`)})
		l.check(err)
		l.Wait(req)
		tree, err := screen.Parse(l.Phone.Dump())
		l.check(err)
		field, err := tree.Find(screen.Selector{ResourceID: "composer"})
		l.check(err)
		l.Calibrate("whatsapp.field", field.Bounds.Center())
		l.wantOutcome(l.survey("whatsapp")["field"], calibrate.Marked, "")
		if s := l.walk("whatsapp")["field"]; s.Outcome != calibrate.Marked || s.Why != "" || s.WalkedAt.IsZero() {
			t.Errorf("after calibrating, a walk gives %+v", s.Finding)
		}
		l.ends(core.Succeeded, "", "whatsapp.send", "to", "Team A", "text", note)

		l.Phone.Install(updated("3.1", map[string]string{"entry": "composer"}))
		if s := l.walk("whatsapp")["field"]; s.State != calibrate.Drifted || s.Outcome != calibrate.Marked || s.Needed() {
			t.Errorf("in the next version, where the saved selector still matches, it is %s and %s", s.State, s.Outcome)
		}
	})
}

func TestAWalkSaysWhyItGotNoFurther(t *testing.T) {
	t.Parallel()
	for _, tt := range []struct {
		name, plugin, locator, why string
		arrange                    func(lab)
	}{
		{"signed out", "whatsapp", "new_chat", "sign", func(l lab) { l.check(l.Phone.SignOut(whatsApp)) }},
		{"a dialog", "whatsapp", "title", "dialog", func(l lab) {
			l.check(l.Phone.Open(whatsApp))
			l.Phone.ShowDialog(sim.Dialog{Message: "Back up your chats?"})
		}},
		{"the rows have changed", "whatsapp", "title", "id=conversations_row_contact_name no longer matches", func(l lab) {
			l.Phone.Install(updated("3.0", map[string]string{"conversations_row_contact_name": "name"}))
		}},
		{"every chat is unread", "telegram", "title", "would mark it read", func(l lab) {
			l.Phone.SetLanguage("pt")
			l.inside("org.telegram.messenger", func(c *sim.Context) {
				for _, chat := range c.Rows("chats") {
					chat["unread"] = "2"
				}
			})
		}},
		{"no tree", "whatsapp", "new_chat", "cannot be read", func(l lab) { l.Phone.SetFault(sim.NeverIdle, true) }},
	} {
		t.Run(tt.name, func(t *testing.T) {
			l := start(t, tt.plugin, sim.Pixel8())
			tt.arrange(l)
			found := l.walk(tt.plugin)
			l.wantOutcome(found[tt.locator], calibrate.NotReached, tt.why)
			for _, s := range found {
				if s.Needed() {
					t.Errorf("%s is %s: %s", s.Name, s.Outcome, s.Why)
				}
			}
		})
	}
}

func TestAWalkLeavesAPersonsDraftAlone(t *testing.T) {
	t.Parallel()
	for _, front := range []string{"com.twitter.android", sim.SettingsPackage} {
		l := start(t, "x", sim.Pixel8())
		l.inside("com.twitter.android", func(c *sim.Context) { c.Go("compose", "tweet_text", "Half a thought") })
		l.check(l.Phone.Open(front))
		req, err := l.Operator.Propose(t.Context(), door.Proposal{Capability: "x." + calibrate.WalkCapability})
		l.check(err)
		l.Wait(req)
		for _, s := range l.survey("x") {
			l.wantOutcome(s, calibrate.NotReached, "might lose its text")
		}
		l.check(l.Phone.Open("com.twitter.android"))
		l.shows("Half a thought")
	}
}

func TestAWalkReachesThePlayerThatHoldsATrack(t *testing.T) {
	t.Parallel()
	l := start(t, "spotify", sim.Pixel8())
	l.free("spotify.play", "query", "Clair de lune")
	l.wantOutcome(l.walk("spotify")["save"], calibrate.Found, "")
}

// settings lists all three tables.
func (l lab) settings() (all string) {
	l.t.Helper()
	device := adb.NewClient(adb.Options{Dial: l.Server.Dial}).Device(adb.Entry{Serial: l.Phone.Serial()})
	for _, table := range []string{"global", "system", "secure"} {
		out, err := device.Run(l.t.Context(), "settings list "+table)
		l.check(err)
		all += fmt.Sprint(out)
	}
	return all
}
