package store

import (
	"fmt"
	"strings"
	"time"
)

// Pruned counts what retention has removed from a store.
type Pruned struct {
	Reads   int `json:"reads"`
	Acts    int `json:"acts"`
	Commits int `json:"commits"`
	// Pictures counts the requests that stayed, but lost their screen and images.
	Pictures int `json:"pictures"`
	// At is when something was last removed, and Limit the config key that called for it.
	At    time.Time `json:"at"`
	Limit string    `json:"limit"`
}

// String lists the counts that are not zero: "17 reads, the pictures of 1 request".
func (p Pruned) String() string {
	var parts []string
	add := func(format string, n int) {
		if n == 1 {
			parts = append(parts, fmt.Sprintf(format, n))
		} else if n > 1 {
			parts = append(parts, fmt.Sprintf(format+"s", n))
		}
	}
	add("%d read", p.Reads)
	add("%d act", p.Acts)
	add("%d commit", p.Commits)
	add("the pictures of %d request", p.Pictures)
	return strings.Join(parts, ", ")
}
