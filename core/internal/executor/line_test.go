package executor

import (
	"slices"
	"testing"
	"testing/synctest"
)

func TestAPhoneIsTakenInOrderAndOperatorsGoFirst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var l line
		var order []string
		holder := l.newTurn(agentRank)
		if waited, err := holder.take(t.Context()); waited || err != nil {
			t.Fatalf("a free phone: waited %v, error %v", waited, err)
		}
		for _, name := range []string{"deferred", "first", "second", "operator"} {
			turn := l.newTurn(map[string]rank{"operator": operatorRank, "first": agentRank, "second": agentRank, "deferred": deferredRank}[name])
			turn.join()
			go func() {
				if _, err := turn.take(t.Context()); err == nil {
					order = append(order, name)
				}
				turn.leave()
			}()
		}
		holder.leave()
		synctest.Wait()
		if want := []string{"operator", "first", "second", "deferred"}; !slices.Equal(order, want) {
			t.Errorf("got %v, want %v", order, want)
		}
	})
}
