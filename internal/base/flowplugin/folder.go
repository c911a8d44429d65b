package flowplugin

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/internal/base/otp"
)

const manifestFile, testsFile = "manifest.json", "tests.yaml"

// folder is a plugin's, as it is before an action is added.
type folder struct {
	dir      string
	manifest object // nil if there is no plugin yet
	apps     []string
	tools    []struct{ Name, Flow string }
	locators []locator
}

func openFolder(dir, plugin string) (*folder, error) {
	f := &folder{dir: dir}
	if entries, _ := os.ReadDir(dir); len(entries) == 0 {
		return f, nil
	}
	data, _ := os.ReadFile(filepath.Join(dir, manifestFile))
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	var m struct {
		Name       string
		TargetApps []string
		Tools      []struct{ Name, Flow string }
		Locators   []struct {
			Name      string
			Selectors json.RawMessage
			Commits   bool
		}
	}
	if json.Unmarshal(data, &m) != nil || json.Unmarshal(data, &f.manifest) != nil || m.Name != plugin || len(m.Tools) == 0 || m.Tools[0].Flow == "" {
		return nil, fmt.Errorf("%s already holds files, and no flow plugin %s to add to; choose another name or folder", dir, plugin)
	}
	f.apps, f.tools = m.TargetApps, m.Tools
	for _, l := range m.Locators {
		known := locator{Name: l.Name, Commits: l.Commits}
		_ = json.Unmarshal(l.Selectors, &known.Selectors) // one that is written another way is only not used again
		f.locators = append(f.locators, known)
	}
	return f, nil
}

// add writes the manifest last, so that a failure leaves the plugin as it was.
func (f *folder) add(c *conversion) error {
	action := c.Plugin + "." + c.Action
	if slices.ContainsFunc(f.tools, func(t struct{ Name, Flow string }) bool { return t.Name == action }) {
		return fmt.Errorf("there is a %s already; choose another name, or remove it from %s", action, filepath.Join(f.dir, manifestFile))
	}
	for _, match := range placeholder.FindAllStringSubmatch(c.summary(), -1) {
		if !slices.Contains(c.parameters, match[1]) {
			return fmt.Errorf("the summary uses %s, which is no parameter; the flow has %s", match[0], cmp.Or(strings.Join(c.parameters, ", "), "none"))
		}
	}
	files := map[string][]byte{}
	for file, d := range c.files {
		name := c.flowPath(file)
		if _, err := os.Lstat(filepath.Join(f.dir, name)); !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%s is there already; choose another name for the action", filepath.Join(f.dir, name))
		}
		text, err := d.text()
		if err != nil {
			return err
		}
		files[name] = text
	}
	if f.manifest == nil {
		f.manifest = object{
			{"schemaVersion", "1.0"}, {"name", c.Plugin}, {"version", "0.1.0"}, {"displayName", c.Plugin},
			{"description", "Actions in " + c.app}, {"requiredCoreVersion", "^0.2.0"},
		}
	}
	if !slices.Contains(f.apps, c.app) {
		f.manifest.extend("targetApps", c.app)
	}
	f.manifest.extend("tools", c.tool())
	for _, l := range c.locators[len(f.locators):] {
		f.manifest.extend("locators", l)
	}
	if tests, err := os.ReadFile(filepath.Join(f.dir, testsFile)); c.asks() && (err == nil || errors.Is(err, fs.ErrNotExist)) {
		files[testsFile] = append(tests, c.test(len(tests) == 0)...)
	}
	c.Files = append(slices.Sorted(maps.Keys(files)), manifestFile)
	files[manifestFile] = encode(f.manifest, "  ")
	for _, name := range c.Files {
		path := filepath.Join(f.dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, files[name], 0o644)); err != nil {
			return err
		}
	}
	return nil
}

var (
	placeholder = regexp.MustCompile(`\{([A-Za-z_][\w-]*)\}`)
	// amount is no phone number, postcode or anything else that only looks like a number.
	amount = regexp.MustCompile(`^(0|[1-9]\d{0,2})(\.\d+)?$`)
)

func (c *conversion) isNumber(name string) bool {
	return amount.MatchString(c.samples[name]) && !otp.NamesSecret(name)
}

func (c *conversion) tool() object {
	t := object{
		{"name", c.Plugin + "." + c.Action}, {"description", cmp.Or(strings.TrimSpace(c.Description), c.summary())}, {"summary", c.summary()},
		{"flow", c.flowPath(c.Source.File)}, {"requiresApproval", c.asks()},
	}
	if c.asks() {
		t = append(t, member{"rateLimit", object{{"limit", 30}, {"per", "1h"}}})
	}
	var parameters object
	var secret []string
	for _, name := range c.parameters {
		var kind any = "string"
		if c.isNumber(name) {
			kind = object{{"type", "number"}, {"minimum", 0}, {"required", true}}
		} else if otp.NamesSecret(name) {
			secret = append(secret, name)
		}
		parameters = append(parameters, member{name, kind})
	}
	if parameters != nil {
		t = append(t, member{"parameters", parameters})
	}
	if secret != nil {
		t = append(t, member{"secret", secret})
	}
	if c.unchecked != nil {
		t = append(t, member{"unchecked", c.unchecked})
	}
	return t
}

// test is the one that needs no simulated copy of the app. Its values are made up, since the recorded ones may be private.
func (c *conversion) test(first bool) string {
	params := object{}
	for _, name := range c.parameters {
		params = append(params, member{name, map[bool]any{true: 1, false: "example"}[c.isNumber(name)]})
	}
	lead := "\n"
	if first {
		lead = "# `tapgate plugin test` runs each of these on a new simulated phone.\n"
	}
	return fmt.Sprintf("%s- name: %s touches nothing if it is denied\n  run: %s.%[2]s\n  params: %[4]s  decisions: [deny]\n  want: {state: denied, inputs: []}\n",
		lead, c.Action, c.Plugin, encode(params, ""))
}
