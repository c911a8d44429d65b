package limits_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/tapgate/tapgate/core/internal/limits"
)

func TestTheClockStandsStillUntilEveryStopHasEnded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var c limits.Clock
		began, overran := time.Now(), make(chan struct{})
		c.Start(time.Minute, func() { close(overran) })
		time.Sleep(20 * time.Second)
		first, second := c.Stop(), c.Stop()
		time.Sleep(time.Hour)
		first()
		time.Sleep(time.Hour)
		if c.Used() != 20*time.Second {
			t.Errorf("it has used %s", c.Used())
		}
		second()
		<-overran
		if took := time.Since(began); took != 2*time.Hour+time.Minute {
			t.Errorf("it overran after %s", took)
		}
	})
}
