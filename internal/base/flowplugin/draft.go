// Package flowplugin holds what the making and the running of a flow plugin
// share: [Draft] turns a flow into a plugin's files, and [CommitScreen] says whether a
// screen shows the values that were approved.
package flowplugin

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/internal/base/flow"
)

// Draft is a flow on its way to becoming a plugin's action.
type Draft struct {
	Plugin, Action string
	// Summary and Description are made up if they are empty.
	Summary, Description string
	Source               flow.Source
	// Recorded holds what was seen at each step, if the flow has just been recorded.
	Recorded []Recorded
}

// Recorded is what the recorder knows of a step.
type Recorded struct {
	// On is the screen that it was taken on, and Target what it aimed at there. Either may be missing.
	On     *screen.Tree
	Target screen.Selector
	// Commits is the gate's judgement. Unsure says that it only did not recognise the control.
	Commits, Unsure bool
}

// Written says what [Draft.Write] did.
type Written struct {
	Files []string
	// Notes are the decisions that the author should look over.
	Notes []string
}

// conversion is the state of one [Draft.Write].
type conversion struct {
	Draft
	Written
	app   string
	files map[string]*document
	steps []*step
	// parameters are in the order of their first use.
	parameters []string
	samples    flow.Samples
	locators   []locator
	unchecked  []string
}

// step is a step with its place in the YAML.
type step struct {
	*flow.Step
	Recorded
	yaml command
	// checked are the elements for which a check has been put before it.
	checked []*screen.Node
}

var validName = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,63}$`)

// Write makes the plugin in dir, or adds the action to the flow plugin that is there. It replaces no action.
func (d Draft) Write(dir string) (Written, error) {
	for _, n := range []string{d.Plugin, d.Action} {
		if !validName.MatchString(n) {
			return Written{}, fmt.Errorf("the name %q must be up to 64 lower-case letters, digits, - and _", n)
		}
	}
	folder, err := openFolder(dir, d.Plugin)
	if err != nil {
		return Written{}, err
	}
	c, err := d.convert(folder.locators)
	if err != nil {
		return Written{}, err
	}
	err = folder.add(c)
	return c.Written, err
}

func (d Draft) convert(existing []locator) (*conversion, error) {
	f, err := d.Source.Load("")
	if err != nil {
		return nil, err
	}
	c := &conversion{Draft: d, app: f.App, files: map[string]*document{}, locators: existing}
	if c.app == "" {
		return nil, errors.New("its appId is a variable; a plugin is for one app, so name that")
	}
	for file, text := range f.Source.Files {
		if !fs.ValidPath(file) {
			return nil, fmt.Errorf("the subflow %s lies outside the flow's folder; move it in", file)
		}
		if c.files[file], err = parse(text); err != nil {
			return nil, err
		}
	}
	c.samples = c.files[d.Source.File].takeDefaults()
	for _, s := range f.All() {
		next := &step{Step: s, yaml: c.files[s.At.File].command(s)}
		if i := len(c.steps); i < len(d.Recorded) {
			next.Recorded = d.Recorded[i]
		}
		c.steps = append(c.steps, next)
		for _, name := range s.Uses {
			if !slices.Contains(c.parameters, name) {
				c.parameters = append(c.parameters, name)
			}
		}
	}
	committing := c.chooseCommits()
	for _, s := range c.steps {
		c.aimByLocator(s, slices.Contains(committing, s))
	}
	if len(committing) > 0 && len(d.Recorded) > 0 {
		c.addChecks(slices.Index(c.steps, committing[0]))
	}
	c.noteHabits()
	return c, nil
}

// noteHabits points out what suits a test, but seldom an action.
func (c *conversion) noteHabits() {
	if !slices.ContainsFunc(c.steps[:min(2, len(c.steps))], func(s *step) bool { return s.Command == flow.LaunchApp || s.Command == flow.OpenLink }) {
		c.note("It does not open the app, so it works only from the screen where it starts.")
	}
	for _, s := range c.steps {
		if s.Command == flow.InputText && len(s.Uses) == 0 {
			c.note("It always types %.40q, since that is no parameter.", s.Text)
		} else if s.Command == flow.ClearState || s.Clear {
			c.note("It deletes the app's data each time, and asks for that apart. Remove clearState unless you mean it.")
		}
	}
}

func (c *conversion) note(format string, args ...any) {
	c.Notes = append(c.Notes, fmt.Sprintf(format, args...))
}

// chooseCommits returns the steps that the approval is for. Where the gate knew
// of none, it is the last that it did not recognise or, with no recording, the last tap.
func (c *conversion) chooseCommits() (chosen []*step) {
	var last *step
	for _, s := range c.steps {
		switch {
		case !s.Command.CanCommit():
		case s.Step.Commits, s.Recorded.Commits && !s.Unsure:
			chosen = append(chosen, s)
		case s.Recorded.Commits:
			last = s
		case len(c.Recorded) == 0 && s.Command != flow.Swipe && (s.Command != flow.PressKey || strings.HasSuffix(strings.ToLower(s.Text), "enter")):
			last = s
		}
	}
	guessed := len(chosen) == 0 && last != nil
	if guessed {
		chosen = []*step{last}
	}
	switch {
	case len(chosen) == 0 && c.asks():
		c.note("No tap commits, but another step may, so the action asks and that step asks again.")
	case len(chosen) == 0:
		c.note("No step commits, so agents may run the action without asking.")
	case guessed:
		c.note(`The committing step is taken to be: %s. If it is another, move "commits" to that one.`, last)
	default:
		c.note("The committing step is: %s.", chosen[0])
	}
	for _, s := range c.steps {
		if s.Unsure && s.Command.CanCommit() && !slices.Contains(chosen, s) {
			c.note(`%s is taken to only move about the app. If it does more, mark it with "commits".`, s)
		}
	}
	for _, s := range chosen[min(1, len(chosen)):] {
		c.note(`%s commits too, and will ask again. If the tap before it only opens a form, change that locator's "commits" to "opens".`, s)
	}
	return chosen
}

// asks reports whether the action needs approval. Only a recording can show that a tap is harmless.
func (c *conversion) asks() bool {
	return slices.ContainsFunc(c.steps, func(s *step) bool {
		return s.Step.Commits || s.Recorded.Commits || len(c.Recorded) == 0 && !slices.Contains(harmless, s.Command) || s.Clear
	})
}

var harmless = []flow.Command{
	flow.LaunchApp, flow.Back, flow.HideKeyboard, flow.Scroll, flow.ScrollUntilVisible, flow.AssertVisible, flow.AssertNotVisible,
	flow.ExtendedWaitUntil, flow.WaitForAnimationToEnd, flow.CopyTextFrom,
}

// summary is the author's, or else the action's name in words. The parameters that it leaves out are shown after it.
func (c *conversion) summary() string {
	words := strings.NewReplacer("_", " ", "-", " ").Replace(c.Action)
	return cmp.Or(strings.TrimSpace(c.Summary), strings.ToUpper(words[:1])+words[1:])
}

// flowPath is where one of the flow's files goes. Subflows keep their places beside the first.
func (c *conversion) flowPath(file string) string {
	if len(c.files) == 1 {
		return path.Join("flows", c.Action+".yaml")
	}
	return path.Join("flows", c.Action, file)
}
