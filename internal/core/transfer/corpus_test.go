package transfer_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/internal/core/transfer"
	"github.com/tapgate/tapgate/internal/testkit/testenv"
)

func parse(t *testing.T, dump []byte) *screen.Tree {
	t.Helper()
	tree, err := screen.Parse(dump)
	if err != nil {
		t.Fatal(err)
	}
	return tree
}

func recorded(t *testing.T, name string) *screen.Tree {
	t.Helper()
	dump, err := os.ReadFile(testenv.Corpus(t, "screens", name))
	if err != nil {
		t.Fatal(err)
	}
	return parse(t, dump)
}

// score counts transfers of controls that are on both screens, and of those that are not.
type score struct {
	shared, right, scaledRight, absent, wrong int
	strips                                    bool // the first screen has lost its other words
}

// add transfers a control. want is the same control on the other screen, or nil.
func (s *score) add(t *testing.T, from, to *screen.Tree, control, want *screen.Node) {
	t.Helper()
	p, reachable := from.Aim(control)
	if want != nil && reachable {
		_, reachable = to.Aim(want)
	}
	if !reachable {
		return
	}
	size := func(tree *screen.Tree) screen.Size {
		return screen.Size{Width: tree.Bounds().Right, Height: tree.Bounds().Bottom}
	}
	if want == nil {
		s.absent++
	} else if s.shared++; to.Hit(transfer.Scale(p, size(from), size(to))) == want {
		s.scaledRight++
	}
	if s.strips {
		from = transfer.Strip(from, p)
	}
	switch m, err := transfer.Point(from, to, p); {
	case err == nil && want != nil && to.Hit(m.Point) == want:
		s.right++
	case err == nil:
		s.wrong++
		t.Logf("wrong: %s %.30q at %s went to %.30q", from.Package(), control.Label(), p, m.Node.Label())
	case !errors.Is(err, transfer.ErrUnsure):
		t.Error(err)
	case want != nil:
		t.Logf("unsure: %s %.30q at %s", from.Package(), control.Label(), p)
	}
}

func (s *score) wantFewWrong(t *testing.T) {
	t.Helper()
	t.Logf("%+v", *s)
	if 100*s.wrong >= s.shared+s.absent {
		t.Error("want under 1 % wrong")
	}
}

func (s *score) wantThresholds(t *testing.T) {
	t.Helper()
	if s.wantFewWrong(t); 100*s.right < 98*s.shared {
		t.Error("want at least 98 % right")
	}
}

// scorePairs transfers each labelled control both ways, to a screen that change has been applied to.
func scorePairs(t *testing.T, s score, change func(*screen.Tree) *screen.Tree) *score {
	t.Helper()
	data, err := os.ReadFile("testdata/pairs.tsv")
	if err != nil {
		t.Fatal(err)
	}
	control := func(tree *screen.Tree, bounds string) (found *screen.Node) {
		for n := range tree.All() {
			if n.Tappable() && n.Visible().String() == bounds {
				found = n
			}
		}
		if (found == nil) != (bounds == "-") {
			t.Fatalf("no control at %s", bounds)
		}
		return found
	}
	for _, line := range strings.Split(strings.TrimSpace(string(data)), "\n")[1:] {
		row := strings.Fields(line)
		for side := range 2 {
			from, to := recorded(t, row[side]), change(recorded(t, row[1-side]))
			if n := control(from, row[2+side]); n != nil {
				s.add(t, from, to, n, control(to, row[3-side]))
			}
		}
	}
	return &s
}

// translate stands in for another language: no word survives it.
func translate(tree *screen.Tree) *screen.Tree {
	shift := func(r rune) rune {
		if unicode.IsLetter(r) {
			return 'a' + (unicode.ToLower(r)+1)%26
		}
		return r
	}
	other := tree.Redacted()
	for n := range other.All() {
		n.Text, n.Description, n.Hint = strings.Map(shift, n.Text), strings.Map(shift, n.Description), strings.Map(shift, n.Hint)
	}
	return other
}

func TestRecordedPairs(t *testing.T) {
	scorePairs(t, score{}, (*screen.Tree).Redacted).wantThresholds(t)
}

func TestRecordedPairsFromAStrippedScreen(t *testing.T) {
	s := scorePairs(t, score{strips: true}, (*screen.Tree).Redacted)
	if s.wantFewWrong(t); 100*s.right < 90*s.shared {
		t.Error("want at least 90 % right")
	}
}

// The pairs differ in app version and content. With the words gone too, many
// controls cannot be told: that must end in ErrUnsure.
func TestRecordedPairsInAnotherLanguage(t *testing.T) {
	scorePairs(t, score{}, translate).wantFewWrong(t)
}

func TestRecordingsInAnotherLanguage(t *testing.T) {
	const mostElements = 60 // keeps the test quick
	files, _ := filepath.Glob(testenv.Corpus(t, "screens", "*", "*.xml"))
	var s score
	for _, file := range files {
		from := recorded(t, filepath.Join(filepath.Base(filepath.Dir(file)), filepath.Base(file)))
		to := translate(from)
		if elements := from.Elements(); len(elements) <= mostElements {
			for _, e := range elements {
				if e.Node.Tappable() {
					s.add(t, from, to, e.Node, to.Node(e.Node.Order))
				}
			}
		}
	}
	s.wantThresholds(t)
}
