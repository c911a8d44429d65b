package adb

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Query selects rows from a content provider whose rows have an _id.
type Query struct {
	URI     string
	Columns []string
	// Where is SQL. Put text into it with [SQLString].
	Where string
	// Sort is SQL, such as "date DESC".
	Sort string
	// Limit is the most rows to return; 0 is all of them.
	Limit int
}

// Row holds _id and the columns asked for. NULL is the empty string, and so is
// the text "NULL", which Android prints in the same way.
type Row map[string]string

// SQLString makes text a literal for a Where clause.
func SQLString(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

// cellsPerCall keeps a round trip within its deadline: each cell starts a Java process.
const cellsPerCall = 10

var (
	columnName = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	idRow      = regexp.MustCompile(`(?m)^Row: \d+ _id=(-?\d+)$`)
)

func (q Query) validate() error {
	if !strings.HasPrefix(q.URI, "content://") {
		return invalid("%q is not a content:// URI", q.URI)
	}
	for _, column := range q.Columns {
		if !columnName.MatchString(column) {
			return invalid("%q is not the name of a column", column)
		}
	}
	return nil
}

// provider is the current user's view of one content URI.
type provider struct {
	d         *Device
	uri, user string
}

func (d *Device) provider(ctx context.Context, uri string) (provider, error) {
	user, err := d.user(ctx)
	return provider{d, uri, user}, err
}

func (p provider) line(verb, where string, args ...string) string {
	if where != "" {
		args = append([]string{"--where", where}, args...)
	}
	return command(append([]string{"content", verb, "--uri", p.uri, "--user", p.user}, args...)...)
}

func (p provider) queryLine(where, sort string, columns ...string) string {
	args := []string{"--projection", strings.Join(columns, ":")}
	if sort != "" {
		args = append(args, "--sort", sort)
	}
	return p.line("query", where, args...)
}

// Query reads rows. Android escapes nothing in them, so a row in which a value
// could pass for a separator is read again, a cell at a time. No value can
// shift a field or add a row.
func (d *Device) Query(ctx context.Context, q Query) ([]Row, error) {
	if err := q.validate(); err != nil {
		return nil, err
	}
	return get(ctx, d, reads("Read %s", q.URI).private(), func(ctx context.Context) ([]Row, error) {
		p, err := d.provider(ctx, q.URI)
		if err != nil {
			return nil, err
		}
		return p.query(ctx, q)
	})
}

func (p provider) query(ctx context.Context, q Query) ([]Row, error) {
	columns := []string{"_id"}
	for _, column := range q.Columns {
		if !slices.Contains(columns, column) {
			columns = append(columns, column)
		}
	}
	// Ids alone are numbers, so they give the true list of rows.
	parts, out, err := p.d.askEach(ctx, p.queryLine(q.Where, q.Sort, "_id"), p.queryLine(q.Where, q.Sort, columns...))
	if err != nil {
		return nil, err
	}
	if out.Truncated {
		return nil, fmt.Errorf("the rows of %s pass %d MB; ask for fewer", q.URI, maxAnswer>>20)
	}
	if err := cmp.Or(judge("content", out), judge("content", Output{Stdout: parts[1]})); err != nil {
		return nil, err
	}
	ids, err := parseIDs(parts[0])
	if err != nil {
		return nil, err
	}
	rows := parseRows(parts[1], ids, columns[1:])
	if q.Limit > 0 {
		rows = rows[:min(q.Limit, len(rows))]
	}
	for i := range rows {
		if rows[i] == nil {
			if rows[i], err = p.readCells(ctx, ids[i], columns[1:]); err != nil {
				return nil, err
			}
		}
	}
	return slices.DeleteFunc(rows, func(row Row) bool { return row == nil }), nil
}

func (p provider) ids(ctx context.Context, where string) ([]string, error) {
	out, err := p.d.checked(ctx, job{line: p.queryLine(where, "", "_id")})
	if err != nil {
		return nil, err
	}
	return parseIDs(out)
}

func parseIDs(out string) ([]string, error) {
	var ids []string
	for _, match := range idRow.FindAllStringSubmatch(out, -1) {
		ids = append(ids, match[1])
	}
	if len(ids) == 0 && !strings.Contains(out, "No result found") {
		return nil, unexpectedOutput("content query", out)
	}
	return ids, nil
}

// parseRows gives a row for each id, or nil where the text has more than one reading.
func parseRows(out string, ids, columns []string) []Row {
	const doubled = -1
	pieces := strings.Split("\n"+strings.TrimSuffix(out, "\n"), "\nRow: ")
	places := map[string]int{} // of each "N _id=ID" among the pieces
	for i, piece := range pieces {
		head, _, _ := strings.Cut(piece, ", ")
		if _, seen := places[head]; seen {
			i = doubled
		}
		places[head] = i
	}
	head := func(i int) string { return fmt.Sprintf("%d _id=%s", i, ids[i]) }

	rows := make([]Row, len(ids))
	for i, id := range ids {
		place, next := places[head(i)], len(pieces)
		if i+1 < len(ids) {
			next = places[head(i+1)]
		}
		if place > 0 && next == place+1 {
			rows[i] = splitRow(id, pieces[place], columns)
		}
	}
	return rows
}

// splitRow gives nil unless each column's separator comes exactly once, in order.
func splitRow(id, text string, columns []string) Row {
	row, rest := Row{"_id": id}, text
	for _, column := range slices.Backward(columns) {
		separator := ", " + column + "="
		before, value, found := strings.Cut(rest, separator)
		if !found || strings.Count(text, separator) != 1 {
			return nil
		}
		row[column], rest = cell(value), before
	}
	return row
}

func cell(value string) string {
	if value == "NULL" {
		return ""
	}
	return value
}

// readCells gives nil for a row that has gone meanwhile.
func (p provider) readCells(ctx context.Context, id string, columns []string) (Row, error) {
	row := Row{"_id": id}
	for batch := range slices.Chunk(columns, cellsPerCall) {
		var queries []string
		for _, column := range batch {
			queries = append(queries, p.queryLine("_id="+id, "", column))
		}
		parts, out, err := p.d.askEach(ctx, queries...)
		if err = cmp.Or(err, judge("content", out)); err != nil {
			return nil, err
		}
		for i, column := range batch {
			value, found := strings.CutPrefix(parts[i], "Row: 0 "+column+"=")
			if !found {
				_, err := parseIDs(parts[i])
				return nil, err
			}
			row[column] = cell(strings.TrimSuffix(value, "\n"))
		}
	}
	return row, nil
}
