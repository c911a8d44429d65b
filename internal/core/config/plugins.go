package config

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

func (c *Config) readPlugins(v value) error {
	return v.entries(func(name string, _, entry value) error {
		plugin := Plugin{Name: name, Enabled: true}
		entry.name = "plugin " + name
		settings := map[string]any{}
		err := entry.entries(func(key string, at, item value) (err error) {
			switch key {
			case "enabled":
				return boolean(&plugin.Enabled)(item)
			case "enable", "disable", "disabled":
				return at.errorf("%q does not switch %s; use enabled: true or enabled: false", key, entry.name)
			case "package":
				plugin.Package, err = c.locate(item)
			default: // the plugin's schema decides on letter case
				settings[at.Value], err = item.plain()
			}
			return err
		})
		if err != nil {
			return err
		}
		plugin.Settings, err = json.Marshal(settings)
		c.Plugins = append(c.Plugins, plugin)
		return err
	})
}

// locate makes the path of a file: package absolute.
func (c *Config) locate(v value) (string, error) {
	name, err := v.word()
	scheme, path, found := strings.Cut(name, ":")
	if !found || !strings.EqualFold(scheme, "file") {
		return name, err
	}
	path, base := strings.TrimPrefix(strings.TrimSpace(path), "//"), filepath.Dir(c.Path)
	if rest, inHome := strings.CutPrefix(path, "~/"); inHome {
		path = rest
		base, err = os.UserHomeDir()
	}
	if err == nil && !filepath.IsAbs(path) {
		path, err = filepath.Abs(filepath.Join(base, path))
	}
	if err != nil {
		return "", v.errorf("cannot find %q: %v; use an absolute path", name, err)
	}
	return "file:" + filepath.Clean(path), nil
}

// plain returns what JSON can hold of a value. What YAML alone would take for a
// date or a number, such as 0123 or +15550100, stays the text that was typed.
func (v value) plain() (result any, err error) {
	switch v.Kind {
	case yaml.SequenceNode:
		list := make([]any, len(v.Content))
		for i, node := range v.Content {
			if list[i], err = (value{Node: node, name: v.name}).plain(); err != nil {
				return nil, err
			}
		}
		return list, nil
	case yaml.MappingNode:
		object := map[string]any{}
		for pair := range slices.Chunk(v.Content, 2) {
			key := value{Node: pair[0]}
			if _, twice := object[key.Value]; twice || key.Kind != yaml.ScalarNode {
				return nil, key.errorf("%s has a key that is repeated or is not text; give each a name of its own", v.name)
			}
			if object[key.Value], err = (value{Node: pair[1], name: key.Value}).plain(); err != nil {
				return nil, err
			}
		}
		return object, nil
	}
	switch {
	case v.null():
		return nil, nil
	case v.Tag == "!!bool":
		return strings.EqualFold(v.Value, "true"), nil
	case (v.Tag == "!!int" || v.Tag == "!!float") && jsonNumber.MatchString(v.Value):
		return json.Number(v.Value), nil
	}
	return v.Value, nil
}

var jsonNumber = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?$`)
