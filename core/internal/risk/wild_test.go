package risk_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core/internal/risk"
	"github.com/tapgate/tapgate/internal/testkit/testenv"
)

// TestWildControls measures on screens that may not be redistributed.
// TAPGATE_WILD names a folder that holds each as SCREEN.xml.
//
// The first two rows of docs/performance.md were measured on other such screens, split
// by app. Up to 14 controls of each were drawn at random, and then model-labelled.
func TestWildControls(t *testing.T) {
	folder := os.Getenv("TAPGATE_WILD")
	if folder == "" {
		t.Skip("TAPGATE_WILD is not set")
	}
	judge, counts := risk.New(nil, nil), tally{}
	for _, row := range table(t, testenv.Corpus(t, "wild", "controls.tsv"))[1:] {
		dump, err := os.ReadFile(filepath.Join(folder, row[0]+".xml"))
		if os.IsNotExist(err) {
			continue
		} else if err != nil {
			t.Fatal(err)
		}
		tree := parse(t, string(dump))
		for i, label := range []string{"commit", "navigation"} {
			for point := range strings.FieldsSeq(row[5+i]) {
				in := adb.Input{Kind: adb.Tap}
				if _, err := fmt.Sscanf(point, "%d,%d", &in.At.X, &in.At.Y); err != nil {
					t.Fatal(err)
				}
				counts.add(t, row[0]+" "+point, label, judge.Input(in, adb.State{}, tree))
			}
		}
	}
	counts.check(t, 100, 18)
}
