package messages

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/plugins/appkit"
	"github.com/tapgate/tapgate/plugins/internal/kit"
	"github.com/tapgate/tapgate/plugins/internal/kit/contacts"
	"github.com/tapgate/tapgate/plugins/internal/kit/messenger"
	"github.com/tapgate/tapgate/plugins/internal/kit/system"
)

// The other types are drafts, and messages that wait or have failed.
const received, sent = "1", "2"

// storeReadable is false on releases whose shell may not read texts.
func storeReadable(s *appkit.Session) bool {
	_, err := s.Device().Query(s.Context(), adb.Query{URI: smsURI, Where: "_id=0"})
	if !errors.Is(err, adb.ErrDenied) {
		s.Fail(err)
	}
	return err == nil
}

func query(s *appkit.Session, where string, columns ...string) []adb.Row {
	rows, err := s.Device().Query(s.Context(), adb.Query{URI: smsURI, Columns: columns, Where: where, Sort: "date DESC"})
	s.Fail(err)
	return rows
}

// isSender reports whether texts have come from a name, such as a bank's, with no number.
func isSender(s *appkit.Session, name string) bool {
	_, notNumber := contacts.ParseNumber(name)
	return notNumber != nil && len(query(s, "address="+adb.SQLString(name))) > 0
}

// envelopes lists every text, newest first. The bodies of a whole store would be too much to read.
func envelopes(s *appkit.Session) []adb.Row {
	return query(s, "type="+received+" OR type="+sent, "thread_id", "type", "read", "date", "address")
}

// open reads the bodies of some envelopes.
func open(s *appkit.Session, rows []adb.Row) []appkit.Message {
	if len(rows) == 0 {
		return nil
	}
	bodies := map[string]string{}
	for _, row := range query(s, strings.Join(kit.Map(rows, func(row adb.Row) string { return "_id=" + row["_id"] }), " OR "), "body") {
		bodies[row["_id"]] = row["body"]
	}
	zone := system.Zone(s)
	return kit.Map(rows, func(row adb.Row) appkit.Message {
		m := appkit.Message{Direction: "in", Text: bodies[row["_id"]]}
		if row["type"] == sent {
			m.Direction = "out"
		}
		if millis, err := strconv.ParseInt(row["date"], 10, 64); err == nil {
			m.Time = time.UnixMilli(millis).Truncate(time.Second).In(zone)
		}
		return m
	})
}

func storedConversations(s *appkit.Session, limit int) []messenger.Conversation {
	var newest []adb.Row
	seen, unread := map[string]bool{}, map[string]int{}
	for _, row := range envelopes(s) {
		thread := row["thread_id"]
		if !seen[thread] && len(newest) < limit {
			seen[thread], newest = true, append(newest, row)
		}
		if row["read"] == "0" {
			unread[thread]++
		}
	}
	book, _ := contacts.Read(s.Context(), s.Device()) // without names, the numbers still serve
	var all []messenger.Conversation
	for i, m := range open(s, newest) {
		address := newest[i]["address"]
		all = append(all, messenger.Conversation{
			Name: cmp.Or(book.NameOf(address), address), Number: address, Group: new(false), Last: m.Text, Time: m.Time, Unread: unread[newest[i]["thread_id"]],
		})
	}
	return all
}

func storedMessages(s *appkit.Session, who appkit.Recipient, limit int) []appkit.Message {
	if who.Number != "" {
		who.Names = nil // a sender can call itself by any contact's name
	}
	rows := slices.DeleteFunc(envelopes(s), func(row adb.Row) bool { return !who.Is(row["address"]) })
	rows = rows[:min(len(rows), limit)]
	slices.Reverse(rows)
	return open(s, rows)
}
