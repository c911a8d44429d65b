package screen

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestFrontKeepsTheFocusedWindowAndItsPopups(t *testing.T) {
	type win struct {
		kind       int // as AccessibilityWindowInfo numbers them
		pkg, state string
	}
	const app, system, launcher = "com.example.chat", "com.android.systemui", "com.android.launcher3"
	bar, taskbar, keyboard := win{3, system, ""}, win{3, launcher, ""}, win{2, "com.example.keys", ""}
	tests := []struct {
		name    string
		windows []win // topmost first
		want    []string
	}{
		{"bars of any owner, a keyboard and an overlay", []win{taskbar, bar, {4, "com.example.bubble", ""}, keyboard, {1, app, "focused active"}}, []string{"4"}},
		{"a key being touched", []win{{2, "com.example.keys", "active"}, {1, app, "focused"}}, []string{"1"}},
		{"a list of suggestions", []win{bar, {1, app, ""}, {1, app, "focused"}}, []string{"1", "2"}},
		{"a dialog", []win{{1, app, "focused"}, {1, app, ""}}, []string{"0"}},
		{"split screen", []win{{5, system, ""}, {1, "com.example.bank", ""}, {1, app, "focused"}}, []string{"2"}},
		{"the shade", []win{bar, {3, system, "focused"}, {1, app, ""}}, []string{"1"}},
		{"no focus", []win{bar, {1, app, "active"}}, []string{"1"}},
		{"only bars", []win{taskbar, bar}, nil},
	}
	for _, tt := range tests {
		var helper, stock string
		for i, w := range tt.windows {
			view := fmt.Sprintf(`text="%d" package=%q bounds="[0,0][9,9]"><node text="unseen" visible-to-user="false"/></node>`, i, w.pkg)
			facts := fmt.Sprintf(`@layer="%d" @active="%t" @focused="%t"`, len(tt.windows)-1-i, strings.Contains(w.state, "active"), strings.Contains(w.state, "focused"))
			helper += fmt.Sprintf(`<node window-type="%d" %s %s`, w.kind, strings.ReplaceAll(facts, "@", "window-"), view)
			kind := []string{1: "APPLICATION", "INPUT_METHOD", "SYSTEM", "ACCESSIBILITY_OVERLAY", "SPLIT_SCREEN_DIVIDER"}[w.kind]
			listed := fmt.Sprintf(`<window type="TYPE_%s" %s><hierarchy><node %s</hierarchy></window>`, kind, strings.ReplaceAll(facts, "@", ""), view)
			stock += listed + listed // as a child window is
		}
		for _, dump := range []string{"<hierarchy>" + helper + "</hierarchy>", "<displays><display>" + stock + "</display></displays>"} {
			tree, err := Parse([]byte(dump))
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			for n := range tree.Front().All() {
				if got = append(got, n.Text); n.Order != len(got)-1 {
					t.Errorf("%s: node %d has the order %d", tt.name, len(got)-1, n.Order)
				}
			}
			if !slices.Equal(got, tt.want) {
				t.Errorf("%s in %.10s: kept %q, want %q", tt.name, dump, got, tt.want)
			}
		}
	}
}
