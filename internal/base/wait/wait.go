// Package wait pauses without outlasting a context.
package wait

import (
	"context"
	"time"
)

// Sleep waits until d has passed or ctx has ended. It returns why ctx ended, or nil if it has not.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return context.Cause(ctx)
}
