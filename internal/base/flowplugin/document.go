package flowplugin

import (
	"bytes"
	"errors"
	"io"
	"iter"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/tapgate/tapgate/internal/base/flow"
)

// document is a flow's file, edited as YAML so that its comments and options stay.
type document struct {
	parts []*yaml.Node // the header, then the commands
	taken map[*yaml.Node]bool
}

// command is a step in its list. It is zero for one that cannot be edited, such as an alias.
type command struct{ list, item *yaml.Node }

func parse(text string) (*document, error) {
	d := &document{taken: map[*yaml.Node]bool{}}
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		part := &yaml.Node{}
		if err := decoder.Decode(part); errors.Is(err, io.EOF) {
			return d, nil
		} else if err != nil {
			return nil, err
		}
		if part.Content[0].Kind != yaml.ScalarNode {
			d.parts = append(d.parts, part)
		}
	}
}

func (d *document) text() ([]byte, error) {
	var b bytes.Buffer
	encoder := yaml.NewEncoder(&b)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(d.parts[0]), encoder.Encode(d.parts[1]), encoder.Close())
	return b.Bytes(), err
}

func nodesOf(roots ...*yaml.Node) iter.Seq[*yaml.Node] {
	return func(yield func(*yaml.Node) bool) {
		for queue := slices.Clone(roots); len(queue) > 0 && yield(queue[0]); {
			queue = append(queue[1:], queue[0].Content...)
		}
	}
}

// command finds a step. Each is handed out once, though a subflow may run twice.
func (d *document) command(s *flow.Step) command {
	for list := range nodesOf(d.parts...) {
		for _, item := range list.Content {
			if list.Kind == yaml.SequenceNode && item.Kind == yaml.MappingNode && len(item.Content) == 2 && !d.taken[item] &&
				item.Content[0].Line == s.At.Line && item.Content[0].Value == string(s.Command) {
				d.taken[item] = true
				return command{list, item}
			}
		}
	}
	return command{}
}

var ownDefault = regexp.MustCompile(`^\$\{\s*(\w+)\s*\|\|\s*(.*?)\s*\}$`)

// takeDefaults removes the header's defaults and returns them: what was typed
// while recording must never stand in for an agent's value, nor be published.
func (d *document) takeDefaults() map[string]string {
	defaults, header := map[string]string{}, d.parts[0].Content[0]
	env := valueOf(header, "env")
	if env == nil {
		return defaults
	}
	for pair := range slices.Chunk(slices.Clone(env.Content), 2) {
		if m := ownDefault.FindStringSubmatch(pair[1].Value); m != nil && m[1] == pair[0].Value {
			defaults[m[1]] = m[2]
			if len(m[2]) > 1 && strings.ContainsAny(m[2][:1], `"'`) {
				defaults[m[1]] = strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\'`, `'`).Replace(m[2][1 : len(m[2])-1])
			}
			remove(env, m[1])
		}
	}
	if len(env.Content) == 0 {
		remove(header, "env")
	}
	return defaults
}

func valueOf(mapping *yaml.Node, key string) *yaml.Node {
	for pair := range slices.Chunk(mapping.Content, 2) {
		if mapping.Kind == yaml.MappingNode && pair[0].Value == key {
			return pair[1]
		}
	}
	return nil
}

func remove(mapping *yaml.Node, keys ...string) {
	for i := len(mapping.Content) - 2; i >= 0; i -= 2 {
		if slices.Contains(keys, mapping.Content[i].Value) {
			mapping.Content = slices.Delete(mapping.Content, i, i+2)
		}
	}
}

func text(value string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: value}
}

func mapping(content ...*yaml.Node) *yaml.Node {
	return &yaml.Node{Kind: yaml.MappingNode, Content: content}
}

// inFull turns a bare value into the key that it stands for. It is nil for what is shared through an anchor.
func inFull(n *yaml.Node, key string) *yaml.Node {
	if n == nil || n.Kind == yaml.AliasNode {
		return nil
	}
	for inner := range nodesOf(n) {
		if inner.Anchor != "" {
			return nil
		}
	}
	if n.Kind == yaml.ScalarNode {
		*n = *mapping(text(key), new(*n))
	}
	return n
}

// body is what follows the command's name, or nil.
func (c command) body() *yaml.Node {
	if c.item == nil {
		return nil
	}
	return c.item.Content[1]
}

// precede puts a new command before c.
func (c command) precede(name flow.Command, body *yaml.Node) {
	c.list.Content = slices.Insert(c.list.Content, slices.Index(c.list.Content, c.item), mapping(text(string(name)), body))
}
