// Package themes holds the console's colours as data, named by role.
//
// A theme is a YAML file that maps roles to colours. One of the user's own
// may name a built-in theme as its base and change only some roles.
package themes

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

//go:embed *.yaml
var builtin embed.FS

// Role is what a colour is for.
type Role int

// The roles.
const (
	Background Role = iota
	Surface         // behind the selection, fields and buttons
	Border
	Text
	Muted
	Accent // the focus, and keys
	Success
	Warning
	Danger // commits and failures
	roleCount
)

var roleNames = [roleCount]string{"background", "surface", "border", "text", "muted", "accent", "success", "warning", "danger"}

// Theme gives each [Role] a colour, as 0xRRGGBB.
type Theme struct {
	Name   string
	Colors [roleCount]uint32
}

// Set is themes by name.
type Set map[string]Theme

// Load returns the built-in themes and those in home's themes folder. A file
// that cannot be read is left out and reported; the set is usable regardless.
func Load(home string) (Set, error) {
	set := Set{}
	err := set.read(builtin, "", nil)
	if home == "" {
		return set, err
	}
	dir := filepath.Join(home, "themes")
	return set, errors.Join(err, set.read(os.DirFS(dir), dir, maps.Clone(set)))
}

// Names lists the themes in alphabetical order.
func (s Set) Names() []string { return slices.Sorted(maps.Keys(s)) }

// Find returns the theme of that name, in any letter case.
func (s Set) Find(name string) (Theme, error) {
	theme, ok := s[strings.ToLower(strings.TrimSpace(name))]
	if !ok {
		return theme, fmt.Errorf("there is no theme %q; use one of %s", name, strings.Join(s.Names(), ", "))
	}
	return theme, nil
}

func (s Set) read(files fs.FS, dir string, bases Set) error {
	entries, err := fs.ReadDir(files, ".")
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	problems := []error{err}
	for _, entry := range entries {
		name := strings.ToLower(entry.Name())
		ext := path.Ext(name)
		if ext != ".yaml" && ext != ".yml" {
			continue
		}
		var theme Theme
		data, err := fs.ReadFile(files, entry.Name())
		if err == nil {
			theme, err = parse(data, bases)
		}
		if err != nil {
			problems = append(problems, fmt.Errorf("theme %s: %w", filepath.Join(dir, entry.Name()), err))
			continue
		}
		theme.Name = strings.TrimSuffix(name, ext)
		s[theme.Name] = theme
	}
	return errors.Join(problems...)
}

func parse(data []byte, bases Set) (Theme, error) {
	var written map[string]yaml.Node
	if err := yaml.Unmarshal(data, &written); err != nil {
		return Theme{}, fmt.Errorf("write one `role: \"#rrggbb\"` on each line: %w", err)
	}
	fields := map[string]yaml.Node{}
	for key, value := range written {
		key = strings.ToLower(key)
		if _, twice := fields[key]; twice {
			return Theme{}, fmt.Errorf("%s is given twice; keep one", key)
		}
		fields[key] = value
	}
	theme := bases["dark"]
	if base, ok := fields["base"]; ok {
		var err error
		if theme, err = bases.Find(base.Value); err != nil {
			return theme, fmt.Errorf("line %d: %w", base.Line, err)
		}
		delete(fields, "base")
	}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		value, role := fields[key], slices.Index(roleNames[:], key)
		if role < 0 {
			return theme, fmt.Errorf("line %d: %q is not a role; use base, %s", value.Line, key, strings.Join(roleNames[:], ", "))
		}
		digits := strings.TrimPrefix(strings.TrimSpace(value.Value), "#")
		rgb, err := strconv.ParseUint(digits, 16, 24)
		if err != nil || len(digits) != 6 {
			return theme, fmt.Errorf(`line %d: %s is %q; write six hex digits in quotes, such as "#6cb6ff"`, value.Line, key, value.Value)
		}
		theme.Colors[role] = uint32(rgb)
	}
	return theme, nil
}
