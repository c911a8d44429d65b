package screen

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

const (
	maxSelectorBytes = 16 << 10
	maxSelectorDepth = 4
)

var (
	leadingKey = regexp.MustCompile(`^([A-Za-z][A-Za-z_-]*)\s*=\s*`)
	nextKey    = regexp.MustCompile(`\s[A-Za-z][A-Za-z_-]*\s*=`)
)

// ParseSelector reads a selector's text form: key=value terms with spaces
// between them. Words before the first key are the text.
func ParseSelector(text string) (Selector, error) {
	if len(text) > maxSelectorBytes {
		return Selector{}, fmt.Errorf("a selector of %d bytes is over the limit of %d", len(text), maxSelectorBytes)
	}
	p := selectorParser{rest: strings.TrimPrefix(text, "\ufeff")}
	s, err := p.terms()
	if err != nil {
		return Selector{}, fmt.Errorf("selector %.200q: %w", text, err)
	}
	return s, nil
}

type selectorParser struct {
	rest  string
	depth int // of open brackets
}

// terms reads to the end, or to the bracket that closes the current depth.
func (p *selectorParser) terms() (Selector, error) {
	var s Selector
	for {
		p.rest = strings.TrimLeftFunc(p.rest, unicode.IsSpace)
		if p.rest == "" || p.depth > 0 && p.rest[0] == ')' {
			break
		}
		name := "text"
		if m := leadingKey.FindStringSubmatch(p.rest); m != nil {
			name, p.rest = m[1], p.rest[len(m[0]):]
		} else if !s.IsZero() {
			return s, fmt.Errorf("%.20q is not key=value", p.rest)
		}
		k, err := s.key(name)
		if err != nil {
			return s, err
		}
		if k.given() != nil {
			return s, fmt.Errorf("%s is given twice", k.name)
		}
		if err := p.value(k); err != nil {
			return s, fmt.Errorf("%s: %w", k.name, err)
		}
	}
	if s.IsZero() {
		return s, errNoTerms
	}
	return s, nil
}

// key also knows the names of pi-droid and of the dump, in any letter case.
func (s *Selector) key(name string) (selectorKey, error) {
	plain := strings.ToLower(strings.NewReplacer("_", "", "-", "").Replace(name))
	switch plain {
	case "classname":
		plain = "class"
	case "contentdesc":
		plain = "desc"
	}
	var names []string
	for _, k := range s.keys() {
		if plain == k.name || strings.EqualFold(plain, k.field) {
			return k, nil
		}
		names = append(names, k.name)
	}
	return selectorKey{}, fmt.Errorf("%q is not a key; use %s, or put text that holds = in quotes", name, strings.Join(names, ", "))
}

func (p *selectorParser) value(k selectorKey) error {
	if inner, ok := k.value.(**Selector); ok {
		s, err := p.bracketed()
		*inner = &s
		return err
	}
	word, err := p.word()
	if err != nil {
		return err
	}
	n, notNumber := strconv.Atoi(word)
	switch v := k.value.(type) {
	case *string:
		*v = word
	case **bool:
		b, err := strconv.ParseBool(strings.ToLower(word))
		if err != nil {
			return fmt.Errorf("%q is not true or false", word)
		}
		*v = &b
	case **int:
		if notNumber != nil || n < 0 {
			return fmt.Errorf("%q is not a number from 0", word)
		}
		*v = &n
	case *int:
		if notNumber != nil || n < 1 {
			return fmt.Errorf("%q is not a number from 1", word)
		}
		*v = n
	}
	return nil
}

func (p *selectorParser) bracketed() (Selector, error) {
	var ok bool
	if p.rest, ok = strings.CutPrefix(p.rest, "("); !ok {
		return Selector{}, errors.New("it takes a selector in brackets, such as (id=list)")
	}
	p.depth++
	if p.depth > maxSelectorDepth {
		return Selector{}, fmt.Errorf("brackets are nested more than %d deep", maxSelectorDepth)
	}
	s, err := p.terms()
	if err != nil {
		return s, err
	}
	p.depth--
	if p.rest, ok = strings.CutPrefix(p.rest, ")"); !ok {
		return s, errors.New("the closing bracket is missing")
	}
	return s, nil
}

// word reads a quoted value, or a bare one up to the next key or closing bracket.
func (p *selectorParser) word() (word string, err error) {
	switch {
	case strings.HasPrefix(p.rest, `"`):
		quoted, err := strconv.QuotedPrefix(p.rest)
		if err != nil {
			return "", errors.New(`the closing quote is missing, or a backslash is not written \\`)
		}
		p.rest = p.rest[len(quoted):]
		word, _ = strconv.Unquote(quoted) // QuotedPrefix has checked it
	case strings.HasPrefix(p.rest, "'"):
		var closed bool
		if word, p.rest, closed = strings.Cut(p.rest[1:], "'"); !closed {
			return "", errors.New("the closing quote is missing")
		}
	case leadingKey.MatchString(p.rest):
		return "", errors.New("the value is missing, or holds = and needs quotes")
	default:
		end := len(p.rest)
		if at := nextKey.FindStringIndex(p.rest); at != nil {
			end = at[0]
		}
		if at := strings.IndexByte(p.rest[:end], ')'); at >= 0 && p.depth > 0 {
			end = at
		}
		word, p.rest = strings.TrimSpace(p.rest[:end]), p.rest[end:]
	}
	if word == "" {
		return "", errors.New("the value is missing")
	}
	return word, nil
}
