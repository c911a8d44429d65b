package screen_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/internal/testkit/testenv"
)

type fataler interface {
	Helper()
	Fatal(...any)
}

func parse(t fataler, dump string) *screen.Tree {
	t.Helper()
	tree, err := screen.Parse([]byte(dump))
	if err != nil {
		t.Fatal(err)
	}
	return tree
}

func page(t fataler, nodes ...string) *screen.Tree {
	t.Helper()
	return parse(t, "<hierarchy>"+view("FrameLayout", "[0,0][1080,2400]", "", nodes...)+"</hierarchy>")
}

func view(class, bounds, attributes string, children ...string) string {
	return fmt.Sprintf(`<node class="android.widget.%s" bounds="%s" %s>%s</node>`, class, bounds, attributes, strings.Join(children, ""))
}

func text(words, bounds string) string { return view("TextView", bounds, `text="`+words+`"`) }

// list has a row for each name, 200 px high from y=200, with a Delete button at its right end.
func list(names ...string) string {
	var rows []string
	for i, name := range names {
		at := func(left, right int) string { return fmt.Sprintf("[%d,%d][%d,%d]", left, 200+200*i, right, 400+200*i) }
		rows = append(rows, view("LinearLayout", at(0, 1080), `clickable="true" resource-id="app:id/row"`,
			text(name, at(0, 800)), view("ImageButton", at(900, 1080), `clickable="true" resource-id="app:id/delete" content-desc="Delete"`)))
	}
	return view("ListView", "[0,200][1080,2000]", `scrollable="true" resource-id="app:id/list"`, rows...)
}

// eachScreen calls f with screens of our own, and then with the corpus.
func eachScreen(t *testing.T, f func(name, dump string, tree *screen.Tree)) {
	t.Helper()
	own := map[string]string{"twin rows": "<hierarchy>" + view("FrameLayout", "[0,0][1080,2400]", "", list("Ana", "Ben", "Ben Ali", "14:05")) + "</hierarchy>"}
	for _, options := range []sim.Options{sim.Pixel8(), sim.GalaxyS9()} {
		phone := sim.NewPhone(options)
		own[options.Model+" at home"] = string(phone.Dump())
		if err := phone.Open("com.android.settings"); err != nil {
			t.Fatal(err)
		}
		own[options.Model+" in Settings"] = string(phone.Dump())
	}
	for name, dump := range own {
		f(name, dump, parse(t, dump))
	}
	t.Run("recorded", func(t *testing.T) { eachRecording(t, f) })
}

// eachRecording calls f with every dump of the corpus.
func eachRecording(t *testing.T, f func(name, dump string, tree *screen.Tree)) {
	t.Helper()
	files, _ := filepath.Glob(testenv.Corpus(t, "screens", "*", "*.xml"))
	if len(files) < 100 {
		t.Fatalf("the corpus has %d dumps, want at least 100", len(files))
	}
	for _, file := range files {
		dump, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		tree, err := screen.Parse(dump)
		if err != nil {
			t.Fatalf("%s: %v", file, err)
		}
		f(filepath.Base(filepath.Dir(file))+"/"+filepath.Base(file), string(dump), tree)
	}
}
