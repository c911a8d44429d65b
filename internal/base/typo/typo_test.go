package typo_test

import (
	"strings"
	"testing"

	"github.com/tapgate/tapgate/internal/base/typo"
)

func TestSlips(t *testing.T) {
	for _, tt := range []struct {
		a, b        string
		limit, want int
	}{
		{"send", "send", 0, 0}, {"send", "sned", 2, 1}, {"send", "sends", 2, 1}, {"", "tap", 5, 3}, {"kitten", "sitting", 5, 3},
		{"send", "read", 1, 2}, {"tap", "screenshot", 2, 3},
		{strings.Repeat("ab", 100), strings.Repeat("cd", 100), 200, 200}, // trying every edit would never end
	} {
		if got, back := typo.Slips(tt.a, tt.b, tt.limit), typo.Slips(tt.b, tt.a, tt.limit); got != tt.want || back != tt.want {
			t.Errorf("%.20q and %.20q are %d and %d apart, want %d", tt.a, tt.b, got, back, tt.want)
		}
	}
}
