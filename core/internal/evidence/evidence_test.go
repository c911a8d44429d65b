package evidence_test

import (
	"context"
	"errors"
	"log/slog"
	"testing"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/internal/appstrings"
	"github.com/tapgate/tapgate/core/internal/evidence"
	"github.com/tapgate/tapgate/core/internal/risk"
	"github.com/tapgate/tapgate/internal/core/calibrate"
	"github.com/tapgate/tapgate/internal/core/config"
)

// taught is what an operator has called harmless, in a store that may be away.
type taught struct {
	controls calibrate.Harmless
	err      error
}

func (*taught) Points(context.Context) (calibrate.Points, error)       { return nil, nil }
func (t *taught) Harmless(context.Context) (calibrate.Harmless, error) { return t.controls, t.err }

func TestEvidenceThatCannotBeHadCostsAQuestion(t *testing.T) {
	tree, err := screen.Parse([]byte(`<hierarchy><node package="com.shop" bounds="[0,0][1080,2400]">
		<node package="com.shop" class="android.widget.Button" text="Zorble" resource-id="com.shop:id/z" clickable="true" enabled="true" bounds="[0,900][500,1100]"/>
	</node></hierarchy>`))
	if err != nil {
		t.Fatal(err)
	}
	var plugins []core.Info
	word, cfg := &taught{}, config.Default()
	sources := &evidence.Sources{
		Config: func() *config.Config { return cfg }, Strings: appstrings.New(slog.New(slog.DiscardHandler)), Calibration: word,
		CompiledIn: func() []core.Info { return plugins }, Running: func() []core.Info { return nil },
	}
	want := func(name string, wanted core.Risk) risk.Verdict {
		t.Helper()
		var calledHarmless bool
		state := adb.State{App: "com.shop", Awake: true, Size: screen.Size{Width: 1080, Height: 2400}}
		verdict := sources.Judge(t.Context(), "phone", nil, &calledHarmless).Input(adb.Input{Kind: adb.Tap, At: screen.Point{X: 100, Y: 1000}}, state, tree)
		if verdict.Risk != wanted || calledHarmless != (wanted == core.Act) {
			t.Fatalf("%s: got %+v, called harmless %v", name, verdict, calledHarmless)
		}
		return verdict
	}
	word.controls = calibrate.Harmless{want("not recognised", core.Commit).Teachable}
	want("on the operator's word", core.Act)
	word.err = errors.New("the store is away")
	want("with the store away", core.Commit)

	word.err = nil
	plugins = []core.Info{{Name: "shop", TargetApps: []string{"com.shop"}, Locators: []core.Locator{{Name: "buy", Commits: true, Selectors: []screen.Selector{{Text: "Zorble"}}}}}}
	sources.PluginsChanged()
	want("declared by a plugin that is switched off", core.Commit)
}
