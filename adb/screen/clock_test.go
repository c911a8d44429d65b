package screen_test

import (
	"testing"
	"time"

	"github.com/tapgate/tapgate/adb/screen"
)

func TestOnlyWhatMovedAsTimeDidHasTicked(t *testing.T) {
	const s, m = time.Second, time.Minute
	for _, tt := range []struct {
		before, after string
		elapsed       time.Duration
		timer, want   bool
	}{
		{"14:00", "14:01", 2 * s, false, true},
		{"14:00", "14:25", 25 * m, false, true},
		{"23:59", "00:02", 3 * m, false, true},
		{"Dentist 14:00", "Dentist 14:25", 25 * s, false, false},
		{"Dentist 14:00", "Dentist 14:05", 2 * m, false, false},
		{"Departs 14:00", "Departs 13:45", 15 * s, false, false},
		{"Departs 14:00", "Departs 13:45", 15 * m, false, false},
		{"Departs 14:00", "Departs 13:59", 0, false, false},
		{"14:00", "14:01", 20 * m, false, false},
		{"0:30", "0:12", 18 * s, true, true},
		{"0:30", "9:30", 18 * s, true, false},
		{"Ends in 02:10:30", "Ends in 02:10:10", 20 * s, false, true},
		{"Ends in 02:10:30", "Ends in 01:10:30", 20 * s, false, false},
		{"15 min", "14 min", 40 * s, false, true},
		{"15 min", "8 hours", 4 * m, false, false},
		{"1 hour", "2 hours", 4 * m, false, false},
		{"59m", "1h", 30 * s, false, true},
		{"5M", "500M", m, false, false},
		{"5M", "6M", m, false, false},
		{"2 m", "50 m", m, false, false},
		{"2 m", "3 m", m, false, false},
		{"an hour ago", "2 hours ago", m, false, true},
		{"hace 3 minutos", "hace 5 minutos", 2 * m, false, true},
		{"Paid 2 min ago", "Paid 3 hours ago", 2 * m, false, false},
		{"Paid 9 min ago", "Paid just now", 2 * m, false, false},
	} {
		if got := screen.Ticked(tt.before, tt.after, tt.elapsed, tt.timer); got != tt.want {
			t.Errorf("%q to %q in %s: ticked is %v", tt.before, tt.after, tt.elapsed, got)
		}
	}
}
