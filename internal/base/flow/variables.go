package flow

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// value is a text with its variables filled in. unknown says that one of them has no value.
type value struct {
	text    string
	unknown bool
	// from names the outside variables that are in it, with spaces between them.
	from string
}

// piece is a stretch of a text: as the file has it, or else a variable's value.
type piece struct {
	value
	variable string
}

const namePattern = `[A-Za-z_]\w*`

var (
	variableName = regexp.MustCompile(`^` + namePattern + `$`)
	// reference is an escape, ${NAME} with or without a default, or else a script.
	reference = regexp.MustCompile(`\\\$\{|\$\{\s*(` + namePattern + `)\s*(?:\|\|\s*("(?:[^"\\]|\\["'\\])*"|'(?:[^'\\]|\\["'\\])*'|\d+|true|false)\s*)?\}|\$\{[^}]*\}`)
	escaped   = regexp.MustCompile(`\\(.)`)
)

// IsVariable reports whether a variable may have that name.
func IsVariable(name string) bool {
	return variableName.MatchString(name) && !slices.Contains([]string{"true", "false", "null", "undefined"}, name)
}

// pieces splits a text at its variables. A value is never read for variables again.
func (s scope) pieces(n *yaml.Node) (pieces []piece) {
	if n = s.follow(n); n == nil {
		return nil
	}
	if n.Kind != yaml.ScalarNode || isNull(n) {
		s.fail(n, `a text or a number belongs here; put quotes around text that is empty, is null, or has a colon, # or bracket`)
		return []piece{{value: value{unknown: true}}}
	}
	end, size := 0, 0
	add := func(p piece) { pieces, size = append(pieces, p), size+len(p.text) }
	for _, m := range reference.FindAllStringSubmatchIndex(n.Value, -1) {
		add(piece{value: value{text: n.Value[end:m[0]]}})
		end = m[1]
		switch whole := n.Value[m[0]:m[1]]; {
		case whole == `\${`:
			add(piece{value{text: "${"}, whole})
		case m[2] < 0 || !IsVariable(n.Value[m[2]:m[3]]):
			s.fail(n, `%.60s is a script, and tapgate runs none; use ${NAME} or ${NAME || "default"}`, whole)
			add(piece{value: value{unknown: true}})
		default:
			name := n.Value[m[2]:m[3]]
			add(piece{s.variable(name, n.Value[max(0, m[4]):max(0, m[5])]), name})
		}
	}
	add(piece{value: value{text: n.Value[end:]}})
	s.text += size
	if size > maxValue || s.text > 2*MaxBytes {
		s.exhaust(n, "one text may take %d bytes, and all of a flow's %d KiB; use less", maxValue, 2*MaxBytes>>10)
		return nil
	}
	return pieces
}

// variable looks a name up. fallback is its default as written, if it has one.
func (s scope) variable(name, fallback string) value {
	v, found := s.vars[name]
	if !found {
		v.from = name
		if v.text, found = s.opts.Env[name]; found {
			s.source.Env[name] = v.text
		}
	}
	for outer := range strings.FieldsSeq(v.from) {
		s.nodes++
		if s.nodes <= maxNodes { // past that, the next value that is read refuses the flow
			s.used = append(s.used, outer)
		}
	}
	switch {
	case v.text == "" && fallback != "" && !v.unknown:
		if quote := fallback[0]; quote == '"' || quote == '\'' {
			fallback = escaped.ReplaceAllString(fallback[1:len(fallback)-1], "$1")
		}
		return value{text: fallback, from: v.from}
	case !found:
		if !slices.Contains(s.missing, name) {
			s.missing = append(s.missing, name)
		}
		v.unknown = true
	}
	return v
}

// distinct returns each name once, in order.
func distinct(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }

// join puts pieces together, passing each variable's value through escape.
func join(pieces []piece, escape func(before, text string) string) (v value) {
	var b strings.Builder
	var from []string
	for _, p := range pieces {
		if p.variable != "" && escape != nil {
			p.text = escape(b.String(), p.text)
		}
		b.WriteString(p.text)
		v.unknown, from = v.unknown || p.unknown, append(from, strings.Fields(p.from)...)
	}
	v.text, v.from = b.String(), strings.Join(distinct(from), " ")
	return v
}

func (s scope) value(n *yaml.Node) value { return join(s.pieces(n), nil) }

// typed is a text to type, in which no variable presses a key.
func (s scope) typed(n *yaml.Node) string {
	pieces := s.pieces(n)
	for _, p := range pieces {
		if p.variable != "" && strings.ContainsAny(p.text, "\r\n\t") {
			s.fail(n, "the value of %s has a line break or a tab, which would press a key; give one line, and use pressKey", p.variable)
		}
	}
	return join(pieces, nil).text
}

var beforeHost = regexp.MustCompile(`^[^:]+://[^/?#]*$`)

// inLink keeps a value from adding a path or a parameter. One that begins the link is its base.
func inLink(before, text string) string {
	if before == "" {
		return text
	}
	text = strings.ReplaceAll(url.QueryEscape(text), "+", "%20")
	if beforeHost.MatchString(before) {
		return strings.ReplaceAll(text, "%3A", ":")
	}
	return text
}
