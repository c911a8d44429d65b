package operation_test

import (
	"context"
	"errors"
	"reflect"
	"testing"

	"github.com/tapgate/tapgate/internal/base/operation"
)

// Each method of a door makes a call that, answered at another door, reaches that same method.
func TestEveryMethodHasItsOwnOperation(t *testing.T) {
	reached := errors.New("reached")
	named := map[string]string{}
	check := func(doorOf func(operation.Carrier) reflect.Value) {
		var near, far string
		farDoor := doorOf(func(_ context.Context, call *operation.Call) error {
			far = call.Name
			return reached
		})
		nearDoor := doorOf(func(ctx context.Context, call *operation.Call) error {
			near = call.Name
			return call.Run(ctx, farDoor.Interface())
		})
		for i := range nearDoor.NumMethod() {
			method, name := nearDoor.Method(i), nearDoor.Type().Method(i).Name
			args := []reflect.Value{reflect.ValueOf(t.Context())}
			for in := 1; in < method.Type().NumIn(); in++ {
				args = append(args, reflect.Zero(method.Type().In(in)))
			}
			out := method.Call(args)
			if err, _ := out[len(out)-1].Interface().(error); !errors.Is(err, reached) || near != far || named[near] != "" {
				t.Errorf("%s asks for %q, as %q does, and reaches %q: %v", name, near, named[near], far, err)
			}
			named[near] = name
		}
	}
	check(func(carry operation.Carrier) reflect.Value {
		return reflect.ValueOf(new(operation.Operator(carry))).Elem()
	})
	check(func(carry operation.Carrier) reflect.Value {
		return reflect.ValueOf(new(operation.Agent(carry))).Elem()
	})
	if len(named) != len(operation.Table) {
		t.Errorf("the doors have %d methods, and the table %d operations", len(named), len(operation.Table))
	}
}
