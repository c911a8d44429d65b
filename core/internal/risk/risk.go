// Package risk judges what an input would do: whether it only moves about the
// phone ([adb.Act]) or sends, spends or cannot be undone ([adb.Commit]).
//
// It fails closed. Evidence of a commit comes first, an input is an act only on
// evidence that it is harmless, and what is not recognised is a commit.
// docs/risk.md outlines the rules and their limits. A [Judge] reads no phone, file
// or store, and is safe for concurrent use.
package risk

import (
	"slices"
	"strings"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
)

// Verdict is the judgement of one input.
type Verdict struct {
	Risk adb.Risk `json:"risk"`
	// Why completes "Asks because:". It never quotes the phone or the agent.
	Why string `json:"why"`
	// Target is the node that takes the input, or nil.
	Target *screen.Node `json:"target,omitempty"`
	// Label is the target's name. It comes from the phone: escape it for display.
	Label string `json:"label,omitempty"`
	// Unidentified marks a commit for want of knowledge, not on evidence.
	Unidentified bool `json:"unidentified,omitempty"`
	// Unrecognised marks an unidentified input whose target is certain, and
	// about which nothing is known either way.
	Unrecognised bool `json:"unrecognised,omitempty"`
	// Flips is "on → off" or "off → on" for an input on a switch that shows its position.
	Flips string `json:"flips,omitempty"`
	// Teachable is set when the input asks only because its control is not
	// recognised, and names what the operator may call harmless. It is zero
	// where no key would tell that control from one that commits.
	Teachable core.ControlKey `json:"teachable,omitzero"`
}

// Control is a committing control that a plugin declares.
type Control struct {
	App      string          `json:"app"` // "" for every app
	Selector screen.Selector `json:"selector"`
	Why      string          `json:"why"`
}

// Judge gives verdicts.
type Judge struct {
	extraWords lexicon
	symbols    []string // extra words that have no letter, such as an emoji
	controls   []Control
	opening    []screen.Selector
	known      Evidence
}

// New returns a Judge that knows, besides its own rules, the operator's
// committing words and the controls that plugins declare. These only ever
// raise a verdict.
func New(extraWords []string, controls []Control) *Judge {
	j := &Judge{extraWords: lexicon{}, controls: slices.Clone(controls)}
	for _, word := range extraWords {
		if word = strings.TrimSpace(word); word != "" && len(newPhrase(word)) == 0 {
			j.symbols = append(j.symbols, word)
		}
		j.extraWords.add(entry{written: word})
	}
	return j
}

// Opening returns a Judge that takes these controls to only open a form,
// whatever their names say. The operator's words, declared controls and
// whatever overlaps or covers them still count.
func (j *Judge) Opening(controls []screen.Selector) *Judge {
	trusting := *j
	trusting.opening = controls
	return &trusting
}

// Input judges in on a phone in that state. The tree is nil if it could not be read.
func (j *Judge) Input(in adb.Input, state adb.State, tree *screen.Tree) Verdict {
	v := j.scene(tree).input(in, state)
	if in.Double && (v.Risk != adb.Commit || v.Unidentified) {
		return Verdict{Risk: adb.Commit, Why: "a double tap can like or pay, and its second tap lands on a screen that nobody has seen", Target: v.Target, Label: v.Label}
	}
	if v.Teachable != (core.ControlKey{}) {
		v.Teachable.Input = in.Kind
	}
	return j.taught(v)
}

func (s *scene) input(in adb.Input, state adb.State) Verdict {
	switch in.Kind {
	case adb.Tap, adb.LongPress:
		return s.touch(in.At, state)
	case adb.Swipe:
		return s.swipe(in, state)
	case adb.Key:
		return s.key(in.Key, state)
	case adb.Type:
		return s.typing(in, state)
	case adb.Launch:
		return act("it opens an app")
	case adb.Start:
		return judgeIntent(in.Intent)
	}
	return unknown("it is not a kind of input that can be judged")
}

// Control judges a tap on n, as if nothing outside the tree covered it.
func (j *Judge) Control(tree *screen.Tree, n *screen.Node) Verdict { return j.Controls(tree)(n) }

// Controls returns [Judge.Control] for many nodes of one tree, which is studied
// only once. The function is not safe for concurrent use.
func (j *Judge) Controls(tree *screen.Tree) func(*screen.Node) Verdict {
	s := j.scene(tree)
	return func(n *screen.Node) Verdict {
		if n == nil {
			return unknown(whyNothingThere)
		}
		p, reachable := tree.Aim(n)
		if reachable {
			return j.taught(s.tap(p))
		}
		return j.taught(s.target(n, p).press())
	}
}

// NeedsTree reports whether the verdict on in can depend on the UI tree.
func NeedsTree(in adb.Input) bool {
	switch in.Kind {
	case adb.Launch, adb.Start:
		return false
	case adb.Key:
		code, err := adb.ParseKey(in.Key)
		return err != nil || !isHarmlessKey(code)
	}
	return true
}

func act(why string) Verdict { return Verdict{Risk: adb.Act, Why: why} }

func commit(why string) Verdict { return Verdict{Risk: adb.Commit, Why: why} }

func unknown(why string) Verdict { return Verdict{Risk: adb.Commit, Why: why, Unidentified: true} }

func (v Verdict) on(n *screen.Node) Verdict {
	if v.Target = n; n != nil {
		v.Label = n.Label()
	}
	return v
}

// certain reports whether v is a commit on evidence.
func (v Verdict) certain() bool { return v.Risk == adb.Commit && !v.Unidentified }
