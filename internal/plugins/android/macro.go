package android

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/flow"
	"github.com/tapgate/tapgate/internal/base/printable"
	"github.com/tapgate/tapgate/internal/base/schema"
	"github.com/tapgate/tapgate/internal/base/worded"
	"github.com/tapgate/tapgate/internal/plugins/runner"
)

var (
	macroName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\pL\pN]([\pL\pN_ -]{0,62}[\pL\pN])?$`) })
	// macroExtensions are tried in order. The first is the one written.
	macroExtensions = []string{".yaml", ".yml", ".json"}
)

func (p *plugin) macroTool() core.Capability {
	return core.Capability{
		Name:        "macro",
		Description: "Save, list or run named lists of steps.",
		Parameters:  schema.Of[macroParams](),
		Risk:        core.Read,
		Tool:        tool(groupAutomate, core.Commit),
		Similes:     words("replay, routine, shortcut"),
		Keywords:    words("recorded steps, gestures, repeat"),
		Prepare:     core.WithParams(p.prepareMacro),
		Run:         core.WithParams(p.runMacro),
	}
}

type macroParams struct {
	Action    string   `json:"action" enum:"run list save"`
	Name      string   `json:"name,omitempty"`
	Macro     string   `json:"macro,omitempty" jsonschema:"JSON with steps, as for android_plan, or a Maestro flow"`
	Env       []string `json:"env,omitempty" jsonschema:"a flow's variables, each NAME=VALUE"`
	Dir       string   `json:"dir,omitempty"`
	Overwrite bool     `json:"overwrite,omitempty"`
	thenLook
}

func (p *plugin) prepareMacro(ctx context.Context, call *core.Call, params macroParams) (core.Intent, error) {
	dir, err := p.macroDir(params.Dir)
	if err != nil {
		return core.Intent{}, err
	}
	defer dir.root.Close()
	switch params.Action {
	case "list":
		return core.Intent{Summary: "List the macros"}, nil
	case "save":
		return intendSave(call, dir, params)
	}
	m, digest, err := loadMacro(dir, params.Name, params.Env)
	if err != nil {
		return core.Intent{}, err
	}
	intent, err := m.intend(call, "Run the macro "+printable.Quote(params.Name))
	if err == nil && m.Flow != nil {
		err = checkVariables(m.Flow, "add env=[\"%s=VALUE\"]")
	}
	intent.Risk, intent.Binding = core.Act, digest
	return intent, cmp.Or(err, checkTyping(ctx, call, m.Steps))
}

func (m macro) intend(call *core.Call, title string) (core.Intent, error) {
	if m.Flow != nil {
		return intendFlows(call, title, m.Flow)
	}
	return intendSteps(call, title, m.Steps)
}

func intendSave(call *core.Call, dir place, params macroParams) (core.Intent, error) {
	m, file, err := macroToSave(dir, params)
	if err != nil {
		return core.Intent{}, err
	}
	listed, err := m.intend(call, "Save the macro "+printable.Quote(m.Name))
	if err != nil {
		return core.Intent{}, err
	}
	unsure, err := refusePasswords(call, m.Steps)
	if err != nil {
		return core.Intent{}, err
	}
	intent := core.Intent{Summary: listed.Summary, Details: listed.Details, Risk: core.Act}
	if unsure {
		intent.Risk, intent.Why = core.Commit, "it stores text for a field that it does not name; deny it if that is a password"
	}
	if former, err := findMacro(dir, m.Name); err == nil {
		if !params.Overwrite {
			return core.Intent{}, taken(former.String())
		}
		intent.Risk, intent.Why, intent.Binding = core.Commit, "it replaces the macro of that name", file.String()
	}
	return intent, nil
}

func macroToSave(dir place, params macroParams) (macro, place, error) {
	m, err := parseMacro([]byte(params.Macro), dir, params.Name+macroExtensions[0], nil)
	if err != nil {
		return m, place{}, invalid("macro: %v", err)
	}
	if params.Name != "" {
		m.Name = params.Name
	}
	return m, dir.child(m.Name + macroExtensions[0]), checkMacroName(m.Name)
}

func (p *plugin) runMacro(ctx context.Context, call *core.Call, params macroParams) (core.Result, error) {
	dir, err := p.macroDir(params.Dir)
	if err != nil {
		return core.Result{}, err
	}
	defer dir.root.Close()
	switch params.Action {
	case "list":
		return listMacros(dir)
	case "save":
		m, file, err := macroToSave(dir, params)
		if err == nil {
			err = file.write(call.Intent.Risk == core.Commit, m.encode)
		}
		if err != nil {
			return core.Result{}, err
		}
		return report(savedFile{Path: file.String()}, "Saved as "+file.String()), nil
	}
	m, digest, err := loadMacro(dir, params.Name, params.Env)
	if err != nil {
		return core.Result{}, err
	}
	if digest != call.Intent.Binding {
		return core.Result{}, worded.Error("the macro has changed since it was approved", core.ErrStale)
	}
	if m.Flow == nil {
		return runSteps(ctx, call, m.Steps, params.thenLook)
	}
	result, err := runFlows(ctx, call, runner.Options{}, m.Flow)
	if err != nil {
		return result, err
	}
	return params.after(ctx, call, result), nil
}

func (p *plugin) macroDir(dir string) (place, error) {
	if dir == "" {
		return p.macros.at(".")
	}
	return p.files.locate(dir)
}

func (p place) child(name string) place { return place{p.root, filepath.Join(p.name, name)} }

func checkMacroName(name string) error {
	if !macroName().MatchString(name) {
		return invalid("%s is not a macro's name; use up to 64 letters and digits, with spaces, dashes or underscores between them", printable.Quote(name))
	}
	return nil
}

func findMacro(dir place, name string) (place, error) {
	if err := checkMacroName(name); err != nil {
		return place{}, err
	}
	for _, extension := range macroExtensions {
		file := dir.child(name + extension)
		if exists, err := file.exists(); exists || err != nil {
			return file, err
		}
	}
	return place{}, core.Errorf(core.NotFound, "there is no macro %s; action=list shows them", printable.Quote(name))
}

// loadMacro also returns the digest of the very bytes that it parsed.
func loadMacro(dir place, name string, env []string) (macro, string, error) {
	found, err := findMacro(dir, name)
	if err != nil {
		return macro{}, "", err
	}
	file, err := found.open()
	if err != nil {
		return macro{}, "", err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxMacroBytes+1))
	if err != nil {
		return macro{}, "", err
	}
	m, err := parseMacro(data, dir, filepath.Base(found.name), env)
	if err != nil {
		return macro{}, "", invalid("%s: %v", found, err)
	}
	if m.Flow != nil { // without its variables, which the journal must not help to guess
		return m, flow.Source{Files: m.Flow.Source.Files}.Hash(), nil
	}
	return m, fmt.Sprintf("sha256:%x", sha256.Sum256(data)), nil
}

type listedMacro struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	Steps       int    `json:"steps"`
	// Needs names the variables that it has no value for.
	Needs   []string `json:"needs,omitempty"`
	Problem string   `json:"problem,omitempty"`
}

func listMacros(dir place) (core.Result, error) {
	entries, err := fs.ReadDir(dir.root.FS(), filepath.ToSlash(filepath.Clean(dir.name)))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return core.Result{}, err
	}
	listed, lines := []listedMacro{}, []string{}
	for _, entry := range entries {
		extension := filepath.Ext(entry.Name())
		item := listedMacro{Name: strings.TrimSuffix(entry.Name(), extension)}
		if !slices.Contains(macroExtensions, extension) || slices.ContainsFunc(listed, func(l listedMacro) bool { return l.Name == item.Name }) {
			continue
		}
		m, _, err := loadMacro(dir, item.Name, nil)
		item.Description, item.Steps = m.Description, len(m.Steps)
		line := fmt.Sprintf("%s (%s) %s", item.Name, count(item.Steps, "step"), item.Description)
		if m.Flow != nil && len(m.Flow.Missing) > 0 {
			item.Needs = m.Flow.Missing
			line += "; it needs " + strings.Join(item.Needs, ", ")
		}
		if err != nil {
			item.Problem = err.Error()
			line = fmt.Sprintf("%s is broken: %v", item.Name, err)
		}
		listed, lines = append(listed, item), append(lines, printable.Line(strings.TrimSpace(line)))
	}
	return report(struct {
		Macros []listedMacro `json:"macros"`
	}{listed}, append([]string{count(len(listed), "macro") + "."}, lines...)...), nil
}
