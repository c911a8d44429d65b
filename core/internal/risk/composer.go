package risk

import (
	"slices"
	"strings"

	"github.com/tapgate/tapgate/adb/screen"
)

// messageFields returns the fields in the target's window whose text may be sent to someone.
func (t target) messageFields() []*screen.Node {
	return once(t.scene, fact{name: "message fields", of: window(t.node)}, func() []*screen.Node {
		return slices.DeleteFunc(slices.Clone(t.contents(window(t.node)).fields), func(n *screen.Node) bool { return n.Password || t.isSearchBox(n) })
	})
}

// composer returns the field at the foot of a conversation, or nil. Where its
// name is not understood, it is the only field, and ends the screen or has a
// button beside it. With the keyboard up, it stands halfway down.
func (t target) composer() *screen.Node {
	fields, whole := t.messageFields(), window(t.node)
	return once(t.scene, fact{name: "composer", of: whole}, func() *screen.Node {
		if len(fields) == 0 || !spans(fields[len(fields)-1], 33) {
			return nil
		}
		last := fields[len(fields)-1]
		isLast, hasButton := true, false
		for n := range whole.All() {
			isLast = isLast && (n.Bounds.Top < last.Bounds.Bottom || !n.Tappable())
			hasButton = hasButton || n != last && n.Tappable() && !spans(n, 34) && sameLine(n.Bounds, last.Bounds)
		}
		if t.isMessageField(last) || len(fields) == 1 && (isLast || hasButton) && last.Bounds.Top > whole.Bounds.Top+whole.Bounds.Height()/4 {
			return last
		}
		return nil
	})
}

// inConversation reports whether the target lies between a composer and the screen's top bar.
func (t target) inConversation() bool {
	field := t.composer()
	return field != nil && t.node.Bounds.Center().Y < field.Bounds.Top && !t.inTopBar() && !t.isTab()
}

// belowComposer reports whether the target lies under a message field, where the keyboard would be.
func (t target) belowComposer() bool {
	field := t.composer()
	return field != nil && t.node.Bounds.Top >= field.Bounds.Bottom && t.dialog() == nil
}

// mayReply says why the target may send its own words, whatever they are, or
// returns "". A suggested reply can say "No thanks" or "See you".
func (t target) mayReply() string {
	if !t.tappable || len(t.texts) == 0 || isLarge(t.node) {
		return ""
	}
	worded := t.hasText() || 2*t.node.Bounds.Width() > 3*t.node.Bounds.Height()
	for _, n := range lineage(t.node) {
		id := t.id(n)
		if !isLarge(n) && id.hasAny("reply", "replies", "response", "responses") && id.hasAny("smart", "quick", "suggested", "suggestion", "suggestions", "canned") {
			return "the target is a suggested reply, which may be sent at once"
		}
	}
	if row := t.notification(); row != nil && row != t.node && worded && !t.id(t.node).hasAny("expand", "header") {
		return "the target is a notification's button or suggested reply, which acts at once"
	}
	if !worded || !t.inConversation() || t.isMessage() {
		return ""
	}
	if t.composer().Bounds.Top-t.node.Bounds.Bottom < window(t.node).Bounds.Height()/5 {
		return "the target stands above a message field, where suggested replies do"
	}
	return ""
}

// isMessage reports whether the target is a message in a conversation, rather than a button in one.
func (t target) isMessage() bool {
	return !classEnds(t.node, "Button") && (len(t.texts) > 1 && t.isDated() && t.node.LongClickable ||
		slices.ContainsFunc(t.parts, func(n *screen.Node) bool { return n.ID() == "message_text" || t.id(n).hasAny("snippet") }))
}

// isBubble reports whether the target can be held, as a message can, to copy it.
// One as wide as its list may draw buttons that the tree leaves out.
func (t target) isBubble() bool {
	list := scrollerOf(t.node)
	return t.node.LongClickable && !classEnds(t.node, "Button") && !spans(t.node, 90) && list != nil && !scrollsSideways(list) && t.hasText()
}

// notification returns the notification that holds the target, or nil.
func (t target) notification() *screen.Node {
	for _, n := range lineage(t.node) {
		isRow := t.id(n).hasAny("notification") && t.id(n).hasAny("row") || n.Parent != nil && n.Parent.ID() == "notification_stack_scroller"
		switch {
		case !isRow || n.Package != systemUI:
		case n.Bounds == t.node.Bounds:
			return t.node
		default:
			return n
		}
	}
	return nil
}

// fieldTools are the harmless buttons that stand beside a field.
var fieldTools = strings.Fields("attach attachment camera clear emoji gallery menu more options photo picker")

func (t target) besideField() bool {
	return slices.ContainsFunc(t.messageFields(), func(field *screen.Node) bool { return sameLine(field.Bounds, t.node.Bounds) })
}

// endsComposer reports whether the target is the last button on the line of a
// text field. That is where Send stands, whatever its language or icon.
func (t target) endsComposer() bool {
	const levels = 4
	n := t.node
	if !n.Tappable() || n.Checkable || spans(n, 34) || !slices.ContainsFunc(t.messageFields(), func(field *screen.Node) bool {
		return sameLine(field.Bounds, n.Bounds) && field.Bounds.Center().X < n.Bounds.Left
	}) {
		return false
	}
	if name := append(newPhrase(t.meanings(n, n.Label())[0]), t.id(n)...); name.has(search) || name.hasAny(fieldTools...) {
		return false
	}
	around := lineage(n)
	for _, a := range around[:min(levels, len(around))] {
		for _, sibling := range neighbours(a) {
			if holds(sibling, func(other *screen.Node) bool {
				return other.Bounds.Left >= n.Bounds.Right && other.Tappable() && sameLine(other.Visible(), n.Bounds)
			}) {
				return false
			}
		}
	}
	return true
}

// hint returns what a field says of itself. Its text is no evidence: an agent can type anything.
func (s *scene) hint(field *screen.Node) phrase {
	texts := []string{field.Hint, field.Description}
	if len(field.Children) > 0 && !field.Children[0].Tappable() {
		texts = append(texts, field.Children[0].Text) // Compose draws the placeholder inside its field
	}
	for _, text := range texts {
		if text != "" {
			all := s.meanings(field, text)
			// Of several wordings, the riskiest is one that does not search.
			return newPhrase(all[max(0, slices.IndexFunc(all, func(s string) bool { return !newPhrase(s).has(search) }))])
		}
	}
	return nil
}

func (s *scene) isMessageField(field *screen.Node) bool {
	return !field.Password && (s.id(field).has(compose) || s.hint(field).has(compose))
}

// isSearchBox goes by the names of a field and of the views just around it.
func (s *scene) isSearchBox(field *screen.Node) bool {
	const levels = 3
	id, hint := s.id(field), s.hint(field)
	switch {
	case field.Password:
		return false
	case len(hint) > 0 && hint[:min(2, len(hint))].has(search) && !hint[:1].has(compose):
		return true
	case id.has(compose) && !id.has(search), hint.has(compose):
		return false
	case id.has(search), hint.has(search), strings.Contains(field.Class, "Search"):
		return true
	}
	around := lineage(field)
	return slices.ContainsFunc(around[:min(levels+1, len(around))], func(n *screen.Node) bool {
		return !isLarge(n) && s.id(n).hasAny("search", "searchbox", "searchbar")
	})
}
