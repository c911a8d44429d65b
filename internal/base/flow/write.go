package flow

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Marshal writes a flow that has no groups, and no more options than a recording gives.
func (f *Flow) Marshal() ([]byte, error) {
	header := struct {
		App  string            `yaml:"appId"`
		Name string            `yaml:"name,omitempty"`
		Tags []string          `yaml:"tags,omitempty"`
		Env  map[string]string `yaml:"env,omitempty"`
	}{f.App, escape(f.Name), f.Tags, map[string]string{}}
	for name, text := range f.Defaults {
		header.Env[name] = fmt.Sprintf(`${%s || "%s"}`, name, strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(text))
	}
	commands := make([]any, len(f.Steps))
	for i, s := range f.Steps {
		body, err := s.written(f.App)
		if err != nil {
			return nil, err
		}
		commands[i] = s.Command
		if body != nil {
			commands[i] = map[Command]any{s.Command: body}
		}
	}
	var b bytes.Buffer
	encoder := yaml.NewEncoder(&b)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(header), encoder.Encode(commands), encoder.Close())
	return b.Bytes(), err
}

func escape(text string) string { return strings.ReplaceAll(text, "${", `\${`) }

// selectorKeys is a [Selector] that is written in full.
type selectorKeys Selector

// MarshalYAML writes a selector that has only a text as that text.
func (s *Selector) MarshalYAML() (any, error) {
	if reflect.DeepEqual(s, &Selector{Text: s.Text, Seen: s.Seen}) {
		return s.Text.Source, nil
	}
	return (*selectorKeys)(s), nil
}

// written is what follows a command's name, or nil.
func (s Step) written(app string) (any, error) {
	var body struct {
		Element selectorKeys   `yaml:",inline"`
		Rest    map[string]any `yaml:",inline"`
	}
	body.Rest = map[string]any{}
	set := func(key string, value any) {
		if v := reflect.ValueOf(value); v.IsValid() && !v.IsZero() {
			body.Rest[key] = value
		}
	}
	switch s.Command {
	case LaunchApp, StopApp, KillApp, ClearState:
		if s.App != app {
			set("appId", s.App)
		}
		set("clearState", s.Clear)
		if s.Resume {
			body.Rest["stopApp"] = false
		}
	case TapOn, LongPressOn, DoubleTapOn, CopyTextFrom:
		body.Element = selectorKeys(*cmp.Or(s.Target, &Selector{}))
		set("as", s.Variable)
		if s.Point != nil {
			set("point", s.Point.String())
		}
	case AssertVisible, AssertNotVisible:
		body.Element = selectorKeys(*cmp.Or(s.When.Visible, s.When.NotVisible))
	case InputText:
		body.Element.Text.Source = escape(s.Text)
		if s.Variable != "" {
			body.Element.Text.Source = "${" + s.Variable + "}"
		}
	case OpenLink:
		set("link", escape(s.Text))
	case PressKey:
		set("key", keyName(s.Text))
	case EraseText:
		if s.Count != ErasedByDefault {
			body.Rest["charactersToErase"] = s.Count
		}
	case Swipe:
		set("direction", strings.ToUpper(string(s.Direction)))
		set("from", s.Target)
		if s.To != nil {
			set("start", s.Point.String())
			set("end", s.To.String())
		}
		set("duration", s.Duration.Milliseconds())
	case ScrollUntilVisible:
		set("element", s.Target)
		set("direction", strings.ToUpper(string(s.Direction)))
	case ExtendedWaitUntil:
		set("visible", s.When.Visible)
		set("notVisible", s.When.NotVisible)
	case TakeScreenshot:
		set("path", escape(s.Text))
	case RunCapability:
		var params map[string]any // read as YAML, which keeps whole numbers whole
		if err := yaml.Unmarshal(bytes.ReplaceAll(s.Params, []byte("${"), []byte(`\\${`)), &params); err != nil {
			return nil, fmt.Errorf("the parameters of %s: %w", s.Text, err)
		}
		set("name", s.Text)
		set("params", params)
	case RunFlow, Repeat, Retry:
		return nil, fmt.Errorf("%s cannot be written", s.Command)
	}
	set("timeout", s.Timeout.Milliseconds())
	set("label", escape(s.Label))
	set("optional", s.Optional)
	set("commits", s.Commits)

	body.Element.Seen = Selector{}.Seen
	short, hasElement := body.Rest[syntaxes[s.Command].short], !reflect.ValueOf(body.Element).IsZero()
	switch {
	case len(body.Rest) == 0 && hasElement:
		return (*Selector)(&body.Element), nil
	case len(body.Rest) == 0:
		return nil, nil
	case len(body.Rest) == 1 && !hasElement && short != nil:
		return short, nil
	}
	return body, nil
}
