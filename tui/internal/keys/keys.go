// Package keys is the console's one key table. Dispatch, the hint line, the
// help, the command palette and docs/keys.md are all made from it.
package keys

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	tea "github.com/charmbracelet/bubbletea"
)

// Action is something that a key can do.
type Action string

// Scope is where a key applies: one screen, or all of them.
type Scope string

// The scopes.
const (
	Everywhere Scope = "Everywhere"
	Queue      Scope = "Queue"
	Devices    Scope = "Devices"
	Explore    Scope = "Explore"
	Calibrate  Scope = "Calibrate"
	Plugins    Scope = "Plugins"
	Journal    Scope = "Journal"
	Agents     Scope = "Agents"
	// Past is wherever a past request is selected: in the Journal, and in the Queue's summary.
	Past Scope = "Past requests"
)

// Includes reports whether the keys of another scope apply wherever this one's do.
func (s Scope) Includes(other Scope) bool {
	return other == s || other == Everywhere || other == Past && (s == Queue || s == Journal)
}

func (s Scope) overlaps(other Scope) bool { return s.Includes(other) || other.Includes(s) }

// Binding is one row of the table.
type Binding struct {
	Action Action
	Scope  Scope
	Keys   []string
	Label  string // for the hint line
	Help   string
}

// hasSpare reports that the second key is only there for when the user has given the first to another action.
func (b Binding) hasSpare() bool { return len(b.Keys) == 2 && b.Keys[1] == "alt+"+b.Keys[0] }

// Shown is the keys as the help lists them, without a spare one.
func (b Binding) Shown() string {
	if b.hasSpare() {
		return b.Keys[0]
	}
	return strings.Join(b.Keys, " ")
}

// Map is the table with the user's own keys in it.
type Map []Binding

// New returns the table with some actions rebound. No key may then mean two
// things on one screen.
func New(rebound map[string][]string) (Map, error) {
	m := Map(slices.Clone(table))
	for _, action := range slices.Sorted(maps.Keys(rebound)) {
		if err := m.rebind(action, rebound[action]); err != nil {
			return nil, fmt.Errorf("console.keys: %w", err)
		}
	}
	for _, b := range table {
		if b.hasSpare() {
			m.giveWay(b.Action)
		}
	}
	for i, a := range m {
		for _, b := range m[:i] {
			shared := slices.IndexFunc(a.Keys, func(key string) bool { return slices.Contains(b.Keys, key) })
			if shared >= 0 && a.Scope.overlaps(b.Scope) {
				return nil, fmt.Errorf("console.keys: %q would mean both %s and %s; give one of them another key", a.Keys[shared], b.Action, a.Action)
			}
		}
	}
	return m, nil
}

func (m Map) rebind(action string, keys []string) error {
	i := m.index(Action(strings.ReplaceAll(strings.ToLower(strings.TrimSpace(action)), "-", "_")))
	if i < 0 {
		var actions []string
		for _, b := range m {
			actions = append(actions, string(b.Action))
		}
		return fmt.Errorf("there is no action %q; the actions are %s", action, strings.Join(actions, ", "))
	}
	if len(keys) == 0 {
		return fmt.Errorf("%s has no key; give it one, or remove the line to keep %q", action, m[i].Keys[0])
	}
	m[i].Keys = nil
	for _, written := range keys {
		key, ok := Parse(written)
		switch {
		case !ok:
			return fmt.Errorf("%s: %q is not a key; write one character, or a name such as enter, space, pgup, f2, ctrl+x or alt+x", action, written)
		case key.Type == tea.KeyCtrlC:
			return fmt.Errorf("%s: ctrl+c always closes the console; choose another key", action)
		}
		m[i].Keys = append(m[i].Keys, Name(key))
	}
	return nil
}

// giveWay drops an action's first key if the user has given that to another on
// its screen, so that a config from before the action existed still loads. An
// action asks for this by having the same key with alt as its second.
func (m Map) giveWay(action Action) {
	own := &m[m.index(action)]
	taken := slices.ContainsFunc(m, func(b Binding) bool {
		return b.Action != action && b.Scope.overlaps(own.Scope) && slices.Contains(b.Keys, own.Keys[0])
	})
	if taken && slices.Equal(own.Keys, Map(table).Binding(action).Keys) {
		own.Keys = own.Keys[1:]
	}
}

func (m Map) index(a Action) int {
	return slices.IndexFunc(m, func(b Binding) bool { return b.Action == a })
}

// Binding returns an action's row.
func (m Map) Binding(a Action) Binding { return m[m.index(a)] }

// Key returns the key to show for an action.
func (m Map) Key(a Action) string { return m.Binding(a).Keys[0] }

// Is reports whether a key press means an action. Pasted text means none.
func (m Map) Is(key tea.KeyMsg, a Action) bool {
	return !key.Paste && slices.Contains(m.Binding(a).Keys, Name(key))
}

// Name is a key press as the table writes it.
func Name(key tea.KeyMsg) string { return strings.Replace(key.String(), " ", "space", 1) }

// Parse is the reverse of [Name]. Only a single character's case matters.
func Parse(name string) (key tea.KeyMsg, ok bool) {
	if prefix := len("alt+"); len(name) > prefix && strings.EqualFold(name[:prefix], "alt+") {
		key.Alt, name = true, name[prefix:]
	}
	if name == " " || strings.EqualFold(name, "space") {
		key.Type, key.Runes = tea.KeySpace, []rune{' '}
		return key, true
	}
	if r, size := utf8.DecodeRuneInString(name); size > 0 && size == len(name) {
		key.Type, key.Runes = tea.KeyRunes, []rune{r}
		return key, unicode.IsGraphic(r)
	}
	for key.Type = tea.KeyF20; key.Type <= tea.KeyBackspace; key.Type++ {
		if known := key.Type.String(); known != "" && key.Type != tea.KeyRunes && strings.EqualFold(known, name) {
			return key, true
		}
	}
	return key, false
}
