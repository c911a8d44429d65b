package appkit

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/printable"
	"github.com/tapgate/tapgate/plugins/internal/kit"
	"github.com/tapgate/tapgate/plugins/internal/kit/contacts"
)

// Recipient is whom a message or a call is for.
type Recipient struct {
	// Number is digits, after a plus if the country code is known.
	Number string
	// Label is how the operator reads it: what was asked for, then what that is.
	Label string
	// Names are what a screen may show in place of the number.
	Names []string
}

// Is reports whether a title names the recipient.
func (r Recipient) Is(title string) bool {
	number, _ := contacts.ParseNumber(title)
	return contacts.Number(r.Number).Same(number) || kit.Fold(title) != "" && slices.ContainsFunc(r.Names, func(name string) bool { return kit.SameName(name, title) })
}

// Name is a [Plan]'s To: the name that the label gives, or else the label.
func (r Recipient) Name() string {
	for _, name := range r.Names {
		if name != "" && strings.Contains(r.Label, name) {
			return name
		}
	}
	return r.Label
}

// Resolved is a [Plan]'s Resolved for the parameter that named the recipient. It is
// nil without a number that has its country code, since that could be another's.
func (r Recipient) Resolved(param string) map[string][]string {
	if !contacts.Number(r.Number).International() {
		return nil
	}
	return map[string][]string{param: {r.Number}}
}

// Recipient resolves a number or a contact's name. A name that fits several
// numbers is an error that lists them.
func (s *Session) Recipient(to string) (Recipient, error) {
	number, notNumber := contacts.ParseNumber(to)
	if notNumber != nil && !strings.ContainsFunc(to, unicode.IsLetter) && strings.ContainsFunc(to, unicode.IsDigit) {
		return Recipient{}, notNumber
	}
	book, err := contacts.Read(s.ctx, s.Device())
	if err != nil && (notNumber != nil || !errors.Is(err, adb.ErrDenied)) {
		return Recipient{}, fmt.Errorf("cannot read the contacts: %w; give a phone number", err)
	}
	found := book.Search(to)
	if notNumber == nil {
		return numbered(to, number, found)
	}
	if first, _ := utf8.DecodeRuneInString(strings.TrimLeft(to, "+( ")); len(found) == 0 && unicode.IsDigit(first) {
		return Recipient{}, notNumber // such as one with an extension
	}
	if len(found) == 0 {
		return Recipient{}, core.Errorf(core.NotFound, "no contact with a phone number is called %s; give the number", Quote(to))
	}
	c, err := kit.OneOf(found, Quote(to), "give the whole name or the number", contacts.Contact.String)
	return Recipient{Number: string(c.Number), Label: c.String(), Names: kit.Map(book.Search(string(c.Number)), contactName)}, err
}

func contactName(c contacts.Contact) string { return c.Name }

// numbered takes the country code of a number that lacks one from the address book.
func numbered(written string, number contacts.Number, saved contacts.Contacts) (Recipient, error) {
	r := Recipient{Number: string(number), Label: strings.TrimPrefix(kit.Fold(written), "tel:"), Names: kit.Map(saved, contactName)}
	if len(saved) > 0 && !number.International() {
		lines := slices.CompactFunc(slices.Clone(saved), func(a, b contacts.Contact) bool { return a.Number.Same(b.Number) })
		c, err := kit.OneOf(lines, Quote(written), "give the country code", contacts.Contact.String)
		if err != nil {
			return r, err
		}
		r.Number = string(c.Number)
	}
	if strings.NewReplacer(" ", "", "-", "", "(", "", ")", "").Replace(r.Label) != r.Number {
		r.Label = r.Number
	}
	if len(saved) > 0 {
		r.Label += " (" + printable.Line(saved[0].Name) + ")"
	}
	return r, nil
}
