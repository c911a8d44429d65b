package risk

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/adb/screen"
)

// context says why a target with a harmless name commits where it stands, or returns "".
func (t target) context() string {
	if isPermissionPrompt(t.node) {
		return "the target answers a permission or install prompt"
	}
	dialog := dialogAround(t.node)
	proceeds := t.proceeds()
	if proceeds || dialog != nil && t.node.Tappable() {
		scope := dialog
		if scope == nil {
			scope = window(t.node)
		}
		if why := stakes(scope, t.node, proceeds && dialog != nil); why != "" {
			return why
		}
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
		for at, e := range builtIn().in(p) {
			// One character, such as 好, is a word only by itself.
			if e.meaning == proceed && at == 0 && p.words() <= nounLabel && (len(p) == 1 || len([]rune(e.written)) > 1) {
				return true
			}
		}
		return false
	})
}

// dialogAround returns the dialog or sheet that holds n, or nil: a part of the
// screen with little text, that floats, is named as one, or asks a question.
func dialogAround(n *screen.Node) *screen.Node {
	const mostTexts = 12
	var dialog *screen.Node
	for a := range n.Ancestors() {
		texts, asks, scrolls := 0, false, false
		for inner := range a.All() {
			if own := ownTexts(inner); len(own) > 0 {
				texts++
				asks = asks || isStatement(inner, n) && isQuestion(own[0])
			}
			scrolls = scrolls || inner.Scrollable || inner.Editable()
		}
		if texts > mostTexts {
			break
		}
		floats := a.Parent == nil && (a.Bounds.Left > 0 || a.Bounds.Top > a.Bounds.Bottom/8)
		if floats || asks && !scrolls && isButton(n) || a.Kind() == "Dialog" || a.ID() == "parentPanel" || idHas(a, "dialog", "alert", "sheet") {
			dialog = a
		}
	}
	return dialog
}

func isButton(n *screen.Node) bool {
	return n.Row() == nil && n.Kind() != "ImageButton" && slices.ContainsFunc(slices.Collect(n.Parts()), func(part *screen.Node) bool {
		return part.Text != "" || part.Kind() == "Button"
	})
}

func isQuestion(text string) bool { return strings.ContainsAny(text, "?？؟") }

// isStatement reports whether n is text about the choice, and not another choice.
func isStatement(n, choice *screen.Node) bool {
	control := n.Control()
	return control == nil || slices.Contains(slices.Collect(choice.Ancestors()), control) ||
		control == n && n.Kind() == "TextView" && isQuestion(n.Text)
}

// stakes says what the text in scope makes of choosing there, or returns "".
func stakes(scope, choice *screen.Node, anyQuestion bool) string {
	asks := false
	for n := range scope.All() {
		text := strings.Join(ownTexts(n), "\n")
		if text == "" || n.Visible().Empty() {
			continue
		}
		if price.MatchString(text) {
			return "the target goes ahead on a screen that shows a price"
		}
		if !isStatement(n, choice) {
			continue
		}
		if word := newPhrase(text).mention(); word != "" {
			return fmt.Sprintf("the target goes ahead under text that speaks of %q", word)
		}
		asks = asks || isQuestion(text)
	}
	if asks && anyQuestion {
		return "the target says yes to a dialog's question"
	}
	return ""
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
