package sqlstore

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/tapgate/tapgate/core"
)

const maxFilterValues = 10_000

var operators = map[core.Op]string{core.Gt: " > ", core.Gte: " >= ", core.Lt: " < ", core.Lte: " <= "}

// tables implements [core.Tables] for one plugin.
type tables struct {
	store  *Store
	plugin string
	byName map[string]table
}

// statement is a statement on one table, in the making.
type statement struct {
	table
	args  arguments
	where string
}

func (ts *tables) statement(name string, filters []core.Filter) (*statement, error) {
	t, declared := ts.byName[name]
	if !declared {
		return nil, core.Errorf(core.Invalid, "plugin %s has no table %q; declare it first", ts.plugin, name)
	}
	s := &statement{table: t, where: " WHERE TRUE"}
	for _, f := range filters {
		condition, err := s.condition(f)
		if err != nil {
			return nil, err
		}
		s.where += " AND " + condition
	}
	return s, nil
}

func (s *statement) condition(f core.Filter) (string, error) {
	c, err := s.column(f.Column)
	if err != nil {
		return "", err
	}
	operand := any([]any{f.Value})
	if f.Op == core.In {
		operand = f.Value
	}
	var raws []json.RawMessage
	if err := convert(operand, &raws); err != nil || len(s.args)+len(raws) > maxFilterValues {
		return "", s.invalid("cannot filter %q by that; use values that JSON can hold, and for $in a slice of at most %d", c.Name, maxFilterValues)
	}
	var values []any
	orUnset := ""
	for _, raw := range raws {
		value, err := s.value(c, raw)
		if err != nil {
			return "", err
		}
		// A column that was never set reads as its zero value, so it must equal that too.
		if value == nil || slices.Equal(raw, columnTypes[c.Type].zero) {
			orUnset = " OR " + sqlColumn(c.Name) + " IS NULL"
		}
		values = append(values, value)
	}
	switch {
	case operators[f.Op] != "":
		return sqlColumn(c.Name) + operators[f.Op] + s.args.bind(values[0]), nil
	case f.Op != core.Eq && f.Op != core.In:
		return "", s.invalid("knows no comparison %q; use $eq, $in, $gt, $gte, $lt or $lte", f.Op)
	case len(values) == 0:
		return "FALSE", nil
	}
	return "(" + sqlColumn(c.Name) + " IN " + s.args.bindAll(values) + orUnset + ")", nil
}

// cells returns the values that a row holds, by column. An empty id is left out.
func (t table) cells(row any) (map[string]any, error) {
	var fields map[string]json.RawMessage
	if err := convert(row, &fields); err != nil {
		return nil, t.invalid("takes a struct or a map that JSON can hold: %v", err)
	}
	cells := map[string]any{}
	for name, raw := range fields {
		c, err := t.column(name)
		if err == nil {
			cells[name], err = t.value(c, raw)
		}
		if err != nil {
			return nil, err
		}
	}
	if id, _ := cells[idColumn.Name].([]byte); len(id) == 0 {
		delete(cells, idColumn.Name)
	}
	return cells, nil
}

func (ts *tables) Insert(ctx context.Context, name string, row any) (string, error) {
	s, err := ts.statement(name, nil)
	if err != nil {
		return "", err
	}
	cells, err := s.cells(row)
	if err != nil {
		return "", err
	}
	id, given := cells[idColumn.Name].([]byte)
	if !given { // these sort by time, so that rows come back in the order of insertion
		id = []byte(uuid.Must(uuid.NewV7()).String())
		cells[idColumn.Name] = id
	}
	var values []any
	for _, c := range s.Columns {
		values = append(values, cells[c.Name])
	}
	if _, err := ts.exec(ctx, s, `INSERT INTO `+s.sqlName()+` (`+sqlColumns(s.columnNames())+`) VALUES `+s.args.bindAll(values)); err != nil {
		return "", err
	}
	return string(id), nil
}

func (ts *tables) Update(ctx context.Context, name string, set any, where ...core.Filter) (int, error) {
	s, err := ts.statement(name, where)
	if err != nil {
		return 0, err
	}
	cells, err := s.cells(set)
	if err != nil {
		return 0, err
	}
	if len(cells) == 0 {
		return 0, s.invalid("was given nothing to set; name at least one column")
	}
	var assignments []string
	for _, column := range slices.Sorted(maps.Keys(cells)) {
		assignments = append(assignments, sqlColumn(column)+" = "+s.args.bind(cells[column]))
	}
	return ts.exec(ctx, s, `UPDATE `+s.sqlName()+` SET `+strings.Join(assignments, ", ")+s.where)
}

func (ts *tables) Delete(ctx context.Context, name string, where ...core.Filter) (int, error) {
	s, err := ts.statement(name, where)
	if err != nil {
		return 0, err
	}
	return ts.exec(ctx, s, `DELETE FROM `+s.sqlName()+s.where)
}

func (ts *tables) exec(ctx context.Context, s *statement, query string) (matched int, err error) {
	err = ts.store.Write(ctx, func(tx *Tx) (err error) {
		matched, err = tx.exec(tx.sql, query, s.args)
		return err
	})
	return matched, err
}

func (ts *tables) Query(ctx context.Context, name string, rows any, page core.Page, where ...core.Filter) error {
	s, err := ts.statement(name, where)
	if err != nil {
		return err
	}
	clause, err := s.page(page)
	if err != nil {
		return err
	}
	found, err := selectFrom(ctx, ts.store, ts.store.db, s.scanRow, `SELECT `+sqlColumns(s.columnNames())+` FROM `+s.sqlName()+s.where+clause, s.args)
	if err != nil {
		return err
	}
	// Emptied first: decoding into old elements would keep the fields that a row lacks.
	if err := cmp.Or(json.Unmarshal([]byte("[]"), rows), convert(found, rows)); err != nil {
		return s.invalid("needs a pointer to a slice whose fields fit its columns: %v", err)
	}
	return nil
}

func (s *statement) page(p core.Page) (string, error) {
	c, err := s.column(cmp.Or(p.OrderBy, idColumn.Name))
	if err != nil {
		return "", err
	}
	if p.Limit < 0 || p.Offset < 0 {
		return "", s.invalid("cannot be read with a negative limit or offset; use 0 for none")
	}
	order := sqlColumn(c.Name) + " NULLS FIRST, " + sqlColumn(idColumn.Name)
	if p.Descending {
		order = sqlColumn(c.Name) + " DESC NULLS LAST, " + sqlColumn(idColumn.Name) + " DESC"
	}
	return " ORDER BY " + order + " LIMIT " + s.args.bind(cmp.Or(p.Limit, math.MaxInt32)) + " OFFSET " + s.args.bind(p.Offset), nil
}

func (t table) scanRow(rows *sql.Rows, row *map[string]any) error {
	values, err := scanAll(rows, len(t.Columns))
	*row = map[string]any{}
	for i, c := range t.Columns {
		if values[i] != nil {
			(*row)[c.Name] = columnTypes[c.Type].decode(values[i])
		}
	}
	return err
}

func scanAll(rows *sql.Rows, columns int) ([]any, error) {
	values, targets := make([]any, columns), make([]any, columns)
	for i := range values {
		targets[i] = &values[i]
	}
	return values, rows.Scan(targets...)
}
