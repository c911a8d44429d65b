// Package contacts reads phone numbers and the phone's address book.
package contacts

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/internal/base/printable"
	"github.com/tapgate/tapgate/plugins/internal/kit"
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

// Read reads the phone's address book. A number that several accounts hold
// under one name is listed once.
func Read(ctx context.Context, device *adb.Device) (Contacts, error) {
	rows, err := device.Query(ctx, adb.Query{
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
	if whole := where(func(c Contact) bool { return kit.SameName(c.Name, query) }); len(whole) > 0 {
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
		if r >= '\u0300' && r <= '\u036f' { // accents, but not the vowel signs of other scripts
			return -1
		}
		return r
	}, norm.NFD.String(kit.Fold(name)))
}

// NameOf returns the name under which an address is saved, or "".
func (book Contacts) NameOf(address string) string {
	number, _ := ParseNumber(address) // a sender such as "BANK" is no number, and matches none
	if i := slices.IndexFunc(book, func(c Contact) bool { return c.Number.Same(number) }); i >= 0 {
		return book[i].Name
	}
	return ""
}
