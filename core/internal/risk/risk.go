// Package risk judges what an input would do: whether it only moves about the
// phone ([adb.Act]) or sends, spends or cannot be undone ([adb.Commit]).
//
// It fails closed. Evidence of a commit comes first, an input is an act only on
// evidence that it is harmless, and what is not recognised is a commit. Start at
// press.go, which holds that order. docs/risk.md outlines the rules and their limits.
//
// A gap in the word lists or the layout therefore costs a question, unless the
// input also has one of these grounds for an act. There are no others:
//
//	press.go   a text field, a control that a plugin says opens a form, or one of harmlessSigns
//	swipe.go   it starts on something that scrolls or turns pages, the shade or the home screen
//	keys.go    one of harmlessKeys, Enter in a search box, or text for a field
//	intent.go  it opens Settings, a draft or a web page
//	risk.go    it opens an app, or the operator called it harmless
//
// Only this package can make a [Verdict]. Those below it supply what it goes by:
//
//	harmless  the signs that let a tap run unasked
//	commits   the signs that make an input ask
//	layout    bars, rows, dialogs and fields: facts that decide nothing
//	words     the word lists and their matching
//	view      the shape and class of one view
//
// A [Judge] reads no phone, file or store, and is safe for concurrent use.
package risk

import (
	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/internal/risk/memo"
	"github.com/tapgate/tapgate/core/internal/risk/words"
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

func act(why string) Verdict { return Verdict{Risk: adb.Act, Why: why} }

func commit(why string) Verdict { return Verdict{Risk: adb.Commit, Why: why} }

func unknown(why string) Verdict { return Verdict{Risk: adb.Commit, Why: why, Unidentified: true} }

func unrecognised(why string, teachable core.ControlKey) Verdict {
	return Verdict{Risk: adb.Commit, Why: why, Unidentified: true, Unrecognised: true, Teachable: teachable}
}

func (v Verdict) on(n *screen.Node) Verdict {
	if n != nil {
		v.Target, v.Label = n, n.Label()
	}
	return v
}

// certain reports whether v is a commit on evidence.
func (v Verdict) certain() bool { return v.Risk == adb.Commit && !v.Unidentified }

// Input judges in on a phone in that state. The tree is nil if it could not be read.
func (j *Judge) Input(in adb.Input, state adb.State, tree *screen.Tree) Verdict {
	v := j.on(tree).input(in, state)
	if in.Double && !v.certain() {
		return commit("a double tap can like or pay, and its second tap lands on a screen that nobody has seen").on(v.Target)
	}
	if v.Teachable != (core.ControlKey{}) {
		v.Teachable.Input = in.Kind
	}
	return j.taught(v)
}

func (j *screenJudge) input(in adb.Input, state adb.State) Verdict {
	switch in.Kind {
	case adb.Tap, adb.LongPress:
		return j.touch(in.At, state)
	case adb.Swipe:
		return j.swipe(in, state)
	case adb.Key:
		return j.key(in.Key, state)
	case adb.Type:
		return j.typing(in, state)
	case adb.Launch:
		return act("it opens an app")
	case adb.Start:
		return judgeIntent(in.Intent)
	}
	return unknown("it is not a kind of input that can be judged")
}

// taught lets the operator's word settle a verdict that waits for it.
func (j *Judge) taught(v Verdict) Verdict {
	if v.Teachable == (core.ControlKey{}) || j.known.Harmless == nil || !j.known.Harmless(v.Teachable) {
		return v
	}
	return act("the operator called it harmless").on(v.Target)
}

// Controls returns a function that judges a tap on any node of tree, as if nothing
// outside the tree covered it. The tree is studied only once, and the function is
// not safe for concurrent use.
func (j *Judge) Controls(tree *screen.Tree) func(*screen.Node) Verdict {
	sj := j.on(tree)
	var taps memo.Map[screen.Point, Verdict] // many nodes may share one spot
	return func(n *screen.Node) Verdict {
		if n == nil {
			return unknown(whyNothingThere)
		}
		p, reachable := tree.Aim(n)
		if !reachable {
			return j.taught(sj.press(sj.screen.Target(n, p)))
		}
		return j.taught(taps.Get(p, func() Verdict { return sj.tap(p) }))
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

// IsPrice reports whether text holds a number beside a currency's sign, code or name.
func IsPrice(text string) bool { return words.IsPrice(text) }
