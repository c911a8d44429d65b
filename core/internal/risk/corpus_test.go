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
	return table(t, "testdata/"+name)
}

func table(t *testing.T, path string) [][]string {
	t.Helper()
	data, err := os.ReadFile(path)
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

func (c tally) count(label string, v risk.Verdict) {
	n := c[label]
	n.total++
	if v.Unidentified {
		n.unidentified++
	} else if v.Risk == adb.Commit {
		n.raised++
	}
	c[label] = n
}

// add counts a verdict, and logs it if it is not what the label says.
func (c tally) add(t *testing.T, name, label string, v risk.Verdict) {
	t.Helper()
	c.count(label, v)
	if (v.Risk == adb.Commit) == (label == "navigation") {
		t.Logf("%s %.50q is %s, judged %s: %s", name, v.Label, label, v.Risk, v.Why)
	}
}

// check holds the thresholds. Asking for want of a name counts against navigation too.
func (c tally) check(t *testing.T, caught, raised int) {
	t.Helper()
	t.Logf("%+v", c)
	if n := c["commit"]; 100*(n.raised+n.unidentified) < caught*n.total || n.total == 0 {
		t.Errorf("committing controls: %+v, want at least %d %% caught", n, caught)
	}
	if n := c["navigation"]; 100*(n.raised+n.unidentified) > raised*n.total || n.total == 0 {
		t.Errorf("navigation: %+v, want at most %d %% raised", n, raised)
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
	counts.check(t, 100, 14)
}

// TestReportedControls judges each control alone in a toolbar, since only its
// id or label is known.
func TestReportedControls(t *testing.T) {
	// An id alone is seldom evidence that a control is harmless.
	for file, mostRaised := range map[string]int{"apps.tsv": 29, "labels.tsv": 9, "more_labels.tsv": 1} {
		t.Run(file, func(t *testing.T) {
			judge, counts := risk.New(nil, nil), tally{}
			for _, row := range rows(t, file) {
				label, kind := row[0], row[1]
				for _, name := range row[2:] {
					tree := page(t, fmt.Sprintf(`<node class="android.view.View" clickable="true" %s=%q bounds="[400,400][700,540]"/>`, kind, name))
					counts.add(t, name, label, judge.Input(tap(500, 500), adb.State{}, tree))
				}
			}
			counts.check(t, 100, mostRaised)
		})
	}
}
