package observe_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core/internal/observe"
)

func TestChangesAreThoseOfTheAppOrOfTheMainWindow(t *testing.T) {
	order := func(to, clock, battery string) *screen.Tree {
		tree, err := screen.Parse(fmt.Appendf(nil, `<hierarchy>
			<node package="com.shop" bounds="[0,0][1080,2400]">
				<node index="0" package="com.shop" class="android.widget.TextView" text=%q bounds="[0,100][900,200]"/>
				<node index="1" package="com.shop" class="android.widget.TextView" text=%q bounds="[0,500][900,600]"/>
			</node>
			<node package="com.android.systemui" text=%q bounds="[0,0][1080,100]"/>
		</hierarchy>`, to, clock, battery))
		if err != nil {
			t.Fatal(err)
		}
		return tree
	}
	const elapsed = 4 * time.Minute
	before := order("Alice", "9:59 AM", "81%")
	if got := observe.Changes(before, order("Alice", "10:03 AM", "80%"), elapsed, "com.shop"); len(got) != 0 {
		t.Errorf("a clock and the battery changed: got %+v, want nothing", got)
	}
	for _, app := range []string{"com.shop", "com.behind.the.prompt"} {
		got := observe.Changes(before, order("Mallory", "10:03 AM", "80%"), elapsed, app)
		if len(got) != 1 || got[0].Before != "Alice" || got[0].After != "Mallory" {
			t.Errorf("the recipient changed in %s: got %+v", app, got)
		}
	}
}
