// Package wait pauses without outlasting a context.
package wait

import (
	"context"
	"time"
)

// Sleep returns nil once d has passed, or the error of ctx if that ends first.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
