package flowplugin

import (
	"cmp"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/internal/base/flow"
)

// locator is one of a manifest's.
type locator struct {
	Name        string   `json:"name"`
	Description string   `json:"description"`
	Selectors   []string `json:"selectors,omitempty"`
	Commits     bool     `json:"commits,omitempty"`
	// onlySought says that no step has tapped it yet, so it is open whether a tap commits.
	onlySought bool
}

var selectorKeys = strings.Fields("text id width height tolerance traits enabled checked focused selected index " +
	"above below leftOf rightOf childOf containsChild containsDescendants")

// element returns what a step aims at or checks, and where its YAML says so.
func (s *step) element() (*flow.Selector, *yaml.Node) {
	switch body := s.yaml.body(); {
	case body == nil:
	case s.Command == flow.ScrollUntilVisible:
		return s.Step.Target, valueOf(body, "element")
	case s.Command == flow.AssertVisible:
		return s.When.Visible, body
	case slices.Contains([]flow.Command{flow.TapOn, flow.LongPressOn, flow.DoubleTapOn, flow.CopyTextFrom}, s.Command):
		return s.Step.Target, body
	}
	return nil, nil
}

// aimByLocator moves a step's selector into the manifest, where Calibrate can mend it.
// Words that a step checks, or that come from a parameter, stay in the flow.
func (c *conversion) aimByLocator(s *step, commits bool) {
	target, written := s.element()
	l, replaced := locator{}, selectorKeys
	switch {
	case written == nil, target != nil && target.Locator != "":
	case target == nil && len(s.Uses) == 0:
		l.Name, l.Description = c.Action+"_place", fmt.Sprintf("the control at about %s of the screen, which has no label", s.Point)
		replaced = []string{"point"}
	case target == nil:
	case s.Command == flow.AssertVisible || len(s.Uses) > 0:
		if id, plain := literal(target.ID.Source); plain && target.Index == nil && onlyOne(s.On, id) {
			l, replaced = c.described(screen.Selector{ResourceID: id}, s), []string{"id"}
		}
	case !s.Recorded.Target.IsZero():
		l = c.described(s.Recorded.Target, s)
	default:
		if selector, ok := translate(target); ok {
			l = c.described(selector, s)
		} else {
			c.note("%s keeps its selector, which no locator can say, so Calibrate cannot mend it.", s)
		}
	}
	l.Commits, l.onlySought = commits, !s.Command.CanCommit()
	if l.Name != "" && inFull(written, "text") != nil {
		remove(written, replaced...)
		written.Content = slices.Insert(written.Content, 0, text("locator"), text(c.declare(l)))
		if len(l.Selectors) == 0 {
			c.note("%s has nothing to go by, so its locator needs calibration before the action can run.", s)
		}
	} else if commits && !s.Step.Commits {
		if body := inFull(s.yaml.body(), map[bool]string{true: "key", false: "text"}[s.Command == flow.PressKey]); body != nil {
			body.Content = append(body.Content, text("commits"), &yaml.Node{Kind: yaml.ScalarNode, Value: "true"})
		}
	}
}

func onlyOne(tree *screen.Tree, id string) bool {
	return id != "" && len(tree.FindAll(screen.Selector{ResourceID: id})) == 1
}

// described names a locator by its id or its words, and never by what a field holds or a check reads.
func (c *conversion) described(selector screen.Selector, s *step) locator {
	id := selector.ResourceID[strings.LastIndexByte(selector.ResourceID, '/')+1:]
	words, kind := cmp.Or(selector.TextExact, selector.Text, selector.Description, selector.Hint), "control"
	if s.Command == flow.CopyTextFrom || s.Command == flow.AssertVisible {
		kind = "text"
	} else if n, _ := s.On.Find(selector); n != nil && n.Editable() {
		words, kind = cmp.Or(words, n.Hint), "field"
	} else if n != nil && len(s.Uses) == 0 && n.Row() == nil {
		words = cmp.Or(words, n.Label())
	}
	l := locator{Name: cmp.Or(slug(id), slug(words), kind), Selectors: []string{selector.String()}}
	l.Description = fmt.Sprintf("the %s %.40q", kind, cmp.Or(words, strings.ReplaceAll(l.Name, "_", " ")))
	if title := s.On.Title(); title != nil && title.Text != words && !strings.Contains(c.patternFor(title), "${") {
		l.Description += fmt.Sprintf(", on the screen %.40q", title.Text)
	}
	return l
}

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

func slug(words string) string {
	return strings.Trim(fmt.Sprintf("%.30s", notInName.ReplaceAllString(strings.ToLower(words), "_")), "_")
}

// declare returns the name of the locator that finds the same, adding it if there is none.
func (c *conversion) declare(l locator) string {
	if i := slices.IndexFunc(c.locators, func(other locator) bool {
		return len(l.Selectors) > 0 && slices.Contains(other.Selectors, l.Selectors[0]) && (other.Commits == l.Commits || other.onlySought || l.onlySought)
	}); i >= 0 {
		if other := &c.locators[i]; other.onlySought {
			other.Commits, other.onlySought = l.Commits, l.onlySought
		}
		return c.locators[i].Name
	}
	for n, base := 2, l.Name; slices.ContainsFunc(c.locators, func(other locator) bool { return strings.EqualFold(other.Name, l.Name) }); n++ {
		l.Name = fmt.Sprintf("%s_%d", base, n)
	}
	c.locators = append(c.locators, l)
	return l.Name
}

// translate says a Maestro selector in tapgate's words, if it has only plain text, an id and what holds what.
func translate(s *flow.Selector) (t screen.Selector, ok bool) {
	rest := *s
	rest.Text, rest.ID, rest.ChildOf, rest.ContainsDescendants = flow.Pattern{}, flow.Pattern{}, nil, nil
	if !reflect.DeepEqual(rest, flow.Selector{}) || len(s.ContainsDescendants) > 1 {
		return t, false
	}
	if t.ResourceID, ok = literal(s.ID.Source); !ok {
		return t, false
	}
	if part, open := strings.CutPrefix(s.Text.Source, ".*"); open && strings.HasSuffix(part, ".*") {
		t.Text, ok = literal(strings.TrimSuffix(part, ".*"))
	} else {
		t.TextExact, ok = literal(s.Text.Source)
	}
	related := func(other *flow.Selector) *screen.Selector {
		inner, translated := translate(other)
		ok = ok && translated
		return &inner
	}
	if s.ChildOf != nil {
		t.Within = related(s.ChildOf)
	}
	if len(s.ContainsDescendants) == 1 {
		t.Has = related(s.ContainsDescendants[0])
	}
	return t, ok && !t.IsZero()
}

var fullID = regexp.MustCompile(`^[\w.]+:id/\w+$`)

// literal returns the one text that a pattern matches.
func literal(pattern string) (string, bool) {
	re, err := regexp.Compile(pattern)
	if err != nil || fullID.MatchString(pattern) { // nobody means its dots as a pattern
		return pattern, err == nil
	}
	return re.LiteralPrefix()
}
