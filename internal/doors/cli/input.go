package cli

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
)

// answers is shared, since a reader of its own could take the answer to a later question.
var answers = bufio.NewReader(os.Stdin)

// confirm asks a question at the terminal. No answer is no.
func (p *program) confirm(ctx context.Context, question string) (bool, error) {
	fmt.Fprint(p.stderr, question+" [y/N] ")
	return interruptible(ctx, func() (bool, error) {
		answer, _ := answers.ReadString('\n')
		return slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(answer))), nil
	})
}

// interruptible gives up on read when ctx ends. A terminal or a pipe may never answer.
func interruptible[T any](ctx context.Context, read func() (T, error)) (none T, _ error) {
	var value T
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}

// openInput opens a file or, for "-", standard input.
func openInput(path string) (io.ReadCloser, error) {
	if path == "-" {
		return io.NopCloser(os.Stdin), nil
	}
	return os.Open(path)
}
