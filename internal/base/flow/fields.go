package flow

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/internal/base/typo"
)

const maxNodes = 200_000

func isNull(n *yaml.Node) bool { return n == nil || n.Kind == yaml.ScalarNode && n.Tag == "!!null" }

// follow resolves an alias. Past a limit it returns nil, which reads as absent.
func (s scope) follow(n *yaml.Node) *yaml.Node {
	if n == nil || s.exhausted {
		return nil
	}
	s.nodes++
	if s.nodes > maxNodes {
		s.exhaust(n, "its aliases and subflows come to more than %d values; make it smaller", maxNodes)
	}
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

func (s scope) deeper(n *yaml.Node) scope {
	s.depth++
	if s.depth > maxDepth {
		s.exhaust(n, "this is nested more than %d deep; flatten it", maxDepth)
	}
	return s
}

func (s scope) list(n *yaml.Node, what string) (items []*yaml.Node) {
	if n = s.follow(n); isNull(n) {
		return nil
	}
	if n.Kind != yaml.SequenceNode {
		s.fail(n, "%s is a list: start each line with a dash and a space", what)
		return nil
	}
	for _, item := range n.Content {
		if item = s.follow(item); item != nil {
			items = append(items, item)
		}
	}
	return items
}

// fields is a mapping whose keys are taken one by one. Those that are left are mistakes.
type fields struct {
	scope
	node   *yaml.Node
	what   string
	keys   []*yaml.Node
	values map[string]*yaml.Node
	taken  []string
}

func (s scope) fields(n *yaml.Node, what string) *fields {
	f := &fields{scope: s, node: n, what: what, values: map[string]*yaml.Node{}}
	if n = s.follow(n); isNull(n) {
		return f
	}
	if n.Kind != yaml.MappingNode {
		s.fail(n, "%s takes keys with values, indented under it", what)
		return f
	}
	for pair := range slices.Chunk(n.Content, 2) {
		key := pair[0]
		if f.values[key.Value] != nil {
			s.fail(key, "%s has %s twice; keep one", what, key.Value)
		} else if value := s.follow(pair[1]); value != nil {
			f.keys, f.values[key.Value] = append(f.keys, key), value
		}
	}
	return f
}

// take returns a key's value, or nil.
func (f *fields) take(key string) *yaml.Node {
	f.taken = append(f.taken, key)
	return f.values[key]
}

// need is take for a key that must be there.
func (f *fields) need(key string) *yaml.Node {
	n := f.take(key)
	if n == nil {
		f.fail(f.node, "%s needs %s", f.what, key)
	}
	return n
}

func (f *fields) refuseRest() {
	for _, key := range f.keys {
		if !slices.Contains(f.taken, key.Value) {
			f.fail(key, "%s does not take %s%s", f.what, key.Value, hint(key.Value, f.taken))
		}
	}
}

// refuseSlips refuses only the keys that are nearly one that was taken.
func (f *fields) refuseSlips() {
	f.keys = slices.DeleteFunc(f.keys, func(key *yaml.Node) bool { return meant(key.Value, f.taken) == "" })
	f.refuseRest()
}

func meant(word string, known []string) string {
	for _, name := range known {
		if limit := len(name) / 4; typo.Slips(strings.ToLower(word), strings.ToLower(name), limit) <= limit {
			return name
		}
	}
	return ""
}

func hint(word string, known []string) string {
	if name := meant(word, known); name != "" {
		return "; did you mean " + name + "?"
	}
	return "; use one of " + strings.Join(known, ", ")
}

// settled returns the text of a node that is there, and waits for no variable.
func (s scope) settled(n *yaml.Node) (string, bool) {
	v := s.value(n)
	return strings.TrimSpace(v.text), n != nil && !v.unknown
}

var grouped = regexp.MustCompile(`^-?\d+(_\d{3})*(\.0)?$`)

func (s scope) number(n *yaml.Node, absent, least, most int) int {
	text, ok := s.settled(n)
	if !ok {
		return absent
	}
	number, err := strconv.Atoi(strings.ReplaceAll(strings.TrimSuffix(text, ".0"), "_", ""))
	if err != nil || !grouped.MatchString(text) || number < least || number > most {
		s.fail(n, "%q is not a whole number from %d to %d", text, least, most)
		return absent
	}
	return number
}

func (s scope) millis(n *yaml.Node, absent, most time.Duration) time.Duration {
	return time.Duration(s.number(n, int(absent.Milliseconds()), 0, int(most.Milliseconds()))) * time.Millisecond
}

// timeout is zero when absent, so a timeout of 0 becomes the shortest there is.
func (s scope) timeout(n *yaml.Node) time.Duration {
	if d := s.millis(n, -time.Millisecond, MaxWait); d >= 0 {
		return max(d, time.Millisecond)
	}
	return 0
}

// state is nil when absent.
func (s scope) state(n *yaml.Node) *bool {
	switch s.choice(n, "true", "false", "yes", "no") {
	case "true", "yes":
		return new(true)
	case "false", "no":
		return new(false)
	}
	return nil
}

func (s scope) flag(n *yaml.Node) bool {
	on := s.state(n)
	return on != nil && *on
}

// choice takes one of some lower-case words, in any case.
func (s scope) choice(n *yaml.Node, words ...string) string {
	text, ok := s.settled(n)
	if word := strings.ToLower(text); !ok || slices.Contains(words, word) {
		return word
	}
	s.fail(n, "%q is not known here%s", text, hint(text, words))
	return ""
}

func (s scope) direction(n *yaml.Node) Direction {
	return Direction(s.choice(n, string(Up), string(Down), string(Left), string(Right)))
}

var pointForm = regexp.MustCompile(`^(\d{1,5})\s*(%?)\s*,\s*(\d{1,5})\s*(%?)$`)

func (s scope) point(n *yaml.Node) *Point {
	if n == nil {
		return nil
	}
	p := &Point{}
	text, ok := s.settled(n)
	m := pointForm.FindStringSubmatch(text)
	if m != nil {
		p.X, _ = strconv.Atoi(m[1])
		p.Y, _ = strconv.Atoi(m[3])
		p.Percent = m[2] != ""
	}
	if ok && (m == nil || m[2] != m[4] || p.Percent && max(p.X, p.Y) > 100) {
		s.fail(n, "%q is not a point; write whole pixels such as 540,1200 or percentages such as 50%%,50%%", text)
	}
	return p
}

func (s scope) packageName(n *yaml.Node) value {
	v := s.value(n)
	if n != nil && !v.unknown && adb.CheckPackage(v.text) != nil {
		s.fail(n, "%q is not an app's package name, such as com.android.settings", v.text)
	}
	return v
}
