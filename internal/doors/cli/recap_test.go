package cli

import (
	"testing"
	"time"
)

func TestParseSince(t *testing.T) {
	now := time.Date(2026, 3, 14, 9, 30, 0, 0, time.FixedZone("east", 2*3600))
	for text, want := range map[string]string{
		"2h": "03-14 07:30", "1H 30m": "03-14 08:00", "3d": "03-11 09:30", "1d12h": "03-12 21:30", "1w": "03-07 09:30",
		"today": "03-14 00:00", "Yesterday": "03-13 00:00", "08:15": "03-14 08:15", "22:00": "03-13 22:00",
		"2026-03-01": "03-01 00:00", "2026-03-01 17:05": "03-01 17:05", "2026-03-01t10:00:00z": "03-01 12:00",
		"": "", "2": "", "-2h": "", "1d-48h": "", "25:00": "", "2026-02-30": "", "2026-03-15": "", "99999999999d": "",
	} {
		since, err := parseSince(text, now)
		if got := since.In(now.Location()).Format("01-02 15:04"); (err != nil) != (want == "") || err == nil && got != want {
			t.Errorf("%q is %s (%v), want %q", text, got, err, want)
		}
	}
}
