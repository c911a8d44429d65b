package daemon

import (
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"time"
)

const (
	quietAfter = 50 * time.Millisecond
	// worthReleasing is less than one screenshot, and more than looks without one leave.
	worthReleasing = 6 << 20
)

// releaseMemoryWhenQuiet returns a function to call after each piece of work.
// A look with a picture passes through 20 MB of pixels, which Go would keep
// for minutes while the agent thinks.
func releaseMemoryWhenQuiet() (worked func()) {
	var mu sync.Mutex
	var atRest uint64 // zero, so that what start-up left goes too
	quiet := time.AfterFunc(quietAfter, func() {
		mu.Lock()
		defer mu.Unlock()
		if heldMemory() > atRest+worthReleasing {
			debug.FreeOSMemory()
			atRest = heldMemory()
		}
		atRest = min(atRest, heldMemory())
	})
	return func() { quiet.Reset(quietAfter) }
}

func heldMemory() uint64 {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64() - samples[1].Value.Uint64()
}
