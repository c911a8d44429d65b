package apptest

import (
	"strings"
	"testing"

	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/plugins/android"
)

// undo has a request undone, which must ask in words that start so, and then succeed.
func (l lab) undo(done core.Request, summary string) {
	l.t.Helper()
	undo, err := l.Operator.Undo(l.t.Context(), done.ID)
	l.check(err)
	if undo.State != core.Pending || !strings.HasPrefix(undo.Summary, summary) {
		l.t.Fatalf("the undo of %s is %s: %s %s, want %s", done.Summary, undo.State, undo.Summary, undo.Error, summary)
	}
	if undo = l.Wait(l.Approve(undo)); undo.State != core.Succeeded {
		l.t.Fatalf("%s is %s: %s", undo.Summary, undo.State, undo.Error)
	}
}

// cannotUndo checks that a request which left a way back is no longer undone.
func (l lab) cannotUndo(done core.Request) {
	l.t.Helper()
	if undo, err := l.Operator.Undo(l.t.Context(), done.ID); done.Undo() == nil || err == nil && undo.State != core.Stale {
		l.t.Errorf("%s left %+v, and its undo is %s", done.Summary, done.Undo(), undo.State)
	}
}

func (l lab) done(capability string, pairs ...any) core.Request {
	l.t.Helper()
	return l.ends(core.Succeeded, "", capability, pairs...)
}

func TestUndoingSettings(t *testing.T) {
	t.Parallel()
	l := startWith(t, builtin("settings"), sim.Pixel8(), builtin("quicksettings"), android.New())
	all := func() string { return l.free("settings.read").Result.Text + l.free("quicksettings.state").Result.Text }
	l.Run("settings.change", params("setting", "brightness", "value", "auto"))
	before := all()
	for _, call := range [][]any{
		{"settings.change", "setting", "Wi-Fi", "value", "off"},
		{"settings.change", "setting", "dnd", "value", "alarms"},
		{"settings.change", "setting", "dark_theme", "value", "on"},
		{"settings.change", "setting", "media_volume", "value", "100%"},
		{"settings.change", "setting", "brightness", "value", "7"},
		{"settings.change", "setting", "screen_timeout", "value", "17 minutes"},
		{"quicksettings.wifi", "state", "off"},
		{"quicksettings.dnd", "state", "on"},
		{"quicksettings.flashlight", "state", "on"},
		{"android.settings", "action", "set", "setting", "airplane", "value", "on"},
		{"android.settings", "action", "set", "setting", "volume", "stream", "ring", "value", "1"},
		{"android.settings", "action", "set", "setting", "brightness", "value", "7"},
	} {
		done := l.Run(call[0].(string), params(call[1:]...))
		if all() == before {
			t.Fatalf("%v changed nothing: %s", call, done.Error)
		}
		if l.undo(done, ""); all() != before {
			t.Fatalf("the undo of %v left\n%s\nwant\n%s", call, all(), before)
		}
	}

	louder := l.done("settings.change", "setting", "media_volume", "value", "100%")
	l.done("settings.change", "setting", "media_volume", "value", "1")
	l.cannotUndo(louder)
	if same := l.done("settings.change", "setting", "media_volume", "value", "1"); same.Undo() != nil {
		t.Errorf("changing nothing is undone by %+v", same.Undo())
	}
}

func TestUndoingAMove(t *testing.T) {
	t.Parallel()
	l := start(t, "files", sim.Pixel8())
	l.write("Download/a.txt", "one")
	move := func() core.Request { return l.done("files.move", "path", "Download/a.txt", "to", "Documents/") }
	l.undo(move(), `Move "Documents/a.txt" to "Download/a.txt"`)
	l.wantFile("Download/a.txt", "one")

	moved := move()
	l.write("Documents/a.txt", "edited")
	l.cannotUndo(moved)

	l.write("Download/b.txt", "two")
	moved = l.done("files.move", "path", "Download/b.txt", "to", "Documents/")
	l.write("Download/b.txt", "new")
	l.cannotUndo(moved)
	l.wantFile("Download/b.txt", "new")
}

func TestUndoingEvents(t *testing.T) {
	t.Parallel()
	l := inLosAngeles(t, sim.Pixel8())
	agenda := func() string { return l.free("calendar.agenda").Result.Text }
	empty := agenda()
	created := l.done("calendar.create", "title", "Dentist", "start", "tomorrow 3pm", "location", "High St")
	booked := agenda()
	for _, change := range [][]any{
		{"title", "Doctor", "location", "", "description", "Bring the card"}, {"start", "Monday 9am", "end", "11am"}, {"all_day", true},
	} {
		changed := l.done("calendar.change", append(change, "id", "1")...)
		l.cannotUndo(created)
		if l.undo(changed, "Change "); agenda() != booked {
			t.Errorf("the undo of %v left %s", change, agenda())
		}
	}
	if l.undo(created, `Delete "Dentist"`); agenda() != empty {
		t.Errorf("the agenda is %s", agenda())
	}
}

func TestUndoingContacts(t *testing.T) {
	t.Parallel()
	l := start(t, "phone", sim.Pixel8())
	book := []string{"Team A +15550100", "Alex Rivera +15550101", "Sam Lee +15550102"}
	l.undo(l.done("phone.add_contact", "name", "Kim", "number", "+15550102"), `Delete the contact "Kim"`)
	l.undo(l.done("phone.edit_contact", "contact", "Sam", "name", "Sam Li", "number", "+15550144"), `Change the name to "Sam Lee"`)
	l.wantBook(book...)

	added := l.done("phone.add_contact", "name", "Kim", "number", "+15550155")
	l.inside(dialer, func(c *sim.Context) {
		raws := c.Rows("raw_contacts")
		c.Insert("data", sim.Row{"raw_contact_id": raws[len(raws)-1]["_id"], "mimetype": "vnd.android.cursor.item/email_v2", "data1": "kim@example.com"})
	})
	l.cannotUndo(added)
	l.wantBook(append(book, "Kim +15550155")...)
}
