package screen_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/internal/testkit/testenv"
)

func TestASuggestionOutlastsAChangeOfState(t *testing.T) {
	row := func(inside string) *screen.Tree {
		tree, err := screen.Parse([]byte(`<hierarchy><node class="Frame" bounds="[0,0][900,2000]">
			<node class="Row" clickable="true" bounds="[0,0][900,100]">` + inside + `</node>
			<node class="Row" clickable="true" bounds="[0,100][900,200]"><node class="Switch" checkable="true" clickable="true" text="Sound" bounds="[0,100][900,200]"/></node>
			</node></hierarchy>`))
		if err != nil {
			t.Fatal(err)
		}
		return tree
	}
	const toggle, label = `<node class="Switch" checkable="true" clickable="true" bounds="[0,0][450,100]" `, `<node class="Text" bounds="[450,0][900,100]" `
	for _, states := range [][2]string{
		{toggle + `text="ON"/>`, toggle + `text="OFF"/>`},
		{toggle + `text="All-day OFF"/>`, toggle + `text="All-day ON"/>`},
		{toggle + `content-desc="Wi-Fi, Off"/>`, toggle + `content-desc="Wi-Fi, On"/>`},
		{toggle + `/>` + label + `text="Not scheduled"/>`, toggle + `/>` + label + `text="Tomorrow"/>`},
		{toggle + `/>` + label + `resource-id="android:id/summary" text="Home"/>`, toggle + `/>` + label + `resource-id="android:id/summary" text="Office"/>`},
	} {
		before, after := row(states[0]), row(states[1])
		for _, order := range []int{1, 2} { // the row and its switch
			s := before.SelectorFor(before.Node(order))
			if found, err := after.Find(s); err != nil || found.Order != order {
				t.Errorf("%s, suggested on %s, is lost on %s: %v", s, states[0], states[1], err)
			}
		}
	}
}

func TestAnAlarmsSwitchIsNamedByItsDescription(t *testing.T) {
	data, _ := os.ReadFile(filepath.Join(testenv.Corpus(t, "screens"), "clock", "alarm-list.xml"))
	tree, err := screen.Parse(data)
	if err != nil {
		t.Fatal(err)
	}
	for nth, want := range map[int]string{1: `exact="5:30 AM alarm"`, 4: `exact="5:30 PM alarm"`} {
		n, _ := tree.Find(screen.Selector{ResourceID: "onoff", Nth: nth})
		if got := tree.SelectorFor(n).String(); got != want {
			t.Errorf("switch %d is %s, want %s", nth, got, want)
		}
	}
}
