package screen

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strings"
	"sync"
)

// Selector names a node by what it says and where it stands. Every field that
// is set must hold. Its text form, as in
//
//	id=delete near=(text=Alice)
//
// is what JSON and YAML carry; docs/selectors.md describes it.
type Selector struct {
	Text        string // part of the text or description; a whole one beats a part
	TextExact   string // the whole text or description
	ResourceID  string // whole, or what follows the slash
	Description string // part of the description; a whole one beats a part
	Hint        string // part of a field's hint
	Class       string // whole, or [Node.Kind]
	Package     string

	Clickable  *bool // with a text or description, true finds the control that the words label
	Scrollable *bool
	Editable   *bool
	Checked    *bool
	Focused    *bool
	Index      *int // [Node.Index]

	Within *Selector // an ancestor
	Has    *Selector // a descendant; of nested matches, the innermost is kept
	Near   *Selector // keeps the matches closest to it in the tree: "in the same row"
	Nth    int       // which of the remaining matches, from 1; 0 for all
}

// IsZero reports whether s asks for nothing. Such a selector matches nothing.
func (s Selector) IsZero() bool { return s == Selector{} }

// selectorKey ties a key of the text form to a field, whose type is one of
// *string, **bool, **int, *int and **Selector.
type selectorKey struct {
	name, field string
	value       any
}

func (s *Selector) keys() []selectorKey {
	return []selectorKey{
		{"id", "ResourceID", &s.ResourceID}, {"text", "Text", &s.Text}, {"exact", "TextExact", &s.TextExact},
		{"desc", "Description", &s.Description}, {"hint", "Hint", &s.Hint}, {"class", "Class", &s.Class},
		{"package", "Package", &s.Package}, {"clickable", "Clickable", &s.Clickable},
		{"scrollable", "Scrollable", &s.Scrollable}, {"editable", "Editable", &s.Editable},
		{"checked", "Checked", &s.Checked}, {"focused", "Focused", &s.Focused}, {"index", "Index", &s.Index},
		{"within", "Within", &s.Within}, {"has", "Has", &s.Has}, {"near", "Near", &s.Near}, {"nth", "Nth", &s.Nth},
	}
}

// given returns the key's value, or nil if it is not set.
func (k selectorKey) given() any {
	field := reflect.ValueOf(k.value).Elem()
	if field.IsZero() {
		return nil
	}
	return reflect.Indirect(field).Interface()
}

var plainValue = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[\pL\pN_][\pL\pN_./:-]*[\pL\pN_]$|^[\pL\pN]$`)
})

// String returns the text form, which [ParseSelector] reads back. It is one
// line, with no control characters.
func (s Selector) String() string {
	var terms []string
	for _, k := range s.keys() {
		switch v := k.given().(type) {
		case nil:
		case string:
			terms = append(terms, k.name+"="+quoteUnlessPlain(v))
		case Selector:
			terms = append(terms, fmt.Sprintf("%s=(%s)", k.name, v))
		default:
			terms = append(terms, fmt.Sprintf("%s=%v", k.name, v))
		}
	}
	return strings.Join(terms, " ")
}

// GoString returns s as Go source, to paste into a plugin.
func (s Selector) GoString() string {
	var fields []string
	for _, k := range s.keys() {
		v := k.given()
		if v == nil {
			continue
		}
		format := "%s: %#v"
		switch k.value.(type) {
		case **Selector:
			format = "%s: &%#v"
		case **bool, **int:
			format = "%s: new(%#v)"
		}
		fields = append(fields, fmt.Sprintf(format, k.field, v))
	}
	return "screen.Selector{" + strings.Join(fields, ", ") + "}"
}

// MarshalText returns the text form.
func (s Selector) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText is [ParseSelector], except that no text gives the zero Selector.
func (s *Selector) UnmarshalText(text []byte) (err error) {
	if len(text) == 0 {
		*s = Selector{}
		return nil
	}
	*s, err = ParseSelector(string(text))
	return err
}

var errNoTerms = errors.New("it is empty; write for example text=Send or id=send")
