// Package worded gives an error words of its own, where %w would add its kind's.
package worded

// Error returns an error that says only text, and that errors.Is matches against kind.
func Error(text string, kind error) error { return worded{text, kind} }

type worded struct {
	text string
	kind error
}

func (e worded) Error() string { return e.text }
func (e worded) Unwrap() error { return e.kind }
