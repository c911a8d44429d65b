package core

import "context"

// Table is one of a plugin's own tables. Every table also has a text column
// "id". New columns and indexes are added on load; none is ever dropped.
type Table struct {
	Name    string
	Columns []Column
	Indexes []Index
}

// Column is one column of a [Table].
type Column struct {
	Name string
	Type ColumnType
}

// ColumnType names a column's Go type.
type ColumnType string

// The column types.
const (
	TextColumn      ColumnType = "text"      // string
	IntegerColumn   ColumnType = "integer"   // int64
	BooleanColumn   ColumnType = "boolean"   // bool
	TimestampColumn ColumnType = "timestamp" // time.Time
	JSONColumn      ColumnType = "json"      // json.RawMessage
)

// Index speeds up, or makes unique, a set of columns.
type Index struct {
	Columns []string
	Unique  bool
}

// Op is a comparison in a [Filter].
type Op string

// The comparisons. In takes a slice.
const (
	Eq  Op = "$eq"
	In  Op = "$in"
	Gt  Op = "$gt"
	Gte Op = "$gte"
	Lt  Op = "$lt"
	Lte Op = "$lte"
)

// Filter compares a column with a value. Several are ANDed.
type Filter struct {
	Column string
	Op     Op
	Value  any
}

// Page orders and bounds a query.
type Page struct {
	OrderBy    string
	Descending bool
	Limit      int // 0 means all
	Offset     int
}

// Tables is a plugin's own store. Rows are structs whose JSON names are the columns.
//
// Text is compared byte by byte. A column that was never set reads as its zero
// value and equals it, but lies in no range and sorts first. A unique index
// holds even once it is no longer declared.
type Tables interface {
	// Insert returns the row's id, making one if it has none.
	Insert(ctx context.Context, table string, row any) (string, error)
	// Query decodes the matching rows into a pointer to a slice.
	Query(ctx context.Context, table string, rows any, page Page, where ...Filter) error
	// Update sets the columns that set holds, and returns how many rows matched.
	Update(ctx context.Context, table string, set any, where ...Filter) (int, error)
	Delete(ctx context.Context, table string, where ...Filter) (int, error)
}
