package calibrate

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
)

// MaxFileBytes holds [MaxPoints] and [MaxHarmless] of ordinary length.
const MaxFileBytes = 2 << 20

// File is what people export and share.
type File struct {
	Points   Points
	Harmless Harmless
}

type fileControl struct {
	App   string        `yaml:"app"`
	Input adb.InputKind `yaml:"input"`
	ID    string        `yaml:"id,omitempty"`
	Label string        `yaml:"label,omitempty"`
}

type fileProfile struct {
	Model      string               `yaml:"model"`
	Size       string               `yaml:"size"`
	Density    int                  `yaml:"density"`
	Rotation   int                  `yaml:"rotation"` // degrees
	App        string               `yaml:"app"`
	AppVersion string               `yaml:"app_version"`
	Points     map[string]filePoint `yaml:"points"`
}

type filePoint struct {
	At       string `yaml:"at"`
	Selector string `yaml:"selector,omitempty"`
	Over     string `yaml:"over,omitempty"`
}

// Write writes YAML, with the points grouped by profile. It names no phone's serial.
func Write(w io.Writer, file File) error {
	points := slices.SortedFunc(slices.Values(file.Points), func(a, b Point) int { return cmp.Compare(a.Profile.String(), b.Profile.String()) })
	profiles := []fileProfile{}
	for i, p := range points {
		if of := p.Profile; i == 0 || of != points[i-1].Profile {
			profiles = append(profiles, fileProfile{of.Model, of.Size.String(), of.Density, of.Rotation * 90, of.App, of.AppVersion, map[string]filePoint{}})
		}
		profiles[len(profiles)-1].Points[p.Name] = filePoint{p.At.String(), p.Selector.String(), p.Over.String()}
	}
	document := struct {
		Profiles []fileProfile `yaml:"profiles"`
		Harmless []fileControl `yaml:"harmless,omitempty"`
	}{Profiles: profiles}
	for _, c := range file.Harmless {
		document.Harmless = append(document.Harmless, fileControl(c))
	}
	encoder := yaml.NewEncoder(w)
	encoder.SetIndent(2)
	return errors.Join(encoder.Encode(document), encoder.Close())
}

// Read reads what [Write] wrote, as a person may have edited it. It returns
// all of it or nothing, and its errors name the line.
func Read(r io.Reader) (File, error) {
	data, err := io.ReadAll(io.LimitReader(r, MaxFileBytes+1))
	if err != nil {
		return File{}, err
	}
	if len(data) > MaxFileBytes {
		return File{}, fmt.Errorf("it is larger than %d MiB; check that it came from `tapgate calibrate export`", MaxFileBytes>>20)
	}
	file := reader{seen: map[slot]bool{}}
	documents := 0
	for decoder := yaml.NewDecoder(bytes.NewReader(data)); ; {
		var doc yaml.Node
		switch err := decoder.Decode(&doc); {
		case errors.Is(err, io.EOF) && documents == 0:
			return File{}, errors.New("it is empty; a calibration file starts with `profiles:`")
		case errors.Is(err, io.EOF):
			return file.File, nil
		case err != nil:
			return File{}, fmt.Errorf("not valid YAML: %s; look for tabs, no-break spaces and lines of ``` that came with a paste", strings.TrimPrefix(err.Error(), "yaml: "))
		case doc.Content[0].Tag == "!!null":
			continue
		}
		documents++
		if err := file.document(doc.Content[0]); err != nil {
			return File{}, err
		}
	}
}

// reader gathers the parts of one file.
type reader struct {
	File
	seen map[slot]bool
}

func (r *reader) document(root *yaml.Node) error {
	top, err := fields(root, "the file", 0, "profiles", "harmless")
	if err != nil {
		return err
	}
	if len(top) == 0 {
		return errorAt(root, "the file lacks profiles; add it")
	}
	if err := each(top["profiles"], "profiles must be a list; start each with `- model:`", r.profile); err != nil {
		return err
	}
	return each(top["harmless"], "harmless must be a list; start each with `- app:`", r.control)
}

// each reads the entries of a list, which may be absent.
func each(list *yaml.Node, notAList string, read func(*yaml.Node) error) error {
	if list == nil {
		return nil
	}
	if list.Kind != yaml.SequenceNode {
		return errorAt(list, "%s", notAList)
	}
	for _, entry := range list.Content {
		if err := read(entry); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) control(entry *yaml.Node) error {
	f, err := fields(entry, "a harmless control", 2, "app", "input", "id", "label")
	if err != nil {
		return err
	}
	c := core.ControlKey{App: text(f["app"]), Input: adb.InputKind(strings.ToLower(text(f["input"]))), ID: text(f["id"]), Label: text(f["label"])}
	if err := CheckControl(c); err != nil {
		return errorAt(entry, "%v", err)
	}
	r.Harmless = append(r.Harmless, c)
	return nil
}

func (r *reader) profile(entry *yaml.Node) error {
	keys := []string{"model", "size", "density", "rotation", "app", "app_version", "points"}
	f, err := fields(entry, "a profile", len(keys), keys...)
	if err != nil {
		return err
	}
	profile := Profile{Model: plain(f["model"]), App: plain(f["app"]), AppVersion: plain(f["app_version"])}
	width, height, ok := pair(text(f["size"]))
	if !ok {
		return errorAt(f["size"], "size is %.40q; write it as 1080x2400", f["size"].Value)
	}
	profile.Size = screen.Size{Width: width, Height: height}
	if profile.Density, err = strconv.Atoi(text(f["density"])); err != nil {
		return errorAt(f["density"], "density is %.40q; write a whole number such as 420", f["density"].Value)
	}
	profile.Rotation = slices.Index([]string{"0", "90", "180", "270"}, text(f["rotation"]))
	if profile.Rotation < 0 {
		return errorAt(f["rotation"], "rotation is %.40q; write 0, 90, 180 or 270", f["rotation"].Value)
	}
	if err := profile.check(); err != nil {
		return errorAt(entry, "%v", err)
	}
	named := f["points"]
	if named.Kind != yaml.MappingNode {
		return errorAt(named, "points must be names, each with its `at: X,Y`")
	}
	for i := 0; i < len(named.Content); i += 2 {
		p, err := readPoint(named.Content[i], named.Content[i+1], profile)
		switch {
		case err != nil:
			return err
		case r.seen[p.slot()]:
			return errorAt(named.Content[i], "%s is given twice for this profile; keep one", p.Name)
		case len(r.Points) == MaxPoints:
			return errorAt(named.Content[i], "there are too many points; %d are kept at most", MaxPoints)
		}
		r.Points = append(r.Points, p)
		r.seen[p.slot()] = true
	}
	return nil
}

func readPoint(name, value *yaml.Node, profile Profile) (Point, error) {
	p := Point{Name: text(name), Profile: profile}
	f, err := fields(value, "a point", 1, "at", "selector", "over")
	if err != nil {
		return p, err
	}
	if p.At, err = ParsePoint(text(f["at"])); err != nil {
		return p, errorAt(f["at"], "%v", err)
	}
	for key, into := range map[string]*screen.Selector{"selector": &p.Selector, "over": &p.Over} {
		if node := f[key]; node != nil {
			if err := into.UnmarshalText([]byte(text(node))); err != nil {
				return p, errorAt(node, "%v", err)
			}
		}
	}
	if err := p.Check(); err != nil {
		return p, errorAt(name, "%v", err)
	}
	return p, nil
}

// fields returns a mapping's values by key. The first few keys are required.
func fields(node *yaml.Node, what string, required int, keys ...string) (map[string]*yaml.Node, error) {
	if node.Kind != yaml.MappingNode {
		return nil, errorAt(node, "%s must have the keys %s", what, strings.Join(keys, ", "))
	}
	values := map[string]*yaml.Node{}
	for i := 0; i < len(node.Content); i += 2 {
		written, value := node.Content[i], node.Content[i+1]
		switch key := strings.NewReplacer("-", "_", " ", "_").Replace(strings.ToLower(text(written))); {
		case !slices.Contains(keys, key):
			return nil, errorAt(written, "%s has no key %.40q; it takes %s", what, written.Value, strings.Join(keys, ", "))
		case values[key] != nil:
			return nil, errorAt(written, "%s is given twice; keep one", key)
		case value.Kind == yaml.AliasNode:
			return nil, errorAt(value, "aliases are not supported; write the value out")
		case value.Kind != yaml.ScalarNode && key != "profiles" && key != "harmless" && key != "points":
			return nil, errorAt(value, "%s must be plain text, not a list or a mapping", key)
		default:
			values[key] = value
		}
	}
	for _, key := range keys[:required] {
		if values[key] == nil {
			return nil, errorAt(node, "%s lacks %s; add it", what, key)
		}
	}
	return values, nil
}

func text(node *yaml.Node) string {
	if node == nil || node.Tag == "!!null" {
		return ""
	}
	return node.Value
}

// plain is text without the no-break spaces of a web page, with which a profile would never match.
func plain(node *yaml.Node) string { return strings.ReplaceAll(text(node), "\u00a0", " ") }

func errorAt(node *yaml.Node, format string, args ...any) error {
	return fmt.Errorf("line %d: %s", node.Line, fmt.Sprintf(format, args...))
}

// ParsePoint reads "540,1200".
func ParsePoint(text string) (screen.Point, error) {
	x, y, ok := pair(text)
	if !ok {
		return screen.Point{}, fmt.Errorf("%.40q is not a point; write whole pixels as X,Y, such as 540,1200", text)
	}
	return screen.Point{X: x, Y: y}, nil
}

var twoNumbers = regexp.MustCompile(`^\s*(\d{1,6})\s*[,xX×]\s*(\d{1,6})\s*$`)

func pair(text string) (a, b int, ok bool) {
	found := twoNumbers.FindStringSubmatch(text)
	if found == nil {
		return 0, 0, false
	}
	a, _ = strconv.Atoi(found[1])
	b, _ = strconv.Atoi(found[2])
	return a, b, true
}
