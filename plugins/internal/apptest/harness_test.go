// Package apptest tests every app plugin through the real gate, on simulated phones
// of two sizes, and checks the effect on the phone. The chat, mail, social, media and
// store apps also run in a model-written Portuguese. The simulated apps follow the same
// sources as the plugins, so a pass tests the logic, not that an id is still current.
package apptest

import (
	"context"
	"encoding/json"
	"errors"
	"image"
	"slices"
	"strings"
	"testing"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/gate/gatetest"
	"github.com/tapgate/tapgate/internal/base/simapps"
	"github.com/tapgate/tapgate/plugins"
	"github.com/tapgate/tapgate/plugins/appkit"
	"github.com/tapgate/tapgate/plugins/internal/kit"
)

const (
	// awkward would break out of a link, a shell word or a provider's row.
	awkward = "a&b=c #1 \"q\" 'r' 100% + $(id); 🙂\nRow: 1 _id=9, body=x"
	// awkwardLine is that for text that has to be typed.
	awkwardLine = "a&b=c #1 \"q\" 'r' 100%s + $(id); 🙂"
)

// apps returns new instances of the built-in plugins that are made with the kit.
func apps() (all []*appkit.App) {
	for _, plugin := range plugins.Builtin() {
		if app, ok := plugin.(*appkit.App); ok {
			all = append(all, app)
		}
	}
	return all
}

// lab is one plugin on one phone that has all the simulated apps.
type lab struct {
	*gatetest.Gate
	t *testing.T
}

func builtin(name string) core.Plugin {
	all := plugins.Builtin()
	return all[slices.IndexFunc(all, func(p core.Plugin) bool { return p.Info().Name == name })]
}

func start(t *testing.T, plugin string, phone sim.Options) lab {
	t.Helper()
	return startWith(t, builtin(plugin), phone)
}

func startWith(t *testing.T, app core.Plugin, phone sim.Options, others ...core.Plugin) lab {
	t.Helper()
	phone.Apps = append(simapps.All(), phone.Apps...)
	return lab{gatetest.Start(t, gatetest.Options{
		Plugins: append(others, app), Phones: []*sim.Phone{sim.NewPhone(phone)},
		Config: "plugins: {" + app.Info().Name + ": {wait_seconds: 0}}", // simulated screens change at once
		Rig:    func(d *adb.Device) *adb.Rig { rig := adb.Stock(d); rig.Camera = noCamera{}; return rig },
	}), t}
}

// noCamera spares the tests the pictures for the operator, which would take most of their time.
type noCamera struct{}

func (noCamera) Capture(context.Context) (image.Image, error) { return nil, errors.ErrUnsupported }

// onBothPhones runs a test at two screen sizes, on Android 14 and 10, and
// in the second language of an app that has one.
func onBothPhones(t *testing.T, plugin string, test func(*testing.T, lab)) {
	t.Parallel()
	for _, phone := range []sim.Options{sim.Pixel8(), sim.GalaxyS9()} {
		t.Run(phone.Model, func(t *testing.T) { test(t, start(t, plugin, phone)) })
	}
	if slices.Contains([]string{"whatsapp", "telegram", "gmail", "instagram", "x", "youtube", "spotify", "play"}, plugin) {
		t.Run("in Portuguese", func(t *testing.T) {
			l := start(t, plugin, sim.Pixel8())
			l.Phone.SetLanguage("pt")
			test(t, l)
		})
	}
}

// params writes names and values as a JSON object.
func params(pairs ...any) string {
	object := map[string]any{}
	for pair := range slices.Chunk(pairs, 2) {
		object[pair[0].(string)] = pair[1]
	}
	text, _ := json.Marshal(object)
	return string(text)
}

// free runs a capability that must succeed without asking anyone.
func (l lab) free(capability string, pairs ...any) core.Request {
	l.t.Helper()
	req := l.ends(core.Succeeded, "", capability, pairs...)
	if req.Risk == core.Commit || req.Decision != nil && req.Decision.Kind == core.ByOperator {
		l.t.Errorf("%s needed approval", capability)
	}
	return req
}

// approved runs a capability that must ask in those words, and then succeed.
func (l lab) approved(summary, capability string, pairs ...any) core.Request {
	l.t.Helper()
	req := l.ends(core.Succeeded, "", capability, pairs...)
	if req.Risk != core.Commit || req.Decision.Kind != core.ByOperator || req.Summary != summary {
		l.t.Errorf("%s was a %s decided by %s as\n%s\nwant a commit that a person approves as\n%s", capability, req.Risk, req.Decision.Kind, req.Summary, summary)
	}
	return req
}

// ends runs a capability, approving it if asked, and checks its state and part of its error.
func (l lab) ends(state core.State, cause, capability string, pairs ...any) core.Request {
	l.t.Helper()
	l.Phone.Forget()
	req := l.Run(capability, params(pairs...))
	if req.State != state || !strings.Contains(req.Error, cause) {
		l.t.Fatalf("%s is %s: %s\nwant %s: %s\nthe screen shows %q", req.Summary, req.State, req.Error, state, cause, l.Phone.Texts())
	}
	return req
}

// asks proposes a capability, denies it, and returns it as the operator saw it.
func (l lab) asks(capability string, pairs ...any) core.Request {
	l.t.Helper()
	l.Phone.Forget()
	req := l.Propose(capability, params(pairs...))
	if len(req.Context) > 0 {
		l.t.Errorf("the agent was given the context of %s: %v", capability, req.Context)
	}
	shown, err := l.Operator.Request(l.t.Context(), req.ID)
	l.check(err)
	l.touchedNothing()
	l.Deny(req, "")
	return shown
}

// wantContext checks a request's context, with each fact as "Label: text".
func (l lab) wantContext(req core.Request, want ...string) {
	l.t.Helper()
	wantSame(l.t, "the context of "+req.Summary, kit.Map(req.Context, func(f core.Fact) string { return f.Label + ": " + f.Text }), want)
}

// refused checks that a proposal is refused before it is queued.
func (l lab) refused(cause, capability string, pairs ...any) {
	l.t.Helper()
	if err := l.Refusal(capability, params(pairs...)); !strings.Contains(err.Error(), cause) {
		l.t.Errorf("%s was refused with %q, want %q", capability, err, cause)
	}
}

// did checks that the last run had exactly one effect, with those names and values.
func (l lab) did(kind string, pairs ...string) {
	l.t.Helper()
	effects := l.Phone.Effects()
	ok := len(effects) == 1 && effects[0].Kind == kind
	for pair := range slices.Chunk(pairs, 2) {
		ok = ok && effects[0].Fields[pair[0]] == pair[1]
	}
	if !ok {
		l.t.Errorf("the effects are %v, want one: %s %q", effects, kind, pairs)
	}
}

// didNothing checks that the last run had no effect.
func (l lab) didNothing() {
	l.t.Helper()
	if effects := l.Phone.Effects(); len(effects) > 0 {
		l.t.Errorf("the effects are %v, want none", effects)
	}
}

// shows checks that the phone's screen has that text.
func (l lab) shows(text string) {
	l.t.Helper()
	if texts := l.Phone.Texts(); !slices.Contains(texts, text) {
		l.t.Errorf("the screen shows %q, want %q", texts, text)
	}
}

// data decodes a result.
func data[T any](t *testing.T, req core.Request) (value T) {
	t.Helper()
	if err := req.Result.Decode(&value); err != nil {
		t.Fatal(err)
	}
	return value
}

// wantColumn checks one key of every row of a result.
func wantColumn(t *testing.T, req core.Request, key string, want ...string) {
	t.Helper()
	got := kit.Map(data[[]map[string]any](t, req), func(row map[string]any) string { text, _ := row[key].(string); return text })
	if !slices.Equal(got, want) {
		t.Errorf("%s gave %s %q, want %q", req.Capability, key, got, want)
	}
}

// inside changes an app's data.
func (l lab) inside(pkg string, do func(*sim.Context)) {
	l.t.Helper()
	l.check(l.Phone.Inside(pkg, do))
}

func (l lab) check(err error) {
	l.t.Helper()
	if err != nil {
		l.t.Fatal(err)
	}
}
