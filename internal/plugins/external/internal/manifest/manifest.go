// Package manifest reads what an external plugin declares about itself.
package manifest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/Masterminds/semver/v3"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
)

const (
	// CoreVersion is what requiredCoreVersion is matched against. It is the
	// version of pi-droid whose contract tapgate keeps.
	CoreVersion   = "0.2.0"
	schemaVersion = "1.0"
	maxTimeoutMS  = 3_600_000
	// maxOutput is the most that maxOutputBytes can be.
	maxOutput = 8 << 20
)

var (
	pluginName = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]*$`)
	actionName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_.-]*$`)
)

// Manifest is a plugin's own description. With CLI it is the whole plugin; with
// Process it names a program that speaks the protocol; with tools that name flows
// it needs no program; otherwise it belongs to a Node package.
type Manifest struct {
	SchemaVersion       string   `json:"schemaVersion"`
	Name                string   `json:"name"`
	PackageName         string   `json:"packageName"`
	Version             string   `json:"version"`
	DisplayName         string   `json:"displayName"`
	Description         string   `json:"description"`
	RequiredCoreVersion string   `json:"requiredCoreVersion"`
	TargetApps          []string `json:"targetApps"`
	Tools               []Tool   `json:"tools"`

	Locators []Locator `json:"locators"`
	// Screens say where the locators are. A flow plugin's follow from its flows.
	Screens []core.Screen `json:"screens"`

	CLI            Words `json:"cli"`
	Process        Words `json:"process"`
	TimeoutMS      int   `json:"timeoutMs"`
	MaxOutputBytes int   `json:"maxOutputBytes"`

	// Warnings are about what was ignored.
	Warnings []string `json:"-"`
}

// Tool is one action, as a manifest or a running plugin declares it.
type Tool struct {
	Name             string          `json:"name"` // with the plugin's prefix
	Description      string          `json:"description"`
	RequiresApproval *bool           `json:"requiresApproval"`
	RequiresDevice   *bool           `json:"requiresDevice"`
	ReadOnly         bool            `json:"readOnly"`
	Parameters       json.RawMessage `json:"parameters"`
	Secret           []string        `json:"secret"`
	TimeoutMS        int             `json:"timeoutMs"`
	// Summary is what the operator approves, with {NAME} for a parameter.
	Summary   string     `json:"summary"`
	RateLimit *RateLimit `json:"rateLimit"`

	// Flow is the file that carries out a flow plugin's action. Unchecked are
	// the parameters that the screen need not show at its committing step.
	Flow      string   `json:"flow"`
	Unchecked []string `json:"unchecked"`

	// Command is the subcommand of a CLI plugin's program, and Args follow it.
	Command string  `json:"command"`
	Args    []Words `json:"args"`
	// Stdin also gives the program its parameters, as JSON.
	Stdin bool `json:"stdin"`
}

// RateLimit is a [core.RateLimit] as a manifest writes it.
type RateLimit struct {
	Limit int    `json:"limit"`
	Per   string `json:"per"`
}

// Parse returns no limit for nil.
func (r *RateLimit) Parse() (core.RateLimit, error) {
	if r == nil {
		return core.RateLimit{}, nil
	}
	per, err := time.ParseDuration(fold(strings.ReplaceAll(r.Per, " ", "")))
	if err != nil || per <= 0 || r.Limit <= 0 {
		return core.RateLimit{}, errors.New(`write its rateLimit like {"limit": 20, "per": "1h"}, with a time in s, m or h`)
	}
	return core.RateLimit{Limit: r.Limit, Per: per}, nil
}

// UnmarshalJSON also takes a bare name.
func (t *Tool) UnmarshalJSON(data []byte) error {
	type plain Tool
	if data[0] == '"' {
		return json.Unmarshal(data, &t.Name)
	}
	return json.Unmarshal(data, (*plain)(t))
}

// Words is a list of strings, or one string.
type Words []string

// UnmarshalJSON never splits a string.
func (w *Words) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		*w = Words{""}
		return json.Unmarshal(data, &(*w)[0])
	}
	return json.Unmarshal(data, (*[]string)(w))
}

// Parse reads and checks a manifest. version, if not empty, replaces its own.
// The error names every fault.
func Parse(data []byte, version string) (*Manifest, error) {
	m := &Manifest{}
	if err := decode(data, m); err != nil {
		return nil, err
	}
	m.Version = cmp.Or(version, m.Version)
	m.Warnings = unknownKeys(data)
	problems := m.check()
	if m.CLI != nil || m.RunsFlows() { // nothing else reads these keys, so an unknown one is a slip
		problems, m.Warnings = append(m.Warnings, problems...), nil
	}
	if len(problems) > 0 {
		return nil, errors.New(strings.Join(problems, "; "))
	}
	return m, nil
}

// CheckName reports whether name can be a plugin's.
func CheckName(name string) error {
	if !pluginName.MatchString(name) {
		return fmt.Errorf("the name %q must be lower-case letters, digits, - and _", name)
	}
	return nil
}

func (m *Manifest) check() (problems []string) {
	add := func(err error) {
		if err != nil {
			problems = append(problems, err.Error())
		}
	}
	if m.SchemaVersion != schemaVersion {
		add(fmt.Errorf("schemaVersion must be %q, not %q", schemaVersion, m.SchemaVersion))
	}
	add(CheckName(m.Name))
	for _, field := range [][2]string{{"version", m.Version}, {"displayName", m.DisplayName}, {"description", m.Description}} {
		if strings.TrimSpace(field[1]) == "" {
			add(fmt.Errorf("%s is missing", field[0]))
		}
	}
	add(checkRange(m.RequiredCoreVersion))
	if m.TargetApps == nil {
		add(errors.New("targetApps is missing: list the Android packages that it works in, or write []"))
	}
	for _, app := range m.TargetApps {
		if adb.CheckPackage(app) != nil {
			add(fmt.Errorf("the target app %q is not a package name such as com.example.app", app))
		}
	}
	if m.Tools == nil {
		add(errors.New("tools is missing: list its actions, or write []"))
	}
	add(checkTimeout(m.TimeoutMS))
	if m.MaxOutputBytes < 0 || m.MaxOutputBytes > maxOutput {
		add(fmt.Errorf("maxOutputBytes must be from 1 to %d", maxOutput))
	}
	if m.CLI != nil && m.Process != nil {
		add(errors.New("it has both cli and process: keep one"))
	} else if words := slices.Concat(m.CLI, m.Process); (m.CLI != nil || m.Process != nil) && (len(words) == 0 || words[0] == "") {
		add(errors.New("cli or process must name a program"))
	}
	if m.CLI != nil {
		add(CheckTools(m.Name, m.Tools))
		for _, tool := range m.Tools {
			add(cmp.Or(tool.checkApproval(), tool.checkCommand()))
		}
	} else if m.RunsFlows() {
		add(CheckTools(m.Name, m.Tools))
		for _, tool := range m.Tools {
			add(cmp.Or(tool.checkApproval(), tool.checkFlow()))
		}
	}
	if m.RunsFlows() && (m.CLI != nil || m.Process != nil) {
		add(errors.New("it has both flows and a program: keep one kind"))
	} else if m.RunsFlows() && m.TargetApps != nil && len(m.TargetApps) == 0 {
		add(errors.New("targetApps must name the app that its flows work in"))
	}
	for _, err := range m.checkLocators() {
		add(err)
	}
	return problems
}

// RunsFlows reports whether it is a flow plugin's.
func (m *Manifest) RunsFlows() bool {
	return slices.ContainsFunc(m.Tools, func(t Tool) bool { return t.Flow != "" })
}

// checkApproval is for a tool that no code will say more of.
func (t Tool) checkApproval() error {
	switch {
	case t.RequiresApproval == nil:
		return fmt.Errorf("%s must set requiresApproval to true or false", t.Name)
	case *t.RequiresApproval && t.ReadOnly:
		return fmt.Errorf("%s is readOnly and requires approval: keep one", t.Name)
	}
	return nil
}

func checkRange(text string) error {
	wanted, err := semver.NewConstraint(text)
	switch {
	case err != nil || strings.TrimSpace(text) == "":
		return fmt.Errorf("requiredCoreVersion %q is not a range such as \">=%s\"", text, CoreVersion)
	case !wanted.Check(semver.MustParse(CoreVersion)):
		return fmt.Errorf("it requires core %s, and this tapgate provides %s: use a release of the plugin that allows it", text, CoreVersion)
	}
	return nil
}

func checkTimeout(ms int) error {
	if ms < 0 || ms > maxTimeoutMS {
		return fmt.Errorf("timeoutMs must be from 1 to %d", maxTimeoutMS)
	}
	return nil
}

// CheckTools checks the actions that a plugin will offer.
func CheckTools(plugin string, tools []Tool) error {
	var problems []string
	seen := map[string]bool{}
	for _, t := range tools {
		action, prefixed := strings.CutPrefix(t.Name, plugin+".")
		schema, err := t.Schema()
		_, badLimit := t.RateLimit.Parse()
		err = cmp.Or(err, checkTimeout(t.TimeoutMS), t.checkSummary(schema), badLimit)
		switch {
		case !prefixed || !actionName.MatchString(action):
			problems = append(problems, fmt.Sprintf("the action %q must be named %s.NAME, in letters, digits, - and _", t.Name, plugin))
		case seen[t.Name]:
			problems = append(problems, t.Name+" is declared twice")
		case err != nil:
			problems = append(problems, fmt.Sprintf("%s: %v", t.Name, err))
		}
		seen[t.Name] = true
	}
	if len(problems) > 0 {
		return errors.New(strings.Join(problems, "; "))
	}
	return nil
}

// Timeout is how long an action may take, or zero if the manifest does not say.
func (m *Manifest) Timeout(t Tool) time.Duration {
	return time.Duration(cmp.Or(t.TimeoutMS, m.TimeoutMS)) * time.Millisecond
}

// Reconcile returns the actions to offer, given those that the running plugin
// declares. Only those are offered, and each asks unless it is said not to and
// neither side says that it must.
func (m *Manifest) Reconcile(capabilities []Tool) (tools []Tool, warnings []string) {
	listed := map[string]Tool{}
	for _, t := range m.Tools {
		if !isTrue(listed[t.Name].RequiresApproval) {
			listed[t.Name] = t
		}
	}
	for _, c := range capabilities {
		t, found := listed[c.Name]
		delete(listed, c.Name)
		if !found {
			warnings = append(warnings, c.Name+" is not in the manifest's tools")
		}
		switch {
		case c.RequiresApproval == nil && t.RequiresApproval == nil:
			c.RequiresApproval = new(true)
			warnings = append(warnings, c.Name+" does not set requiresApproval, so it asks")
		case c.RequiresApproval == nil:
			c.RequiresApproval = t.RequiresApproval
		case t.RequiresApproval != nil && *t.RequiresApproval != *c.RequiresApproval:
			c.RequiresApproval = new(true)
			warnings = append(warnings, "the manifest and the plugin disagree on whether "+c.Name+" requires approval, so it asks")
		}
		if len(c.Parameters) == 0 {
			c.Parameters = t.Parameters
		}
		c.Description, c.TimeoutMS = cmp.Or(c.Description, t.Description), cmp.Or(c.TimeoutMS, t.TimeoutMS)
		c.RequiresDevice, c.ReadOnly = cmp.Or(c.RequiresDevice, t.RequiresDevice), c.ReadOnly || t.ReadOnly
		c.Summary, c.RateLimit = cmp.Or(t.Summary, c.Summary), cmp.Or(t.RateLimit, c.RateLimit) // the manifest is what was agreed to
		c.Secret = append(c.Secret, t.Secret...)
		tools = append(tools, c)
	}
	for _, t := range m.Tools {
		if _, unclaimed := listed[t.Name]; unclaimed {
			warnings = append(warnings, t.Name+" is in the manifest but not among the plugin's capabilities, so it is refused")
		}
	}
	return tools, warnings
}

func isTrue(b *bool) bool { return b != nil && *b }
