// Package onoff reads and says the position of a switch.
package onoff

import "strings"

// Parse reads a position as people write it, and reports whether it was one.
func Parse(text string) (on, ok bool) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "on", "true", "yes", "1", "enable", "enabled":
		return true, true
	case "off", "false", "no", "0", "disable", "disabled":
		return false, true
	}
	return false, false
}

// Word says "on" or "off".
func Word(on bool) string {
	if on {
		return "on"
	}
	return "off"
}

// Flip words a change of position for a summary: "on → off", or "already off".
func Flip(now, to string) string {
	if now == to {
		return "already " + to
	}
	return now + " → " + to
}
