package manifest

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
)

var locatorName = regexp.MustCompile(`^[\w-]{1,64}$`)

// Locator is a [core.Locator] as a manifest writes it.
type Locator struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Selectors   Words  `json:"selectors"`
	Commits     bool   `json:"commits"`
	Opens       bool   `json:"opens"`
}

func (l Locator) parse() (core.Locator, error) {
	parsed := core.Locator{Name: l.Name, Description: l.Description, Commits: l.Commits, Opens: l.Opens}
	switch {
	case !locatorName.MatchString(l.Name):
		return parsed, fmt.Errorf("the locator %q must be named in up to 64 letters, digits, - and _", l.Name)
	case strings.TrimSpace(l.Description) == "":
		return parsed, fmt.Errorf("the locator %s needs a description, which tells the person who calibrates what to look for", l.Name)
	case l.Commits && l.Opens:
		return parsed, fmt.Errorf("the locator %s both commits and only opens a form: keep one", l.Name)
	}
	for _, text := range l.Selectors {
		selector, err := screen.ParseSelector(text)
		if err != nil {
			return parsed, fmt.Errorf("the locator %s: %w", l.Name, err)
		}
		parsed.Selectors = append(parsed.Selectors, selector)
	}
	return parsed, nil
}

func (m *Manifest) checkLocators() (problems []error) {
	seen := map[string]bool{}
	for _, l := range m.Locators {
		name := fold(l.Name) // as calibrated points are named
		if _, err := l.parse(); err != nil {
			problems = append(problems, err)
		} else if seen[name] {
			problems = append(problems, fmt.Errorf("the locator %s is declared twice", l.Name))
		}
		seen[name] = true
	}
	for _, s := range m.Screens {
		names := slices.Clone(s.Shows)
		for _, move := range s.Via {
			names = append(names, move.Tap)
		}
		for _, name := range names {
			if name != "" && m.Locator(name) == nil {
				problems = append(problems, fmt.Errorf("the screen %q names %s, which is not among its locators", s.Name, name))
			}
		}
	}
	switch {
	case len(m.Locators) == 0:
	case m.CLI != nil:
		problems = append(problems, errors.New("a CLI plugin's program drives the phone itself, so it cannot use locators; remove them"))
	case len(m.TargetApps) == 0:
		problems = append(problems, errors.New("it has locators, so targetApps must name the app that they are in"))
	}
	return problems
}

// Locator returns the one of that name, or nil.
func (m *Manifest) Locator(name string) *Locator {
	if i := slices.IndexFunc(m.Locators, func(l Locator) bool { return l.Name == name }); i >= 0 {
		return &m.Locators[i]
	}
	return nil
}

// Controls returns the locators of a manifest that [Parse] has accepted.
func (m *Manifest) Controls() (locators []core.Locator) {
	for _, l := range m.Locators {
		parsed, _ := l.parse()
		locators = append(locators, parsed)
	}
	return locators
}
