package flowplugin

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/internal/base/flow"
)

// patternFor matches an element's words, whatever values the parameters in them have.
func (c *conversion) patternFor(n *screen.Node) string {
	return c.samples.InPattern(regexp.QuoteMeta(screen.Plain(flow.TextOf(n))))
}

// addChecks ties each parameter that no field holds at the committing step to
// the element that showed it while recording. One that did not show there is
// checked on the last screen where it did.
func (c *conversion) addChecks(commit int) {
	final := CommitScreen{Tree: c.steps[commit].On}
	final.Control, _ = final.Tree.Find(c.steps[commit].Recorded.Target)
	typedAt := map[string]int{}
	for i, s := range c.steps[:commit] {
		if s.Command != flow.InputText {
			final.Typing.Leave()
			continue
		}
		final.Typing.Type(c.fieldAt(i), s.Text, s.Uses)
		for _, name := range s.Uses {
			typedAt[name] = i
		}
	}
	for _, name := range c.parameters {
		typed, wasTyped := typedAt[name]
		if held, _ := final.inField(name); held || c.samples[name] == "" || final.Tree == nil {
			continue
		}
		at := commit
		for wasTyped && at > typed && !c.addCheck(c.steps[at], name, final) {
			at--
		}
		switch {
		case at == commit && wasTyped, typed == commit-1: // the recorder may not have seen the text arrive
		case wasTyped && at > typed:
			c.unchecked = append(c.unchecked, name)
			c.note("%s is not on the screen of the committing step, so it is checked earlier, before: %s.", name, c.steps[at])
		default:
			c.unchecked = append(c.unchecked, name)
			c.note("%s was not seen on the screen before the committing step, so it is not checked.", name)
		}
	}
}

// fieldAt returns the field that a recorded step typed into. Its own screen may be from before the tap on that.
func (c *conversion) fieldAt(i int) *screen.Node {
	if before := c.steps[max(0, i-1)]; before.Command == flow.TapOn {
		if n, _ := before.On.Find(before.Recorded.Target); n != nil && n.Editable() {
			return n
		}
	}
	return c.steps[i].On.Focused()
}

// addCheck puts an assertVisible before a step, if its screen showed the parameter.
func (c *conversion) addCheck(s *step, name string, final CommitScreen) bool {
	var shown, inRows []*screen.Node
	control, _ := s.On.Find(s.Recorded.Target)
	for n := range s.On.All() {
		mine := !n.Editable() || slices.ContainsFunc(final.Typing.entries, func(e entry) bool { return e.mayBe(n) && slices.Contains(e.uses, name) })
		switch {
		case n.Visible().Empty(), !mine, !strings.Contains(c.patternFor(n), "${"+name+"}"):
		case !inOtherRow(s.On, n, control):
			shown = append(shown, n)
		case onlyOne(s.On, n.LastingID()): // a form that is laid out as a list
			inRows = append(inRows, n)
		}
	}
	if shown == nil {
		shown = inRows
	}
	if len(shown) == 0 || s.yaml.item == nil {
		return false
	}
	// The fewer other words it has, the less in it can change.
	n := slices.MinFunc(shown, func(a, b *screen.Node) int { return cmp.Compare(len(flow.TextOf(a)), len(flow.TextOf(b))) })
	if slices.Contains(s.checked, n) {
		return true
	}
	check := text(c.patternFor(n))
	if id := n.LastingID(); onlyOne(s.On, id) {
		l := c.described(screen.Selector{ResourceID: id}, &step{Step: &flow.Step{Command: flow.AssertVisible}, Recorded: s.Recorded})
		l.onlySought = true
		check = mapping(text("locator"), text(c.declare(l)), text("text"), check)
	}
	s.yaml.precede(flow.AssertVisible, check)
	s.checked = append(s.checked, n)
	return true
}
