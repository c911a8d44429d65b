package android_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/adb/sim/ui"
	"github.com/tapgate/tapgate/internal/testkit/testenv"
)

// notesApp has a field, a list too long for the screen, and a button that commits.
func notesApp() sim.App {
	list := func(c *sim.Context) *ui.View {
		rows := ui.List()
		for i := range 40 {
			name := fmt.Sprintf("Note %02d", i+1)
			rows.Add(ui.Item(c.To("note", "name", name), ui.Text(name)).OnHold(func() { c.Effect("held", "name", name) }))
		}
		return ui.Column(ui.Title("Notes"), c.Field("search", "Search"), rows)
	}
	note := func(c *sim.Context) *ui.View {
		return ui.Column(ui.Title("Editing "+c.Get("name")), c.Field("body", "Body"),
			ui.Button("Delete", func() { c.Effect("deleted", "name", c.Get("name")) }).ID("delete"))
	}
	return sim.App{
		Package: notes, Label: "Notes", Version: "2.5",
		Screens: map[string]sim.Screen{"main": list, "note": note},
		Filters: []sim.Filter{{Action: "VIEW", Prefix: "https://notes.example/", Screen: "note", Open: func(c *sim.Context) { c.Set("name", c.Intent.Data) }}},
	}
}

func bankApp() sim.App {
	return sim.App{
		Package: bank, Label: "Bank", Screens: map[string]sim.Screen{"main": func(*sim.Context) *ui.View { return ui.Title("Balance 4242") }},
		Filters: []sim.Filter{{Action: "VIEW", Prefix: "https://bank.example/", Screen: "main"}},
	}
}

// newPhone has a small screen, which is quick to draw.
func newPhone(serial string) *sim.Phone {
	return sim.NewPhone(sim.Options{Serial: serial, Width: 540, Height: 1200, Density: 210, Apps: []sim.App{notesApp(), bankApp()}})
}

func write(t *testing.T, path, content string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(content), 0o600))
}

func wantFile(t *testing.T, read func(string) ([]byte, error), path, want string) {
	t.Helper()
	if got, err := read(path); err != nil || string(got) != want {
		t.Errorf("%s holds %.80q (%v), want %.80q", path, got, err, want)
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func want[T comparable](t *testing.T, what string, got, wanted T) {
	t.Helper()
	if got != wanted {
		t.Errorf("%s is %v, want %v", what, got, wanted)
	}
}

// jsonf fills each %s with a JSON string.
func jsonf(format string, texts ...string) string {
	var values []any
	for _, text := range texts {
		value, _ := json.Marshal(text)
		values = append(values, value)
	}
	return fmt.Sprintf(format, values...)
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	testenv.Eventually(t, func() string { return testenv.Unless(holds(), "never saw %s", what) })
}
