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
		holder := l.newTurn(false)
		if waited, err := holder.take(t.Context()); waited || err != nil {
			t.Fatalf("a free phone: waited %v, error %v", waited, err)
		}
		for _, name := range []string{"first", "second", "operator"} {
			turn := l.newTurn(name == "operator")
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
		if want := []string{"operator", "first", "second"}; !slices.Equal(order, want) {
			t.Errorf("got %v, want %v", order, want)
		}
	})
}
