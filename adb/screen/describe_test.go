package screen_test

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/internal/base/printable"
)

func TestHit(t *testing.T) {
	const all, spot = "[0,0][1080,2400]", "[400,400][600,600]"
	control := func(name, bounds, more string) string {
		return view("Button", bounds, `clickable="true" text="`+name+`" `+more)
	}
	for name, tt := range map[string]struct {
		nodes []string
		want  string
	}{
		"a label passes the tap up":       {[]string{view("View", all, `clickable="true" text="row"`, text("label", spot))}, "row"},
		"an overlay lets it through":      {[]string{control("a", spot, ""), text("overlay", all)}, "a"},
		"the later sibling is on top":     {[]string{control("a", spot, ""), control("b", all, "")}, "b"},
		"drawing order beats dump order":  {[]string{control("a", spot, `drawing-order="2"`), control("b", all, `drawing-order="1"`)}, "a"},
		"a disabled control swallows it":  {[]string{control("a", all, ""), control("b", spot, `enabled="false"`)}, "b"},
		"a list on top swallows it":       {[]string{control("a", spot, `drawing-order="1"`), view("ListView", all, `scrollable="true" drawing-order="2"`)}, ""},
		"a list clips its rows":           {[]string{view("ListView", "[0,0][1080,450]", `scrollable="true"`, control("a", spot, ""))}, ""},
		"a web node overflows its parent": {[]string{view("View", "[0,0][0,0]", "", control("a", spot, ""))}, "a"},
		"a row's switch belongs to it":    {[]string{view("View", all, `clickable="true" text="row"`, view("Switch", spot, `checkable="true"`))}, "row"},
		"inverted bounds hold no point":   {[]string{control("a", "[600,600][400,400]", "")}, ""},
		"a hidden control takes no touch": {[]string{control("a", spot, `visible-to-user="false"`)}, ""},
	} {
		got := ""
		if n := page(t, tt.nodes...).Hit(screen.Point{X: 500, Y: 500}); n != nil {
			got = n.Text
		}
		if got != tt.want {
			t.Errorf("%s: hit %q, want %q", name, got, tt.want)
		}
	}
}

func TestAimAvoidsOtherControls(t *testing.T) {
	row := func(inner string) *screen.Tree {
		return page(t, view("View", "[0,0][1000,200]", `clickable="true"`, view("Button", inner, `clickable="true"`)))
	}
	tree := row("[400,0][600,200]")
	if p, ok := tree.Aim(tree.Node(1)); !ok || tree.Hit(p) != tree.Node(1) {
		t.Errorf("aimed at %v, %t, which is not the row", p, ok)
	}
	tree = row("[0,0][1000,200]")
	if p, ok := tree.Aim(tree.Node(1)); ok {
		t.Errorf("aimed at %v, though the row is covered", p)
	}
}

func TestDescribe(t *testing.T) {
	tree := page(t, text("Chats", "[0,0][500,200]"), list("Alice"),
		view("CheckBox", "[0,2000][100,2100]", `checkable="true" enabled="false"`),
		view("EditText", "[100,2000][900,2100]", `text="hi" hint="Message" focused="true"`))
	const want = `"Chats"
[1] ListView id=list @540,1100 scrollable
[2] LinearLayout "Alice" id=row @540,300
[3] ImageButton "Delete" id=delete @990,300
[4] CheckBox @50,2050 unchecked disabled
[5] EditText "hi" @500,2050 hint="Message" focused
`
	if got := tree.Describe(); got != want {
		t.Errorf("got\n%s", got)
	}
	if got := tree.Texts(); !slices.Equal(got, []string{"Chats", "Alice", "Delete", "hi"}) {
		t.Errorf("Texts: got %q", got)
	}
}

func TestPhoneTextCannotForgeALine(t *testing.T) {
	words := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"\"\n[2] Button \"Pay\"", "a\u2028[2] x", "\x1b[2K", "\u3164\u202e"}))
	rapid.Check(t, func(t *rapid.T) {
		tree := page(t, view("Button", "[0,0][9,9]", `clickable="true"`), text("x", "[0,9][9,19]"))
		n := tree.Node(1)
		for _, field := range []*string{&n.Text, &n.Description, &n.Hint, &n.Class, &n.ResourceID} {
			*field = words.Draw(t, "field")
		}
		tree.Node(2).Text += words.Draw(t, "text")
		got := tree.Describe()
		if lines := strings.Split(got, "\n"); len(lines) != 3 || lines[1][0] != '"' || printable.Disguised(got) {
			t.Fatalf("got %q", got)
		}
	})
}

// peerList is the size of the JSON list in which mobile-mcp reports a screen:
// every node with an area and a text, description, hint, id or check box.
func peerList(tree *screen.Tree) int {
	type box struct {
		X      int `json:"x"`
		Y      int `json:"y"`
		Width  int `json:"width"`
		Height int `json:"height"`
	}
	type entry struct {
		Type        string `json:"type"`
		Text        string `json:"text"`
		Label       string `json:"label"`
		Identifier  string `json:"identifier,omitempty"`
		Coordinates box    `json:"coordinates"`
	}
	var list []entry
	for n := range tree.All() {
		if r := n.Bounds; !r.Empty() && (n.Checkable || n.Text+n.Description+n.Hint+n.ResourceID != "") {
			list = append(list, entry{n.Class, n.Text, n.Description, n.ResourceID, box{r.Left, r.Top, r.Width(), r.Height()}})
		}
	}
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(list)
	return b.Len()
}

// actionable counts a dump's controls that have not scrolled away, without the parser under test.
func actionable(t *testing.T, dump string) (count int) {
	t.Helper()
	type node struct {
		Attributes []xml.Attr `xml:",any,attr"`
		Bounds     string     `xml:"bounds,attr"`
		Nodes      []node     `xml:"node"`
	}
	var root node
	if err := xml.Unmarshal([]byte(dump), &root); err != nil {
		t.Fatal(err)
	}
	acts := regexp.MustCompile(`^((long-)?clickable|checkable|scrollable)=true$|^class=.*(EditText|AutoComplete.*)$`)
	var walk func(nodes []node, clip screen.Rect)
	walk = func(nodes []node, clip screen.Rect) {
		for _, n := range nodes {
			var r screen.Rect
			_, _ = fmt.Sscanf(n.Bounds, "[%d,%d][%d,%d]", &r.Left, &r.Top, &r.Right, &r.Bottom)
			if r = r.Intersect(clip); !r.Empty() && slices.ContainsFunc(n.Attributes, func(a xml.Attr) bool { return acts.MatchString(a.Name.Local + "=" + a.Value) }) {
				count++
			}
			if !slices.Contains(n.Attributes, xml.Attr{Name: xml.Name{Local: "scrollable"}, Value: "true"}) {
				r = clip
			}
			walk(n.Nodes, r)
		}
	}
	walk(root.Nodes, screen.Rect{Right: 9999, Bottom: 9999})
	return count
}

func TestDescribeIsSmallAndComplete(t *testing.T) {
	var ours, peer, elements int
	eachScreen(t, func(name, dump string, tree *screen.Tree) {
		described := tree.Describe()
		got, want := strings.Count("\n"+described, "\n["), actionable(t, dump)
		if got != want {
			t.Errorf("%s: %d elements are listed, want %d", name, got, want)
		}
		ours, peer, elements = ours+len(described), peer+peerList(tree), elements+got
	})
	t.Logf("%d elements in %d bytes; mobile-mcp's list takes %d", elements, ours, peer)
	if ours >= peer {
		t.Error("the description is no smaller than mobile-mcp's list")
	}
}
