package risk

import (
	"slices"

	"github.com/tapgate/tapgate/adb/screen"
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

// originals returns the app's strings that read as text on n.
func (s *scene) originals(n *screen.Node, text string) []apk.Entry {
	if s.known.Strings == nil {
		return nil
	}
	key := [2]string{n.Package, text}
	found, done := s.looked[key]
	if table := s.known.Strings(n.Package); !done && table != nil {
		found = table.Lookup(text)
		s.looked[key] = found
	}
	return found
}

// readings returns text and its default wordings.
func (s *scene) readings(n *screen.Node, text string) []string {
	all := []string{text}
	for _, e := range s.originals(n, text) {
		if e.Default != "" && !slices.Contains(all, e.Default) {
			all = append(all, e.Default)
		}
	}
	return all
}

// meanings returns the default wordings of text or, if there are none, text.
// It is harmless only if all of these are.
func (s *scene) meanings(n *screen.Node, text string) []string {
	var all []string
	for _, e := range s.originals(n, text) {
		all = append(all, e.Default)
	}
	if all == nil {
		return []string{text}
	}
	return all
}

// gist is [scene.readings] for text around a target. Of a long list, only the
// first rows are looked up.
func (s *scene) gist(scope, n *screen.Node, text string) []string {
	const few = 30
	if list := scrollerOf(n); len(s.contents(scope).labelled) > few && list != nil && len(s.contents(list).labelled) > few &&
		n.Order > s.contents(list).labelled[few/2].Order {
		return []string{text}
	}
	return s.readings(n, text)
}
