package risk_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core/internal/risk"
	"github.com/tapgate/tapgate/internal/base/apk"
	"github.com/tapgate/tapgate/internal/base/apk/apkbuild"
)

// crowded has rows of five views, each with two controls, above a main button.
func crowded(b *testing.B, rows int) *screen.Tree {
	var all []string
	for i := range rows {
		at := func(left, right int) string { return fmt.Sprintf("[%d,%d][%d,%d]", left, 100*i, right, 100*i+100) }
		name := strings.Map(func(r rune) rune { return r - '0' + 'a' }, fmt.Sprintf("%04d", i))
		all = append(all, clickable("LinearLayout", at(0, 1080), id("row"), text("Aino "+name, at(0, 300)),
			text("Nähdään huomenna "+name, at(300, 700)), text("12:30", at(700, 850)), clickable("Button", at(850, 1080), id("action")+`text="Seuraa"`)))
	}
	foot := 100 * rows
	tree, err := screen.Parse([]byte("<hierarchy>" + view("FrameLayout", fmt.Sprintf("[0,0][1080,%d]", foot+200), "",
		view("RecyclerView", fmt.Sprintf("[0,0][1080,%d]", foot), `scrollable="true"`, all...),
		button("Continue", fmt.Sprintf("[0,%d][1080,%d]", foot, foot+200))) + "</hierarchy>"))
	if err != nil {
		b.Fatal(err)
	}
	return tree
}

// BenchmarkVerdict judges inputs on a screen of 300 nodes.
func BenchmarkVerdict(b *testing.B) {
	app := apkbuild.App{Strings: []apkbuild.String{{Name: "greet", Wordings: map[string]string{"": "Hello %s", "fi": "Hei %s"}}}}
	table, err := apk.Read(bytes.NewReader(app.APK()))
	if err != nil {
		b.Fatal(err)
	}
	judge, tree := knowing(table), crowded(b, 60)
	for name, in := range map[string]adb.Input{"row": tap(100, 1050), "unknown button": tap(900, 1050), "Continue": tap(500, 6100), "scroll": swipeUp} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				judge.Input(in, adb.State{}, tree)
			}
		})
	}
}

// BenchmarkEveryControl does the work of tapgate inspect.
func BenchmarkEveryControl(b *testing.B) {
	for _, controls := range []int{500, 1000, 2000, 4000} {
		b.Run(fmt.Sprint(controls), func(b *testing.B) {
			inspect(b, crowded(b, controls/2))
		})
		b.Run(fmt.Sprint(controls, " on one spot"), func(b *testing.B) {
			var all []string
			for i := range controls {
				all = append(all, button(fmt.Sprint("Selaa ", i), spot))
			}
			inspect(b, page(b, all...))
		})
	}
}

func inspect(b *testing.B, tree *screen.Tree) {
	for b.Loop() {
		indexed := tree.Indexed()
		judge := risk.New(nil, nil).Controls(indexed)
		for _, e := range indexed.Elements() {
			judge(e.Node)
			indexed.SelectorFor(e.Node)
		}
	}
}
