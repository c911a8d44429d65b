package screen_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf16"

	xunicode "golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/tapgate/tapgate/adb/screen"
)

const smallDump = `<?xml version='1.0' encoding='UTF-8' standalone='yes' ?>
<hierarchy rotation="1">
<node index="2" text="é" class="android.widget.Button" clickable="true" bounds="[1,2][30,40]" />
</hierarchy>`

func TestParseReadsEveryFormAlike(t *testing.T) {
	wide, _ := xunicode.UTF16(xunicode.LittleEndian, xunicode.UseBOM).NewEncoder().String(smallDump)
	want := parse(t, smallDump)
	if n := want.Roots[0]; want.Rotation != 1 || n.Text != "é" || n.Index != 2 || !n.Clickable || n.Bounds != (screen.Rect{Left: 1, Top: 2, Right: 30, Bottom: 40}) {
		t.Fatalf("got %+v", n)
	}
	for name, dump := range map[string]string{
		"noise":         "WARNING: linker <x>\n" + smallDump + "UI hierchary dumped to: /dev/tty\n",
		"CRLF":          strings.ReplaceAll(smallDump, "\n", "\r\n"),
		"BOM":           "\ufeff" + smallDump,
		"UTF-16":        wide,
		"single quotes": strings.ReplaceAll(smallDump, `"`, "'"),
		"Appium": `<hierarchy index="0" class="hierarchy" rotation="1" width="1" height="1">
			<android.widget.Button index="2" text="é" clickable="true" displayed="true" bounds="[1,2][30,40]"/></hierarchy>`,
	} {
		if got := parse(t, dump).XML(); !bytes.Equal(got, want.XML()) {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestParseWindows(t *testing.T) {
	window := func(layer int, bounds, app string) string {
		return fmt.Sprintf(`<window layer="%d" bounds="%s"><hierarchy rotation="0">%s</hierarchy></window>`,
			layer, bounds, view("View", "[0,0][1080,2400]", `clickable="true" package="`+app+`"`))
	}
	tree := parse(t, `<displays><display id="0">`+window(1, "[0,1500][1080,2400]", "keyboard")+window(0, "[0,0][1080,2400]", "app")+
		`</display><display id="2">`+window(9, "[0,0][1080,2400]", "cover")+`</display></displays>`)
	for _, tree := range []*screen.Tree{tree, parse(t, string(tree.XML()))} {
		high, low := tree.Hit(screen.Point{X: 5, Y: 100}), tree.Hit(screen.Point{X: 5, Y: 2000})
		if len(tree.Roots) != 2 || tree.Package() != "app" || high.Package != "app" || low.Package != "keyboard" {
			t.Errorf("got %s", tree.XML())
		}
	}
}

func TestAChildWindowDoesNotClipItsParent(t *testing.T) {
	views := `<hierarchy rotation="0">` + view("View", "[0,0][1080,2400]", `clickable="true"`) + `</hierarchy>`
	tree := parse(t, `<displays><display id="0"><window layer="0" bounds="[0,0][1080,2400]">`+
		`<window layer="1" bounds="[100,100][300,300]">`+views+`</window>`+views+`</window></display></displays>`)
	if len(tree.Roots) != 2 || tree.Roots[0].Bounds.Bottom != 300 || tree.Roots[1].Bounds.Bottom != 2400 {
		t.Errorf("got %s", tree.XML())
	}
}

func TestParseMendsCharacters(t *testing.T) {
	for written, want := range map[string]string{
		"&#55357;&#56835;": "😃", "&#xD83D;&#xDE03;!": "😃!", "&#128512;": "😀", "a&#10;b": "a\nb", "&amp;#0;": "&#0;",
		"a&#0;b": "a\ufffdb", "&#55357;&#60;": "\ufffd<", "&#99999999;": "\ufffd", "\xff": "\ufffd",
	} {
		if got := page(t, text(written, "")).Node(1).Text; got != want {
			t.Errorf("%q: got %q, want %q", written, got, want)
		}
	}
}

func TestParseRefusals(t *testing.T) {
	for name, tt := range map[string]struct {
		dump string
		want error
	}{
		"nothing":    {" \r\n", screen.ErrEmpty},
		"no views":   {`<hierarchy rotation="0"/>`, screen.ErrEmpty},
		"a message":  {"ERROR: could not get idle state.\x1b[2J", screen.ErrNotXML},
		"other XML":  {`<?xml version="1.0"?><html></html>`, screen.ErrNotXML},
		"bad bounds": {`<hierarchy><node bounds="[1,2]"/></hierarchy>`, screen.ErrNotXML},
		"entities":   {`<!DOCTYPE a [<!ENTITY e "x">]><hierarchy><node text="&e;"/></hierarchy>`, screen.ErrNotXML},
		"too deep":   {"<hierarchy>" + strings.Repeat("<node>", 300), screen.ErrTooLarge},
		"too many":   {"<hierarchy>" + strings.Repeat("<node/>", 20_001), screen.ErrTooLarge},
		"too long":   {strings.Repeat(" ", screen.MaxDumpBytes+1), screen.ErrTooLarge},
	} {
		if _, err := screen.Parse([]byte(tt.dump)); !errors.Is(err, tt.want) || strings.Contains(err.Error(), "\x1b") {
			t.Errorf("%s: got %q, want %v", name, err, tt.want)
		}
	}
	for end := len("<?xml"); end < len(smallDump); end++ {
		if _, err := screen.Parse([]byte(smallDump[:end])); !errors.Is(err, screen.ErrTruncated) {
			t.Errorf("cut at %d: got %v, want %v", end, err, screen.ErrTruncated)
		}
	}
}

func TestAnyTextSurvivesADump(t *testing.T) {
	allowed := rapid.Rune().Filter(func(r rune) bool { return r == '\n' || !unicode.IsControl(r) && r != 0xfffe && r != 0xffff })
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.StringOf(allowed).Draw(t, "text")
		var written strings.Builder
		for _, unit := range utf16.Encode([]rune(want)) {
			fmt.Fprintf(&written, "&#%d;", unit)
		}
		data, _ := json.Marshal(page(t, text(written.String(), "")))
		var back *screen.Tree
		if err := json.Unmarshal(data, &back); err != nil || back.Node(1).Text != want {
			t.Fatalf("got %s, %v", back.XML(), err)
		}
	})
}

func TestScreensParseWhole(t *testing.T) {
	eachScreen(t, func(name, dump string, tree *screen.Tree) {
		if got, want := len(slices.Collect(tree.All())), strings.Count(dump, "<node "); got != want {
			t.Errorf("%s: %d nodes, want %d", name, got, want)
		}
		if again := parse(t, string(tree.XML())); again.Describe() != tree.Describe() {
			t.Errorf("%s changes when written and read again", name)
		}
	})
}

func TestPasswordsStayHidden(t *testing.T) {
	tree := page(t, view("EditText", "[0,0][500,100]", `password="true" text="hunter2" hint="Password"`))
	shown := fmt.Sprint(tree.Describe(), tree.Texts(), screen.Diff(nil, tree, 0), tree.SelectorFor(tree.Node(1)), string(tree.Redacted().XML()))
	if strings.Contains(shown, "hunter2") || len(tree.FindAll(screen.Selector{Text: "hunter"})) > 0 {
		t.Errorf("the password shows in %s", shown)
	}
	if tree.Node(1).Text != "hunter2" || tree.Redacted().Node(1).Parent == tree.Roots[0] {
		t.Error("Redacted shares nodes with the original")
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(smallDump))
	f.Add([]byte(`<displays><display><window layer="1" bounds="[0,0][9,9]"><hierarchy>` + list("A", "&#55357;") + `</hierarchy></window></display></displays>`))
	f.Fuzz(func(t *testing.T, dump []byte) {
		tree, err := screen.Parse(dump)
		if err != nil {
			return
		}
		again := parse(t, string(tree.XML()))
		if changes := screen.Diff(tree, again, 0); len(changes) > 0 {
			t.Errorf("written and read again, it differs: %v", changes)
		}
		for _, e := range tree.Elements() {
			tree.Aim(e.Node)
			if n, err := tree.Find(tree.SelectorFor(e.Node)); n != e.Node {
				t.Errorf("element %d is not found by its selector: %v", e.Number, err)
			}
			if n, err := again.Refind(e.Node, 0); err == nil && n.Order != e.Node.Order {
				t.Errorf("element %d is refound as node %d", e.Number, n.Order)
			}
		}
	})
}

func BenchmarkParse5000Nodes(b *testing.B) {
	dump := page(b, list(slices.Repeat([]string{"Alice"}, 5000/3)...)).XML()
	b.SetBytes(int64(len(dump)))
	for b.Loop() {
		parse(b, string(dump))
	}
}
