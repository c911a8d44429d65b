package core

import (
	"context"
	"iter"
	"reflect"
)

// ServiceOwner is a plugin with services. They start in order and stop in
// reverse; one that fails does not stop the plugin.
type ServiceOwner interface {
	Services() []Service
}

// Service is a singleton that plugins find by its type. Make one with [NewService].
type Service struct {
	Name  string
	Start func(context.Context, Resources) (any, error)
	Stop  func(context.Context, any) error
}

// NewService makes a service of two functions. stop may be nil.
func NewService[T any](name string, start func(context.Context, Resources) (T, error), stop func(context.Context, T) error) Service {
	return Service{
		Name:  name,
		Start: func(ctx context.Context, r Resources) (any, error) { return start(ctx, r) },
		Stop: func(ctx context.Context, service any) error {
			if stop == nil {
				return nil
			}
			return stop(ctx, service.(T))
		},
	}
}

// Services yields the running services, the runtime's own first: [Approvals],
// [Tasks], [Models], door.Policy and door.Doors.
type Services iter.Seq[any]

// Lookup returns the first running service that is a T.
func Lookup[T any](services Services) (T, error) {
	for service := range services {
		if found, ok := service.(T); ok {
			return found, nil
		}
	}
	var none T
	return none, Errorf(Unavailable, "no running service is a %v; enable the plugin that has it, and list that in Info.Dependencies", reflect.TypeFor[T]())
}

// Approvals is the service that asks the operator outside any action. Inside
// one, use [Gate.Ask]. A denial is [Forbidden]. It works once Start has returned.
type Approvals interface {
	Ask(ctx context.Context, q Question) (string, error)
}
