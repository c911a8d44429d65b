package aim_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core/internal/aim"
	"github.com/tapgate/tapgate/core/internal/observe"
)

// page has a title, and then a line for each of the other texts.
func page(t *testing.T, texts ...string) *screen.Tree {
	t.Helper()
	var lines strings.Builder
	for i, text := range texts {
		fmt.Fprintf(&lines, `<node index="%d" package="com.shop" class="android.widget.TextView" text=%q bounds="[0,%d][900,%d]"/>`, i, text, 400*i+100, 400*i+200)
	}
	tree, err := screen.Parse([]byte(`<hierarchy><node package="com.shop" bounds="[0,0][1080,2400]">` + lines.String() + `</node></hierarchy>`))
	if err != nil {
		t.Fatal(err)
	}
	return tree
}

func TestASecondApprovalExcusesOnlyWhatWasSeenChanging(t *testing.T) {
	for _, tt := range []struct {
		first, second, third string // title|line
		want                 bool
	}{
		{"Alice|online", "Alice|typing…", "Alice|online", true},
		{"Alice|Online", "Alice|Typing…", "Alice|Online", true},
		{"Alice|online", "Alice|typing…", "Alice|recording audio", true},
		{"Live|12 watching", "Live|13 watching", "Live|17 watching", true},
		{"Live|1.204 Zuschauer", "Live|1.231 Zuschauer", "Live|1.219 Zuschauer", true},
		{"Code|Resend in 0:59", "Code|Resend in 0:49", "Code|Resend in 0:39", true},
		{"News|Markets rally at the close", "News|Storm reaches the coast", "News|Talks go on tonight", true},

		{"Alice|online", "Alice|typing…", "Landlord|typing…", false},
		{"mum|online", "dad|online", "boss|online", false},
		{"Pay|€25", "Pay|€26", "Pay|€2,600", false},
		{"Pay|€25", "Pay|€26", "Pay|€27", false},
		{"Pay|Total 25 EUR", "Pay|Total 26 EUR", "Pay|Total 27 EUR", false},
		{"Pay|Total 25.00", "Pay|Total 26.00", "Pay|Total 27.00", false},
		{"Pay|25", "Pay|26", "Pay|27", false},
		{"Pay|2 tickets", "Pay|3 tickets", "Pay|300 tickets", false},
		{"Pay|2 tickets", "Pay|3 tickets", "Pay|4 tickets", false},
		{"Pay|0.1 BTC", "Pay|0.2 BTC", "Pay|0.4 BTC", false},
		{"Pay|500 points", "Pay|600 points", "Pay|1100 points", false},
		{"Pay|For Alice Smith", "Pay|For Bob Jones", "Pay|For Alice Smith", false},
		{"Pay|a@example.com", "Pay|b@example.com", "Pay|c@example.com", false},
		{"Pay|call 555 010 0001", "Pay|call 555 010 0002", "Pay|call 555 010 0003", false},
		{"Book|Dentist 14:00", "Book|Dentist 14:25", "Book|Dentist 16:00", false},
	} {
		const elapsed = 10 * time.Second
		first, second, third := page(t, strings.Split(tt.first, "|")...), page(t, strings.Split(tt.second, "|")...), page(t, strings.Split(tt.third, "|")...)
		seen := observe.Changes(first, second, elapsed, "com.shop")
		if got := aim.Excused(observe.Changes(second, third, elapsed, "com.shop"), seen, third, elapsed); got != tt.want {
			t.Errorf("%s, then %s, then %s: excused is %v", tt.first, tt.second, tt.third, got)
		}
	}
}
