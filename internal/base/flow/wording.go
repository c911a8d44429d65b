package flow

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	resyntax "regexp/syntax"
	"slices"
	"strconv"
	"strings"

	"github.com/tapgate/tapgate/internal/base/printable"
)

// String words a step for the person who approves it. A label is the author's
// claim, so it follows the words and never replaces them.
func (s Step) String() string { return s.Worded(s.effect()) }

// Worded is [Step.String] with other words for the step's effect.
func (s Step) Worded(words string) string {
	if s.Optional {
		words += ", if it can"
	}
	if s.Label != "" {
		words += fmt.Sprintf(" (labelled %q)", s.Label)
	}
	return printable.Line(words)
}

func (s Step) effect() string {
	switch s.Command {
	case LaunchApp:
		return s.launch()
	case StopApp:
		return "Force-stop " + s.App
	case KillApp:
		return "End " + s.App + " if it is in the background"
	case ClearState:
		return "Delete the data of " + s.App
	case OpenLink:
		return "Open " + strconv.Quote(s.Text) + unless(s.App == "", " in "+s.App)
	case TapOn:
		return "Tap " + s.place() + unless(s.Count < 2, fmt.Sprintf(" %d times", s.Count))
	case LongPressOn:
		return "Long-press " + s.place()
	case DoubleTapOn:
		return "Double-tap " + s.place()
	case InputText:
		if s.Variable != "" {
			return "Type ${" + s.Variable + "}"
		}
		return "Type " + strconv.Quote(s.Text) + unless(!strings.ContainsAny(s.Text, "\r\n"), ", pressing Enter at each line break")
	case EraseText:
		return fmt.Sprintf("Erase up to %d characters", s.Count)
	case PressKey:
		return "Press " + keyName(s.Text)
	case ScrollUntilVisible:
		return fmt.Sprintf("Scroll %s to %s", s.Direction, s.Target)
	case Swipe:
		if s.To != nil {
			return fmt.Sprintf("Swipe from %s to %s", s.Point, s.To)
		}
		return "Swipe " + string(s.Direction) + unless(s.Target == nil, " from "+s.place())
	case AssertVisible, AssertNotVisible:
		return "Check that " + s.When.String()
	case ExtendedWaitUntil:
		return "Wait until " + s.When.String()
	case TakeScreenshot:
		return "Save a picture as " + s.Text
	case CopyTextFrom:
		return "Read the text of " + s.place()
	case RunFlow:
		return "Run " + cmp.Or(s.Text, "these steps") + unless(s.When == nil, " if "+s.When.String())
	case Repeat:
		return "Repeat" + unless(s.Count == Unbounded, fmt.Sprintf(" %d times", s.Count)) + unless(s.When == nil, " while "+s.When.String())
	case Retry:
		return fmt.Sprintf("Try %s up to %d times", cmp.Or(s.Text, "these steps"), s.Count+1)
	case RunCapability:
		return "Run " + s.Text + unless(len(s.Params) <= len("{}"), " with "+string(s.Params))
	}
	return map[Command]string{
		Back: "Press Back", HideKeyboard: "Hide the keyboard", Scroll: "Scroll down",
		WaitForAnimationToEnd: "Wait until the screen is at rest", PasteText: "Type the text that was read",
	}[s.Command]
}

func (s Step) launch() string {
	words := "Restart " + s.App
	if s.Resume {
		words = "Open " + s.App
	}
	words += unless(!s.Clear, ", deleting its data first")
	for _, name := range slices.Sorted(maps.Keys(s.Permissions)) {
		verb := ", revoking "
		if s.Permissions[name] {
			verb = ", granting "
		}
		words += verb + strings.TrimPrefix(name, "android.permission.")
	}
	for _, extra := range s.Extras {
		words += fmt.Sprintf(", with %s=%q", extra.Key, extra.Value)
	}
	return words
}

func (s Step) place() string {
	switch {
	case s.Point == nil:
		return s.Target.String()
	case s.Target == nil:
		return "whatever is at " + s.Point.String()
	}
	return fmt.Sprintf("%s at %s", s.Target, s.Point)
}

func unless(absent bool, words string) string {
	if absent {
		return ""
	}
	return words
}

func (c *Condition) String() string {
	switch {
	case c == nil || *c == Condition{}:
		return "its condition holds, as it does"
	case c.Never:
		return "its condition holds, which it does not"
	}
	return unless(c.Visible == nil, c.Visible.String()+" shows") + unless(c.Visible == nil || c.NotVisible == nil, " and ") +
		unless(c.NotVisible == nil, c.NotVisible.String()+" does not show")
}

func (p Pattern) String() string {
	source := p.Source
	if p.re == nil { // it is being recorded, and its variables are not filled in
		source = reference.ReplaceAllStringFunc(source, regexp.QuoteMeta)
	}
	if re, err := resyntax.Parse(source, resyntax.Perl); err == nil && re.Op == resyntax.OpLiteral {
		return string(re.Rune)
	}
	return p.Source
}

func (s *Selector) String() string {
	if s == nil {
		return ""
	}
	terms := []string{
		unless(s.Locator == "", "the control "+s.Locator), unless(s.Text.IsZero(), strconv.Quote(s.Text.String())), unless(s.ID.IsZero(), "id="+s.ID.String()),
		unless(s.Width == 0, fmt.Sprint("width=", s.Width)), unless(s.Height == 0, fmt.Sprint("height=", s.Height)), unless(s.Traits == "", "traits="+s.Traits),
	}
	for i, state := range []*bool{s.Enabled, s.Checked, s.Focused, s.Selected} {
		if state != nil {
			terms = append(terms, unless(*state, "not ")+[]string{"enabled", "checked", "focused", "selected"}[i])
		}
	}
	relations := []string{"above", "below", "left of", "right of", "in", "holding"}
	for i, other := range append([]*Selector{s.Above, s.Below, s.LeftOf, s.RightOf, s.ChildOf, s.ContainsChild}, s.ContainsDescendants...) {
		terms = append(terms, unless(other == nil, fmt.Sprintf("%s (%s)", relations[min(i, len(relations)-1)], other)))
	}
	if s.Index != nil {
		terms = append(terms, fmt.Sprint("index=", *s.Index))
	}
	return strings.Join(slices.DeleteFunc(terms, func(term string) bool { return term == "" }), " ")
}

// Outline numbers every step, for the person who approves the flow, and marks how deep it is nested.
func (f *Flow) Outline(describe func(*Step) string) (lines []string) {
	for depth, s := range f.All() {
		lines = append(lines, fmt.Sprintf("%d. %s%s", len(lines)+1, strings.Repeat("› ", depth), describe(s)))
	}
	return lines
}
