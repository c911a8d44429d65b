package config

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/tapgate/tapgate/internal/base/onoff"
	"github.com/tapgate/tapgate/internal/base/typo"
)

// value is a piece of the file, with the name that errors call it by.
type value struct {
	*yaml.Node
	name string
}

// A reader checks a value and stores it.
type reader func(value) error

// fields maps the keys of an object, in lower case, to their readers.
type fields map[string]reader

func (v value) errorf(format string, args ...any) error {
	return fmt.Errorf("%d: %s", v.Line, fmt.Sprintf(format, args...))
}

func (v value) null() bool { return v.Tag == "!!null" }

// entries visits an object's keys, trimmed and in lower case.
func (v value) entries(visit func(key string, at, item value) error) error {
	if v.null() {
		return nil
	}
	if v.Kind != yaml.MappingNode {
		return v.errorf("%s must hold keys and values; write each as \"key: value\", with a space after the colon", v.name)
	}
	seen := map[string]int{}
	for pair := range slices.Chunk(v.Content, 2) {
		at := value{Node: pair[0], name: "a key of " + v.name}
		key, err := at.word()
		if err != nil {
			return err
		}
		key = strings.ToLower(key)
		if line, twice := seen[key]; twice {
			return at.errorf("%s has %q twice, also on line %d; merge the two, or start a new list item with \"- \"", v.name, key, line)
		}
		seen[key] = at.Line
		if err := visit(key, at, value{Node: pair[1], name: key}); err != nil {
			return err
		}
	}
	return nil
}

// read refuses any key that f does not know.
func (f fields) read(v value) error {
	return v.entries(func(key string, at, item value) error {
		read, known := f[key]
		if !known {
			return at.errorf("unknown key %q in %s; %s", key, v.name, offer(key, slices.Sorted(maps.Keys(f))))
		}
		return read(item)
	})
}

// listOf appends the items of a list to target. Errors call them "NOUN 1" and so on.
func listOf[T any](target *[]T, noun string, read func(*T, value) error) reader {
	return func(v value) error {
		if !v.null() && v.Kind != yaml.SequenceNode {
			return v.errorf("%s must be a list; start each %s with \"- \"", v.name, noun)
		}
		for i, node := range v.Content {
			var item T
			if err := read(&item, value{Node: node, name: fmt.Sprintf("%s %d", noun, i+1)}); err != nil {
				return err
			}
			*target = append(*target, item)
		}
		return nil
	}
}

// oneOrMore reads a value, or a list of them that is not empty.
func oneOrMore[T any](target *[]T, read func(*T) reader) reader {
	return func(v value) error {
		nodes := []*yaml.Node{v.Node}
		if v.Kind == yaml.SequenceNode {
			nodes = v.Content
		}
		if len(nodes) == 0 {
			return v.errorf("%s is empty; give it a value or remove it", v.name)
		}
		*target = make([]T, len(nodes))
		for i, node := range nodes {
			if err := read(&(*target)[i])(value{Node: node, name: v.name}); err != nil {
				return err
			}
		}
		return nil
	}
}

// optional leaves the default in place of a null or an empty list.
func optional(read reader) reader {
	return func(v value) error {
		if v.null() || v.Kind == yaml.SequenceNode && len(v.Content) == 0 {
			return nil
		}
		return read(v)
	}
}

func (v value) text() (string, error) {
	switch {
	case v.Kind != yaml.ScalarNode:
		return "", v.errorf("%s takes a single value, not a list or an object; quote it if it is text", v.name)
	case v.null():
		return "", nil
	}
	return strings.TrimSpace(v.Value), nil
}

// word is text that must not be empty.
func (v value) word() (string, error) {
	s, err := v.text()
	if err == nil && s == "" {
		err = v.errorf("%s is empty; give it a value or remove it", v.name)
	}
	return s, err
}

func into[T any](target *T, parse func(value) (T, error)) reader {
	return func(v value) (err error) {
		*target, err = parse(v)
		return err
	}
}

func text(target *string) reader { return into(target, value.text) }

func word(target *string) reader { return into(target, value.word) }

func oneOf[T ~string](target *T, choices ...T) reader {
	return into(target, func(v value) (T, error) {
		s, err := v.word()
		choice := T(strings.ToLower(s))
		if err == nil && !slices.Contains(choices, choice) {
			err = v.errorf("%s cannot be %q; %s", v.name, s, offer(choice, choices))
		}
		return choice, err
	})
}

func boolean(target *bool) reader {
	return into(target, func(v value) (bool, error) {
		if on, ok := onoff.Parse(v.Value); ok {
			return on, nil
		}
		return false, v.errorf("%s cannot be %q; use true or false", v.name, v.Value)
	})
}

func count(target *int) reader {
	return into(target, func(v value) (int, error) {
		n, err := strconv.Atoi(strings.TrimSpace(v.Value))
		if err != nil || n < 0 {
			return 0, v.errorf("%s cannot be %q; use a whole number such as 20", v.name, v.Value)
		}
		return n, nil
	})
}

// offer lists the choices, after the one that a typo probably meant.
func offer[T ~string](typed T, choices []T) string {
	names := make([]string, len(choices))
	guess, least := "", 3
	for i, choice := range choices {
		names[i] = string(choice)
		if d := typo.Slips(string(typed), names[i], least); d < least {
			guess, least = fmt.Sprintf("did you mean %q? Otherwise ", choice), d
		}
	}
	return guess + "use one of " + strings.Join(names, ", ")
}
