package notes

import (
	"context"
	"time"

	"github.com/tapgate/tapgate/core"
)

const maxNote = 2000 // characters

// Note is a row of the table "notes": its JSON names are the columns.
type Note struct {
	ID     string    `json:"id,omitempty"`
	Author string    `json:"author"`
	Text   string    `json:"text"`
	At     time.Time `json:"at"`
}

// Tables are made, or extended, before the services start.
func (*Plugin) Tables() []core.Table {
	return []core.Table{{
		Name: "notes",
		Columns: []core.Column{
			{Name: "author", Type: core.TextColumn}, {Name: "text", Type: core.TextColumn}, {Name: "at", Type: core.TimestampColumn},
		},
		Indexes: []core.Index{{Columns: []string{"at"}}},
	}}
}

// Services offer the [Notebook].
func (*Plugin) Services() []core.Service {
	open := func(_ context.Context, r core.Resources) (*Notebook, error) { return &Notebook{r.Tables}, nil }
	return []core.Service{core.NewService("notebook", open, nil)}
}

// Notebook is a service: a plugin that depends on "notes" finds it with [core.Lookup].
type Notebook struct{ tables core.Tables }

// Add writes a note.
func (b *Notebook) Add(ctx context.Context, author, text string) (note Note, err error) {
	note = Note{Author: author, Text: text, At: time.Now()}
	note.ID, err = b.tables.Insert(ctx, "notes", note)
	return note, err
}

// Latest returns up to limit notes, newest first.
func (b *Notebook) Latest(ctx context.Context, limit int, where ...core.Filter) ([]Note, error) {
	notes := []Note{}
	err := b.tables.Query(ctx, "notes", &notes, core.Page{OrderBy: "at", Descending: true, Limit: limit}, where...)
	return notes, err
}

// Remove deletes notes, and says how many.
func (b *Notebook) Remove(ctx context.Context, where ...core.Filter) (int, error) {
	return b.tables.Delete(ctx, "notes", where...)
}

func withID(id string) core.Filter { return core.Filter{Column: "id", Op: core.Eq, Value: id} }
