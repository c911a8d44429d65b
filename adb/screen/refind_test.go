package screen_test

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/tapgate/tapgate/adb/screen"
)

func TestRefind(t *testing.T) {
	firstRow, firstDelete := screen.Point{X: 850, Y: 300}, screen.Point{X: 1000, Y: 300}
	control := func(class, attributes string) string {
		return view(class, "[800,200][1080,400]", `clickable="true" `+attributes)
	}
	flat := func(name string) string {
		return view("View", "[0,200][1080,2000]", `scrollable="true"`, text(name, "[0,200][800,400]"), control("Button", `text="Pay"`))
	}
	const gone = 0
	for name, tt := range map[string]struct {
		before, after string
		at            screen.Point
		wantTop       int
	}{
		"a row that moved":                    {list("Alice", "Bob"), list("Carol", "Alice", "Bob"), firstRow, 400},
		"a button follows its row":            {list("Alice", "Bob"), list("Bob", "Alice"), firstDelete, 400},
		"a row that holds other text":         {list("Alice", "Bob"), list("Carol", "Bob"), firstRow, gone},
		"a button whose row went":             {list("Alice", "Bob"), list("Bob"), firstDelete, gone},
		"the only row, replaced":              {list("Alice"), list("Bob"), firstDelete, gone},
		"a row with no node of its own":       {flat("Alice"), flat("Bob"), firstDelete, gone},
		"twins in place":                      {list("Al", "Al"), list("Al", "Al"), firstDelete, 200},
		"twins, one gone":                     {list("Al", "Al"), list("Al"), firstDelete, gone},
		"a twin arrives":                      {list("Al"), list("Al", "Al"), firstDelete, gone},
		"an alarm that was deleted":           {list("7:00", "7:05"), list("7:05"), firstDelete, gone},
		"alarms that changed places":          {list("7:00", "7:05"), list("7:05", "7:00"), firstDelete, gone},
		"another appointment":                 {list("Dentist 9:00"), list("Dentist 14:00"), firstDelete, gone},
		"a clock":                             {list("Paris 9:59", "Lima 3:59"), list("Paris 10:01", "Lima 4:01"), firstDelete, 200},
		"a relative time":                     {list("Alice, just now"), list("Alice, 2 min ago"), firstRow, 200},
		"a field with other text":             {control("EditText", `text="a"`), control("EditText", `text="ab" focused="true"`), firstRow, 200},
		"a switch that was flipped":           {control("Switch", `checkable="true"`), control("Switch", `checkable="true" checked="true"`), firstRow, gone},
		"a button that says something else":   {control("Button", `text="Follow"`), control("Button", `text="Following"`), firstRow, gone},
		"another app's button":                {control("Button", `text="OK" package="a"`), control("Button", `text="OK" package="b"`), firstRow, gone},
		"a button beside text that changed":   {text("Alice", "[0,0][99,99]") + control("Button", `text="Send"`), text("Bob", "[0,0][99,99]") + control("Button", `text="Send"`), firstRow, 200},
		"a list that scrolled is still there": {list("Alice"), list("Bob"), screen.Point{X: 5, Y: 1900}, 200},
	} {
		n, err := page(t, tt.after).Refind(page(t, tt.before).At(tt.at), 2*time.Minute)
		if tt.wantTop == gone && !errors.Is(err, screen.ErrNotFound) || tt.wantTop != gone && (err != nil || n.Bounds.Top != tt.wantTop) {
			t.Errorf("%s: got %+v, %v, want top %d", name, n, err, tt.wantTop)
		}
	}
}

// aMinuteLater moves every clock on, and the focus too.
func aMinuteLater(tree *screen.Tree) *screen.Tree {
	clock := regexp.MustCompile(`\b\d{1,2}:[0-5][0-8]\b`)
	tick := func(s string) string {
		minute, _ := strconv.Atoi(s[len(s)-2:])
		return fmt.Sprintf("%s%02d", s[:len(s)-2], minute+1)
	}
	later := tree.Redacted()
	for n := range later.All() {
		if n.Focused = !n.Focused; !n.Editable() {
			n.Text, n.Description = clock.ReplaceAllStringFunc(n.Text, tick), clock.ReplaceAllStringFunc(n.Description, tick)
		}
	}
	return later
}

func TestRefindNeverRefusesAnUnchangedScreen(t *testing.T) {
	eachScreen(t, func(name, _ string, tree *screen.Tree) {
		later := aMinuteLater(tree)
		for _, e := range tree.Elements() {
			if n, err := later.Refind(e.Node, time.Minute); err != nil || n.Order != e.Node.Order {
				t.Errorf("%s: element %d: got %+v, %v", name, e.Number, n, err)
			}
		}
		if changes := slices.DeleteFunc(screen.Diff(tree, later, time.Minute), func(c screen.Change) bool { return c.Tick }); len(changes) > 0 {
			t.Errorf("%s: only clocks moved, yet %+v", name, changes)
		}
	})
}

func TestRefindNeverTakesAnotherControl(t *testing.T) {
	eachScreen(t, func(name, _ string, tree *screen.Tree) {
		later := tree.Redacted()
		for _, e := range tree.Elements() {
			removed := later.Node(e.Node.Order)
			if removed.Parent == nil {
				continue
			}
			parent, siblings := removed.Parent, removed.Parent.Children
			parent.Children = slices.DeleteFunc(slices.Clone(siblings), func(n *screen.Node) bool { return n == removed })
			if n, err := later.Refind(e.Node, 0); err == nil {
				t.Errorf("%s: element %d was removed, and %+v is taken for it", name, e.Number, n)
			}
			parent.Children = siblings
		}
	})
}

func TestDiff(t *testing.T) {
	texts := func(words ...string) *screen.Tree {
		var nodes []string
		for i, w := range words {
			nodes = append(nodes, text(w, fmt.Sprintf("[0,%d][500,%d]", 100*i, 100*i+100)))
		}
		return page(t, nodes...)
	}
	field := func(words string) *screen.Tree { return page(t, view("EditText", "[0,0][9,9]", `text="`+words+`"`)) }
	plans := func(chosen string) *screen.Tree {
		plan := func(name, bounds string) string {
			return view("TextView", bounds, fmt.Sprintf(`text=%q selected="%v"`, name, name == chosen))
		}
		return page(t, plan("Monthly", "[0,0][9,9]"), plan("Yearly", "[9,0][19,9]"))
	}
	toggle := func(on string) *screen.Tree {
		return page(t, view("Switch", "[0,0][9,9]", `checkable="true" checked="`+on+`"`))
	}
	for _, tt := range []struct {
		before, after *screen.Tree
		want          string
	}{
		{texts("a", "b"), texts("new", "a", "b"), "added  new;"},
		{texts("a", "b", "c"), texts("a", "c"), "removed b ;"},
		{texts("To", "Al", "Sum", "$5"), texts("To", "Bo", "Sum", "$50"), "changed Al Bo;changed $5 $50;"},
		{texts("Al", "Bo"), texts("Bo", "Al"), "removed Al ;added  Al;"},
		{toggle("false"), toggle("true"), "changed [unchecked] [checked];"},
		{texts("11:59 PM", "12:59", "0:01:30", "now", "3分钟前"), texts("12:01 AM", "1:00", "0:00:30", "1m", "4分钟前"), "tick;tick;tick;tick;tick;"},
		{texts("9:00 AM"), texts("9:00 PM"), "changed 9:00 AM 9:00 PM;"},
		{texts("Rent for 5 min"), texts("Rent for 50 min"), "changed Rent for 5 min Rent for 50 min;"},
		{plans("Monthly"), plans("Yearly"), "changed Monthly [selected] Monthly;changed Yearly Yearly [selected];"},
		{field("at 6:00"), field("at 6:05"), "changed at 6:00 at 6:05;"},
	} {
		got := ""
		for _, c := range screen.Diff(tt.before, tt.after, time.Minute) {
			if c.Tick {
				got += "tick;"
			} else {
				got += fmt.Sprintf("%s %s %s;", c.Kind, c.Before, c.After)
			}
		}
		if got != tt.want {
			t.Errorf("got %q, want %q", got, tt.want)
		}
	}
}
