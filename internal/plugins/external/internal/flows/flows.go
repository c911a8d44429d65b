// Package flows carries out the actions of a flow plugin.
//
// An action's approval is spent only on the step that its flow marks as
// committing, and only on a screen that shows the approved values. Any other
// step that the gate judges to commit is put to the operator by itself.
package flows

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/flow"
	"github.com/tapgate/tapgate/internal/plugins/external/internal/manifest"
)

// Action is a tool with its flow. Its files are read once, so an edit takes a reload.
type Action struct {
	manifest.Tool
	manifest   *manifest.Manifest
	parameters map[string]*jsonschema.Schema
	// outline is the flow with no values for its variables.
	outline *flow.Flow
}

// Read reads the flows of a manifest, from no further than its folder, and checks that the two agree.
func Read(dir string, m *manifest.Manifest) ([]*Action, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	open := func(name string) (io.ReadCloser, error) { return root.Open(name) }
	var actions []*Action
	var problems []error
	for _, t := range m.Tools {
		a := &Action{Tool: t, manifest: m}
		if schema, _ := t.Schema(); schema != nil { // the manifest has been checked
			a.parameters = schema.Properties
		}
		if a.outline, err = flow.Load(t.FlowPath(), flow.Options{Open: open}); err == nil {
			err = errors.Join(a.checkParameters(), a.checkSteps(a.outline))
		}
		actions, problems = append(actions, a), append(problems, err)
	}
	return actions, errors.Join(problems...)
}

func (a *Action) checkParameters() error {
	for _, name := range a.outline.Variables {
		if a.parameters[name] == nil {
			return fmt.Errorf("%s uses ${%s}, which is not among the parameters of %s; add it there, or mend its spelling", a.FlowPath(), name, a.Name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(a.parameters)) {
		if !slices.Contains(a.outline.Variables, name) {
			return fmt.Errorf("%s never uses ${%s}, so a person would approve a value that has no effect; use it, or remove it from %s", a.FlowPath(), name, a.Name)
		}
	}
	return nil
}

// checkSteps is run again once the variables have their values.
func (a *Action) checkSteps(f *flow.Flow) error {
	if !slices.Contains(a.manifest.TargetApps, f.App) {
		return fmt.Errorf("%s is for the app %q, which is not among the manifest's targetApps", a.FlowPath(), f.App)
	}
	for _, s := range f.All() {
		for _, name := range locatorsOf(s) {
			if a.manifest.Locator(name) == nil {
				return fmt.Errorf("%s: the manifest has no locator %q; add it, or mend its spelling", s.At, name)
			}
		}
		switch {
		case a.commits(s) && !*a.RequiresApproval:
			return fmt.Errorf("%s: this step commits, so %s must set requiresApproval to true", s.At, a.Name)
		case s.Command == flow.RunCapability && len(s.Uses) > 0:
			return fmt.Errorf("%s: %s could take the value of %s for a command or a selector; use the flow's own commands", s.At, s.Text, s.Uses[0])
		}
	}
	return nil
}

// commits reports whether a step is one that the approval is for.
func (a *Action) commits(s *flow.Step) bool {
	if s.Commits || !s.Command.CanCommit() || s.Target == nil {
		return s.Commits
	}
	l := a.manifest.Locator(s.Target.Locator)
	return l != nil && l.Commits
}

func (a *Action) marksCommit(f *flow.Flow) bool {
	for _, s := range f.All() {
		if a.commits(s) {
			return true
		}
	}
	return false
}

// locatorsOf names every locator that a step's own selectors rest on.
func locatorsOf(s *flow.Step) (names []string) {
	selectors := []*flow.Selector{s.Target}
	if s.When != nil {
		selectors = append(selectors, s.When.Visible, s.When.NotVisible)
	}
	for i := 0; i < len(selectors); i++ {
		if t := selectors[i]; t != nil {
			selectors = append(append(selectors, t.Above, t.Below, t.LeftOf, t.RightOf, t.ChildOf, t.ContainsChild), t.ContainsDescendants...)
			if t.Locator != "" {
				names = append(names, t.Locator)
			}
		}
	}
	return names
}

// AddTo adds what follows from the flow: where the locators are, and what its author should know.
func (a *Action) AddTo(info *core.Info) {
	info.Screens = append(slices.Clip(info.Screens), a.screens()...)
	if *a.RequiresApproval && !a.marksCommit(a.outline) {
		info.Warnings = append(info.Warnings, a.Name+` has no step marked "commits", so a step that commits will ask a second time`)
	}
}
