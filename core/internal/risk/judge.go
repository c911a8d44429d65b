package risk

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/internal/risk/layout"
	"github.com/tapgate/tapgate/core/internal/risk/words"
	"github.com/tapgate/tapgate/internal/base/apk"
)

// Judge gives verdicts.
type Judge struct {
	extraWords *words.List // or nil
	controls   []Control
	opening    []screen.Selector
	known      Evidence
}

// Control is a committing control that a plugin declares.
type Control struct {
	App      string          `json:"app"` // "" for every app
	Selector screen.Selector `json:"selector"`
	Why      string          `json:"why"`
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

// Strings is an app's own strings.
type Strings interface {
	// Lookup returns the strings that read as label in some language.
	Lookup(label string) []apk.Entry
}

func (e Evidence) lookup(app, label string) []apk.Entry {
	if e.Strings == nil {
		return nil
	}
	if table := e.Strings(app); table != nil {
		return table.Lookup(label)
	}
	return nil
}

// New returns a Judge that knows, besides its own rules, the operator's
// committing words and the controls that plugins declare. These only ever
// raise a verdict.
func New(extraWords []string, controls []Control) *Judge {
	return &Judge{extraWords: words.NewList(extraWords), controls: slices.Clone(controls)}
}

// With returns a Judge that also goes by e.
func (j *Judge) With(e Evidence) *Judge {
	informed := *j
	informed.known = e
	return &informed
}

// Opening returns a Judge that takes these controls to only open a form,
// whatever their names say. The operator's words, declared controls and
// whatever overlaps or covers them still count.
func (j *Judge) Opening(controls []screen.Selector) *Judge {
	trusting := *j
	trusting.opening = controls
	return &trusting
}

// screenJudge is a Judge at work on one screen.
type screenJudge struct {
	*Judge
	tree     *screen.Tree
	screen   *layout.Screen
	declared func() map[*screen.Node]string // why each of the plugins' controls commits
}

func (j *Judge) on(tree *screen.Tree) *screenJudge {
	return &screenJudge{
		Judge:    j,
		tree:     tree,
		screen:   &layout.Screen{Tree: tree, Words: words.NewReader(j.known.lookup)},
		declared: sync.OnceValue(func() map[*screen.Node]string { return findControls(j.controls, tree) }),
	}
}

func findControls(controls []Control, tree *screen.Tree) map[*screen.Node]string {
	found := map[*screen.Node]string{}
	if len(controls) == 0 {
		return found
	}
	shown := map[string]bool{"": true}
	for n := range tree.All() {
		shown[n.Package] = true
	}
	for _, c := range controls {
		if !shown[c.App] {
			continue
		}
		for _, n := range tree.FindAll(c.Selector) {
			if c.App == "" || c.App == n.Package {
				found[n] = cmp.Or(found[n], c.Why, "its plugin says that it takes effect at once")
			}
		}
	}
	return found
}

// pluginSays says why a plugin holds that t commits, or returns "".
func (j *screenJudge) pluginSays(t *layout.Target) string {
	declared := j.declared()
	if len(declared) == 0 {
		return ""
	}
	for _, n := range slices.AppendSeq(append([]*screen.Node{t.Node}, t.Parts...), j.tree.Under(t.At)) {
		if why := declared[n]; why != "" && (slices.Contains(t.Parts, n) || !t.FloatsOver(n)) {
			return why
		}
	}
	return ""
}

// operatorSays says which of the operator's committing words t shows, or returns "".
func (j *Judge) operatorSays(t *layout.Target) string {
	if j.extraWords == nil || t.Node.Editable() {
		return ""
	}
	texts := slices.Clone(t.Texts)
	for _, text := range t.Texts {
		texts = append(texts, t.Words.Readings(t.Node, text)[1:]...)
	}
	var ids words.Phrase
	for _, part := range t.Parts {
		ids = append(ids, t.Words.ID(part)...)
	}
	if word := j.extraWords.Find(strings.Join(texts, "\n"), ids); word != "" {
		return fmt.Sprintf("the target says %q, which the operator listed as committing", word)
	}
	return ""
}

func (j *screenJudge) opensForm(t *layout.Target) bool {
	return slices.ContainsFunc(j.opening, func(selector screen.Selector) bool {
		return slices.ContainsFunc(j.tree.FindAll(selector), func(n *screen.Node) bool { return n.Control() == t.Node })
	})
}
