package phone

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/plugins/appkit"
	"github.com/tapgate/tapgate/plugins/internal/kit"
	"github.com/tapgate/tapgate/plugins/internal/kit/contacts"
)

// entry is one stored number. Its ID is the contact's, which may join the raw contacts of several accounts.
type entry struct {
	contacts.Contact
	row, raw string
}

// entries reads stored numbers. One that cannot be dialled is kept as it is written.
func entries(s *appkit.Session, where string) ([]entry, error) {
	rows, err := s.Device().Query(s.Context(), adb.Query{
		URI: numbersURI, Where: where, Columns: []string{"contact_id", "raw_contact_id", "data4", "data1", "display_name"},
	})
	return kit.Map(rows, func(row adb.Row) entry {
		number, unusable := contacts.ParseNumber(cmp.Or(row["data4"], row["data1"]))
		if unusable != nil {
			number = contacts.Number(appkit.Quote(row["data1"]))
		}
		return entry{contacts.Contact{ID: row["contact_id"], Name: row["display_name"], Number: number}, row["_id"], row["raw_contact_id"]}
	}), err
}

// person is the entries of one contact. There is at least one.
type person []entry

func (p person) numbers() (all []string) {
	for _, e := range p {
		if !slices.Contains(all, string(e.Number)) {
			all = append(all, string(e.Number))
		}
	}
	return all
}

func (p person) String() string {
	return fmt.Sprintf("%s (%s)", appkit.Quote(p[0].Name), strings.Join(p.numbers(), ", "))
}

func (p person) among(column string, value func(entry) string) string {
	return fmt.Sprintf("%s IN (%s)", column, strings.Join(kit.Map(p, value), ","))
}

func search(s *appkit.Session, query string) (found []person) {
	all, err := entries(s, "")
	s.Fail(err)
	people := map[string]person{}
	for _, e := range all {
		people[e.ID] = append(people[e.ID], e)
	}
	for _, c := range contacts.Contacts(kit.Map(all, func(e entry) contacts.Contact { return e.Contact })).Search(query) {
		if p := people[c.ID]; p != nil {
			found, people[c.ID] = append(found, p), nil
		}
	}
	return found
}

func one(s *appkit.Session, query string) (person, error) {
	found := search(s, query)
	if len(found) == 0 {
		return nil, core.Errorf(core.NotFound, "no contact with a phone number matches %s; search with phone.find_contact", appkit.Quote(query))
	}
	return kit.OneOf(found, appkit.Quote(query), "give the whole name or the number", person.String)
}

func findContact(s *appkit.Session, p appkit.Search) (appkit.Plan, error) {
	type card struct {
		Name    string   `json:"name"`
		Numbers []string `json:"numbers"`
	}
	return appkit.Plan{Summary: "Find the contact " + appkit.Quote(p.Query), Run: func() (core.Result, error) {
		heading, found := kit.Cut("Contacts", search(s, p.Query), p.Limit)
		return appkit.Listing(heading, kit.Map(found, func(p person) card { return card{p[0].Name, p.numbers()} }))
	}}, nil
}

// confirmSaved waits until the rows that where selects hold the name and the number that are given.
func confirmSaved(s *appkit.Session, where, name string, number contacts.Number) {
	s.Confirm(func() error {
		now, err := entries(s, where)
		if err != nil || slices.ContainsFunc(now, func(e entry) bool {
			return (name == "" || kit.SameName(e.Name, name)) && (number == "" || e.Number.Same(number))
		}) {
			return err
		}
		return errors.New("the contact does not read as it should")
	})
}

type addParams struct {
	Name   string `json:"name" jsonschema:"the contact's name" range:"1 200"`
	Number string `json:"number" jsonschema:"a phone number" range:"1 50"`
}

func addContact(s *appkit.Session, p addParams) (appkit.Plan, error) {
	const mobile = 2
	name := appkit.Tidy(p.Name)
	number, err := contacts.ParseNumber(p.Number)
	if err != nil {
		return appkit.Plan{}, err
	}
	plan := appkit.Plan{Summary: fmt.Sprintf("Add %s (%s) to the contacts", appkit.Quote(name), number)}
	findsIt := string(number)
	for _, other := range search(s, string(number)) {
		findsIt = name
		if kit.SameName(other[0].Name, name) {
			return plan, core.Errorf(core.Conflict, "%s is in the contacts already", other)
		}
		plan.Warnings = append(plan.Warnings, "That number is also saved as "+appkit.Quote(other[0].Name)+".")
	}
	plan.Run = func() (core.Result, error) {
		child := func(kind string, values ...adb.Value) adb.Child {
			return adb.Child{URI: dataURI, ParentColumn: "raw_contact_id", Values: append(values, adb.Text("mimetype", kind))}
		}
		var id string
		s.Commit(func(ctx context.Context) (err error) {
			id, err = s.Device().Insert(ctx, rawContactsURI, []adb.Value{adb.Number("starred", 0)},
				child(nameKind, adb.Text("data1", name)), child(numberKind, adb.Text("data1", string(number)), adb.Number("data2", mobile)))
			return err
		})
		confirmSaved(s, "raw_contact_id="+id, name, number)
		result, err := appkit.Say("Added %s (%s).", appkit.Quote(name), number)
		if standsAlone(s, id) {
			result.Undo = core.UndoBy("phone.delete_contact", contactParams{findsIt})
		}
		return result, err
	}
	return plan, nil
}

type contactParams struct {
	Contact string `json:"contact" jsonschema:"the contact's name, or one of its numbers" range:"1 200"`
}

type editParams struct {
	contactParams
	Name   string `json:"name,omitempty" jsonschema:"the new name" range:"0 200"`
	Number string `json:"number,omitempty" jsonschema:"the new number; if the contact has several, give the old one as contact" range:"0 50"`
}

// replaced returns the entries of the number that an edit is to replace.
func replaced(who person, query string) (person, error) {
	if old, err := contacts.ParseNumber(query); err == nil {
		who = slices.DeleteFunc(slices.Clone(who), func(e entry) bool { return !e.Number.Same(old) })
	}
	_, err := kit.OneOf(who.numbers(), appkit.Quote(query), "give the number to replace as contact", func(number string) string { return number })
	return who, err
}

func editContact(s *appkit.Session, p editParams) (appkit.Plan, error) {
	who, err := one(s, p.Contact)
	if err != nil {
		return appkit.Plan{}, err
	}
	type write struct{ where, text string }
	var (
		changes []string
		writes  []write
		number  contacts.Number
		back    editParams
	)
	name, raws := appkit.Tidy(p.Name), who.among("raw_contact_id", func(e entry) string { return e.raw })
	if name != "" {
		back.Contact, back.Name = name, who[0].Name
		changes, writes = append(changes, "the name to "+appkit.Quote(name)), append(writes, write{raws + " AND mimetype=" + adb.SQLString(nameKind), name})
	}
	if p.Number != "" {
		old, ambiguous := replaced(who, p.Contact)
		if number, err = contacts.ParseNumber(p.Number); err != nil || ambiguous != nil {
			return appkit.Plan{}, cmp.Or(err, ambiguous)
		}
		back.Contact, back.Number = string(number), string(old[0].Number)
		changes = append(changes, fmt.Sprintf("the number %s to %s", old[0].Number, number))
		writes = append(writes, write{old.among("_id", func(e entry) string { return e.row }), string(number)})
	}
	if len(writes) == 0 {
		return appkit.Plan{}, core.Errorf(core.Invalid, "there is nothing to change; give a new name or number")
	}
	what := fmt.Sprintf("%s in the contact %s", strings.Join(changes, " and "), appkit.Quote(who[0].Name))
	return appkit.Plan{Summary: "Change " + what, Details: []string{"It is now " + who.String()}, Replaces: who.whole(s), Run: func() (core.Result, error) {
		s.Commit(func(ctx context.Context) error {
			for _, w := range writes {
				if _, err := s.Device().Update(ctx, dataURI, w.where, []adb.Value{adb.Text("data1", w.text)}); err != nil {
					return err
				}
			}
			return nil
		})
		confirmSaved(s, raws, name, number)
		result, err := appkit.Say("Changed %s.", what)
		if standsAlone(s, who[0].raw) { // the accounts of a joined contact may each have had their own name
			result.Undo = core.UndoBy("phone.edit_contact", back)
		}
		return result, err
	}}, nil
}

func deleteContact(s *appkit.Session, p contactParams) (appkit.Plan, error) {
	who, err := one(s, p.Contact)
	if err != nil {
		return appkit.Plan{}, err
	}
	where := "contact_id=" + who[0].ID
	return appkit.Plan{
		Summary: "Delete the contact " + who.String(), Warnings: []string{"It is also deleted from every account that syncs it."},
		Replaces: who.whole(s),
		Run: func() (core.Result, error) {
			s.Commit(func(ctx context.Context) error {
				_, err := s.Device().Delete(ctx, rawContactsURI, where)
				return err
			})
			s.Confirm(func() error {
				if left, err := entries(s, where); err != nil || len(left) == 0 {
					return err
				}
				return errors.New("the contact is still there")
			})
			return appkit.Say("Deleted %s.", who)
		},
	}, nil
}
