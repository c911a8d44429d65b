package configedit

import (
	"encoding/json"
	"errors"
	"io"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// document is a config's text, and where its values stand in it.
type document struct {
	text    string
	lines   []string // with their endings
	newline string
	root    *yaml.Node // nil if it holds no values
}

func parse(text string) (*document, error) {
	d := &document{text: text, lines: slices.Collect(strings.Lines(text)), newline: "\n"}
	if strings.Contains(text, "\r\n") {
		d.newline = "\r\n"
	}
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var doc yaml.Node
		switch err := decoder.Decode(&doc); {
		case errors.Is(err, io.EOF):
			return d, nil
		case err != nil:
			return nil, errLayout
		case isNull(doc.Content[0]):
		case d.root != nil:
			return nil, errLayout
		default:
			d.root = doc.Content[0]
		}
	}
}

func isNull(n *yaml.Node) bool { return n.Tag == "!!null" }

func isFlow(n *yaml.Node) bool { return n.Style&yaml.FlowStyle != 0 }

// lineStart is the offset of a line, counted from 1, or the end of the text.
func (d *document) lineStart(line int) (offset int) {
	for _, text := range d.lines[:min(line-1, len(d.lines))] {
		offset += len(text)
	}
	return offset
}

func (d *document) offset(n *yaml.Node) int {
	start := d.lineStart(n.Line)
	rest := []rune(d.text[start:])
	return start + len(string(rest[:min(n.Column-1, len(rest))]))
}

func (d *document) splice(from, to int, with string) string {
	return d.text[:from] + with + d.text[to:]
}

// find returns the index in a mapping's Content of a key, in any letter case, or -1.
func find(mapping *yaml.Node, key string) int {
	for i := 0; mapping != nil && mapping.Kind == yaml.MappingNode && i < len(mapping.Content); i += 2 {
		if strings.EqualFold(strings.TrimSpace(mapping.Content[i].Value), key) {
			return i
		}
	}
	return -1
}

// meaning lists every value under its path of keys. An empty entry at the end
// of path, or on the way to it, is left out, as is all under path itself.
func (d *document) meaning(path []string) (others map[string]any, at any, found bool) {
	others = map[string]any{}
	var visit func(n *yaml.Node, depth int)
	visit = func(n *yaml.Node, depth int) {
		if depth == len(path) {
			found = n.Decode(&at) == nil
			return
		}
		here := strings.Join(path[:depth], ".")
		if n.Kind != yaml.MappingNode && !isNull(n) {
			others[here] = n.Value
			return
		}
		for i := 0; i < len(n.Content); i += 2 {
			var value any
			if i == find(n, path[depth]) {
				visit(n.Content[i+1], depth+1)
			} else if err := n.Content[i+1].Decode(&value); err != nil {
				others[here+"/"+n.Content[i].Value] = err.Error()
			} else {
				others[here+"/"+n.Content[i].Value] = value
			}
		}
	}
	if d.root != nil {
		visit(d.root, 0)
	}
	return others, at, found
}

// choose returns the first of the texts that differs from d only in holding
// value at path, or nothing there if value is nil.
func (d *document) choose(texts []string, path []string, value any) (string, error) {
	return d.first(texts, path, func(_ string, at any, found bool) bool {
		return found == (value != nil) && reflect.DeepEqual(at, value)
	})
}

// first returns the first of the texts that differs from d only under path, and that right accepts.
func (d *document) first(texts, path []string, right func(text string, at any, found bool) bool) (string, error) {
	want, _, _ := d.meaning(path)
	for _, text := range texts {
		next, err := parse(text)
		if err != nil || json.Valid([]byte(d.text)) && !json.Valid([]byte(text)) { // other programs may read it too
			continue
		}
		if others, at, found := next.meaning(path); reflect.DeepEqual(others, want) && right(text, at, found) {
			return text, nil
		}
	}
	return "", errLayout
}
