package store

import (
	"context"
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

// The record in which [Journal.Prune] keeps its running totals.
const (
	PrunedKind = "pruned"
	PrunedKey  = "total"
)

// PrunedSoFar returns the totals, which are zero if nothing was ever removed.
func PrunedSoFar(ctx context.Context, records Records) (Pruned, error) {
	total, _, err := Shelf[Pruned]{Records: records, Kind: PrunedKind}.Get(ctx, PrunedKey)
	return total, err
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
