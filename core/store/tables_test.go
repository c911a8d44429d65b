package store_test

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/tapgate/tapgate/core"
)

type order struct {
	ID     string          `json:"id"`
	Item   string          `json:"item"`
	Cents  int64           `json:"cents"`
	Paid   bool            `json:"paid"`
	Placed time.Time       `json:"placed"`
	Extra  json.RawMessage `json:"extra,omitempty"`
}

var orders = core.Table{
	Name: "orders",
	Columns: []core.Column{
		{Name: "item", Type: core.TextColumn}, {Name: "cents", Type: core.IntegerColumn}, {Name: "paid", Type: core.BooleanColumn},
		{Name: "placed", Type: core.TimestampColumn}, {Name: "extra", Type: core.JSONColumn},
	},
	Indexes: []core.Index{{Columns: []string{"paid", "placed"}}},
}

var noon = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

func where(column string, op core.Op, value any) core.Filter {
	return core.Filter{Column: column, Op: op, Value: value}
}

// own is a plugin's tables, with helpers that fail the test on any error.
type own struct {
	core.Tables
	t testing.TB
}

func (h handle) tables(plugin string, declared ...core.Table) own {
	h.t.Helper()
	tables, err := h.Tables(h.t.Context(), plugin, declared)
	check(h.t, err)
	return own{tables, h.t}
}

func (o own) insert(rows ...any) {
	o.t.Helper()
	for _, row := range rows {
		_, err := o.Insert(o.t.Context(), "orders", row)
		check(o.t, err)
	}
}

func (o own) rows(page core.Page, filters ...core.Filter) (rows []order) {
	o.t.Helper()
	check(o.t, o.Query(o.t.Context(), "orders", &rows, page, filters...))
	return rows
}

func (o own) ids(page core.Page, filters ...core.Filter) (ids string) {
	o.t.Helper()
	for _, row := range o.rows(page, filters...) {
		ids += row.ID
	}
	return ids
}

func stocked(s site) own {
	shop := s.open("a").tables("shop", orders)
	shop.insert(
		order{ID: "a", Item: "tea", Cents: 900, Paid: true, Placed: noon},
		order{ID: "b", Item: "Tea", Cents: 10_000, Placed: noon.Add(time.Nanosecond)},
		order{ID: "c", Item: "coffee", Cents: -5, Placed: noon.Add(-time.Hour).In(time.FixedZone("", 5*3600))},
		map[string]any{"id": "d"},
	)
	return shop
}

func rowsComeBackWhole(t *testing.T, s site) {
	shop := s.open("a").tables("shop", orders)
	want := []order{
		{Item: "tea", Cents: math.MaxInt64, Paid: true, Placed: noon.Add(123456789), Extra: json.RawMessage(`{"z":[1.50,9007199254740993],"a":null}`)},
		{Cents: math.MinInt64},
		{Item: "12"},
	}
	for i := range want {
		var err error
		want[i].ID, err = shop.Insert(t.Context(), "orders", want[i])
		check(t, err)
	}
	got := []order{{}, {Extra: json.RawMessage(`"left over"`)}}
	check(t, shop.Query(t.Context(), "orders", &got, core.Page{}))
	equal(t, "the rows, in order of insertion", got, want)
}

func tableFilters(t *testing.T, s site) {
	shop := stocked(s)
	for _, tt := range []struct {
		filter core.Filter
		want   string
	}{
		{where("item", core.Eq, "tea"), "a"},
		{where("item", core.Eq, ""), "d"},
		{where("item", core.Eq, nil), "d"},
		{where("paid", core.Eq, false), "bcd"},
		{where("placed", core.Eq, noon.Add(-time.Hour)), "c"},
		{where("item", core.In, []string{"Tea", "coffee", "milk"}), "bc"},
		{where("cents", core.In, []int{0, 900}), "ad"},
		{where("cents", core.In, []int{}), ""},
		{where("cents", core.Gt, 900), "b"},
		{where("cents", core.Gte, 900), "ab"},
		{where("cents", core.Lt, 900), "c"}, // an unset column is in no range
		{where("cents", core.Lte, 900), "ac"},
		{where("item", core.Lt, "a"), "b"},
		{where("placed", core.Gt, noon), "b"},
		{where("placed", core.Lt, noon), "c"},
	} {
		equal(t, fmt.Sprint(tt.filter), shop.ids(core.Page{}, tt.filter), tt.want)
	}
	equal(t, "two filters", shop.ids(core.Page{}, where("cents", core.Gt, 0), where("paid", core.Eq, false)), "b")
	equal(t, "by cents", shop.ids(core.Page{OrderBy: "cents"}), "dcab")
	equal(t, "newest first", shop.ids(core.Page{OrderBy: "placed", Descending: true}), "bacd")
	equal(t, "a page", shop.ids(core.Page{Limit: 2, Offset: 1}), "bc")
	equal(t, "the rest", shop.ids(core.Page{Offset: 3}), "d")
}

func tableUpdatesAndDeletes(t *testing.T, s site) {
	shop := stocked(s)
	n, err := shop.Update(t.Context(), "orders", map[string]any{"paid": true, "item": nil}, where("cents", core.Gt, 0))
	check(t, err)
	equal(t, "updated", n, 2)
	equal(t, "the row", shop.rows(core.Page{}, where("id", core.Eq, "b")), []order{{ID: "b", Cents: 10_000, Paid: true, Placed: noon.Add(1)}})
	n, err = shop.Delete(t.Context(), "orders", where("paid", core.Eq, false))
	check(t, err)
	equal(t, "deleted, and left", []any{n, shop.ids(core.Page{})}, []any{2, "ab"})
}

func uniqueIndexes(t *testing.T, s site) {
	a := s.open("a")
	shop := a.tables("shop", orders)
	shop.insert(order{ID: "a", Item: "tea"}, order{ID: "b", Item: "tea", Cents: 1})
	indexed := func(columns ...string) core.Table {
		table := orders
		table.Indexes = []core.Index{{Columns: columns, Unique: true}}
		return table
	}
	_, err := a.Tables(t.Context(), "shop", []core.Table{indexed("item")})
	wantError(t, err, core.Conflict, `"orders"`, "unique")

	shop = a.tables("shop", indexed("item", "cents"))
	_, err = shop.Insert(t.Context(), "orders", order{Item: "tea"})
	wantError(t, err, core.Conflict)
	_, err = shop.Update(t.Context(), "orders", map[string]int{"cents": 7})
	wantError(t, err, core.Conflict)
	equal(t, "the rows", shop.rows(core.Page{}), []order{{ID: "a", Item: "tea"}, {ID: "b", Item: "tea", Cents: 1}})
}

func migrationDropsNothing(t *testing.T, s site) {
	runtimes := s.rivals()
	with := func(columns ...core.Column) core.Table { return core.Table{Name: "orders", Columns: columns} }
	item, cents := orders.Columns[0], orders.Columns[1]
	a := runtimes[0]
	a.tables("shop", with(item)).insert(map[string]any{"id": "a", "item": "tea"})
	a.tables("shop", with(cents)).insert(map[string]any{"id": "b", "cents": 5})
	a.tables("shop")
	_, err := a.Tables(t.Context(), "shop", []core.Table{with(core.Column{Name: "item", Type: core.IntegerColumn})})
	wantError(t, err, core.Invalid, `"item"`, "another name")

	equal(t, "runtimes that migrated at once", len(race(t, 4, func(i int) error {
		_, err := runtimes[i%2].Tables(t.Context(), "shop", []core.Table{orders})
		return err
	})), 4)
	check(t, a.Close())
	equal(t, "the rows", s.open("a").tables("shop", orders).rows(core.Page{}), []order{{ID: "a", Item: "tea"}, {ID: "b", Cents: 5}})
}

func namesAndValuesStayData(t *testing.T, s site) {
	a, ctx := s.open("a"), t.Context()
	a.add(request("r1", core.Pending))
	for _, text := range append(awkward, "requests", "select", strings.Repeat("long", 100)) {
		table := core.Table{Name: text, Columns: []core.Column{{Name: text, Type: core.TextColumn}}, Indexes: []core.Index{{Columns: []string{text}}}}
		a.tables(text, table)
		tables := a.tables(text, table)
		want := map[string]string{"id": text, text: text}
		for _, row := range []map[string]string{want, {text: "another"}} {
			_, err := tables.Insert(ctx, text, row)
			check(t, err)
		}
		var got []map[string]string
		check(t, tables.Query(ctx, text, &got, core.Page{OrderBy: text}, where(text, core.Eq, text)))
		equal(t, "the rows", got, []map[string]string{want})
	}
	a.tables("shop", orders).insert(order{ID: "a"})
	equal(t, "what another plugin sees", a.tables("Shop", orders).ids(core.Page{}), "")
	a.wantIntact(1)
}

func tableMistakesAreExplained(t *testing.T, s site) {
	a, ctx := s.open("a"), t.Context()
	shop := a.tables("shop", orders)
	shop.insert(order{ID: "a"})
	declare := func(tables ...core.Table) error { _, err := a.Tables(ctx, "shop", tables); return err }
	insert := func(table string, row any) error { _, err := shop.Insert(ctx, table, row); return err }
	remove := func(f core.Filter) error { _, err := shop.Delete(ctx, "orders", f); return err }
	_, nothingToSet := shop.Update(ctx, "orders", struct{}{})
	for phrase, err := range map[string]error{
		"needs a name":          declare(core.Table{}),
		"declared twice":        declare(orders, orders),
		"use text, integer":     declare(core.Table{Name: "t", Columns: []core.Column{{Name: "c", Type: "float"}}}),
		"unnamed or repeated":   declare(core.Table{Name: "t", Columns: []core.Column{{Name: "id", Type: core.IntegerColumn}}}),
		`no column "missing"`:   declare(core.Table{Name: "t", Indexes: []core.Index{{Columns: []string{"missing"}}}}),
		"declare it first":      insert("requests", order{}),
		"its columns are id, i": insert("orders", map[string]int{"price": 1}),
		"holds integer":         insert("orders", map[string]float64{"cents": 1.5}),
		"a struct or a map":     insert("orders", "tea"),
		"nothing to set":        nothingToSet,
		`no comparison "$ne"`:   remove(where("item", "$ne", "tea")),
		"for $in a slice":       remove(where("item", core.In, "tea")),
		"at most 10000":         remove(where("cents", core.In, make([]int, 10_001))),
		"negative":              shop.Query(ctx, "orders", new([]order), core.Page{Offset: -1}),
		"pointer to a slice":    shop.Query(ctx, "orders", []order{}, core.Page{}),
	} {
		wantError(t, err, core.Invalid, phrase)
	}
	equal(t, "the rows", shop.ids(core.Page{}), "a")
}
