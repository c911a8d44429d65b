package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/tapgate/tapgate/core"
)

const (
	maxFileSize = 1 << 20
	maxValues   = 200_000 // with every alias written out
	maxDepth    = 64
)

// Load reads a config file. A missing one means the defaults, unless a runtime
// has kept a copy of it: see [Live.Keep].
func Load(path string) (*Config, error) {
	l, err := Watch(path)
	if err != nil {
		return nil, err
	}
	l.config.Path = path
	return l.config, nil
}

// Parse checks the YAML or JSON of the file at path. Its errors are
// [core.Invalid], and name the file, the line, the cause and the remedy.
func Parse(data []byte, path string) (*Config, error) {
	if len(data) > maxFileSize {
		return nil, core.Errorf(core.Invalid, "%s is larger than 1 MiB; check that it is the config file", path)
	}
	config := Default()
	config.Path = path
	root, err := document(respellJSON(data))
	if err == nil && root != nil {
		err = config.read(value{Node: root, name: "the config"})
	}
	if err != nil {
		return nil, core.Errorf(core.Invalid, "%s:%v", path, err)
	}
	return config, nil
}

func readConfig(path string) (data []byte, missing bool, err error) {
	data, err = readUpTo(path, maxFileSize+1)
	missing = errors.Is(err, fs.ErrNotExist)
	if err != nil && !missing {
		return nil, false, fmt.Errorf("cannot read the config: %w; it must be a file that this user can read", err)
	}
	return data, missing, nil
}

func readUpTo(path string, limit int64) ([]byte, error) {
	file, err := os.Open(filepath.Clean(path))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, limit))
}

// document returns the file's only document with its aliases resolved, or nil.
func document(data []byte) (root *yaml.Node, err error) {
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	for {
		var doc yaml.Node
		if err := decoder.Decode(&doc); errors.Is(err, io.EOF) {
			return root, nil
		} else if err != nil {
			return nil, syntaxError(err, data)
		}
		next := value{Node: doc.Content[0]}
		if next.null() {
			continue
		}
		if root != nil {
			return nil, next.errorf("a second document starts here; remove the --- and merge the two")
		}
		budget := maxValues
		if root, err = resolve(next.Node, 0, &budget); err != nil {
			return nil, err
		}
	}
}

// resolve replaces aliases by what they stand for. It charges the budget for
// every use, so that no later walk can take longer than this one.
func resolve(node *yaml.Node, depth int, budget *int) (*yaml.Node, error) {
	at := value{Node: node}
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	*budget -= 1 + len(node.Value)/16
	switch {
	case *budget < 0:
		return nil, at.errorf("the config grows past %d values once its aliases are written out; use fewer", maxValues)
	case depth > maxDepth:
		return nil, at.errorf("values are nested more than %d deep; flatten them, or remove an alias that refers to itself", maxDepth)
	case node.Tag == "!!merge":
		return nil, at.errorf("merge keys (<<) are not supported; write the keys out")
	case node.Style&yaml.TaggedStyle != 0 && !strings.HasPrefix(node.Tag, "!!"):
		return nil, at.errorf("%q is a YAML tag, and patterns have no negation; quote it if it is text", node.Tag)
	}
	for i, child := range node.Content {
		var err error
		if node.Content[i], err = resolve(child, depth+1, budget); err != nil {
			return nil, err
		}
	}
	return node, nil
}
