package apptest

import (
	"slices"
	"strings"
	"testing"

	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/core"
)

// pair is an action that lists, and those that take its rows.
type pair struct {
	list  string
	given []any
	// takes is "PARAMETER=KEY ...". A row that is only text has the key "".
	takes string
	// runs are run on every row, and proposes only put to the operator, with more.
	runs, proposes string
	more           []any
}

var pairs = []pair{
	{"messages.conversations", nil, "to=name", "read", "send", []any{"text", note}},
	{"messages.inbox", nil, "to=number", "read", "send", []any{"text", note}},
	{"whatsapp.chats", nil, "to=name", "read", "send", []any{"text", note}},
	{"telegram.chats", nil, "to=name group=group", "open_chat", "send", []any{"text", note}},
	{"gmail.inbox", nil, "from=from subject=subject", "read", "reply", []any{"text", note}},
	{"gmail.search", []any{"query", "agenda"}, "from=from subject=subject", "archive", "", nil},
	{"instagram.feed", []any{"limit", 1}, "user=user words=caption", "like", "comment", []any{"text", note}},
	{"instagram.search", []any{"query", "trail"}, "user=user", "profile follow", "direct_message", []any{"text", note}},
	{"x.timeline", []any{"limit", 2}, "user=user words=text", "like", "reply", []any{"text", note}},
	{"x.search", []any{"query", "buses"}, "user=user", "profile", "", nil},
	{"youtube.search", []any{"query", "bread"}, "query=title", "play", "", nil},
	{"spotify.search", []any{"query", "lune"}, "query=title", "play", "", nil},
	{"phone.call_log", nil, "to=number", "dial", "call", nil},
	{"phone.find_contact", []any{"query", "Sam"}, "contact=name", "", "edit_contact", []any{"name", "Kim"}},
	{"files.list", []any{"path", "Documents"}, "path=path", "read", "delete", nil},
	{"files.find", []any{"name", "*.txt"}, "path=", "read", "move", []any{"to", "moved.txt"}},
	{"notifications.list", nil, "key=key", "dismiss", "", nil},
	{"calendar.agenda", []any{"days", 2}, "id=id", "", "change", []any{"title", "x"}},
	{"settings.read", nil, "setting=setting value=value", "change", "", nil},
}

func (p pair) paramsOf(row any) (all []any) {
	for taken := range strings.FieldsSeq(p.takes) {
		name, key, _ := strings.Cut(taken, "=")
		if key == "" {
			all = append(all, name, row)
		} else if value, ok := row.(map[string]any)[key]; ok {
			all = append(all, name, value)
		}
	}
	return all
}

func TestWhatOneActionListsTheNextAccepts(t *testing.T) {
	t.Parallel()
	for _, p := range pairs {
		t.Run(p.list, func(t *testing.T) {
			t.Parallel()
			plugin, _, _ := strings.Cut(p.list, ".")
			l := start(t, plugin, sim.Pixel8())
			l.write("Documents/it's a 100% list.txt", "milk")
			l.Phone.ReceiveSMS("+447700900123", "Who is this?")
			l.addEvent(sim.Row{"title": "Run", "dtstart": "0", "duration": "P60S", "rrule": "FREQ=DAILY", "_sync_id": "abc"})
			rows := data[[]any](t, l.free(p.list, p.given...))
			if len(rows) == 0 {
				t.Fatal("it listed nothing")
			}
			for _, row := range rows {
				for action := range strings.FieldsSeq(p.proposes) {
					l.asks(plugin+"."+action, slices.Concat(p.paramsOf(row), p.more)...)
				}
				for action := range strings.FieldsSeq(p.runs) {
					l.ends(core.Succeeded, "", plugin+"."+action, p.paramsOf(row)...)
				}
			}
		})
	}
}

func TestAChatThatOnlyTheScreenListsCanBeRead(t *testing.T) {
	t.Parallel()
	l := start(t, "messages", sim.Pixel8())
	l.Phone.ReceiveSMS("O'BANK", "Your statement is ready")
	l.Phone.SetFault(sim.ContentDenied, true)
	req := l.free("messages.read", "to", l.listed("name", "messages.conversations")[0])
	wantColumn(t, req, "from", "O'BANK")
	if when := data[[]map[string]string](t, req)[0]["when"]; !strings.HasSuffix(when, "M") {
		t.Errorf("it was written at %q", when)
	}
}
