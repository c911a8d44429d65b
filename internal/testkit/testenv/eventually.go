package testenv

import (
	"fmt"
	"testing"
	"time"
)

// Eventually repeats check until it has no complaint, and fails the test with
// its last one after a minute. It is for what sends no news to wait for.
func Eventually(t testing.TB, check func() (complaint string)) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
		complaint := check()
		if complaint == "" {
			return
		}
		if time.Now().After(deadline) {
			t.Fatal(complaint)
		}
	}
}

// Unless returns a complaint for [Eventually], or none if ok.
func Unless(ok bool, format string, args ...any) string {
	if ok {
		return ""
	}
	return fmt.Sprintf(format, args...)
}
