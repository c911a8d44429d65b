package appkit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/printable"
)

// Contact is one number in the phone's address book.
type Contact struct {
	// ID is the same for all the numbers of one person.
	ID     string
	Name   string
	Number Number
}

func (c Contact) String() string {
	switch {
	case c.Name == "":
		return string(c.Number)
	case c.Number == "":
		return printable.Line(c.Name)
	}
	return fmt.Sprintf("%s (%s)", printable.Line(c.Name), c.Number)
}

// Contacts is an address book.
type Contacts []Contact

// Contacts reads the phone's address book. A number that several accounts hold
// under one name is listed once.
func (s *Session) Contacts() (Contacts, error) {
	rows, err := s.Device().Query(s.ctx, adb.Query{
		URI: "content://com.android.contacts/data/phones", Columns: []string{"contact_id", "data4", "data1", "display_name"},
	})
	var book Contacts
	numbers := map[string][]Number{}
	for _, row := range rows {
		name := row["display_name"]
		number, unusable := ParseNumber(cmp.Or(row["data4"], row["data1"])) // data4 has the country code
		if unusable == nil && !slices.ContainsFunc(numbers[name], number.Same) {
			numbers[name] = append(numbers[name], number)
			book = append(book, Contact{row["contact_id"], name, number})
		}
	}
	return book, err
}

// Search returns the contacts with that number, or else with that whole name,
// or else with a word that starts with each word of the query, accents aside.
func (book Contacts) Search(query string) Contacts {
	where := func(match func(Contact) bool) Contacts {
		return slices.DeleteFunc(slices.Clone(book), func(c Contact) bool { return !match(c) })
	}
	if number, err := ParseNumber(query); err == nil {
		return where(func(c Contact) bool { return c.Number.Same(number) })
	}
	if whole := where(func(c Contact) bool { return SameName(c.Name, query) }); len(whole) > 0 {
		return whole
	}
	wanted := strings.Fields(plain(query))
	return where(func(c Contact) bool {
		name := " " + plain(c.Name)
		return len(wanted) > 0 && !slices.ContainsFunc(wanted, func(word string) bool { return !strings.Contains(name, " "+word) })
	})
}

// plain is a name as people type it in a hurry: "jose o'neil" for "José O’Neil".
func plain(name string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '’':
			return '\''
		case r >= '\u0300' && r <= '\u036f': // accents, but not the vowel signs of other scripts
			return -1
		}
		return r
	}, norm.NFD.String(fold(name)))
}

// NameOf returns the name under which an address is saved, or "".
func (book Contacts) NameOf(address string) string {
	number, _ := ParseNumber(address) // a sender such as "BANK" is no number, and matches none
	if i := slices.IndexFunc(book, func(c Contact) bool { return c.Number.Same(number) }); i >= 0 {
		return book[i].Name
	}
	return ""
}

// Recipient is whom a message or a call is for.
type Recipient struct {
	Number Number
	// Label is how the operator reads it: what was asked for, then what that is.
	Label string
	// Names are what a screen may show in place of the number.
	Names []string
}

// Is reports whether a title names the recipient.
func (r Recipient) Is(title string) bool {
	number, _ := ParseNumber(title)
	return r.Number.Same(number) || fold(title) != "" && slices.ContainsFunc(r.Names, func(name string) bool { return SameName(name, title) })
}

// Recipient resolves a number or a contact's name. A name that fits several
// numbers is an error that lists them.
func (s *Session) Recipient(to string) (Recipient, error) {
	number, notNumber := ParseNumber(to)
	if notNumber != nil && !strings.ContainsFunc(to, unicode.IsLetter) && strings.ContainsFunc(to, unicode.IsDigit) {
		return Recipient{}, notNumber
	}
	book, err := s.Contacts()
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
	c, err := OneOf(found, Quote(to), "give the whole name or the number", Contact.String)
	return Recipient{Number: c.Number, Label: c.String(), Names: Map(book.Search(string(c.Number)), contactName)}, err
}

func contactName(c Contact) string { return c.Name }

// numbered takes the country code of a number that lacks one from the address book.
func numbered(written string, number Number, saved Contacts) (Recipient, error) {
	r := Recipient{Number: number, Label: strings.TrimPrefix(fold(written), "tel:"), Names: Map(saved, contactName)}
	if len(saved) > 0 && !number.International() {
		lines := slices.CompactFunc(slices.Clone(saved), func(a, b Contact) bool { return a.Number.Same(b.Number) })
		c, err := OneOf(lines, Quote(written), "give the country code", Contact.String)
		if err != nil {
			return r, err
		}
		r.Number = c.Number
	}
	if strings.NewReplacer(" ", "", "-", "", "(", "", ")", "").Replace(r.Label) != string(r.Number) {
		r.Label = string(r.Number)
	}
	if len(saved) > 0 {
		r.Label += " (" + printable.Line(saved[0].Name) + ")"
	}
	return r, nil
}
