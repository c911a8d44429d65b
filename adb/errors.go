package adb

import (
	"errors"
	"fmt"
	"slices"
)

// Errors that callers tell apart, with [errors.Is].
var (
	// ErrCutOff means that a change was, or may have been, sent and that its
	// outcome is not known. Any other error from a change means it did not happen.
	ErrCutOff = errors.New("cut off while running, so the outcome is not known")

	// ErrNoServer means that the adb server cannot be reached or started.
	ErrNoServer = errors.New("the adb server is not running")
	// ErrNoProgram means that the adb program is not installed.
	ErrNoProgram = errors.New("adb not found")
	// ErrUnavailable means that the phone is unplugged, offline or unauthorized.
	ErrUnavailable = errors.New("the phone is not available")

	// ErrInvalid means that an argument was refused before anything was sent.
	ErrInvalid = errors.New("invalid argument")
	// ErrDenied means that the phone does not let its shell user do this.
	ErrDenied = errors.New("the phone refused")
	// ErrUnsupported means that this release of Android lacks the command.
	ErrUnsupported = errors.New("not supported on this phone")
	// ErrNotInstalled means that the current user has no such package.
	ErrNotInstalled = errors.New("not installed")
	// ErrNoActivity means that no app on the phone takes an intent.
	ErrNoActivity = errors.New("no app on the phone can open this")

	// ErrNotIdle means that the screen never rests (video, a spinner), so the
	// stock command cannot read its tree. A picture still works.
	ErrNotIdle = errors.New("the screen never comes to rest, so its elements cannot be read")
	// ErrNoWindow means that there is no active window to read, as when the screen is off.
	ErrNoWindow = errors.New("no window is active; the screen may be off")
	// ErrAutomationBusy means that another tool holds the phone's one automation connection.
	ErrAutomationBusy = errors.New("another automation tool, such as Appium, is reading this phone; ask the person to stop it")

	// ErrUntypable means that a text cannot be typed on this phone. None of it was.
	ErrUntypable = errors.New("cannot type this text")
	// ErrMismatch means that text was typed, and the field now holds something else.
	// It is the one error, besides ErrCutOff, after which the phone has changed.
	ErrMismatch = errors.New("the field does not hold what was typed")
)

// invalid returns an [ErrInvalid] that says why.
func invalid(format string, args ...any) error {
	return fmt.Errorf("%w: %w", ErrInvalid, fmt.Errorf(format, args...))
}

// oneOf refuses a value that is not among the choices.
func oneOf[T ~string](what string, value T, choices []T) error {
	if !slices.Contains(choices, value) {
		return invalid("unknown %s %q; use one of %v", what, value, choices)
	}
	return nil
}
