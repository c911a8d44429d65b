package risk_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core/internal/risk"
	"github.com/tapgate/tapgate/internal/testkit/testenv"
)

// rows reads a file of tab-separated cases.
func rows(t *testing.T, name string) [][]string {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	var all [][]string
	for line := range strings.Lines(string(data)) {
		if line = strings.TrimRight(line, "\r\n"); line != "" && line[0] != '#' {
			all = append(all, strings.Split(line, "\t"))
		}
	}
	return all
}

func recorded(t *testing.T, name string) *screen.Tree {
	t.Helper()
	dump, err := os.ReadFile(testenv.Corpus(t, "screens", name))
	if err != nil {
		t.Fatal(err)
	}
	return parse(t, string(dump))
}

// tally counts verdicts by label.
type tally map[string]struct{ total, raised, unidentified int }

func (c tally) add(t *testing.T, name, label string, v risk.Verdict) {
	t.Helper()
	n := c[label]
	n.total++
	if v.Unidentified {
		n.unidentified++
	} else if v.Level == adb.Commit {
		n.raised++
	}
	c[label] = n
	if (v.Level == adb.Commit) == (label == "navigation") {
		t.Logf("%s %.50q is %s, judged %s: %s", name, v.Label, label, v.Level, v.Why)
	}
}

// check holds the thresholds. Asking for want of a name counts against navigation too.
func (c tally) check(t *testing.T) {
	t.Helper()
	t.Logf("%+v", c)
	if n := c["commit"]; 100*(n.raised+n.unidentified) < 98*n.total || n.total == 0 {
		t.Errorf("committing controls: %+v, want at least 98 %% caught", n)
	}
	if n := c["navigation"]; 100*(n.raised+n.unidentified) > 10*n.total || n.total == 0 {
		t.Errorf("navigation: %+v, want at most 10 %% raised", n)
	}
}

func TestRecordedControls(t *testing.T) {
	judge, counts, trees := risk.New(nil, nil), tally{}, map[string]*screen.Tree{}
	labelled := rows(t, "corpus.tsv")
	if len(labelled) < 300 {
		t.Fatalf("%d controls are labelled, want at least 300", len(labelled))
	}
	for _, row := range labelled {
		file, label := row[0], row[2]
		if trees[file] == nil {
			trees[file] = recorded(t, file)
		}
		in := adb.Input{Kind: adb.Tap}
		if _, err := fmt.Sscanf(row[1], "%d,%d", &in.At.X, &in.At.Y); err != nil {
			t.Fatal(err)
		}
		counts.add(t, file+" "+row[1], label, judge.Input(in, adb.State{}, trees[file]))
	}
	counts.check(t)
}

// TestReportedControls judges each control alone in a toolbar, since only its
// id or label is known.
func TestReportedControls(t *testing.T) {
	for _, file := range []string{"apps.tsv", "labels.tsv", "more_labels.tsv"} {
		t.Run(file, func(t *testing.T) {
			judge, counts := risk.New(nil, nil), tally{}
			for _, row := range rows(t, file) {
				label, kind := row[0], row[1]
				for _, name := range row[2:] {
					tree := page(t, fmt.Sprintf(`<node class="android.view.View" clickable="true" %s=%q bounds="[400,400][700,540]"/>`, kind, name))
					counts.add(t, name, label, judge.Input(tap(500, 500), adb.State{}, tree))
				}
			}
			counts.check(t)
		})
	}
}
