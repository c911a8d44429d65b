package appkit

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/plugins/internal/kit"
)

// Catalog is all that a plugin takes for granted about its app. Declare one as
// a package variable and fill it from the initializers of the others. An entry
// that lacks evidence panics at once, and a malformed one when the plugin is registered.
type Catalog struct {
	facts    []Fact
	locators []Locator
}

// Fact is one entry of a [Catalog], for the docs.
type Fact struct {
	Purpose string
	// Forms are its selectors, link or command. A control with none needs calibration.
	Forms    []string
	Evidence string
}

func (c *Catalog) note(purpose, evidence string, forms ...string) {
	if len(forms) > 0 && evidence == "" {
		panic(fmt.Sprintf("appkit: %q has no evidence", forms))
	}
	c.facts = append(c.facts, Fact{purpose, forms, evidence})
}

// Locator names a part of a screen, by selectors that are tried in order. They
// are written as [screen.ParseSelector] reads them: "id=send", "desc=Send".
type Locator struct {
	name              string // empty unless it is a control
	purpose, evidence string
	commits, opens    bool
	selectors         func() []screen.Selector // parsed on first use, not as the program starts
	across            float64
}

func (c *Catalog) add(l Locator, purpose, evidence string, forms []string) Locator {
	c.note(purpose, evidence, forms...)
	l.purpose, l.evidence = purpose, evidence
	l.selectors = sync.OnceValue(func() []screen.Selector {
		return kit.Map(forms, func(form string) screen.Selector {
			selector, err := screen.ParseSelector(form)
			if err != nil {
				panic(fmt.Sprintf("appkit: %s: %v", purpose, err))
			}
			return selector
		})
	})
	c.locators = append(c.locators, l)
	return l
}

func (c *Catalog) controls() (all []core.Locator) {
	for _, l := range c.locators {
		if selectors := l.selectors(); l.name != "" {
			all = append(all, core.Locator{Name: l.name, Description: l.purpose, Selectors: selectors, Evidence: l.evidence, Commits: l.commits, Opens: l.opens})
		}
	}
	return all
}

// Text declares something that is only read, and may be on the screen many times.
func (c *Catalog) Text(purpose, evidence string, selectors ...string) Locator {
	return c.add(Locator{}, purpose, evidence, selectors)
}

// Control declares one control, which a person can calibrate. With no
// selectors and no evidence, they must.
func (c *Catalog) Control(name, purpose, evidence string, selectors ...string) Locator {
	return c.add(Locator{name: name}, purpose, evidence, selectors)
}

// Committing declares a control whose tap is a commit, whichever tool makes it.
func (c *Catalog) Committing(name, purpose, evidence string, selectors ...string) Locator {
	return c.add(Locator{name: name, commits: true}, purpose, evidence, selectors)
}

// Opening declares a control that only opens a form, though its label is a committing word.
func (c *Catalog) Opening(name, purpose, evidence string, selectors ...string) Locator {
	return c.add(Locator{name: name, opens: true}, purpose, evidence, selectors)
}

// Across moves the committing tap to that share of the control's width, for
// one whose bounds are wider than what takes the touch.
func (l Locator) Across(share float64) Locator { l.across = share; return l }

// All returns the matches of the first selector that has any.
func (l Locator) All(tree *screen.Tree) []*screen.Node {
	if l.selectors == nil {
		return nil
	}
	for _, selector := range l.selectors() {
		if found := tree.FindAll(selector); len(found) > 0 {
			return found
		}
	}
	return nil
}

// Command records a shell command or a provider's URI, with any that go with it, and returns the first.
func (c *Catalog) Command(purpose, evidence, command string, others ...string) string {
	c.note(purpose, evidence, append([]string{command}, others...)...)
	return command
}

// Link is an intent whose data has places for values, written in capitals
// between braces: "https://wa.me/{DIGITS}?text={TEXT}".
type Link struct{ action, template string }

// Link declares a link to view.
func (c *Catalog) Link(purpose, evidence, template string) Link {
	c.note(purpose, evidence, template)
	return Link{"android.intent.action.VIEW", template}
}

// Intent declares a link with another action. "SENDTO" stands for android.intent.action.SENDTO.
func (c *Catalog) Intent(purpose, evidence, action, template string) Link {
	c.note(purpose, evidence, strings.TrimSpace(action+" "+template))
	if !strings.Contains(action, ".") {
		action = "android.intent.action." + action
	}
	return Link{action, template}
}

var place = kit.Pattern(`\{[A-Z]+\}`)

// With fills the places in order. Each value is percent-encoded, so none can
// add to the link's structure. A query parameter with no value is left out.
func (l Link) With(values ...string) adb.Intent {
	data := place().ReplaceAllStringFunc(l.template, func(string) string {
		value := values[0]
		values = values[1:]
		return strings.ReplaceAll(url.QueryEscape(value), "+", "%20")
	})
	if address, query, ok := strings.Cut(data, "?"); ok {
		given := slices.DeleteFunc(strings.Split(query, "&"), func(pair string) bool { return strings.HasSuffix(pair, "=") })
		data = strings.TrimSuffix(address+"?"+strings.Join(given, "&"), "?")
	}
	return adb.Intent{Action: l.action, Data: data}
}
