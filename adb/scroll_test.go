package adb

import (
	"fmt"
	"testing"

	"github.com/tapgate/tapgate/adb/screen"
)

func TestAScrollStaysInTheListThatIsMeant(t *testing.T) {
	view := func(attributes string, top, bottom int, children ...any) string {
		return fmt.Sprintf(`<node %s bounds="[0,%d][1000,%d]">%s</node>`, attributes, top, bottom, fmt.Sprint(children...))
	}
	const app, other, list = `package="a.b"`, `package="c.d"`, `scrollable="true"`
	const cards = `<node bounds="[0,0][500,1300]"/><node bounds="[500,0][1000,1300]"/>`
	const page = list + ` class="android.widget.ScrollView"`
	rows := view("", 1800, 2100) + view("", 2100, 2400)
	for _, tt := range []struct {
		name, views string
		top, bottom int
	}{
		{"a low list under a map", view(app, 0, 2400, view(`clickable="true"`, 0, 1900), view(list, 1900, 2400)), 1900, 2400},
		{"the top pane", view(app, 0, 1100, view(list, 100, 1100)), 100, 1100},
		{"a pane with no list", view(app, 1300, 2400), 1300, 2400},
		{"the pane in front, though smaller", view(other, 0, 1600, view(other+" "+list, 0, 1600)) + view(app, 1620, 2400, view(list, 1700, 2400)), 1700, 2400},
		{"a list in a pager", view(app, 0, 2400, view(list+` class="androidx.viewpager.widget.ViewPager"`, 0, 2400, view(list, 1800, 2400))), 1800, 2400},
		{"a list in ViewPager2", view(app, 0, 2400, view(list+` class="ViewPager"`, 0, 2400, view(list+` class="RecyclerView"`, 0, 2400, view("", 0, 2400, view(list, 1800, 2400))))), 1800, 2400},
		{"a list under a map, in a page that scrolls", view(app, 0, 2400, view(page, 0, 2400, view(`clickable="true"`, 0, 1800), view(list, 1800, 2400, rows))), 1800, 2400},
		{"a page with a small list at its top", view(app, 0, 2400, view(page, 0, 2400, view(list, 100, 600, view("", 100, 300), view("", 300, 600)))), 600, 2400},
		{"a list that runs under the navigation bar", view(app, 0, 2400, view(list, 2050, 2400)), 2050, 2274},
		{"a list under a larger carousel", view(app, 0, 2400, view(list, 0, 1300, cards), view(list, 1700, 2400)), 1700, 2400},
		{"a sheet over a list", view(app, 0, 2400, view(list, 0, 2400), view(`clickable="true"`, 0, 2400), view(list, 1800, 2400)), 1800, 2400},
		{"a list half under a panel", view(app, 0, 2400, view(list, 0, 2400), view(`clickable="true"`, 1200, 2400)), 0, 1200},
	} {
		tree, err := screen.Parse([]byte("<hierarchy>" + tt.views + "</hierarchy>"))
		check(t, err)
		o := Observation{Tree: tree, State: State{App: "a.b", Beside: []string{"c.d"}, Size: screen.Size{Width: 1000, Height: 2400}}}
		o.clip.app = screen.Size{Width: 1000, Height: 2274}
		area := screen.Rect{Top: tt.top, Right: 1000, Bottom: tt.bottom}
		for _, down := range []bool{true, false} {
			if in := o.Scroll(down); !area.Contains(in.At) || !area.Contains(in.To) || in.At.Y > in.To.Y != down {
				t.Errorf("%s: the swipe goes from %v to %v, want it within %v", tt.name, in.At, in.To, area)
			}
		}
	}
}
