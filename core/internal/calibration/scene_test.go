package calibration

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core/internal/secrets"
	"github.com/tapgate/tapgate/core/internal/storetest"
	"github.com/tapgate/tapgate/internal/core/calibrate"
	"github.com/tapgate/tapgate/internal/core/transfer"
)

func TestTheScreenBehindAPointLosesItsWordsWithTheJournal(t *testing.T) {
	const day = 24 * time.Hour
	tree, err := screen.Parse([]byte(`<hierarchy rotation="0"><node package="a.b" bounds="[0,0][400,800]">
		<node package="a.b" text="Dinner at eight?" bounds="[0,0][400,100]"/>
		<node package="a.b" text="Your bank code is 482913" bounds="[0,100][400,200]"/>
		<node package="a.b" class="android.widget.EditText" text="hunter2" bounds="[0,700][300,800]"/>
		<node package="a.b" text="Send" clickable="true" enabled="true" bounds="[300,700][400,800]"/>
	</node></hierarchy>`))
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	must(err)
	s := storetest.Open(t)
	vault, err := secrets.Open(t.Context(), t.TempDir(), "seed", s)
	must(err)
	b, at := New(Options{Records: s, Vault: vault}), screen.Point{X: 350, Y: 750}
	for _, tt := range []struct {
		age, maxAge time.Duration
		keepsWords  bool
	}{{29 * day, 30 * day, true}, {31 * day, 30 * day, false}, {179 * day, 0, true}} {
		must(b.scenes.Set(t.Context(), "send", calibrate.Scene{At: at, Tree: tree}, time.Now().Add(sceneLife-tt.age))) // as the last release kept it
		must(b.Prune(t.Context(), tt.maxAge))
		scene, _, err := b.scenes.Get(t.Context(), "send")
		must(err)
		kept, _ := json.Marshal(scene)
		if text := string(kept); strings.Contains(text, "Dinner") != tt.keepsWords || strings.Contains(text, "482913") || strings.Contains(text, "hunter2") {
			t.Errorf("after %v of %v, the store holds %s", tt.age, tt.maxAge, text)
		}
		if match, err := transfer.Point(scene.Tree, tree, scene.At); err != nil || match.Node.Text != "Send" {
			t.Errorf("after %v of %v, the point leads to %+v (%v)", tt.age, tt.maxAge, match, err)
		}
	}
}
