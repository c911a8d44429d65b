package flow

import (
	"errors"
	"reflect"
	"regexp"
	resyntax "regexp/syntax"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/tapgate/tapgate/adb/screen"
)

// Selector names an element as Maestro does. Every field that is set must hold.
type Selector struct {
	Text          Pattern   `yaml:"text,omitempty"` // the whole text, hint or description
	ID            Pattern   `yaml:"id,omitempty"`
	Width         int       `yaml:"width,omitempty"`
	Height        int       `yaml:"height,omitempty"`
	Tolerance     int       `yaml:"tolerance,omitempty"`
	Traits        string    `yaml:"traits,omitempty"` // with spaces between them
	Enabled       *bool     `yaml:"enabled,omitempty"`
	Checked       *bool     `yaml:"checked,omitempty"`
	Focused       *bool     `yaml:"focused,omitempty"`
	Selected      *bool     `yaml:"selected,omitempty"`
	Above         *Selector `yaml:"above,omitempty"`
	Below         *Selector `yaml:"below,omitempty"`
	LeftOf        *Selector `yaml:"leftOf,omitempty"`
	RightOf       *Selector `yaml:"rightOf,omitempty"`
	ChildOf       *Selector `yaml:"childOf,omitempty"`
	ContainsChild *Selector `yaml:"containsChild,omitempty"`

	ContainsDescendants []*Selector `yaml:"containsDescendants,omitempty"`
	Index               *int        `yaml:"index,omitempty"` // from the top; negative counts from the bottom
	// Locator is tapgate's own key: a plugin's locator, or a calibrated point.
	Locator string `yaml:"locator,omitempty"`

	// Seen is how tapgate would name the element that was recorded. It is not written.
	Seen screen.Selector `yaml:"-"`
}

// Pattern is a regular expression for a whole text, in any letter case. It also matches its own spelling.
type Pattern struct {
	// Source is written as it is, so it may hold ${NAME}.
	Source  string
	literal string
	re      *lazyRegexp
}

// lazyRegexp is compiled at its first use, so that checking a flow takes little memory.
type lazyRegexp struct {
	once sync.Once
	*regexp.Regexp
}

// Exactly returns the pattern that means this text and nothing else.
func Exactly(text string) Pattern { return compile(regexp.QuoteMeta(text), text) }

// Containing returns the pattern for any text that has this in it.
func Containing(text string) Pattern { return compile(".*"+regexp.QuoteMeta(text)+".*", text) }

// compile takes what is no regular expression for plain text.
func compile(source, literal string) Pattern {
	if _, err := resyntax.Parse(source, resyntax.Perl); err != nil {
		source = regexp.QuoteMeta(literal)
	}
	return Pattern{Source: source, literal: literal, re: &lazyRegexp{}}
}

func (p Pattern) regexp() *regexp.Regexp {
	p.re.once.Do(func() {
		if p.re.Regexp, _ = regexp.Compile(`(?ism)` + p.Source); p.re.Regexp != nil { // nil only for text that is not UTF-8
			p.re.Longest()
		}
	})
	return p.re.Regexp
}

// IsZero reports whether p asks for nothing.
func (p Pattern) IsZero() bool { return p.Source == "" }

// MarshalText returns the source.
func (p Pattern) MarshalText() ([]byte, error) { return []byte(p.Source), nil }

func (p Pattern) matches(text string) bool {
	if text == "" || p.re == nil || p.regexp() == nil {
		return false
	}
	plain := screen.Plain(text)
	if plain != "" && strings.EqualFold(plain, screen.Plain(p.literal)) { // the flow may have the curly quote
		return true
	}
	for _, form := range [...]string{text, strings.ReplaceAll(text, "\n", " "), plain} {
		if at := p.re.FindStringIndex(form); form == p.literal || at != nil && at[0] == 0 && at[1] == len(form) {
			return true
		}
	}
	return false
}

// javaOnly is what Maestro's regular expressions have and Go's lack.
var javaOnly = regexp.MustCompile(`^(\(\?(<?[=!]|<|>|[a-zA-Z])|\\[1-9hHRXGZkVpP]|\\u)`)

func (s scope) pattern(n *yaml.Node) Pattern {
	if n == nil {
		return Pattern{}
	}
	pieces := s.pieces(n)
	source := join(pieces, func(_, text string) string { return regexp.QuoteMeta(text) })
	parsed, err := resyntax.Parse(source.text, resyntax.Perl)
	syntax, malformed := errors.AsType[*resyntax.Error](err)
	switch {
	case source.unknown:
		return Pattern{Source: n.Value}
	case source.text == "":
		s.fail(n, "this text is empty, so it names no element")
	case malformed && javaOnly.MatchString(syntax.Expr):
		s.fail(n, "regular expressions here have no %.20s (no look-around, back-references or Java's own escapes); say it another way", syntax.Expr)
	case err == nil && spelledOut(parsed) > len(source.text)+maxCounted:
		s.fail(n, "the counts in braces of this regular expression come to more than %d characters; use * or +", maxCounted)
	}
	return compile(source.text, join(pieces, nil).text)
}

// spelledOut is about how long a regular expression is with each counted part written that many times.
func spelledOut(re *resyntax.Regexp) (size int) {
	if re.Op == resyntax.OpLiteral {
		return len(re.Rune)
	}
	for _, sub := range re.Sub {
		size += spelledOut(sub)
	}
	return max(size, 1) * max(re.Min, re.Max, 1)
}

// selector takes the keys that name an element. It is nil if there are none.
func (f *fields) selector() *Selector {
	const most = 100_000
	s := &Selector{
		Text: f.pattern(f.take("text")), ID: f.pattern(f.take("id")),
		Width: f.number(f.take("width"), 0, 1, most), Height: f.number(f.take("height"), 0, 1, most),
		Enabled: f.state(f.take("enabled")), Checked: f.state(f.take("checked")),
		Focused: f.state(f.take("focused")), Selected: f.state(f.take("selected")),
		Above: f.selectorAt(f.take("above")), Below: f.selectorAt(f.take("below")),
		LeftOf: f.selectorAt(f.take("leftOf")), RightOf: f.selectorAt(f.take("rightOf")),
		ChildOf: f.selectorAt(f.take("childOf")), ContainsChild: f.selectorAt(f.take("containsChild")),
	}
	for _, n := range f.list(f.take("containsDescendants"), "containsDescendants") {
		s.ContainsDescendants = append(s.ContainsDescendants, f.selectorAt(n))
	}
	if n := f.take("traits"); n != nil {
		for word := range strings.FieldsSeq(strings.ReplaceAll(f.value(n).text, "_", "-")) {
			trait := f.choice(&yaml.Node{Kind: yaml.ScalarNode, Value: word, Line: n.Line}, "text", "long-text", "square")
			s.Traits = strings.TrimSpace(s.Traits + " " + trait)
		}
	}
	if n := f.take("index"); n != nil {
		s.Index = new(f.number(n, 0, -most, most))
	}
	s.Locator = f.value(f.take("locator")).text
	if s.Tolerance = f.number(f.take("tolerance"), 0, 0, most); reflect.DeepEqual(s, &Selector{Tolerance: s.Tolerance}) {
		return nil
	}
	return s
}

// element is selector where one is needed.
func (f *fields) element() *Selector {
	s := f.selector()
	if s == nil {
		f.fail(f.node, "%s needs a text, or keys such as id", f.what)
	}
	return s
}

func (s scope) selectorAt(n *yaml.Node) *Selector {
	if n == nil {
		return nil
	}
	f := s.deeper(n).fields(shorthand(n, "text"), "a selector")
	defer f.refuseRest()
	return f.element()
}
