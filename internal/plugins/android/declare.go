package android

import (
	"context"
	"strings"
	"time"

	"github.com/tapgate/tapgate/core"
)

type noParams struct{}

func tool(group string, most core.Risk) *core.Tool { return &core.Tool{Group: group, MaxRisk: most} }

// summarised is the Prepare of a tool that always does the same.
func summarised(summary string) func(context.Context, *core.Call) (core.Intent, error) {
	return func(context.Context, *core.Call) (core.Intent, error) { return core.Intent{Summary: summary}, nil }
}

// words splits a list that has commas between its items.
func words(list string) []string { return strings.Split(list, ", ") }

func millis(n int) time.Duration { return time.Duration(n) * time.Millisecond }

func invalid(format string, args ...any) error { return core.Errorf(core.Invalid, format, args...) }

// asInvalid makes a parser's error, if there is one, a refusal of the parameters.
func asInvalid(err error) error {
	if err == nil {
		return nil
	}
	return invalid("%v", err)
}
