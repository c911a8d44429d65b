package flow

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"maps"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

// syntax is how a command is written. short is the key that a bare value stands for.
type syntax struct {
	short string
	read  func(*fields, *Step)
}

var syntaxes map[Command]syntax

func init() { // the groups among them read commands
	syntaxes = map[Command]syntax{
		LaunchApp: {"appId", (*fields).launch}, StopApp: {"appId", (*fields).appID},
		KillApp: {"appId", (*fields).appID}, ClearState: {"appId", (*fields).appID},
		OpenLink: {"link", (*fields).link},
		TapOn:    {"text", (*fields).tap}, LongPressOn: {"text", (*fields).tap}, DoubleTapOn: {"text", (*fields).tap},
		InputText: {"text", func(f *fields, s *Step) { s.Text = f.typed(f.need("text")) }},
		EraseText: {"charactersToErase", func(f *fields, s *Step) {
			s.Count = f.number(f.take("charactersToErase"), ErasedByDefault, 0, maxValue)
		}},
		PressKey: {"key", (*fields).key},
		Back:     {}, HideKeyboard: {}, Scroll: {}, PasteText: {},
		ScrollUntilVisible:    {"", (*fields).scrollUntil},
		Swipe:                 {"", (*fields).swipe},
		AssertVisible:         {"text", func(f *fields, s *Step) { s.When = &Condition{Visible: f.element()} }},
		AssertNotVisible:      {"text", func(f *fields, s *Step) { s.When = &Condition{NotVisible: f.element()} }},
		ExtendedWaitUntil:     {"", (*fields).wait},
		WaitForAnimationToEnd: {"", func(f *fields, s *Step) { s.Timeout = f.timeout(f.take("timeout")) }},
		TakeScreenshot:        {"path", (*fields).screenshot},
		CopyTextFrom:          {"text", func(f *fields, s *Step) { s.Target, s.Variable = f.element(), f.value(f.take("as")).text }},
		RunFlow:               {"file", (*fields).runFlow}, Repeat: {"", (*fields).repeat}, Retry: {"", (*fields).retry},
		RunCapability: {"name", (*fields).capability},
	}
}

// ErasedByDefault is how many characters a bare eraseText erases.
const ErasedByDefault = 50

const (
	swipeDuration  = 400 * time.Millisecond
	longestGesture = time.Minute
)

func (s scope) commands(n *yaml.Node) (steps []Step) {
	for _, item := range s.list(n, "commands") {
		steps = append(steps, s.deeper(item).command(item))
	}
	return steps
}

func (s scope) command(n *yaml.Node) Step {
	s.steps++
	if s.steps > MaxSteps {
		s.exhaust(n, "a flow and its subflows may have %d steps; split it", MaxSteps)
	}
	name, body := n, &yaml.Node{Kind: yaml.MappingNode, Line: n.Line}
	if n.Kind == yaml.MappingNode && len(n.Content) >= 2 {
		name = n.Content[0]
		if !isNull(n.Content[1]) {
			body = cmp.Or(s.follow(n.Content[1]), body)
		}
	}
	step := Step{Command: Command(name.Value), At: Position{s.file, name.Line}}
	syntax, known := syntaxes[step.Command]
	switch {
	case !known:
		s.refuseCommand(name)
		return step
	case len(n.Content) > 2:
		s.fail(n.Content[2], "%s stands beside %s; indent it under the command, or start a new one with a dash", n.Content[2].Value, name.Value)
		return step
	}
	f, usedBefore := s.fields(shorthand(body, syntax.short), name.Value), len(s.used)
	f.node = name
	if syntax.read != nil {
		syntax.read(f, &step)
	}
	step.Uses = distinct(s.used[usedBefore:])
	step.Label, step.Optional = f.value(f.take("label")).text, f.flag(f.take("optional")) || step.Optional
	if step.Command.CanCommit() {
		step.Commits = f.flag(f.take("commits"))
	}
	f.refuseRest()
	return step
}

// CanCommit reports whether a step can be marked with [Step.Commits].
func (c Command) CanCommit() bool {
	return slices.Contains([]Command{TapOn, LongPressOn, DoubleTapOn, PressKey, Swipe}, c)
}

// shorthand turns a bare value into the key that it stands for.
func shorthand(n *yaml.Node, key string) *yaml.Node {
	if n.Kind != yaml.ScalarNode || key == "" {
		return n
	}
	return &yaml.Node{Kind: yaml.MappingNode, Line: n.Line, Content: []*yaml.Node{{Value: key, Line: n.Line}, n}}
}

func (s scope) refuseCommand(name *yaml.Node) {
	var known []string
	for _, command := range slices.Sorted(maps.Keys(syntaxes)) {
		known = append(known, string(command))
	}
	first, _, _ := strings.Cut(strings.ReplaceAll(name.Value, ":", " "), " ")
	switch {
	case name.Value == "":
		s.fail(name, "a command belongs here, such as tapOn: Save")
	case slices.Contains([]string{"runScript", "evalScript", "assertTrue"}, first):
		s.fail(name, "%s needs JavaScript, and tapgate runs no scripts; work the value out beforehand, and pass it as a variable", first)
	case slices.Contains(known, first):
		s.fail(name, "%s needs a colon and a space before its value", first)
	case meant(first, known) != "":
		s.fail(name, "%s is not a command%s", first, hint(first, known))
	default:
		s.fail(name, "%.60s is not a command that tapgate runs; remove it, or look for a capability to use with runCapability", name.Value)
	}
}

func (f *fields) link(s *Step) {
	n := f.need("link")
	link := join(f.pieces(n), inLink)
	s.Text = link.text
	if n != nil && !link.unknown && !strings.Contains(link.text, ":") {
		f.fail(n, "%q is not a link; it starts with a scheme, such as https://", link.text)
	}
	if f.flag(f.take("browser")) {
		s.App = "com.android.chrome"
	}
	if n := f.take("autoVerify"); f.flag(n) {
		s.App = cmp.Or(s.App, f.app.text) // Maestro picks the app in the chooser
	}
}

func (f *fields) tap(s *Step) {
	s.Target, s.Point, s.Count = f.selector(), f.point(f.take("point")), 1
	if s.Target == nil && s.Point == nil {
		f.fail(f.node, "%s needs a text, a selector or a point", f.what)
	}
	if s.Command == TapOn {
		s.Count = f.number(f.take("repeat"), 1, 1, MaxRepeats)
	}
	s.Duration = f.millis(f.take("delay"), 0, longestGesture)
	// No input is ever sent twice, and each look waits for the screen to rest.
	f.flag(f.take("retryTapIfNoChange"))
	f.flag(f.take("waitUntilVisible"))
	f.timeout(f.take("waitToSettleTimeoutMs"))
}

func (f *fields) scrollUntil(s *Step) {
	s.Target, s.Direction = f.selectorAt(f.need("element")), cmp.Or(f.direction(f.take("direction")), Down)
	// Maestro takes a negative timeout for its default.
	timeout := f.number(f.take("timeout"), -1, math.MinInt32, int(MaxWait.Milliseconds()))
	if timeout >= 0 {
		s.Timeout = time.Duration(max(timeout, 1)) * time.Millisecond
	}
	f.number(f.take("speed"), 0, 0, math.MaxInt32) // a scroll never flings the list past what it hides
	s.Visibility, s.Center = f.number(f.take("visibilityPercentage"), 100, 0, 100), f.flag(f.take("centerElement"))
	f.timeout(f.take("waitToSettleTimeoutMs"))
}

func (f *fields) swipe(s *Step) {
	direction, from := f.take("direction"), f.take("from")
	s.Direction, s.Point, s.To = f.direction(direction), f.point(f.take("start")), f.point(f.take("end"))
	byPoints := s.Point != nil && s.To != nil && direction == nil && from == nil
	if byDirection := direction != nil && s.Point == nil && s.To == nil; !byPoints && !byDirection {
		f.fail(f.node, "swipe takes a start and an end, or else a direction")
	}
	if from != nil {
		element := f.fields(shorthand(from, "text"), "from")
		s.Target, s.Point, s.Optional = element.element(), f.point(element.take("point")), f.flag(element.take("optional"))
		element.refuseRest()
	}
	s.Duration = max(f.millis(f.take("duration"), swipeDuration, longestGesture), time.Millisecond)
	f.timeout(f.take("waitToSettleTimeoutMs"))
}

func (f *fields) wait(s *Step) {
	s.When = &Condition{Visible: f.selectorAt(f.take("visible")), NotVisible: f.selectorAt(f.take("notVisible"))}
	s.Timeout = f.timeout(f.take("timeout"))
	if f.values["visible"] == nil && f.values["notVisible"] == nil {
		f.fail(f.node, "%s needs visible or notVisible", f.what)
	}
}

func (f *fields) screenshot(s *Step) {
	n := f.need("path")
	name := f.value(n)
	s.Text, s.Target = path.Clean(strings.TrimSuffix(name.text, ".png"))+".png", f.selectorAt(f.take("cropOn"))
	if n != nil && !name.unknown && (name.text == "" || !fs.ValidPath(s.Text)) {
		f.fail(n, "%q is not a path inside the output folder; give one such as shots/login", name.text)
	}
}

func (s scope) condition(n *yaml.Node, what string) *Condition {
	if n == nil {
		return nil
	}
	f := s.fields(n, what)
	c := &Condition{Visible: s.selectorAt(f.take("visible")), NotVisible: s.selectorAt(f.take("notVisible"))}
	platform := s.choice(f.take("platform"), "android", "ios", "web")
	text, given := s.settled(f.take("true"))
	number, err := strconv.ParseFloat(text, 64)
	untrue := slices.Contains([]string{"", "false", "undefined", "null"}, strings.ToLower(text)) || err == nil && number == 0
	c.Never = platform != "" && platform != "android" || given && untrue
	f.take("label") // allowed, and not used
	if len(f.keys) == 0 {
		s.fail(n, "%s needs visible, notVisible, platform or true", what)
	}
	f.refuseRest()
	return c
}

// body reads the steps of a runFlow or a retry, from a file or in place.
func (f *fields) body(s *Step) {
	inner, file, commands := f.with(f.take("env")), f.take("file"), f.take("commands")
	switch {
	case isNull(file) == isNull(commands):
		f.fail(f.node, "%s takes either a file or commands", f.what)
	case !isNull(commands):
		s.Steps = inner.commands(commands)
	case file.Value == "" || strings.Contains(file.Value, "${") || path.IsAbs(file.Value):
		f.fail(file, "name a subflow by its path from this file, without variables")
	default:
		s.Text = path.Join(path.Dir(f.file), strings.ReplaceAll(file.Value, `\`, "/"))
		sub := inner.flow(s.Text, file)
		s.Steps, s.Finally = sub.Steps, sub.Finally
	}
}

func (f *fields) runFlow(s *Step) {
	s.When = f.condition(f.take("when"), "when")
	f.body(s)
}

func (f *fields) retry(s *Step) {
	s.Count = min(f.number(f.take("maxRetries"), 1, 0, math.MaxInt32), maxRetries)
	f.body(s)
}

func (f *fields) repeat(s *Step) {
	times := f.take("times")
	s.Count, s.When = f.number(times, 1, 0, MaxRepeats), f.condition(f.take("while"), "while")
	if times == nil {
		s.Count = Unbounded
		if s.When == nil || *s.When == (Condition{}) {
			f.fail(f.node, "repeat would never end; give it times, or while with visible or notVisible")
		}
	}
	s.Steps = f.commands(f.need("commands"))
}

func (f *fields) capability(s *Step) {
	s.Text, s.Params = f.value(f.need("name")).text, json.RawMessage("{}")
	if params := f.take("params"); !isNull(params) {
		var err error
		if s.Params, err = json.Marshal(f.data(params)); err != nil {
			f.fail(params, "params cannot be sent as JSON: %v", err)
		}
	}
}

// data reads any value. What a variable fills is a string.
func (s scope) data(n *yaml.Node) any {
	s = s.deeper(n)
	switch {
	case n.Kind == yaml.MappingNode:
		f, object := s.fields(n, "params"), map[string]any{}
		for _, key := range f.keys {
			object[key.Value] = s.data(f.take(key.Value))
		}
		return object
	case n.Kind == yaml.SequenceNode:
		items := []any{}
		for _, item := range s.list(n, "params") {
			items = append(items, s.data(item))
		}
		return items
	case n.Tag != "!!str" && json.Valid([]byte(n.Value)):
		return json.RawMessage(n.Value)
	}
	return s.value(n).text
}
