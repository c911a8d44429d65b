package limits_test

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/internal/limits"
	"github.com/tapgate/tapgate/core/internal/session"
	"github.com/tapgate/tapgate/core/internal/storetest"
	"github.com/tapgate/tapgate/internal/core/config"
)

func TestOnlyWhatRunsIsSpent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cfg := &config.Config{Budgets: []config.Budget{{Agent: "thrifty", Steps: 1, Window: time.Hour}}}
		l, rate := limits.New(storetest.Open(t), func() *config.Config { return cfg }), core.RateLimit{Limit: 2, Per: time.Minute}
		spend := func(agent string, limited bool, left int) {
			t.Helper()
			c := session.Caller{Peer: door.Peer{Name: agent}}
			checked, spent := l.Check(t.Context(), c, "sms.send", rate), l.Spend(t.Context(), c, "sms.send", rate)
			a, _ := l.Allowance(t.Context(), "sms.send", rate)
			if errors.Is(checked, core.Limited) != limited || errors.Is(spent, core.Limited) != limited || a.Remaining != left {
				t.Fatalf("%s: checking gives %v and spending %v, and %d are left", agent, checked, spent, a.Remaining)
			}
		}
		spend("thrifty", false, 1)
		spend("thrifty", true, 1) // its budget refuses, so the rate limit keeps its run
		spend("other", false, 0)
		spend("other", true, 0)
		time.Sleep(time.Minute)
		spend("other", false, 1)
		time.Sleep(time.Hour)
		spend("thrifty", false, 1)
	})
}
