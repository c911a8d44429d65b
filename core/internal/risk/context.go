package risk

import (
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/adb/screen"
)

// context says why a target with a harmless name commits where it stands, or returns "".
func (t target) context() string {
	if isPermissionPrompt(t.node) {
		return "the target answers a permission or install prompt"
	}
	dialog, proceeds := dialogAround(t.node), t.proceeds()
	switch {
	case dialog != nil && (proceeds || t.tappable):
		if why := stakes(dialog, t.node, true); why != "" {
			return why
		}
		if proceeds && asks(dialog, t.node) {
			return "the target says yes to a dialog's question"
		}
	case proceeds:
		if why := stakes(window(t.node), t.node, false); why != "" {
			return why
		}
	}
	if t.isMainButton() && showsPrice(window(t.node)) {
		return "the target is the main button of a screen that shows a price"
	}
	if t.isMainButton() && !proceeds && t.callsToAction() {
		return "the target is the screen's main button, and does not say that it only shows something"
	}
	if t.mayShowPassword() {
		return "the target may show the password in a field"
	}
	if t.endsComposer() {
		return "the target stands beside a text field, where a send button does"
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
	if t.node.ResourceID == "android:id/button1" || len(t.texts()) == 0 && idPhrase(t.node.ID()).has(proceed) {
		return true
	}
	return slices.ContainsFunc(t.texts(), func(text string) bool {
		p := newPhrase(text)
		for m := range builtIn().in(p) {
			// One character, such as 好, is a word only by itself.
			if m.meaning == proceed && len(m.before) == 0 && p.words() <= tersest && (len(p) == 1 || len([]rune(m.written)) > 1) {
				return true
			}
		}
		return false
	})
}

// cancelsForGood reports whether the target says Cancel under "Cancel your subscription?".
func (t target) cancelsForGood() bool {
	dialog, label := dialogAround(t.node), newPhrase(t.node.Label())
	if dialog == nil || len(label) == 0 {
		return false
	}
	for text := range statements(dialog, t.node) {
		for m := range builtIn().in(newPhrase(text)) {
			if m.meaning == "cancellation" && m.phrase[0] == label[0] {
				return true
			}
		}
	}
	return false
}

// isMainButton reports whether the target is a wide button at the foot of the screen.
func (t target) isMainButton() bool {
	r, whole := t.node.Bounds, window(t.node).Bounds
	return t.tappable && isButton(t.node) && !isLarge(t.node) && 5*r.Width() >= 3*whole.Width() &&
		r.Top >= whole.Bottom-whole.Height()/5
}

// callsToAction reports whether the target is a true button whose words do not
// lead to a view. No list holds every verb, so a main one is doubted.
func (t target) callsToAction() bool {
	label := newPhrase(t.node.Label())
	return !label.has(look) && !label.has(search) && !label.has(dismiss) &&
		slices.ContainsFunc(t.parts, func(part *screen.Node) bool { return classEnds(part, "Button") })
}

// dialogAround returns the dialog or sheet that holds n, or nil: a part of the
// screen with little text, that floats, is named as one, or asks a question.
func dialogAround(n *screen.Node) *screen.Node {
	const mostTexts = 12
	var dialog *screen.Node
	for a := range n.Ancestors() {
		texts, isForm := 0, false
		for inner := range a.All() {
			if len(ownTexts(inner)) > 0 {
				texts++
			}
			isForm = isForm || inner.Scrollable || inner.Editable()
		}
		if texts > mostTexts {
			break
		}
		floats := a.Parent == nil && (a.Bounds.Left > 0 || a.Bounds.Top > a.Bounds.Bottom/8)
		named := a.Kind() == "Dialog" || a.ID() == "parentPanel" || idHas(a, "dialog", "alert", "sheet")
		if floats || named || !isForm && isButton(n) && asks(a, n) {
			dialog = a
		}
	}
	return dialog
}

func isButton(n *screen.Node) bool {
	return n.Row() != n && slices.ContainsFunc(slices.Collect(n.Parts()), func(part *screen.Node) bool {
		return part.Text != "" || part.Kind() == "Button"
	})
}

// statements yields the visible text in scope that is about the choice, and
// is not itself another choice.
func statements(scope, choice *screen.Node) iter.Seq[string] {
	around := slices.Collect(choice.Ancestors())
	return func(yield func(string) bool) {
		for n := range scope.All() {
			for _, text := range ownTexts(n) {
				control := n.Control()
				isChoice := control != nil && !slices.Contains(around, control) && (!isQuestion(text) || isListed(control))
				if !isChoice && !n.Visible().Empty() && !yield(text) {
					return
				}
			}
		}
	}
}

// isListed reports whether n is an item of a list. Its question, such as a
// message's snippet, is not put to whoever presses a button nearby.
func isListed(n *screen.Node) bool { return n.Parent != nil && isList(n.Parent) }

var question = regexp.MustCompile(`(?m)[?？؟][\s\p{Cf}]*$`)

func isQuestion(text string) bool { return question.MatchString(text) }

func asks(scope, choice *screen.Node) bool {
	return slices.ContainsFunc(slices.Collect(statements(scope, choice)), isQuestion)
}

// stakes says what the text in scope makes of choosing there, or returns "".
func stakes(scope, choice *screen.Node, inDialog bool) string {
	if showsPrice(scope) {
		return "the target goes ahead on a screen that shows a price"
	}
	for text := range statements(scope, choice) {
		if word := newPhrase(text).mention(inDialog); word != "" {
			return fmt.Sprintf("the target goes ahead under text that speaks of %q", word)
		}
	}
	return ""
}

func showsPrice(scope *screen.Node) bool {
	for n := range scope.All() {
		if price.MatchString(n.Text+"\n"+n.Description) && !n.Visible().Empty() {
			return true
		}
	}
	return false
}

// fieldTools are the harmless buttons that stand beside a field.
var fieldTools = strings.Fields("attach attachment camera clear emoji gallery menu more options photo picker")

// endsComposer reports whether the target is the last button on the line of a
// text field. That is where Send stands, whatever its language or icon.
func (t target) endsComposer() bool {
	n, whole := t.node, window(t.node)
	name := append(newPhrase(n.Label()), idPhrase(n.ID())...)
	if !n.Tappable() || n.Checkable || 3*n.Bounds.Width() > whole.Bounds.Width() || name.has(search) ||
		slices.ContainsFunc(name, func(word string) bool { return slices.Contains(fieldTools, word) }) {
		return false
	}
	besideField := false
	for other := range whole.All() {
		if other == n || !other.Tappable() || !sameLine(other.Visible(), n.Bounds) {
			continue
		}
		if other.Bounds.Left >= n.Bounds.Right {
			return false
		}
		besideField = besideField || other.Editable() && !other.Password && !isSearchBox(other) &&
			other.Bounds.Center().X < n.Bounds.Left
	}
	return besideField
}

// mayShowPassword reports whether the target is a check box on a screen with a
// password field, or a button on that field's line, where the eye stands.
func (t target) mayShowPassword() bool {
	if !t.tappable || isLarge(t.node) {
		return false
	}
	for field := range window(t.node).All() {
		if field.Password && !field.Visible().Empty() && (t.node.Checkable || sameLine(field.Bounds, t.node.Bounds)) {
			return true
		}
	}
	return false
}
