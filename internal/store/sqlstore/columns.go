package sqlstore

import (
	"encoding/json"
	"time"

	"github.com/tapgate/tapgate/core"
)

// columnType maps a column's JSON to bytes or an integer, the two kinds of
// value that every database keeps exactly and sorts alike.
type columnType struct {
	sql    string
	zero   json.RawMessage
	encode func(json.RawMessage) (any, error)
	decode func(stored any) any // into what marshals to the JSON
}

// sortableTime has a fixed width, so that its bytes sort as its times do.
const sortableTime = "2006-01-02T15:04:05.000000000Z"

var columnTypes = map[core.ColumnType]columnType{
	core.TextColumn: columnOf("BYTEA",
		func(s string) []byte { return []byte(s) },
		func(b []byte) any { return string(b) }),
	core.IntegerColumn: columnOf("BIGINT",
		func(n int64) int64 { return n },
		func(n int64) any { return n }),
	core.BooleanColumn: columnOf("BIGINT",
		func(yes bool) int64 {
			if yes {
				return 1
			}
			return 0
		},
		func(n int64) any { return n != 0 }),
	core.TimestampColumn: columnOf("BYTEA",
		func(t time.Time) []byte { return t.UTC().AppendFormat(nil, sortableTime) },
		func(b []byte) any { return string(b) }),
	core.JSONColumn: columnOf("BYTEA",
		func(value json.RawMessage) []byte { return value },
		func(b []byte) any { return json.RawMessage(b) }),
}

func columnOf[Go, SQL any](sql string, encode func(Go) SQL, decode func(SQL) any) columnType {
	zero, _ := json.Marshal(*new(Go)) // JSON holds each of the types
	return columnType{
		sql: sql, zero: zero,
		encode: func(raw json.RawMessage) (any, error) {
			var value Go
			if err := json.Unmarshal(raw, &value); err != nil || string(raw) == "null" {
				return nil, err
			}
			return encode(value), nil
		},
		decode: func(stored any) any {
			value, _ := stored.(SQL)
			return decode(value)
		},
	}
}

// value returns what is stored for a column's JSON: nil for null.
func (t table) value(c core.Column, raw json.RawMessage) (any, error) {
	value, err := columnTypes[c.Type].encode(raw)
	if err != nil {
		return nil, t.invalid("holds %s in column %q, which %.40s is not", c.Type, c.Name, raw)
	}
	return value, nil
}

// convert passes a value through JSON.
func convert(from, to any) error {
	data, err := json.Marshal(from)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, to)
}
