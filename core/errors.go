package core

import (
	"errors"
	"fmt"
)

// A capability wraps one of these to say how its request ends. Any other error
// ends it as failed, or as unknown once a committing step has been sent.
var (
	// ErrUnknown says that it cannot be known whether the effect happened.
	ErrUnknown = errors.New("the outcome is unknown")
	// ErrFailed says that the outcome is known, and is a failure.
	ErrFailed = errors.New("it failed")
	// ErrStale says that the screen is no longer the one that was meant.
	ErrStale = errors.New("the screen has moved on")
)

// Code is the kind of a refusal. It survives the trip to a client, and
// errors.Is matches an [Error] against it.
type Code string

// The kinds of refusal.
const (
	Invalid     Code = "invalid"
	NotFound    Code = "not_found"
	Conflict    Code = "conflict" // someone else got there first
	Forbidden   Code = "forbidden"
	Limited     Code = "limited"
	Unavailable Code = "unavailable"
)

func (c Code) Error() string { return string(c) }

// Error is a refusal that names its cause and its remedy.
type Error struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
}

// Errorf returns an [Error].
func Errorf(code Code, format string, args ...any) error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

func (e *Error) Error() string { return e.Message }

// Unwrap returns the error's [Code].
func (e *Error) Unwrap() error { return e.Code }
