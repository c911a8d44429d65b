package adb

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Value is one column of a row to write.
type Value struct{ column, kind, text string }

// Text is a value for a text column.
func Text(column, text string) Value { return Value{column, "s", text} }

// Number is a value for an integer column.
func Number(column string, n int64) Value { return Value{column, "l", strconv.FormatInt(n, 10)} }

// Child is a row that belongs to a new one, as a phone number does to a contact.
type Child struct {
	URI string
	// ParentColumn gets the new row's _id.
	ParentColumn string
	Values       []Value
}

func checkValues(uri string, values []Value) error {
	q := Query{URI: uri}
	for _, v := range values {
		q.Columns = append(q.Columns, v.column)
	}
	if len(values) == 0 {
		return invalid("a row needs at least one value")
	}
	return q.validate()
}

func describeValues(values []Value) string {
	parts := make([]string, len(values))
	for i, v := range values {
		parts[i] = fmt.Sprintf("%s=%q", v.column, v.text)
	}
	return strings.Join(parts, ", ")
}

// Insert adds a row and its children, as one Commit, and returns its _id.
// Providers ignore some inserts without a word; that is an error here.
func (d *Device) Insert(ctx context.Context, uri string, values []Value, children ...Child) (string, error) {
	err, effect := checkValues(uri, values), commits("Add a row to %s: %s", uri, describeValues(values))
	for _, child := range children {
		err = errors.Join(err, checkValues(child.URI, append(slices.Clip(child.Values), Number(child.ParentColumn, 0))))
		effect.Summary += "; with " + describeValues(child.Values)
	}
	if err != nil {
		return "", err
	}
	return get(ctx, d, effect, func(ctx context.Context) (string, error) {
		p, err := d.provider(ctx, uri)
		if err != nil {
			return "", err
		}
		id, err := p.insert(ctx, values)
		if err != nil {
			return "", err
		}
		for _, child := range children {
			p.uri = child.URI
			if err := p.write(ctx, "insert", "", append(slices.Clip(child.Values), Value{child.ParentColumn, "l", id})); err != nil {
				return id, cutOff(err)
			}
		}
		return id, nil
	})
}

// calendarException takes inserts but no queries: its rows show among the events.
var calendarException = regexp.MustCompile(`^(content://com\.android\.calendar)/exception/\d+$`)

// insert finds the new row by comparing ids, since the command prints nothing.
func (p provider) insert(ctx context.Context, values []Value) (string, error) {
	table := provider{p.d, calendarException.ReplaceAllString(p.uri, "$1/events"), p.user}
	before, err := table.ids(ctx, "")
	if err != nil {
		return "", err
	}
	if err := p.write(ctx, "insert", "", values); err != nil {
		return "", err
	}
	after, err := table.ids(ctx, "")
	if err != nil {
		return "", cutOff(err)
	}
	slices.Sort(before)
	added := slices.DeleteFunc(after, func(id string) bool {
		_, old := slices.BinarySearch(before, id)
		return old
	})
	switch len(added) {
	case 0:
		return "", fmt.Errorf("%w: %s ignored the new row", ErrDenied, p.uri)
	case 1:
		return added[0], nil
	default:
		return "", cutOff(fmt.Errorf("%d rows were added to %s at once, and ours cannot be told apart", len(added), p.uri))
	}
}

// Update sets values in the rows that where selects, and returns how many there were.
func (d *Device) Update(ctx context.Context, uri, where string, values []Value) (int, error) {
	if err := checkValues(uri, values); err != nil {
		return 0, err
	}
	return d.rewrite(ctx, commits("Set %s in %s where %s", describeValues(values), uri, where), "update", uri, where, values)
}

// Delete removes the rows that where selects, and returns how many there were.
// Some providers only mark a row as deleted until it is synced.
func (d *Device) Delete(ctx context.Context, uri, where string) (int, error) {
	if err := (Query{URI: uri}).validate(); err != nil {
		return 0, err
	}
	return d.rewrite(ctx, commits("Delete from %s where %s", uri, where), "delete", uri, where, nil)
}

func (d *Device) rewrite(ctx context.Context, e Effect, verb, uri, where string, values []Value) (int, error) {
	if strings.TrimSpace(where) == "" {
		return 0, invalid("with no condition, this would %s every row", verb)
	}
	return get(ctx, d, e, func(ctx context.Context) (int, error) {
		p, err := d.provider(ctx, uri)
		if err != nil {
			return 0, err
		}
		ids, err := p.ids(ctx, where)
		if err != nil || len(ids) == 0 {
			return 0, err
		}
		if err := p.write(ctx, verb, where, values); err != nil {
			return 0, err
		}
		return len(ids), nil
	})
}

// bindEscapes apply from Android 11. Earlier releases take a value as it is.
var bindEscapes = strings.NewReplacer(`\`, `\\`, `:`, `\:`)

func (p provider) write(ctx context.Context, verb, where string, values []Value) error {
	sdk, err := p.d.sdk(ctx)
	if err != nil {
		return err
	}
	var binds []string
	for _, v := range values {
		if sdk >= android11 {
			v.text = bindEscapes.Replace(v.text)
		}
		binds = append(binds, "--bind", v.column+":"+v.kind+":"+v.text)
	}
	_, err = p.d.checked(ctx, job{line: p.line(verb, where, binds...), changes: true})
	return err
}
