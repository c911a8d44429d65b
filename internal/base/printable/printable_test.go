package printable_test

import (
	"testing"

	"github.com/tapgate/tapgate/internal/base/printable"
)

func TestLine(t *testing.T) {
	tests := []struct {
		name, in, want string
		disguised      bool
	}{
		{"plain text is kept", "see you at 六 ❤️", "see you at 六 ❤️", false},
		{"a newline is shown", "a\nb", `a\nb`, false},
		{"a prompt cannot be rewritten", "ls\r\x1b[2K", `ls\r\x1b[2K`, true},
		{"bidi and zero width", "a\u202eb\u200bc\u2028", `a\u202eb\u200bc\u2028`, true},
		{"tag characters and fillers", "a\U000e0041\u3164", `a\U000e0041\u3164`, true},
		{"broken UTF-8", "a\x9bb", `a\x9bb`, true},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			if got := printable.Line(tt.in); got != tt.want {
				t.Errorf("Line(%q) = %q, want %q", tt.in, got, tt.want)
			}
			if got := printable.Disguised(tt.in); got != tt.disguised {
				t.Errorf("Disguised(%q) = %v", tt.in, got)
			}
		})
	}
}
