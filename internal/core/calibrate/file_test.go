package calibrate

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tapgate/tapgate/adb/screen"
)

var (
	pixel  = Profile{"Pixel 8", screen.Size{Width: 1080, Height: 2400}, 420, 0, "com.example.shop", "2.10"}
	galaxy = Profile{"SM-G960F", screen.Size{Width: 2960, Height: 1440}, 560, 1, "com.example.shop", "2.1 (210)"}

	sample = Points{
		{Name: "map_corner", At: screen.Point{X: 40, Y: 300}, Over: screen.Selector{Class: "View", ResourceID: "map"}, Profile: pixel},
		{Name: "shop.pay", At: screen.Point{X: 985, Y: 2250}, Selector: screen.Selector{ResourceID: "pay"}, Over: screen.Selector{Class: "Button", ResourceID: "pay"}, Profile: pixel},
		{Name: "größe", At: screen.Point{X: 2700, Y: 1300}, Selector: screen.Selector{Text: "Größe wählen"}, Profile: galaxy},
	}
)

func fixture(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// The fixtures are frozen: people's stores and shared files hold these forms.
func TestStoredPointsStillRead(t *testing.T) {
	var got Points
	if err := json.Unmarshal([]byte(fixture(t, "stored_v1.json")), &got); err != nil || !reflect.DeepEqual(got, sample) {
		t.Errorf("read %+v, %v", got, err)
	}
}

func TestWriteMatchesTheFixture(t *testing.T) {
	var got bytes.Buffer
	if err := Write(&got, File{Points: sample}); err != nil || got.String() != fixture(t, "points.yaml") {
		t.Errorf("wrote\n%s%v", &got, err)
	}
}

func TestReadAsPeopleSaveIt(t *testing.T) {
	clean := fixture(t, "points.yaml")
	for name, file := range map[string]string{
		"as written":       clean,
		"CRLF and BOM":     "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"other spelling":   strings.NewReplacer("app_version", "App-Version", "at:", "AT:", "1080x2400", "1080 × 2400", "40,300", "40, 300").Replace(clean),
		"no-break spaces":  strings.NewReplacer("Pixel 8", "Pixel\u00a08", "2.1 (", "2.1\u00a0(").Replace(clean),
		"unquoted version": strings.Replace(clean, `"2.10"`, "2.10", 1),
		"two documents":    "---\n# mine\n" + strings.Replace(clean, "  - model: SM", "---\nprofiles:\n  - model: SM", 1) + "---\n",
	} {
		if got, err := Read(strings.NewReader(file)); err != nil || !reflect.DeepEqual(got, File{Points: sample}) {
			t.Errorf("%s: read %+v, %v", name, got, err)
		}
	}
}

func TestReadRefusesTheWholeFile(t *testing.T) {
	clean := fixture(t, "points.yaml")
	with := func(old, edited string) string { return strings.Replace(clean, old, edited, 1) }
	var many strings.Builder
	for i := range MaxPoints {
		fmt.Fprintf(&many, "      p%d: {at: '1,1'}\n", i)
	}
	for want, file := range map[string]string{
		"it is empty":                            "# nothing\n",
		"not valid YAML":                         with("  - model", "\t- model"),
		`line 1: the file has no key "adb"`:      "adb: {}",
		"line 2: a profile lacks density":        with("    density: 420\n", ""),
		`line 3: size is "large"`:                with("1080x2400", "large"),
		`line 19: rotation is "1"`:               with("rotation: 90", "rotation: 1"),
		`line 10: "-40,300" is not a point`:      with("40,300", "-40,300"),
		"line 12: shop.pay is at 1080,2250, off": with("985,", "1080,"),
		`line 14: a point has no key "selecter"`: with("selector: id=pay", "selecter: id=pay"),
		"line 14: selector":                      with("selector: id=pay", "selector: colour=red"),
		`line 9: "map corner" cannot name`:       with("map_corner", "map corner"),
		"line 12: Map_Corner is given twice":     with("shop.pay", "Map_Corner"),
		"holds invisible characters":             with("Pixel 8", `"Pixel\e[2J"`),
		"aliases are not supported":              strings.NewReplacer("420", "&d 420", "560", "*d").Replace(clean),
		"larger than 2 MiB":                      clean + strings.Repeat("#", MaxFileBytes),
		"harmless must be a list":                clean + "harmless: Filters\n",
		"needs a label or an id":                 clean + "harmless: [{app: com.example.shop, input: tap}]\n",
		`the control's app is "*"`:               clean + "harmless: [{app: '*', input: tap, label: Filters}]\n",
		`the control's input is "launch"`:        clean + "harmless: [{app: com.example.shop, input: launch, label: Filters}]\n",
		"max depth":                              "profiles: " + strings.Repeat("[", 20_000),
		"5000 are kept at most":                  clean + many.String(),
	} {
		if got, err := Read(strings.NewReader(file)); got.Points != nil || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("read %d points with the error %v, want none and %q", len(got.Points), err, want)
		}
	}
}

func TestWhatIsWrittenReadsBack(t *testing.T) {
	awkward := rapid.OneOf(rapid.SampledFrom([]string{"null", "no", "1.10", "007", "0x1F", "-"}), rapid.StringMatching(`[\w-]{1,8}`))
	rapid.Check(t, func(t *rapid.T) {
		p := Point{Name: awkward.Draw(t, "name"), Profile: pixel, At: screen.Point{X: rapid.IntRange(0, 1079).Draw(t, "x"), Y: rapid.IntRange(0, 2399).Draw(t, "y")}}
		p.Profile.Model, p.Profile.AppVersion = awkward.Draw(t, "model"), rapid.StringMatching(`[ -~]{0,8}`).Draw(t, "version")
		p.Selector.Text = rapid.String().Draw(t, "text")
		var file bytes.Buffer
		want := File{Points{p}, Harmless{{App: pixel.App, Input: "tap", ID: awkward.Draw(t, "id"), Label: rapid.StringN(0, 40, -1).Draw(t, "label")}}}
		if err := Write(&file, want); err != nil {
			t.Fatal(err)
		}
		if got, err := Read(bytes.NewReader(file.Bytes())); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%s read back as %+v, %v", &file, got, err)
		}
	})
}
