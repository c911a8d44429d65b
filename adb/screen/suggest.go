package screen

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// SelectorFor returns a selector with which [Tree.Find] returns n: the
// simplest one that is likely to last. It avoids counts, times, generated ids,
// words that tell a state and what a field holds, and counts with Nth only as
// a last resort. It is zero for a node that is out of sight.
func (t *Tree) SelectorFor(n *Node) Selector {
	if n == nil || n.Visible().Empty() {
		return Selector{}
	}
	finds := func(s Selector) bool {
		found := t.FindAll(s)
		return len(found) == 1 && found[0] == n
	}
	named := lastingSelectors(n)
	if i := slices.IndexFunc(named, finds); i >= 0 {
		return named[i]
	}
	if s := described(n); n.Checkable && finds(s) { // a switch's description names what it switches
		return s
	}
	kind := Selector{ResourceID: n.LastingID()}
	if kind.IsZero() {
		kind = Selector{Class: n.Kind()}
	}
	if kind.IsZero() {
		kind = Selector{Index: new(n.Index)}
	}
	bases := []Selector{kind}
	if len(named) > 0 && named[0] != kind {
		bases = []Selector{named[0], kind}
	}
	for _, base := range bases {
		related := append([]Selector{base}, withRelatives(base, n)...)
		if i := slices.IndexFunc(related, finds); i >= 0 {
			return related[i]
		}
	}
	byDescription := []Selector{described(n)}
	for inner := range n.All() {
		if s := described(inner); inner != n && !s.IsZero() {
			holder := kind
			holder.Has = &s
			byDescription = append(byDescription, holder)
			if len(byDescription) > 3 {
				break
			}
		}
	}
	if i := slices.IndexFunc(byDescription, finds); i >= 0 {
		return byDescription[i]
	}
	for _, base := range bases {
		base.Nth = slices.Index(t.FindAll(base), n) + 1
		if base.Nth > 0 {
			return base
		}
	}
	return Selector{}
}

// described names n by its whole description. A time in that, as in "5:30 PM
// alarm", lasts longer than a position does.
func described(n *Node) Selector {
	if utf8.RuneCountInString(n.Description) > longestWords || stateWords().MatchString(n.Description) {
		return Selector{}
	}
	return Selector{TextExact: Plain(n.Description)}
}

// lastingSelectors returns ways to name n by itself, the best first.
func lastingSelectors(n *Node) []Selector {
	var byID, byWords []Selector
	id := n.LastingID()
	if id != "" {
		byID = append(byID, Selector{ResourceID: id})
	}
	if s, ok := n.LastingWords(); ok {
		withKind := s
		withKind.ResourceID = id
		if id == "" {
			withKind.Class = n.Kind()
		}
		byWords = append(byWords, s, withKind)
	} else if n.Clickable {
		for _, s := range wordsInside(n, n) {
			s.Clickable = new(true)
			byWords = append(byWords, s)
		}
	}
	ways := slices.Concat(byID, byWords)
	if n.Row() != nil {
		ways = slices.Concat(byWords, byID) // the next row to arrive will have the same id
	}
	switch label := n.Label(); {
	case n.Editable():
		ways = append(ways, Selector{Editable: new(true)})
	case n.Scrollable:
		ways = append(ways, Selector{Scrollable: new(true)})
	case n.tellsState(), stateWords().MatchString(label) && !n.isChoice():
	case label != "" && label == withoutTimes(label) && utf8.RuneCountInString(label) <= longestWords:
		// Nothing else is unique, so the number in it is a name, as in "Room 12".
		ways = append(ways, Selector{TextExact: label})
	}
	return ways
}

// withRelatives returns base narrowed by what n holds, stands beside or lies in.
func withRelatives(base Selector, n *Node) []Selector {
	const enough = 6
	var ways []Selector
	add := func(relate func(*Selector)) {
		s := base
		relate(&s)
		ways = append(ways, s)
	}
	if !base.asksForWords() {
		for _, words := range wordsInside(n, n) {
			add(func(s *Selector) { s.Has = &words })
		}
	}
	for inner := n; inner.Parent != nil && len(ways) < enough; inner = inner.Parent {
		a := inner.Parent
		if id := a.LastingID(); id != "" {
			add(func(s *Selector) { s.Within = &Selector{ResourceID: id} })
		}
		if a.isList() {
			continue
		}
		for _, words := range wordsInside(a, inner) {
			add(func(s *Selector) { s.Near = &words })
		}
	}
	return ways
}

// wordsInside returns selectors for the first few labels in n, leaving out
// the subtree of skip unless that is n itself.
func wordsInside(n, skip *Node) []Selector {
	const enough, farthest = 3, 100
	var found []Selector
	if s, ok := n.LastingWords(); ok && n != skip {
		found = append(found, s)
	}
	seen := 0
	for _, c := range n.Children {
		if c == skip {
			continue
		}
		for inner := range c.All() {
			seen++
			if seen > farthest {
				return found
			}
			if s, ok := inner.LastingWords(); ok {
				found = append(found, s)
				if len(found) >= enough {
					return found
				}
			}
		}
	}
	return found
}

var (
	// passingWords are numbers, along with the word that they count.
	passingWords = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\pS\pP]*\pN[\pN\pP\pS]*\s?\pL{0,12}|\n`) })
	generatedID  = regexp.MustCompile(`obfuscated|name removed|autoid|\d\d|\d[a-zA-Z]+\d|^[^a-zA-Z]|^[^aeiouy]*$|^.{0,2}$|^[a-zA-Z0-9]{3}$`)
	shortWordIDs = []string{"ok", "to", "cc", "bcc", "add", "buy", "fab", "pay", "pin", "row", "tab", "url", "yes", "no"}
)

// LastingID is [Node.ID], or "" where that is generated or obfuscated and so
// will differ in the app's next release.
func (n *Node) LastingID() string {
	if id := n.ID(); slices.Contains(shortWordIDs, id) || !generatedID.MatchString(strings.ToLower(id)) {
		return id
	}
	return ""
}

var (
	// stateWords are a whole phrase of a label, or a switch's ON or OFF, that says how things stand now.
	stateWords = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i:(^|[,.:;·•|\n])\s*(not |un|dis|in)?(on|off|checked|selected|ticked|enabled|abled|connected|active|scheduled|set|` +
			`allowed|expanded|collapsed|muted|read|online|offline|today|tomorrow|yesterday|now|just now)\s*($|[,.;·•|\n]))|\b(ON|OFF)$`)
	})
	stateID = regexp.MustCompile(`(?i)(^|_)(summary|status|state|snippet|preview|timestamp|days_of_week)(_?(text|view|label|tv))?$`)
)

// tellsState reports that n is where an app shows a setting's value or an item's latest news.
func (n *Node) tellsState() bool { return !n.Tappable() && stateID.MatchString(n.ID()) }

// isChoice tells a button that is called "Off" or "Today" from a control that is off.
func (n *Node) isChoice() bool {
	return n.Tappable() && n.ownLabel() != "" && (n.Kind() == "RadioButton" || n.Kind() == "CheckedTextView" || n.Kind() == "Button" && !n.Checkable)
}

const longestWords = 40 // characters

// LastingWords returns a selector for those of n's own words that are likely to stay as they are.
func (n *Node) LastingWords() (Selector, bool) {
	const shortestPart = 4
	words := []string{n.shownText(), n.Description}
	switch {
	case n.Editable() && oneLine(n.Hint) != "":
		return Selector{Hint: oneLine(n.Hint)}, true
	case n.tellsState():
		return Selector{}, false
	case n.Editable():
		words = words[1:]
	}
	if !n.isChoice() {
		for i, w := range words {
			words[i] = stateWords().ReplaceAllString(w, "\n") // which passingWords cuts at
		}
	}
	for _, w := range words {
		if line := oneLine(w); line != "" && !passingWords().MatchString(w) && utf8.RuneCountInString(line) <= longestWords {
			return Selector{TextExact: line}, true
		}
	}
	for _, w := range words {
		for _, part := range passingWords().Split(w, -1) {
			part = strings.Trim(firstWords(oneLine(part)), " ,.:;-·•|(&")
			if utf8.RuneCountInString(part) >= shortestPart {
				return Selector{Text: part}, true
			}
		}
	}
	return Selector{}, false
}

func firstWords(s string) string {
	head := firstRunes(s, longestWords)
	if end := strings.LastIndexByte(head, ' '); head != s && end > 0 {
		return head[:end]
	}
	return head
}
