package flow_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/internal/base/flow"
	"github.com/tapgate/tapgate/internal/testkit/testenv"
)

// Each node's class is its name in the tests.
const shop = `<hierarchy><node class="root" bounds="[0,0][1000,2000]">
<node class="title" text="Basket (2)" bounds="[0,0][1000,100]"/>
<node class="pears" resource-id="a.b:id/row" content-desc="Pears" bounds="[0,400][1000,500]">
  <node class="pearsName" text="Pears" bounds="[0,400][500,500]"/>
  <node class="pearsAdd" text="Add" resource-id="a.b:id/add" clickable="true" enabled="false" bounds="[900,400][1000,500]"/></node>
<node class="figs" resource-id="a.b:id/row" bounds="[0,200][1000,300]">
  <node class="figsName" text="Dried&#10;figs" bounds="[0,200][500,300]"/>
  <node class="figsAdd" text="Add" resource-id="a.b:id/add" checked="true" enabled="true" bounds="[800,200][1000,300]"/></node>
<node class="quote" text="Today's pick" bounds="[0,1000][1000,1100]"/>
<node class="search" hint="Search" bounds="[0,600][1000,700]"/>
<node class="pin" text="1234" password="true" bounds="[0,800][1000,900]"/>
<node class="away" text="Away" bounds="[0,2100][1000,2200]"/>
</node></hierarchy>`

func classes(nodes []*screen.Node) string {
	var names []string
	for _, n := range nodes {
		names = append(names, n.Class)
	}
	return strings.Join(names, " ")
}

func TestSelectorsMeanWhatTheyDoInMaestro(t *testing.T) {
	tree, err := screen.Parse([]byte(shop))
	if err != nil {
		t.Fatal(err)
	}
	on := flow.Screen{Tree: tree}
	selector := func(text string) *flow.Selector {
		return load(t, header+"- tapOn: "+text, "ANY", ".*", "COUNT", "(2)").Steps[0].Target
	}
	for text, want := range map[string]string{
		"Basket": "", "bas.*": "title", "Basket (2)": "title", "Basket|Basket.*": "title", "Basket (": "",
		"Today’s pick": "quote", "Todays pick": "",
		"${ANY}": "", "B.* ${COUNT}": "title",
		"Pears": "pearsName", "Dried figs": "figsName", "Search": "search", "1234": "", "Away": "",
		"Add": "pearsAdd figsAdd", "{text: Add, index: 0}": "figsAdd", "{text: Add, index: -1}": "pearsAdd", "{text: Add, index: 2}": "",
		"{id: add, enabled: false}": "pearsAdd", "{id: 'a.b:id/add', checked: true}": "figsAdd", "{id: ad}": "",
		"{text: Add, below: Dried figs}": "pearsAdd", "{text: Add, above: Pears}": "figsAdd", "{text: Add, below: Absent}": "",
		"{text: Add, rightOf: {checked: true}}": "pearsAdd", "{text: Add, leftOf: {id: add, enabled: false}}": "figsAdd",
		"{containsChild: Dried figs}": "figs", "{id: row, containsDescendants: [Add, Pears]}": "pears",
		"{text: Add, childOf: {containsChild: Dried figs}}": "figsAdd",
		"{traits: square}": "pearsAdd", "{width: 198, height: 100, tolerance: 2}": "figsAdd",
	} {
		if got := classes(on.FindAll(selector(text))); got != want {
			t.Errorf("%s finds %q, want %q", text, got, want)
		}
	}
	for text, want := range map[string]string{"Basket": "title", "Serch": "search", "{id: ad}": "pearsAdd figsAdd", "Checkout": "", "Dried figs from the south of Spain, by the kilo": "figsName", "A long line which is like nothing here": ""} {
		if got := classes(on.Nearest(selector(text))); got != want {
			t.Errorf("nearest to %s are %q, want %q", text, got, want)
		}
	}
}

func TestSuggestionsFindTheirElementOnRealScreens(t *testing.T) {
	files, _ := filepath.Glob(filepath.Join(testenv.Corpus(t, "screens"), "*", "*.xml"))
	var controls, counted, unnamed int
	for _, file := range files {
		data, _ := os.ReadFile(file)
		tree, err := screen.Parse(data)
		if err != nil {
			continue
		}
		before := controls
		for n := range tree.All() {
			if !n.Tappable() || n.Visible().Empty() || n.Label() == "" || controls == before+12 {
				continue
			}
			controls++
			s := flow.SelectorFor(tree, n)
			if s == nil {
				unnamed++
				continue
			}
			if s.Index != nil {
				counted++
			}
			text, _ := (&flow.Flow{App: "a.b", Steps: []flow.Step{{Command: flow.TapOn, Target: s}}}).Marshal()
			if found := (flow.Screen{Tree: tree}).Find(load(t, string(text)).Steps[0].Target); found == nil || found.Control() != n {
				t.Errorf("%s: %s does not find %s", file, text, n.Label())
			}
		}
	}
	t.Logf("of %d labelled controls, %d are counted and %d need a point", controls, counted, unnamed)
	if controls == 0 || counted+unnamed > controls/10 {
		t.Error("more than a tenth are named by their position")
	}
}

func TestASwitchIsNamedByItsDescription(t *testing.T) {
	data, _ := os.ReadFile(testenv.Corpus(t, "screens", "clock", "alarm-list.xml"))
	tree, err := screen.Parse(data)
	if err != nil {
		t.Fatal(err)
	}
	n, _ := tree.Find(screen.Selector{ResourceID: "onoff", Nth: 4})
	if got := flow.SelectorFor(tree, n).String(); got != `"5:30 PM alarm"` {
		t.Errorf("the switch is named %s", got)
	}
}
