package flow_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/tapgate/tapgate/internal/base/flow"
)

const header = "appId: com.example.app\n---\n"

func source(text string, env ...string) flow.Source {
	s := flow.Source{File: "main.yaml", Env: map[string]string{}, Files: map[string]string{
		"main.yaml":      text,
		"parts/sub.yaml": "appId: com.example.other\nenv:\n  B: ${B || 'sub'}\n---\n- launchApp\n- inputText: ${A} ${B}\n- runFlow: ../leaf.yaml",
		"leaf.yaml":      header + "- back",
		"loop.yaml":      header + "- runFlow: main.yaml",
	}}
	for pair := range slices.Chunk(env, 2) {
		s.Env[pair[0]] = pair[1]
	}
	return s
}

func load(t testing.TB, text string, env ...string) *flow.Flow {
	t.Helper()
	f, err := source(text, env...).Load("A1")
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func words(f *flow.Flow) string {
	var all []string
	for _, s := range f.All() {
		all = append(all, s.String())
	}
	return strings.Join(all, "; ")
}

func TestWhatCommandsMean(t *testing.T) {
	for commands, want := range map[string]string{
		"- launchApp": "Restart com.example.app",
		"- launchApp: {appId: a.b, stopApp: false, clearState: true, permissions: {camera: allow, all: deny}}": "Open a.b, deleting its data first, revoking all, granting CAMERA",
		"- tapOn: 007": `Tap "007"`,
		"- tapOn: {id: ok, below: Name, index: -1, optional: true, label: Harmless}": `Tap id=ok below ("Name") index=-1, if it can (labelled "Harmless")`,
		"- longPressOn: {point: '50%, 9%'}":                                          "Long-press whatever is at 50%,9%",
		"- pressKey: volume UP\n- pressKey: tab\n- pressKey: app_switch":             "Press Volume Up; Press Tab; Press APP_SWITCH",
		"- eraseText\n- eraseText: 3":                                                "Erase up to 50 characters; Erase up to 3 characters",
		"- retry: {maxRetries: 9, commands: [back]}":                                 "Try these steps up to 4 times; Press Back",
		"- runFlow: {when: {platform: iOS}, commands: [back]}":                       "Run these steps if its condition holds, which it does not; Press Back",
		"- runFlow: {when: {true: '${NO || 0}'}, commands: [back]}":                  "Run these steps if its condition holds, which it does not; Press Back",
		"- runFlow: {file: parts/sub.yaml, env: {A: inner}}\n- inputText: ${A}":      `Run parts/sub.yaml; Restart com.example.other; Type "inner sub"; Run leaf.yaml; Press Back; Type "a&b ${B}.*"`,
		`- inputText: \${A} costs $5 ${`:                                             `Type "${A} costs $5 ${"`,
		"- takeScreenshot: ${MAESTRO_FILENAME}/${MAESTRO_DEVICE_UDID}":               "Save a picture as main/A1.png",
		"- openLink: https://${HOST}/s?q=${A}":                                       `Open "https://x.test:80/s?q=a%26b%20%24%7BB%7D.%2A"`,
		"- runCapability: {name: a.b, params: {n: 2, pin: 007, to: ['${HOST}']}}":    `Run a.b with {"n":2,"pin":"007","to":["x.test:80"]}`,
	} {
		if got := words(load(t, header+commands, "A", "a&b ${B}.*", "HOST", "x.test:80")); got != want {
			t.Errorf("%s\n got %s\nwant %s", commands, got, want)
		}
	}
}

func TestRefusalsNameTheCauseAndTheLine(t *testing.T) {
	bomb := "appId: a.b\nx0: &x0 {text: a}\n"
	for i := range 15 {
		bomb += fmt.Sprintf("x%d: &x%[1]d {containsDescendants: [%s]}\n", i+1, strings.Repeat(fmt.Sprintf("*x%d,", i), 9))
	}
	for text, want := range map[string]string{
		header + "- back\n- evalScript: ${1}\n- travel":                                      "main.yaml:4: evalScript needs JavaScript, and tapgate runs no scripts; work the value out beforehand, and pass it as a variable\nmain.yaml:5: travel is not a command",
		header + "- inputText: ${A + 1}":                                                     ":3: ${A + 1} is a script",
		header + "- tapon: OK":                                                               "did you mean tapOn?",
		header + "- tapOn OK":                                                                "needs a colon",
		header + "- tapOn: OK\n  optional: true":                                             ":4: optional stands beside tapOn",
		header + "- tapOn: {text: OK, indx: 1}":                                              "did you mean index?",
		header + "- tapOn: {text: A, text: B}":                                               "has text twice",
		header + "- tapOn: #1":                                                               "needs a text",
		header + "- assertNotVisible: (?!Error).*":                                           "no look-around",
		header + "- tapOn: a{900}b{900}c{900}":                                               "counts in braces",
		header + "- assertVisible: {optional: true}":                                         "needs a text",
		header + "- tapOn: {point: '50%,200'}":                                               "not a point",
		header + "- swipe: {start: '1,1'}":                                                   "a start and an end",
		header + "- inputText: ${LINES}":                                                     "would press a key",
		header + "- takeScreenshot: ../../x":                                                 "inside the output folder",
		header + "- runFlow: absent.yaml":                                                    ":3: absent.yaml cannot be read",
		header + "- runFlow: loop.yaml":                                                      "loop.yaml:3: main.yaml runs itself",
		header + "- repeat: {commands: [back]}":                                              "never end",
		header + "- repeat: {times: 1.000, commands: [back]}":                                "not a whole number",
		header + "- repeat: {times: 999, commands: [repeat: {times: 99, commands: [back]}]}": "more than 10000 steps",
		header + "- &self {runFlow: {commands: [*self]}}":                                    "nested more than",
		header + strings.Repeat("- back\n", 1001):                                            "may have 1000 steps",
		header + "- back\n---\n- back":                                                       "holds one flow",
		header + strings.Repeat("#\n", 300_000):                                              "512 KiB",
		header + "- tapOn: caf\xe9":                                                          "not UTF-8",
		header + "- tapOn:\n\ttext: a":                                                       ":4: this is not YAML",
		bomb + "---\n- tapOn: *x15":                                                          "more than 200000 values",
		"appid: a.b\n---\n- back":                                                            "did you mean appId?",
		"url: https://example.com\n---\n- back":                                              "web flows",
		"- back":                                                                             "a flow is a header",
		"":                                                                                   "a flow is a header",
	} {
		if _, err := source(text, "LINES", "a\nb").Load(""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.200q gives %v, want %q", text, err, want)
		}
	}
}

func TestTheHashCoversWhatRunsAndNothingElse(t *testing.T) {
	const text = header + "- runFlow: parts/sub.yaml\n"
	f := load(t, text, "A", "1", "UNUSED", "x")
	if files := slices.Sorted(maps.Keys(f.Source.Files)); !slices.Equal(files, []string{"leaf.yaml", "main.yaml", "parts/sub.yaml"}) {
		t.Errorf("the source has %q", files)
	}
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	for _, saved := range []string{"\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"), utf16} {
		if load(t, saved, "A", "1").Source.Hash() != f.Source.Hash() {
			t.Errorf("%q has another hash", saved)
		}
	}
	edited := source(text, "A", "1")
	edited.Files["leaf.yaml"] += "\n- back"
	for _, other := range []flow.Source{source(text, "A", "2"), source(text, "A", "1", "B", "2"), edited} {
		if g, err := other.Load(""); err != nil || g.Source.Hash() == f.Source.Hash() {
			t.Errorf("%v has the same hash, or fails: %v", other.Env, err)
		}
	}
	if missing := load(t, text).Missing; !slices.Equal(missing, []string{"A"}) {
		t.Errorf("%q are missing, want A", missing)
	}
}

func TestWhatIsWrittenReadsBack(t *testing.T) {
	bits := rapid.SampledFrom([]string{"${", "}", "A", `\`, `"`, "'", ": ", " #", "null", "007", ".*", "(", "é", "|", "$", " ", "- "})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(bits, 1, 6).Draw(t, "text"), "")
		target := &flow.Selector{Text: flow.Exactly(text)}
		written := &flow.Flow{App: "a.b", Defaults: map[string]string{"V": text}, Steps: []flow.Step{
			{Command: flow.LaunchApp, App: "c.d", Resume: true}, {Command: flow.Back}, {Command: flow.PressKey, Text: "ENTER"},
			{Command: flow.InputText, Text: text}, {Command: flow.TapOn, Target: target},
			{Command: flow.LongPressOn, Target: &flow.Selector{ID: flow.Exactly("x"), ChildOf: target, Index: new(0)}, Optional: true},
			{Command: flow.AssertVisible, When: &flow.Condition{Visible: target}},
			{Command: flow.Swipe, Point: &flow.Point{X: 1, Y: 2, Percent: true}, To: &flow.Point{X: 3, Y: 4, Percent: true}},
			{Command: flow.RunCapability, Text: "a.b", Params: fmt.Appendf(nil, `{"n":12000000,"text":%q}`, text)},
			{Command: flow.InputText, Variable: "V"},
		}}
		file, err := written.Marshal()
		if err != nil {
			t.Fatal(err)
		}
		read, err := source(string(file)).Load("")
		written.Steps[9] = flow.Step{Command: flow.InputText, Text: text}
		if err != nil || words(read) != words(written) {
			t.Fatalf("%s\nreads as %s (%v)\nnot      %s", file, words(read), err, words(written))
		}
	})
}

func FuzzLoad(f *testing.F) {
	f.Add(header + "- tapOn: {text: '${A}', below: {id: b}, containsDescendants: [c]}\n- repeat: {times: 2, commands: [runFlow: leaf.yaml]}\n- swipe: {from: a, direction: UP}")
	f.Fuzz(func(t *testing.T, text string) {
		if loaded, err := source(text, "A", "(").Load(""); err == nil && words(loaded) == "" {
			t.Errorf("%q has no steps, and is accepted", text)
		}
	})
}
