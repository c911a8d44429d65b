// Package where evaluates the SQL conditions that `content --where` takes:
// comparisons, LIKE, IN and IS NULL, joined by AND, OR, NOT and brackets.
package where

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Condition tests a row, whose missing columns are NULL.
type Condition func(row map[string]string) bool

var token = regexp.MustCompile(`'(?:[^']|'')*'|"[^"]*"|-?[\w.]+|[<>!=]=|<>|\S`)

type parser struct {
	tokens  []string
	columns []string
	err     error
}

// Parse reads a condition on the given columns. An empty one holds for every row.
func Parse(sql string, columns []string) (Condition, error) {
	p := &parser{tokens: token.FindAllString(sql, -1), columns: columns}
	if p.tokens == nil {
		return func(map[string]string) bool { return true }, nil
	}
	condition := p.either()
	if len(p.tokens) > 0 {
		p.unexpected(p.next())
	}
	return condition, p.err
}

// Compare orders two values, as numbers if both are.
func Compare(a, b string) int {
	x, errX := strconv.ParseInt(a, 10, 64)
	y, errY := strconv.ParseInt(b, 10, 64)
	if errX != nil || errY != nil || a[0] == '+' || b[0] == '+' {
		return cmp.Compare(a, b)
	}
	return cmp.Compare(x, y)
}

func (p *parser) next() (word string) {
	if len(p.tokens) > 0 {
		word, p.tokens = p.tokens[0], p.tokens[1:]
	}
	return word
}

func (p *parser) accept(word string) bool {
	found := len(p.tokens) > 0 && strings.EqualFold(p.tokens[0], word)
	if found {
		p.next()
	}
	return found
}

func (p *parser) expect(word string) {
	if !p.accept(word) {
		p.unexpected(p.next())
	}
}

func (p *parser) unexpected(word string) {
	p.err = cmp.Or(p.err, fmt.Errorf(`near "%s": syntax error`, word))
}

func (p *parser) either() Condition {
	a := p.both()
	if !p.accept("OR") {
		return a
	}
	b := p.either()
	return func(row map[string]string) bool { return a(row) || b(row) }
}

func (p *parser) both() Condition {
	a := p.single()
	if !p.accept("AND") {
		return a
	}
	b := p.both()
	return func(row map[string]string) bool { return a(row) && b(row) }
}

func (p *parser) single() Condition {
	if p.accept("NOT") {
		inner := p.single()
		return func(row map[string]string) bool { return !inner(row) }
	}
	if p.accept("(") {
		defer p.expect(")")
		return p.either()
	}
	left := p.operand()
	if p.accept("IS") {
		wanted := p.accept("NOT")
		p.expect("NULL")
		return func(row map[string]string) bool { _, set := left(row); return set == wanted }
	}
	negated := p.accept("NOT")
	holds, rights := p.operator()
	return func(row map[string]string) bool {
		a, set := left(row)
		return set && negated != slices.ContainsFunc(rights, func(right operand) bool {
			b, set := right(row)
			return set && holds(a, b)
		})
	}
}

func (p *parser) operator() (holds func(a, b string) bool, rights []operand) {
	word := strings.ToUpper(p.next())
	orders := map[string][]int{"=": {0}, "==": {0}, "IN": {0}, "!=": {-1, 1}, "<>": {-1, 1}, "<": {-1}, "<=": {-1, 0}, ">": {1}, ">=": {0, 1}}[word]
	holds = func(a, b string) bool { return slices.Contains(orders, Compare(a, b)) }
	switch {
	case word == "IN":
		p.expect("(")
		for more := true; more; more = p.accept(",") {
			rights = append(rights, p.operand())
		}
		p.expect(")")
		return holds, rights
	case word == "LIKE":
		rights, escape := []operand{p.operand()}, ""
		if p.accept("ESCAPE") {
			escape, _ = p.operand()(nil)
		}
		return func(a, b string) bool { return like(a, b, escape) }, rights
	case orders == nil:
		p.unexpected(word)
	}
	return holds, []operand{p.operand()}
}

func like(text, pattern, escape string) bool {
	expr, escaped := "(?is)^", false
	for _, r := range pattern {
		wildcard := map[rune]string{'%': ".*", '_': "."}[r]
		switch {
		case !escaped && string(r) == escape:
			escaped = true
		case !escaped && wildcard != "":
			expr += wildcard
		default:
			expr, escaped = expr+regexp.QuoteMeta(string(r)), false
		}
	}
	matched, _ := regexp.MatchString(expr+"$", text)
	return matched
}

type operand func(row map[string]string) (value string, set bool)

func (p *parser) operand() operand {
	word := p.next()
	_, notNumber := strconv.ParseFloat(word, 64)
	switch {
	case slices.Contains(p.columns, word):
		return func(row map[string]string) (string, bool) { value, set := row[word]; return value, set }
	case len(word) >= 2 && (word[0] == '\'' || word[0] == '"'):
		word = strings.ReplaceAll(word[1:len(word)-1], "''", "'")
	case notNumber != nil:
		p.err = cmp.Or(p.err, fmt.Errorf("no such column: %s", word))
	}
	return func(map[string]string) (string, bool) { return word, true }
}
