package sqlstore

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/core"
)

const (
	maxSearchWords = 100
	nearRows       = 5000
)

// List implements [store.Requests].
func (s *Store) List(ctx context.Context, q core.Query) ([]core.Request, error) {
	return list(ctx, s, q, "body", scanBody)
}

// CountByAgent implements [store.Counter]. Only a request's body names its agent,
// so it reads one for each agent, and asks the index which others are that agent's.
func (s *Store) CountByAgent(ctx context.Context, q core.Query) (map[string]int, error) {
	left, err := list(ctx, s, q, "seq", ScanOne[int64])
	if err != nil {
		return nil, err
	}
	slices.Sort(left)
	counts := map[string]int{}
	for len(left) > 0 {
		found, err := Select(ctx, s, scanBody, `SELECT body FROM requests WHERE seq = $1`, left[0])
		if err != nil {
			return nil, err
		}
		from, before := left[0], len(left)
		left = left[1:]
		if len(found) == 0 {
			continue // it has just been pruned
		}
		agent := found[0].Agent
		if agent != "" {
			l := listing{Query: core.Query{Oldest: true}, terms: filtersOf(core.Query{Agent: agent}), after: from}
			own, err := run(ctx, s, l, "seq", ScanOne[int64])
			if err != nil {
				return nil, err
			}
			left = slices.DeleteFunc(left, func(seq int64) bool {
				_, isOwn := slices.BinarySearch(own, seq)
				return isOwn
			})
		}
		counts[agent] += before - len(left)
	}
	return counts, nil
}

// list returns one column of the requests that a query selects.
func list[T any](ctx context.Context, s *Store, q core.Query, column string, scan func(*sql.Rows, *T) error) ([]T, error) {
	l := listing{Query: q, terms: append(filtersOf(q), wordsOf(q.Search)...)}
	switch {
	case q.Limit < 0:
		return nil, core.Errorf(core.Invalid, "a limit cannot be negative; use 0 for all")
	case len(l.terms) > maxSearchWords || len(q.States) > maxSearchWords:
		return nil, core.Errorf(core.Invalid, "a search takes at most %d words and filters; use fewer", maxSearchWords)
	case q.After != "":
		found, err := Select(ctx, s, ScanOne[int64], `SELECT seq FROM requests WHERE id = $1`, storable(q.After))
		l.after, err = first(found, err, "there is no request %.80q to continue from; start at the first page", q.After)
		if err != nil {
			return nil, err
		}
	}
	// A longer term tends to be rarer, and so rules a request out sooner.
	slices.SortStableFunc(l.terms, func(a, b string) int { return len(b) - len(a) })
	return run(ctx, s, l, column, scan)
}

func run[T any](ctx context.Context, s *Store, l listing, column string, scan func(*sql.Rows, *T) error) ([]T, error) {
	query := l.statement(s.dialect, column)
	return selectFrom(ctx, s, s.db, scan, query, slices.Concat(s.dialect.PlanAfresh, l.args))
}

// listing builds the statement for a query.
type listing struct {
	core.Query
	terms []string
	after int64
	args  arguments
}

// statement takes a page from the open requests and a page from the settled
// ones, and merges the two, so that neither reads past its own first page.
func (l *listing) statement(d Dialect, column string) string {
	if len(l.terms) == 0 && len(l.States) == 0 && !l.HideReads {
		return `SELECT ` + column + ` FROM requests WHERE TRUE` + l.recent("seq") + l.page("seq")
	}
	var open, settled, sources []string
	for _, state := range l.States {
		if state.Settled() {
			settled = append(settled, stateFilter(state))
		} else {
			open = append(open, l.has(d, stateFilter(state)))
		}
	}
	if len(l.States) == 0 || len(open) > 0 {
		var conditions []string
		for _, term := range l.terms {
			conditions = append(conditions, l.has(d, term))
		}
		sources = append(sources, `SELECT seq FROM (SELECT seq FROM waiting WHERE `+cmp.Or(allAndAny(conditions, " AND ", open, " OR "), "TRUE")+l.page("seq")+`) a`)
	}
	if len(l.States) == 0 || len(settled) > 0 {
		terms := l.terms
		if l.HideReads {
			terms = append(slices.Clip(terms), allAndAny(nil, d.And, notRoutineReads(), d.Or))
		}
		match := fmt.Sprintf(d.Match, l.args.bind(allAndAny(terms, d.And, settled, d.Or)))
		match += l.recent("+rowid") // without the plus, SQLite searches anew for each recent request
		sources = append(sources, `SELECT rowid FROM (`+l.settled(d, match)+`) b`)
	}
	return `SELECT ` + column + ` FROM requests WHERE seq IN (` + strings.Join(sources, " UNION ALL ") + `)` + l.page("seq")
}

// notRoutineReads are terms of which every settled request has one, unless it is a read that succeeded.
func notRoutineReads() []string {
	terms := slices.Concat(filtersOf(core.Query{Risk: core.Act}), filtersOf(core.Query{Risk: core.Commit}))
	for _, state := range []core.State{core.Failed, core.Denied, core.Expired, core.Cancelled, core.Stale, core.Unknown} {
		terms = append(terms, stateFilter(state))
	}
	return terms
}

// settled selects a page from the search index. One that has no order must be
// read to its last match, which is slow for a common word, and a scan in order
// is slow for a rare one. So the nearest rows are scanned, and the index is
// asked only if they do not fill the page.
func (l *listing) settled(d Dialect, match string) string {
	if !d.Unordered || l.Limit == 0 {
		return `SELECT rowid FROM search WHERE ` + match + l.page("rowid")
	}
	return `WITH near AS (SELECT rowid FROM (SELECT * FROM search WHERE TRUE` + l.first("rowid", max(l.Limit, nearRows)) + `) n WHERE ` + match + l.page("rowid") + `)
		SELECT rowid FROM near UNION ALL (SELECT rowid FROM (SELECT rowid FROM search WHERE ` + match + ` OFFSET 0) far
		WHERE (SELECT count(*) FROM near) < ` + l.args.bind(l.Limit) + l.page("rowid") + `)`
}

// has is the condition that an open request has a term with that beginning.
func (l *listing) has(d Dialect, term string) string {
	return d.Position + "(terms, " + l.args.bind(" "+term) + ") > 0"
}

func allAndAny(all []string, and string, anyOf []string, or string) string {
	if len(anyOf) > 0 {
		all = append(slices.Clip(all), "("+strings.Join(anyOf, or)+")")
	}
	return strings.Join(all, and)
}

// recent is the condition that a request had not ended by the query's Since.
func (l *listing) recent(column string) string {
	if l.Since.IsZero() {
		return ""
	}
	return " AND " + column + ` IN (SELECT seq FROM waiting UNION ALL
		SELECT r.seq FROM journal j JOIN requests r ON r.id = j.request WHERE j.at > ` + l.args.bind(l.Since.UnixMicro()) + `)`
}

func (l *listing) page(column string) string { return l.first(column, l.Limit) }

func (l *listing) first(column string, limit int) (clause string) {
	beyond, order := " < ", " DESC"
	if l.Oldest {
		beyond, order = " > ", ""
	}
	if l.after > 0 {
		clause = " AND " + column + beyond + l.args.bind(l.after)
	}
	clause += " ORDER BY " + column + order
	if limit > 0 {
		clause += " LIMIT " + l.args.bind(limit)
	}
	return clause
}

func scanBody(rows *sql.Rows, r *core.Request) error {
	var body sql.RawBytes
	if err := rows.Scan(&body); err != nil {
		return err
	}
	return decode(body, r)
}
