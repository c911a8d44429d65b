package risk

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode"

	"github.com/tapgate/tapgate/adb/screen"
)

// context says why a target whose name does not commit does so where it stands, or returns "".
func (t target) context() string {
	if isPermissionPrompt(t.node) {
		return "the target answers a permission or install prompt"
	}
	dialog, proceeds := t.dialog(), t.proceeds()
	switch {
	case dialog != nil && (proceeds || t.tappable):
		if why := t.stakes(dialog, true); why != "" {
			return why
		}
		if proceeds && t.asks(dialog) {
			return "the target says yes to a dialog's question"
		}
	case proceeds:
		if why := t.stakes(window(t.node), false); why != "" {
			return why
		}
	}
	switch {
	case t.isMainButton() && t.showsPrice(window(t.node)):
		return "the target is the main button of a screen that shows a price"
	case t.mayShowPassword():
		return "the target may show the password in a field"
	case t.isKeypadKey() && (t.asksForCode(window(t.node)) || t.spends(window(t.node))):
		return "the target is a key of a keypad, and the last digit of a code may submit it"
	case t.endsComposer():
		return "the target stands beside a text field, where a send button does"
	case t.toggle() != nil && !t.isFilter() && !t.inPicker() && !t.awaitsOK():
		return "the target is a switch, a check box or a choice, which may take effect at once"
	case slices.ContainsFunc(t.parts, isSlider):
		return "the target is a slider, which takes the value that is touched"
	case t.dials():
		return "the target may place a call"
	}
	return ""
}

// doubt says why the operator's word would not be enough for a target that is not recognised, or returns "".
func (t target) doubt() string {
	dialog := t.dialog()
	switch {
	case dialog != nil && len(slices.Collect(t.statements(dialog))) > 0:
		return "it is a choice in a dialog"
	case t.showsPrice(window(t.node)):
		return "the screen shows a price"
	case t.inConversation(), t.besideField():
		return "it stands by a message field"
	case t.isKeypadKey():
		return "it may be a digit of a code"
	}
	return ""
}

func isPermissionPrompt(n *screen.Node) bool {
	return n.Tappable() && (strings.HasSuffix(n.Package, ".permissioncontroller") ||
		strings.HasSuffix(n.Package, ".packageinstaller") || n.Package == "com.android.vpndialogs")
}

// proceeds reports whether the target is one such as OK or Continue, which
// takes its meaning from the text around it.
func (t target) proceeds() bool {
	if t.node.ResourceID == "android:id/button1" || len(t.texts) == 0 && t.id(t.node).has(proceed) {
		return true
	}
	return !t.isRichRow() && t.phrased(func(p phrase) bool {
		for m := range builtIn().in(p) {
			// One character, such as 好, is a word only by itself.
			if m.meaning == proceed && len(m.before) == 0 && p.words() <= tersest && (len(p) == 1 || len([]rune(m.written)) > 1) {
				return !p.is(dismiss) && (len(m.after) == 0 || !p.startsWith(peek))
			}
		}
		return false
	})
}

// cancelsForGood reports whether the target says Cancel under "Cancel your subscription?".
func (t target) cancelsForGood() bool {
	dialog := t.dialog()
	if dialog == nil {
		return false
	}
	for text := range t.statements(dialog) {
		for m := range builtIn().in(newPhrase(text)) {
			if m.meaning == cancellation && t.phrased(func(p phrase) bool { return p.hasAny(m.phrase[0]) }) {
				return true
			}
		}
	}
	return false
}

// isMainButton reports whether the target is a wide button at the foot of the screen.
func (t target) isMainButton() bool {
	whole := window(t.node).Bounds
	return t.tappable && t.node.Bounds.Top >= whole.Bottom-whole.Height()/5 && spans(t.node, 60) && !isLarge(t.node) && t.isButton()
}

// dialog returns the dialog or sheet that holds the target, or nil: a part of the
// screen with little text, that floats, is named as one, or asks a question.
func (t target) dialog() *screen.Node {
	const mostTexts = 12
	return once(t.scene, fact{name: "dialog", of: t.node}, func() (dialog *screen.Node) {
		for a := range t.node.Ancestors() {
			c := t.contents(a)
			if c.texts > mostTexts {
				break
			}
			if t.isOverlay(a) || !c.scrolls && len(c.fields) == 0 && t.isButton() && t.asks(a) {
				dialog = a
			}
		}
		return dialog
	})
}

// isOverlay reports whether n is a dialog, a sheet or a menu.
func (s *scene) isOverlay(n *screen.Node) bool {
	floats := n.Parent == nil && (n.Bounds.Left > 0 || n.Bounds.Top > n.Bounds.Bottom/8)
	return floats || classEnds(n, "Dialog") || n.ID() == "parentPanel" || s.id(n).hasAny("dialog", "alert", "sheet")
}

func (t target) isButton() bool {
	return t.node.Row() != t.node && slices.ContainsFunc(t.parts, func(part *screen.Node) bool {
		return part.Text != "" || part.Kind() == "Button"
	})
}

// statements yields the visible text in scope that is about the target, and is
// not itself a choice. A text is followed by its default wordings.
func (t target) statements(scope *screen.Node) iter.Seq[string] {
	around := slices.Collect(t.node.Ancestors())
	return func(yield func(string) bool) {
		for _, n := range t.contents(scope).labelled {
			for _, text := range ownTexts(n) {
				control := n.Control()
				if control != nil && !slices.Contains(around, control) && (!isQuestion(text) || isListed(control)) {
					continue
				}
				for _, reading := range t.gist(scope, n, text) {
					if !yield(reading) {
						return
					}
				}
			}
		}
	}
}

// isListed reports whether n is an item of a list. Its question, such as a
// message's snippet, is not put to whoever presses a button nearby.
func isListed(n *screen.Node) bool { return n.Parent != nil && isList(n.Parent) }

func isQuestion(text string) bool {
	for line := range strings.Lines(text) {
		line = strings.TrimRightFunc(line, isGap)
		// Greek asks with a semicolon.
		if trimmed := strings.TrimRight(line, "?？؟\u037e"); trimmed != line || strings.HasSuffix(line, ";") && strings.ContainsFunc(line, isGreek) {
			return true
		}
	}
	return false
}

func isGreek(r rune) bool { return unicode.Is(unicode.Greek, r) }

func (t target) asks(scope *screen.Node) bool {
	return slices.ContainsFunc(slices.Collect(t.statements(scope)), isQuestion)
}

// stakes says what the text in scope makes of choosing there, or returns "".
func (t target) stakes(scope *screen.Node, inDialog bool) string {
	if t.showsPrice(scope) {
		return "the target goes ahead on a screen that shows a price"
	}
	return once(t.scene, fact{fmt.Sprint("stakes", inDialog), scope, t.node.Parent.Control()}, func() string {
		for text := range t.statements(scope) {
			if word := newPhrase(text).mention(inDialog); word != "" {
				return fmt.Sprintf("the target goes ahead under text that speaks of %q", word)
			}
		}
		return ""
	})
}

// says reports whether a short text in scope, or a default wording of one, passes the named test.
func (s *scene) says(scope *screen.Node, name string, test func(phrase) bool) bool {
	const longest = 200 // bytes
	return s.shows(scope, name, func(n *screen.Node, text string) bool {
		return len(text) <= longest && slices.ContainsFunc(s.gist(scope, n, text), func(reading string) bool { return test(newPhrase(reading)) })
	})
}

// spends reports whether scope shows a price or speaks of paying.
func (s *scene) spends(scope *screen.Node) bool {
	return s.showsPrice(scope) || s.says(scope, "spends", func(p phrase) bool {
		for m := range builtIn().in(p) {
			if m.meaning.spends() {
				return true
			}
		}
		return false
	})
}

func (s *scene) asksForCode(scope *screen.Node) bool {
	return s.hasPassword(scope) || s.says(scope, "code", func(p phrase) bool { return p.mentions(code) })
}

func (s *scene) hasPassword(scope *screen.Node) bool { return len(s.passwords(scope)) > 0 }

func (s *scene) passwords(scope *screen.Node) []*screen.Node {
	return once(s, fact{name: "passwords", of: scope}, func() []*screen.Node {
		return slices.DeleteFunc(slices.Clone(s.contents(scope).fields), func(n *screen.Node) bool { return !n.Password })
	})
}

// isKeypadKey reports whether the target shows one digit, with at most a key's letters.
func (t target) isKeypadKey() bool {
	const mostLetters = 4
	return slices.ContainsFunc(t.texts, func(text string) bool {
		letters := strings.TrimLeftFunc(strings.TrimSpace(text), unicode.IsDigit)
		digits := strings.TrimSuffix(strings.TrimSpace(text), letters)
		letters = strings.Trim(letters, " ,\n")
		return len([]rune(digits)) == 1 && len(letters) <= mostLetters && letters == strings.ToUpper(letters) && !hasDigit(letters)
	}) && !spans(t.node, 50) && newPhrase(strings.Join(t.texts, " ")).words() <= 2 && !t.isTab()
}

// mayShowPassword reports whether the target is a check box on a screen with a
// password field, or a button on that field's line, where the eye stands.
func (t target) mayShowPassword() bool {
	return t.tappable && !isLarge(t.node) && slices.ContainsFunc(t.passwords(window(t.node)), func(field *screen.Node) bool {
		return t.node.Checkable || sameLine(field.Bounds, t.node.Bounds)
	})
}
