package configedit

import (
	"encoding/json"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

const blank = " \t\r\n"

var quoted = regexp.MustCompile(`^("(\\.|[^"\\])*"|'(''|[^'])*')`)

// set gives the key at path a value, adding the keys that lead to it.
func set(text string, path []string, value any) (string, error) {
	d, err := parse(text)
	if err != nil {
		return "", err
	}
	return d.choose([]string{d.withValue(path, value)}, path, value)
}

func (d *document) withValue(path []string, value any) string {
	if d.root == nil {
		return d.withLines(len(d.lines), d.block(0, path, value))
	}
	for mapping := d.root; ; {
		i := find(mapping, path[0])
		if i < 0 {
			return d.withKey(mapping, path, value)
		}
		key, next := mapping.Content[i], mapping.Content[i+1]
		path = path[1:]
		switch {
		case next.Kind == yaml.MappingNode && len(path) > 0:
			mapping = next
		case isNull(next) && next.Value == "" && len(path) > 0 && !isFlow(mapping):
			return d.withLines(key.Line, d.block(key.Column+1, path, value))
		default:
			return d.withScalar(next, flow(path, value))
		}
	}
}

func (d *document) withScalar(old *yaml.Node, with string) string {
	at := d.offset(old)
	length := len(quoted.FindString(d.text[at:]))
	if length == 0 && strings.HasPrefix(d.text[at:], old.Value) {
		length = len(old.Value)
	}
	if strings.HasSuffix(d.text[:at], ":") && length == 0 {
		with = " " + with
	}
	return d.splice(at, at+length, with)
}

// withKey adds a key after the last of a block, or before the first between braces.
func (d *document) withKey(mapping *yaml.Node, path []string, value any) string {
	if !isFlow(mapping) && len(mapping.Content) > 0 {
		last := mapping.Content[len(mapping.Content)-2]
		return d.withLines(d.lastLine(last), d.block(last.Column-1, path, value))
	}
	entry := flow(nil, path[0]) + ": " + flow(path[1:], value)
	if len(mapping.Content) == 0 {
		at := min(d.offset(mapping)+len("{"), len(d.text))
		return d.splice(at, at, entry)
	}
	at := d.offset(mapping.Content[0])
	return d.splice(at, at, entry+","+d.gapBefore(mapping.Content[0]))
}

// gapBefore is what sets an entry between brackets apart: a new line if it begins one, else a space.
func (d *document) gapBefore(n *yaml.Node) string {
	if indent := d.text[d.lineStart(n.Line):d.offset(n)]; strings.TrimSpace(indent) == "" {
		return d.newline + indent
	}
	return " "
}

// bracesFrom lists the next closing braces. The parser does not say where a value ends, but it is at one of them.
func (d *document) bracesFrom(from int) (offsets []int) {
	const most = 100
	for at := from; at < len(d.text) && len(offsets) < most; at++ {
		if d.text[at] == '}' {
			offsets = append(offsets, at)
		}
	}
	return offsets
}

func (d *document) withLines(after int, lines string) string {
	at := d.lineStart(after + 1)
	if at > 0 && d.text[at-1] != '\n' {
		lines = d.newline + lines
	}
	return d.splice(at, at, lines)
}

// lastLine is the number of the last line of a block's entry. Comments that
// follow it at its own depth belong to what comes next.
func (d *document) lastLine(key *yaml.Node) int {
	last := key.Line
	for i := key.Line; i < len(d.lines); i++ {
		text := strings.TrimLeft(d.lines[i], " ")
		depth := len(d.lines[i]) - len(text) + 1
		text = strings.TrimSpace(text)
		switch {
		case text == "", text[0] == '#' && depth <= key.Column:
		case depth > key.Column, depth == key.Column && (text == "-" || strings.HasPrefix(text, "- ") || text[0] == '}' || text[0] == ']'):
			last = i + 1
		default:
			return last
		}
	}
	return last
}

func (d *document) block(indent int, path []string, value any) string {
	key, _ := yaml.Marshal(path[0]) // quotes a name such as "null"
	line := strings.Repeat(" ", indent) + strings.TrimSpace(string(key)) + ":"
	if len(path) == 1 {
		return line + " " + flow(nil, value) + d.newline
	}
	return line + d.newline + d.block(indent+2, path[1:], value)
}

// flow writes JSON, which is YAML too.
func flow(path []string, value any) string {
	if len(path) > 0 {
		return "{" + flow(nil, path[0]) + ": " + flow(path[1:], value) + "}"
	}
	data, _ := json.Marshal(value) // plain data always encodes
	return string(data)
}

// remove takes out a key of a key of the root.
func remove(text string, path []string) (string, error) {
	d, err := parse(text)
	if err != nil {
		return "", err
	}
	outer := find(d.root, path[0])
	if outer < 0 {
		return text, nil
	}
	mapping := d.root.Content[outer+1]
	return d.choose(d.without(mapping, find(mapping, path[1])), path, nil)
}

// without returns the texts that a mapping's key might leave behind.
func (d *document) without(mapping *yaml.Node, i int) (texts []string) {
	if i < 0 {
		return []string{d.text}
	}
	key := mapping.Content[i]
	if !isFlow(mapping) {
		return []string{d.splice(d.lineStart(key.Line), d.lineStart(d.lastLine(key)+1), "")}
	}
	from := d.offset(key)
	if i+2 < len(mapping.Content) {
		return []string{d.splice(from, d.offset(mapping.Content[i+2]), "")}
	}
	before := strings.TrimSuffix(strings.TrimRight(d.text[:from], blank), ",")
	for _, to := range d.bracesFrom(from) {
		texts = append(texts, before+d.text[len(strings.TrimRight(d.text[:to], blank)):])
	}
	return texts
}
