package screen_test

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
	"pgregory.net/rapid"

	"github.com/tapgate/tapgate/adb/screen"
)

func TestSelectorsAsPeopleTypeThem(t *testing.T) {
	for typed, want := range map[string]string{
		`Send`:                                 `text=Send`,
		"\ufeff Send SMS \r\n":                 `text="Send SMS"`,
		`Don't allow class=Button`:             `text="Don't allow" class=Button`,
		`"a=b"`:                                `text="a=b"`,
		`text='C:\dir' Clickable = TRUE`:       `text="C:\\dir" clickable=true`,
		`resourceId=a:id/b className=Button`:   `id=a:id/b class=Button`,
		`content-desc=Cart (2) textExact=x`:    `exact=x desc="Cart (2)"`,
		`id=delete near=( Alice Smith ) nth=2`: `id=delete near=(text="Alice Smith") nth=2`,
		`within=(has=(id=a)) index=0`:          `index=0 within=(has=(id=a))`,
	} {
		if got, err := screen.ParseSelector(typed); err != nil || got.String() != want {
			t.Errorf("%q: got %s, %v, want %s", typed, got, err, want)
		}
	}
	for typed, cause := range map[string]string{
		" ": "empty", "txt=a": `"txt" is not a key`, "id=a id=b": "twice", "id=": "missing", "id= text=a": "missing",
		`text="a`: "closing quote", `text="a" b`: "key=value", "has=a": "brackets", "has=(a": "closing bracket", "has=()": "empty",
		"nth=0": "from 1", "checked=maybe": "true or false",
		strings.Repeat("has=(", 9): "nested", strings.Repeat("a", 1<<15): "limit",
	} {
		if _, err := screen.ParseSelector(typed); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%.30q: got %v, want an error about %q", typed, err, cause)
		}
	}
}

func TestAnySelectorSurvivesYAML(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		words := rapid.OneOf(rapid.StringN(1, 20, -1), rapid.StringMatching(`[a ="'()\\:#]{1,8}`))
		want := screen.Selector{
			Text: words.Draw(t, "text"), Checked: rapid.Ptr(rapid.Bool(), true).Draw(t, "checked"),
			Near: &screen.Selector{ResourceID: words.Draw(t, "id")}, Nth: rapid.IntRange(0, 3).Draw(t, "nth"),
		}
		data, _ := yaml.Marshal(want)
		var got screen.Selector
		if err := yaml.Unmarshal(data, &got); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%s came back as %s, %v", data, got, err)
		}
	})
}

func TestSelectorAsGoSource(t *testing.T) {
	s := screen.Selector{Text: `a"b`, Clickable: new(true), Near: &screen.Selector{ResourceID: "row"}, Nth: 2}
	const want = `screen.Selector{Text: "a\"b", Clickable: new(true), Near: &screen.Selector{ResourceID: "row"}, Nth: 2}`
	if got := fmt.Sprintf("%#v", s); got != want {
		t.Errorf("got %s", got)
	}
}

func TestFind(t *testing.T) {
	tree := page(t, list("Al", "Alice", "Bob"),
		view("FrameLayout", "[0,2000][500,2200]", `clickable="true" content-desc="Send"`, text("Send", "[0,2000][400,2100]")),
		text("Send feedback", "[500,2000][1080,2200]"),
		view("FrameLayout", "[0,2200][500,2400]", `clickable="true"`,
			view("ImageView", "[0,2200][500,2300]", `content-desc="Home"`), text("Home", "[0,2300][500,2400]")),
		text("SIGN\u00a0IN", "[500,2200][1080,2300]"), text("Gone", "[0,2500][1080,2400]"))
	for selector, want := range map[string]string{
		"Al":                           "[0,200][800,400]",
		"lic":                          "[0,400][800,600]",
		"Send":                         "[0,2000][500,2200]",
		"Home":                         "[0,2200][500,2300]",
		"sign in":                      "[500,2200][1080,2300]",
		"Bob clickable=true":           "[0,600][1080,800]",
		"has=(Bob)":                    "[0,600][1080,800]",
		"id=delete near=(Bob)":         "[900,600][1080,800]",
		"Delete within=(has=(Alice))":  "[900,400][1080,600]",
		"id=app:id/delete nth=3":       "[900,600][1080,800]",
		"class=ListView scrollable=1":  "[0,200][1080,2000]",
		"Gone":                         "not on the screen",
		"exact=Ali":                    "not on the screen",
		"id=delete nth=4":              "not on the screen",
		"text=Bob id=delete":           "not on the screen",
		"text=Alice near=(text=Bob)":   "not on the screen",
		"id=delete near=(text=Nobody)": "not on the screen",
		"Delete":                       `matches 3 elements; add a key, or choose one with nth; nth=1 is ImageButton "Delete" id=delete @990,300;`,
	} {
		s, err := screen.ParseSelector(selector)
		if err != nil {
			t.Fatal(err)
		}
		n, err := tree.Find(s)
		if err == nil && n.Bounds.String() != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %+v, %v, want %s", selector, n, err, want)
		}
	}
	if _, err := tree.Find(screen.Selector{}); !errors.Is(err, screen.ErrNotFound) {
		t.Errorf("the zero selector: got %v", err)
	}
}

func TestSelectorForPrefersWhatLasts(t *testing.T) {
	const at = "[0,0][500,100]"
	for node, want := range map[string]string{
		view("Button", at, `resource-id="a:id/send" text="Send"`):                       `id=send`,
		view("Button", at, `resource-id="a:id/0_resource_name_obfuscated" text="Open"`): `exact=Open`,
		view("Button", at, `resource-id="a:id/b3x" content-desc="Inbox, 12 unread"`):    `text=Inbox`,
		view("EditText", at, `text="half a draft"`):                                     `editable=true`,
		view("Button", at, `text="10:41"`):                                              `class=Button`,
		view("View", at, `clickable="true"`, text("10:41", at), text("Wi-Fi", at)):      `exact=Wi-Fi clickable=true`,
	} {
		if tree := page(t, node); tree.SelectorFor(tree.Node(1)).String() != want {
			t.Errorf("%s: got %s, want %s", node, tree.SelectorFor(tree.Node(1)), want)
		}
	}
	if tree := page(t, list("Room 1", "Room 2")); tree.SelectorFor(tree.Node(3)).String() != `exact="Room 1"` {
		t.Errorf("got %s for a label that only its number sets apart", tree.SelectorFor(tree.Node(3)))
	}
	before, after := page(t, list("Alice", "Bob")), page(t, list("Carol", "Bob", "Alice"))
	s := before.SelectorFor(before.Hit(screen.Point{X: 1000, Y: 300}))
	if n, err := after.Find(s); err != nil || n.Row().Label() != "Alice" {
		t.Errorf("%s does not follow Alice's row: %+v, %v", s, n, err)
	}
}

func TestEveryElementHasASelector(t *testing.T) {
	total, counted := 0, 0
	eachScreen(t, func(name, _ string, tree *screen.Tree) {
		for _, e := range tree.Elements() {
			s, err := screen.ParseSelector(tree.SelectorFor(e.Node).String())
			if n, findErr := tree.Find(s); n != e.Node {
				t.Errorf("%s: %s does not find element %d: %v", name, s, e.Number, errors.Join(err, findErr))
			}
			if total++; s.Nth > 0 {
				counted++
			}
		}
	})
	t.Logf("%d elements, %d need nth", total, counted)
}
