package sqlstore

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/core"
)

const maxColumns = 200

var idColumn = core.Column{Name: "id", Type: core.TextColumn}

// table is a plugin's table. In SQL, it and its columns go by hashes of their
// names, so that no name of a plugin's choosing ever stands in a statement.
type table struct {
	core.Table // its first column is id
	plugin     string
}

func (t table) sqlName() string { return "t_" + nameOf(t.plugin, t.Name) }

func sqlColumn(name string) string { return "c_" + nameOf(name) }

func sqlColumns(names []string) string {
	columns := make([]string, len(names))
	for i, name := range names {
		columns[i] = sqlColumn(name)
	}
	return strings.Join(columns, ", ")
}

func (t table) columnNames() []string {
	names := make([]string, len(t.Columns))
	for i, c := range t.Columns {
		names[i] = c.Name
	}
	return names
}

func (t table) column(name string) (core.Column, error) {
	i := slices.IndexFunc(t.Columns, func(c core.Column) bool { return c.Name == name })
	if i < 0 {
		return core.Column{}, t.invalid("has no column %q; its columns are %s", name, strings.Join(t.columnNames(), ", "))
	}
	return t.Columns[i], nil
}

func (t table) invalid(format string, args ...any) error {
	return core.Errorf(core.Invalid, "table %q of plugin %s %s", t.Name, t.plugin, fmt.Sprintf(format, args...))
}

// Tables implements [store.Store].
func (s *Store) Tables(ctx context.Context, plugin string, declared []core.Table) (core.Tables, error) {
	own := &tables{store: s, plugin: plugin, byName: map[string]table{}}
	for _, d := range declared {
		t, err := declare(plugin, d)
		if err != nil {
			return nil, err
		}
		if _, twice := own.byName[d.Name]; twice {
			return nil, t.invalid("is declared twice; merge the two")
		}
		if err := s.Write(ctx, func(tx *Tx) error { return tx.extend(t) }); err != nil {
			return nil, fmt.Errorf("preparing table %q: %w", d.Name, err)
		}
		own.byName[d.Name] = t
	}
	return own, nil
}

func declare(plugin string, d core.Table) (table, error) {
	t := table{Table: core.Table{Name: d.Name, Columns: []core.Column{idColumn}, Indexes: d.Indexes}, plugin: plugin}
	if d.Name == "" || len(d.Columns) > maxColumns {
		return t, t.invalid("needs a name and at most %d columns", maxColumns)
	}
	for _, c := range d.Columns {
		if c == idColumn {
			continue
		}
		if _, err := t.column(c.Name); err == nil || c.Name == "" {
			return t, t.invalid("has a column %q that is unnamed or repeated; give each a name of its own", c.Name)
		}
		if _, known := columnTypes[c.Type]; !known {
			return t, t.invalid("gives column %q the type %q; use text, integer, boolean, timestamp or json", c.Name, c.Type)
		}
		t.Columns = append(t.Columns, c)
	}
	for _, index := range d.Indexes {
		if len(index.Columns) == 0 {
			return t, t.invalid("has an index without columns; name at least one")
		}
		for _, name := range index.Columns {
			if _, err := t.column(name); err != nil {
				return t, err
			}
		}
	}
	return t, nil
}

// extend adds whatever the stored table lacks, and records all that it now has.
func (tx *Tx) extend(t table) error {
	var definition []byte
	if err := tx.scan(`SELECT definition FROM plugin_tables WHERE sql_name = $1`, []any{t.sqlName()}, &definition); err != nil {
		return err
	}
	stored := table{Table: core.Table{Name: t.Name}, plugin: t.plugin}
	if definition != nil {
		if err := json.Unmarshal(definition, &stored.Table); err != nil {
			return err
		}
	}
	statements, err := stored.grow(t)
	if err != nil || len(statements) == 0 {
		return err
	}
	for _, statement := range statements {
		if err := tx.runBuilt(statement); err != nil {
			return err
		}
	}
	if definition, err = json.Marshal(stored.Table); err != nil {
		return err
	}
	return tx.run(`INSERT INTO plugin_tables (sql_name, plugin, definition) VALUES ($1, $2, $3)
		ON CONFLICT (sql_name) DO UPDATE SET definition = excluded.definition`, t.sqlName(), storable(t.plugin), string(definition))
}

// grow gives t the columns and indexes of want, and returns the statements that do the same.
func (t *table) grow(want table) (statements []string, err error) {
	if len(t.Columns) == 0 {
		t.Columns = []core.Column{idColumn}
		statements = append(statements, fmt.Sprintf(`CREATE TABLE %s (%s BYTEA NOT NULL PRIMARY KEY)`, t.sqlName(), sqlColumn(idColumn.Name)))
	}
	for _, c := range want.Columns {
		if have, err := t.column(c.Name); err != nil {
			t.Columns = append(t.Columns, c)
			statements = append(statements, fmt.Sprintf(`ALTER TABLE %s ADD COLUMN %s %s`, t.sqlName(), sqlColumn(c.Name), columnTypes[c.Type].sql))
		} else if have.Type != c.Type {
			return nil, t.invalid("holds %s in column %q, and cannot change it to %s; add a column with another name", have.Type, c.Name, c.Type)
		}
	}
	for _, index := range want.Indexes {
		if slices.ContainsFunc(t.Indexes, func(i core.Index) bool { return i.Unique == index.Unique && slices.Equal(i.Columns, index.Columns) }) {
			continue
		}
		kind := "INDEX"
		if index.Unique {
			kind = "UNIQUE INDEX"
		}
		t.Indexes = append(t.Indexes, index)
		statements = append(statements, fmt.Sprintf(`CREATE %s %s_%d ON %[2]s (%[4]s)`, kind, t.sqlName(), len(t.Indexes), sqlColumns(index.Columns)))
	}
	return statements, nil
}
