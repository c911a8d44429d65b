// Package contain runs code that must not take the program down with it.
package contain

import (
	"errors"
	"fmt"
	"runtime/debug"
)

// Panic is the error of a function that panicked.
type Panic struct {
	Value any
	Stack string
}

func (p *Panic) Error() string { return fmt.Sprint("it panicked: ", p.Value) }

// ErrExited is the error of a function that ended its goroutine.
var ErrExited = errors.New("it ended without returning")

// Outcome is what a function returned, or why it did not.
type Outcome[T any] struct {
	Value T
	Err   error
}

// Go runs f in a goroutine, which ends even if nobody waits for its outcome.
func Go[T any](f func() (T, error)) <-chan Outcome[T] {
	done := make(chan Outcome[T], 1)
	go func() {
		out := Outcome[T]{Err: ErrExited}
		defer func() {
			if value := recover(); value != nil {
				out.Err = &Panic{value, string(debug.Stack())}
			}
			done <- out
		}()
		out.Value, out.Err = f()
	}()
	return done
}
