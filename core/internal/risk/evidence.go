package risk

import (
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/apk"
)

// Strings is an app's own strings.
type Strings interface {
	// Lookup returns the strings that read as label in some language.
	Lookup(label string) []apk.Entry
}

// Evidence is what is known besides the screen. Any field may be nil. Its
// functions are called during a verdict, so they answer from memory.
type Evidence struct {
	// Strings returns an app's strings, or nil if they are not at hand.
	Strings func(app string) Strings
	// Harmless reports whether the operator said that a control only navigates.
	Harmless func(core.ControlKey) bool
	// Typed is what agents have typed into the field that has the focus.
	Typed []string
}

// With returns a Judge that also goes by e.
func (j *Judge) With(e Evidence) *Judge {
	informed := *j
	informed.known = e
	return &informed
}

// taught lets the operator's word settle a verdict that waits for it.
func (j *Judge) taught(v Verdict) Verdict {
	if v.Teachable == (core.ControlKey{}) || j.known.Harmless == nil || !j.known.Harmless(v.Teachable) {
		return v
	}
	return act("the operator called it harmless").on(v.Target)
}
