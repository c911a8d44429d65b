package line

import (
	"slices"
	"testing"
	"testing/synctest"
)

func TestAPhoneIsTakenInOrderAndOperatorsGoFirst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var l Lines
		var order []string
		holder := l.Place("phone", Agent)
		if waited, err := holder.Take(t.Context()); waited || err != nil {
			t.Fatalf("a free phone: waited %v, error %v", waited, err)
		}
		for _, name := range []string{"deferred", "first", "second", "operator"} {
			place := l.Place("phone", map[string]Rank{"operator": Operator, "first": Agent, "second": Agent, "deferred": Deferred}[name])
			place.Join()
			go func() {
				if _, err := place.Take(t.Context()); err == nil {
					order = append(order, name)
				}
				place.Leave()
			}()
		}
		holder.Leave()
		synctest.Wait()
		if want := []string{"operator", "first", "second", "deferred"}; !slices.Equal(order, want) {
			t.Errorf("got %v, want %v", order, want)
		}
	})
}
