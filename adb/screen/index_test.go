package screen_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/internal/testkit/testenv"
)

func TestAnIndexChangesNoAnswer(t *testing.T) {
	files, _ := filepath.Glob(filepath.Join(testenv.Corpus(t, "screens"), "*", "*.xml"))
	checked := 0
	for _, file := range files {
		dump, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		tree, err := screen.Parse(dump)
		if err != nil {
			t.Fatal(err)
		}
		indexed := tree.Indexed()
		for _, e := range tree.Elements() {
			p := e.Node.Bounds.Center()
			if !slices.Equal(slices.Collect(indexed.Under(p)), slices.Collect(tree.Under(p))) {
				t.Errorf("%s: other views are under %v", file, p)
			}
			if got, want := indexed.SelectorFor(e.Node).String(), tree.SelectorFor(e.Node).String(); got != want {
				t.Errorf("%s: element %d is %s, want %s", file, e.Number, got, want)
			}
			checked++
		}
	}
	if checked < 1000 {
		t.Errorf("only %d elements were checked", checked)
	}
}
