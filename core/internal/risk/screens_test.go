package risk_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/screen"
)

func parse(t testing.TB, dump string) *screen.Tree {
	t.Helper()
	tree, err := screen.Parse([]byte(dump))
	if err != nil {
		t.Fatal(err)
	}
	return tree
}

func window(t testing.TB, app, bounds string, nodes ...string) *screen.Tree {
	t.Helper()
	root := view("FrameLayout", bounds, "", nodes...)
	return parse(t, "<hierarchy>"+strings.ReplaceAll(root, "<node ", `<node package="`+app+`" `)+"</hierarchy>")
}

func page(t testing.TB, nodes ...string) *screen.Tree {
	t.Helper()
	return window(t, "com.example", "[0,0][1080,2400]", nodes...)
}

func view(class, bounds, attributes string, children ...string) string {
	return fmt.Sprintf(`<node class="android.widget.%s" bounds="%s" %s>%s</node>`, class, bounds, attributes, strings.Join(children, ""))
}

func text(words, bounds string) string { return view("TextView", bounds, `text="`+words+`"`) }

func button(words, bounds string) string {
	return view("Button", bounds, `clickable="true" text="`+words+`"`)
}

func tap(x, y int) adb.Input { return adb.Input{Kind: adb.Tap, At: screen.Point{X: x, Y: y}} }
