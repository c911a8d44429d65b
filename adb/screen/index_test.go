package screen_test

import (
	"slices"
	"testing"

	"github.com/tapgate/tapgate/adb/screen"
)

func TestAnIndexChangesNoAnswer(t *testing.T) {
	eachScreen(t, func(file, _ string, tree *screen.Tree) {
		indexed := tree.Indexed()
		for _, e := range tree.Elements() {
			p := e.Node.Bounds.Center()
			if !slices.Equal(slices.Collect(indexed.Under(p)), slices.Collect(tree.Under(p))) {
				t.Errorf("%s: other views are under %v", file, p)
			}
			if got, want := indexed.SelectorFor(e.Node).String(), tree.SelectorFor(e.Node).String(); got != want {
				t.Errorf("%s: element %d is %s, want %s", file, e.Number, got, want)
			}
		}
	})
}
