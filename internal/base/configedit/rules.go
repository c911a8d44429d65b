package configedit

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/tapgate/tapgate/internal/core/config"
	"github.com/tapgate/tapgate/internal/core/policy"
)

const policyKey = "policy"

// RuleText writes a rule on one line of YAML.
func RuleText(rule policy.Rule) string {
	var node yaml.Node
	_ = node.Encode(rule) // it holds nothing but text
	node.Style = yaml.FlowStyle
	text, _ := yaml.Marshal(&node)
	return strings.TrimSpace(string(text))
}

// AddRule appends a rule to the policy, so that the others keep their numbers.
func AddRule(rule policy.Rule) Edit {
	return func(text string) (string, error) {
		line := RuleText(rule)
		asRead, err := config.Parse([]byte(policyKey+": ["+line+"]"), "the new rule")
		if err != nil {
			return "", err
		}
		text, err = editRules(text, func(d *document, rules policy.Rules) ([]string, policy.Rules) {
			return d.withRule(rule), append(rules, asRead.Policy...)
		})
		if err != nil {
			return "", fmt.Errorf("%w; add this under policy yourself: - %s", err, line)
		}
		return text, nil
	}
}

// RemoveRule takes out the rule at an index. The comments above it stay.
func RemoveRule(i int) Edit {
	return func(text string) (string, error) {
		text, err := editRules(text, func(d *document, rules policy.Rules) ([]string, policy.Rules) {
			if i >= len(rules) {
				return nil, nil
			}
			return d.withoutRule(i), slices.Delete(rules, i, i+1)
		})
		if err != nil {
			return "", fmt.Errorf("%w; take rule %d out from under policy yourself", err, i+1)
		}
		return text, nil
	}
}

// editRules returns the first of the texts which holds the wanted rules, and means the same in all else.
func editRules(text string, edit func(*document, policy.Rules) (texts []string, want policy.Rules)) (string, error) {
	before, err := config.Parse([]byte(text), "")
	if err != nil {
		return "", err
	}
	d, err := parse(text)
	if err != nil {
		return "", err
	}
	texts, want := edit(d, before.Policy)
	return d.first(texts, []string{policyKey}, func(text string, _ any, _ bool) bool {
		after, err := config.Parse([]byte(text), "")
		return err == nil && slices.EqualFunc(after.Policy, want, func(a, b policy.Rule) bool { return reflect.DeepEqual(a, b) })
	})
}

// withRule returns the texts that adding a rule might give.
func (d *document) withRule(rule policy.Rule) []string {
	line := RuleText(rule)
	if json.Valid([]byte(d.text)) {
		line = flow(nil, rule)
	}
	item := func(indent int) string { return strings.Repeat(" ", indent) + "- " + line + d.newline }
	i := find(d.root, policyKey)
	switch {
	case d.root == nil:
		return []string{d.withLines(len(d.lines), policyKey+":"+d.newline+item(2))}
	case i < 0 && isFlow(d.root):
		return []string{d.withKey(d.root, []string{policyKey}, policy.Rules{rule})}
	case i < 0:
		last := d.root.Content[len(d.root.Content)-2]
		return []string{d.withLines(d.lastLine(last), strings.Repeat(" ", last.Column-1)+policyKey+":"+d.newline+item(last.Column+1))}
	}
	key, list := d.root.Content[i], d.root.Content[i+1]
	switch {
	case isNull(list) && list.Value == "" && !isFlow(d.root):
		return []string{d.withLines(key.Line, item(key.Column+1))}
	case isNull(list):
		return []string{d.withScalar(list, "["+line+"]")}
	case !isFlow(list):
		return []string{d.withLines(d.lastLine(key), item(list.Column-1))}
	case len(list.Content) == 0:
		at := d.offset(list) + len("[")
		return []string{d.splice(at, at, line)}
	}
	last := list.Content[len(list.Content)-1]
	return []string{d.splice(d.end(last), d.end(last), ","+d.gapBefore(last)+line)}
}

// end is the offset after a mapping between braces.
func (d *document) end(mapping *yaml.Node) int {
	from := d.offset(mapping)
	for _, brace := range d.bracesFrom(from) {
		if yaml.Unmarshal([]byte(d.text[from:brace+1]), new(yaml.Node)) == nil {
			return brace + 1
		}
	}
	return from
}

// withoutRule returns the texts that a rule might leave behind.
func (d *document) withoutRule(i int) []string {
	at := find(d.root, policyKey)
	key, list := d.root.Content[at], d.root.Content[at+1]
	if list.Kind != yaml.SequenceNode {
		return nil
	}
	rule := list.Content[i]
	if !isFlow(list) {
		last := d.lastLine(key)
		if i+1 < len(list.Content) {
			last = list.Content[i+1].Line - 1
		}
		for last > rule.Line && strings.HasPrefix(strings.TrimSpace(d.lines[last-1])+"#", "#") { // blank, or a comment
			last--
		}
		return []string{d.splice(d.lineStart(rule.Line), d.lineStart(last+1), "")}
	}
	before, after := d.text[:d.offset(rule)], d.text[d.end(rule):]
	if rest, more := strings.CutPrefix(strings.TrimLeft(after, blank), ","); more {
		return []string{before + strings.TrimLeft(rest, blank)}
	}
	return []string{strings.TrimSuffix(strings.TrimRight(before, blank), ",") + after, before + after}
}
