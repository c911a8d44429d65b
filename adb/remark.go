package adb

import (
	"context"
	"fmt"
)

type remarksKey struct{}

// WithRemarks returns a context in which an input that succeeds tells hear what
// else its sender should know: that a field reformatted the text, or that the
// text could not be checked. A remark is a sentence, and never holds a password.
func WithRemarks(ctx context.Context, hear func(remark string)) context.Context {
	return context.WithValue(ctx, remarksKey{}, hear)
}

func remark(ctx context.Context, format string, args ...any) {
	if hear, ok := ctx.Value(remarksKey{}).(func(string)); ok {
		hear(fmt.Sprintf(format, args...))
	}
}
