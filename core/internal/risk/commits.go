package risk

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/tapgate/tapgate/adb/screen"
)

// listed says why the operator or a plugin holds that the target commits, or returns "".
func (t target) listed() string {
	declared := once(t.scene, fact{name: "declared"}, func() map[*screen.Node]string {
		found := map[*screen.Node]string{}
		for _, c := range t.controls {
			if c.App != "" && !slices.Contains(t.apps(), c.App) {
				continue
			}
			for _, n := range t.tree.FindAll(c.Selector) {
				if c.App == "" || c.App == n.Package {
					found[n] = cmp.Or(found[n], c.Why, "its plugin says that it takes effect at once")
				}
			}
		}
		return found
	})
	if len(declared) > 0 {
		for _, n := range slices.AppendSeq(append([]*screen.Node{t.node}, t.parts...), t.tree.Under(t.at)) {
			if why := declared[n]; why != "" && (slices.Contains(t.parts, n) || !t.floatsOver(n)) {
				return why
			}
		}
	}
	if word := t.extraWord(); word != "" && !t.node.Editable() {
		return fmt.Sprintf("the target says %q, which the operator listed as committing", word)
	}
	return ""
}

func (s *scene) apps() []string {
	return once(s, fact{name: "apps"}, func() (apps []string) {
		for n := range s.tree.All() {
			if !slices.Contains(apps, n.Package) {
				apps = append(apps, n.Package)
			}
		}
		return apps
	})
}

func (t target) opensForm() bool {
	return slices.ContainsFunc(t.opening, func(selector screen.Selector) bool {
		return slices.ContainsFunc(t.tree.FindAll(selector), func(n *screen.Node) bool { return n.Control() == t.node })
	})
}

func (t target) extraWord() (word string) {
	if len(t.extraWords) == 0 && len(t.symbols) == 0 {
		return ""
	}
	texts := slices.Clone(t.texts)
	for _, text := range t.texts {
		texts = append(texts, t.readings(t.node, text)[1:]...)
	}
	all := strings.Join(texts, "\n")
	for _, symbol := range t.symbols {
		if strings.Contains(all, symbol) {
			return symbol
		}
	}
	said := t.phrase(all)
	for _, part := range t.parts {
		said = append(said, t.id(part)...)
	}
	for m := range t.extraWords.in(said) {
		return m.written
	}
	return ""
}

// commits gives the evidence that the target commits, or returns "".
func (t target) commits() string {
	if why := t.mayReply(); why != "" {
		return cmp.Or(t.command(), why)
	}
	switch {
	case t.dismisses() && t.cancelsForGood():
		return "the dialog asks about a cancellation, so Cancel may carry it out"
	case t.toggle() != nil && t.dismisses(): // such as a radio button that says No
	case t.dismisses() && t.id(t.node).has(dismiss), t.searches(), t.isCount(), t.clearsSearch():
		return ""
	case t.dismisses():
		return cmp.Or(t.defaultCommand(), t.idCommand())
	}
	switch why := cmp.Or(t.command(), t.defaultCommand(), t.idCommand()); {
	case why != "":
		return why
	case t.isPriced() && !t.changesFilter(t.phrase(t.texts[0])):
		return "the target shows a price"
	case t.isReaction():
		return "the target is an emoji, which may be sent as a reaction"
	}
	return t.context()
}

// searches tells the Turkish "Ara" that means search from the one that means call.
func (t target) searches() bool {
	return t.id(t.node).has(search) && t.idCommand() == "" && t.phrase(t.node.Label()).is(search)
}

// command says what committing act the labels call for, or returns "".
func (t target) command() string {
	short, first, isRow := shortLabel, true, t.isRichRow()
	if classEnds(t.node, "Button") {
		short = buttonLabel
	}
	for _, part := range t.parts {
		if !isLabelled(part) || part != t.node && t.isWritten(part) {
			continue
		}
		// Below a title stands a description, unless it is as short as a button.
		pointed := part != t.node && part.Bounds.Contains(t.at)
		for i, clause := range clauses(strings.Join(ownTexts(part), "\n")) {
			p := t.phrase(clause)
			if p.isKnown(whole) || t.changesFilter(p) {
				continue
			}
			counts := first || pointed || p.words() <= tersest
			if isRow {
				counts = i == 0 && (first || part == t.title() || pointed && p.words() <= tersest && !t.isDated())
			}
			if m, ok := p.command(short); counts && ok && !t.names(m) {
				return m.why()
			}
		}
		first = false
	}
	return ""
}

// changesFilter reports whether p is the label of a search's filter, such as "Under $25 Remove filter".
func (t target) changesFilter(p phrase) bool {
	last := len(p) - 2
	return last >= 0 && p[last+1] == "filter" && (p[last] == "add" || p[last] == "remove") && !p[:last].hasVerb() && t.dialog() == nil
}

// names reports whether a committing word is here part of a name: the tab
// "Following", or the app "Google Pay".
func (t target) names(m match) bool {
	return (m.noun || m.meaning == "follow") && t.isTab() || (len(m.before) > 0 || m.alone) && t.isAppIcon()
}

// defaultCommand says what the app's own strings make of the labels, or returns "".
func (t target) defaultCommand() string {
	for _, part := range t.parts {
		if part != t.node && part != t.title() && (t.isWritten(part) || t.isRichRow()) {
			continue
		}
		for _, text := range ownTexts(part) {
			for _, e := range t.originals(part, text) {
				for _, clause := range clauses(e.Default) {
					if m, ok := t.phrase(clause).command(buttonLabel); ok && !t.names(m) && !t.phrase(clause).isKnown(whole) {
						return "going by the app's own strings, " + m.why()
					}
				}
				if m, ok := nameCommand(e.Name, e.Default); ok && !t.names(m) {
					return "going by the name of its string, " + m.why()
				}
			}
		}
	}
	return ""
}

// nameCommand reads a string's name. One such as delete_dialog_cancel or
// payment_help_link only says where its harmless wording is used.
func nameCommand(name, wording string) (match, bool) {
	p, said := idPhrase(name), newPhrase(wording)
	m, ok := p.idCommand(false)
	if ok && navigates(wording) && (m.noun || said.is(dismiss) || p.hasAny(said...)) {
		return match{}, false
	}
	return m, ok
}

// writtenIDs mark text that people wrote, which is no command.
var writtenIDs = strings.Fields("snippet summary subtitle preview digest subject sender senders body contact username msg")

// isWritten reports whether n is a line of a row such as a message's snippet.
func (t target) isWritten(n *screen.Node) bool {
	return (t.id(n).hasAny(writtenIDs...) || n.ID() == "message_text") && n.Control() != nil && n.Control().Label() != n.Label()
}

// idCommand says what committing act the resource ids name, or returns "".
func (t target) idCommand() string {
	const fewParts = 6
	for _, part := range t.parts {
		if part.ResourceID == "" || part != t.node && len(t.parts) > fewParts && !part.Bounds.Contains(t.at) {
			continue // one of the many views in a card
		}
		p := t.id(part)
		if known, ok := committingIDs[part.ID()]; ok {
			p = t.phrase(known)
		}
		id := strings.ToLower(part.ID())
		isButton := strings.Contains(id, "btn") || strings.Contains(id, "button")
		m, ok := p.idCommand(isButton)
		if !ok || t.names(m) || p.hasAny("tab") && t.isTab() || m.noun && !isButton && t.isRichRow() {
			continue
		}
		return "going by its id, " + m.why()
	}
	return ""
}

// idCommand finds a verb among the words of an id. In tweet_profile_image and
// order_history_row, the noun only says where the view is.
func (p phrase) idCommand(isButton bool) (match, bool) {
	namesAView := p.hasAny("tab", "content") || p.has(look) && !isButton
	for m := range builtIn().in(p) {
		onlyNames := m.noun && (namesAView || m.meaning == "post" && m.after.namesPortrait())
		if m.meaning.commits() && !onlyNames {
			return m, true
		}
	}
	return match{}, false
}

// committingIDs are Android's own controls whose ids do not say what they do.
var committingIDs = map[string]string{"dialpad_floating_action_button": "call", "dismiss_text": "clear all"}

// isPriced tells a button such as "$4.99" or "Get for $4.99" from a product's card.
func (t target) isPriced() bool {
	all := strings.Join(t.texts, " ")
	return IsPrice(all) && (t.phrase(all).words() <= shortLabel || classEnds(t.node, "Button") && t.phrase(all).words() <= buttonLabel)
}

func (t target) isReaction() bool {
	all := strings.Join(t.texts, "")
	return !hasLetter(all) && strings.ContainsFunc(all, func(r rune) bool {
		return r >= 0x1f300 && unicode.Is(unicode.So, r) || strings.ContainsRune("❤♥⭐☺", r)
	})
}
