package phone

import (
	"fmt"
	"strings"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/plugins/appkit"
	"github.com/tapgate/tapgate/plugins/internal/kit"
)

// joined returns the raw contacts, one for each account, that Android shows as one contact.
func joined(s *appkit.Session, contactID string) ([]adb.Row, error) {
	return s.Device().Query(s.Context(), adb.Query{URI: rawContactsURI, Where: "deleted=0 AND contact_id=" + contactID, Columns: []string{"starred"}, Sort: "_id"})
}

// standsAlone reports that a raw contact is joined to no other, which deleting its contact would take too. In doubt, it is.
func standsAlone(s *appkit.Session, raw string) bool {
	own, err := entries(s, "raw_contact_id="+raw)
	if err != nil || len(own) == 0 {
		return false
	}
	all, err := joined(s, own[0].ID)
	return err == nil && len(all) == 1
}

// whole is all that the contact holds, its addresses and notes too.
func (p person) whole(s *appkit.Session) string {
	raws, err := joined(s, p[0].ID)
	s.Fail(err)
	if len(raws) == 0 {
		return ""
	}
	ids := strings.Join(kit.Map(raws, func(raw adb.Row) string { return raw["_id"] }), ",")
	data, err := s.Device().Query(s.Context(), adb.Query{URI: dataURI, Where: "raw_contact_id IN (" + ids + ")", Columns: []string{"mimetype", "data1"}, Sort: "_id"})
	s.Fail(err)
	return fmt.Sprintf("%q %q", raws, data)
}
