package screen_test

import (
	"os"
	"testing"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/internal/testkit/testenv"
)

func TestTextThatLooksTheSameMatches(t *testing.T) {
	for _, tt := range []struct{ selector, shown, other string }{
		{"box7", "\u200ebox7\u200e", "\u200emy-box7\u200e"},
		{"exact=box7", "\u2068box7\u2069", "Box7"},
		{"Wi-Fi", "Wi\u2011Fi", "Wi\u2011Fi calling"},
		{"9-5", "9–5", "95"},
		{"Don't ask", "Don’t ask again", "Do not ask"},
		{"Don’t ask", "Don't ask", "Dont ask"},
		{`'Open "a"'`, "Open “a”", "Open a"},
		{"Notebook", "Note\u00adbook", "Notebooks"},
		{"exact=More...", "More…", "More"},
		{"exact=Café", "Cafe\u0301", "Cafe"},
		{"exact=❤", "❤\ufe0f", "❤❤"},
		{"Alice", "Alice", "Ali\u200bce"}, // the very spelling wins
	} {
		s, err := screen.ParseSelector(tt.selector)
		if err != nil {
			t.Fatal(err)
		}
		if n, err := page(t, list(tt.other, tt.shown)).Find(s); err != nil || n.Text != tt.shown {
			t.Errorf("%s finds %+v, %v; want %q", tt.selector, n, err, tt.shown)
		}
	}
}

func TestASelectorThatSaysNothingMatchesNothing(t *testing.T) {
	tree := page(t, list("Team A"))
	for _, s := range []screen.Selector{
		{}, {Nth: 1}, {Text: " "}, {Text: "\u200e"}, {TextExact: " "}, {Description: "\t"}, {Within: &screen.Selector{}}, {Has: &screen.Selector{Nth: 2}},
	} {
		if found := tree.FindAll(s); len(found) > 0 {
			t.Errorf("%#v finds %+v", s, found[0])
		}
	}
}

func TestTheFieldHasTheFocusThoughAWebViewClaimsItToo(t *testing.T) {
	dump, err := os.ReadFile(testenv.Corpus(t, "screens", "amazon", "search-history.xml"))
	if err != nil {
		t.Fatal(err)
	}
	if focused := parse(t, string(dump)).Focused(); focused.ID() != "rs_search_src_text" {
		t.Errorf("the focus is on %+v", focused)
	}
}

func TestAKeyboardsApostropheFindsRecordedButtons(t *testing.T) {
	found := 0
	eachRecording(t, func(_, _ string, tree *screen.Tree) {
		for _, n := range tree.FindAll(screen.Selector{TextExact: "Don't allow"}) {
			if n.Text == "Don’t allow" {
				found++
			}
		}
	})
	if found == 0 {
		t.Error("no recorded Don’t allow was found")
	}
}
