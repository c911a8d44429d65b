package registry_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/internal/registry"
)

func sendEntry(t *testing.T) *registry.Entry {
	p := plugin("m")
	p.capabilities[0].Secret = []string{"pin"}
	check(t, json.Unmarshal([]byte(`{"type":"object","required":["text"],"properties":{
		"text":{"type":"string","minLength":1}, "count":{"type":"integer","minimum":1,"maximum":2000000,"default":1},
		"id":{"type":"integer"}, "way":{"enum":["up","down"]}, "pin":{"type":"string","pattern":"^[0-9]+$"},
		"steps":{"type":"array","items":{"type":"object","required":["name"],"properties":{"name":{"type":"string"}}}}}}`), &p.capabilities[0].Parameters))
	return must(start(t, "", p).Lookup("m.go"))(t)
}

func TestValidate(t *testing.T) {
	entry := sendEntry(t)
	for params, want := range map[string]string{
		` { "way":"up", "text":"<a&b>" } `:   `{"count":1,"text":"<a&b>","way":"up"}`,
		`{"text":"a","count":3.0,"id":null}`: `{"count":3,"text":"a"}`,
		`{"text":"a","id":9007199254740993}`: `{"count":1,"id":9007199254740993,"text":"a"}`,
	} {
		if got, err := entry.Validate(json.RawMessage(params)); err != nil || string(got) != want {
			t.Errorf("%s gave %s, %v; want %s", params, got, err, want)
		}
	}
	for params, want := range map[string]string{
		``:                             `m.go: parameter "text" is required: a string of 1 or more characters`,
		`{"text":null}`:                `"text" is required`,
		`{"txet":"a"}`:                 `there is no parameter "txet" (did you mean "text"?)`,
		`{"text":"a","TEXT":"b"}`:      `there is no parameter "TEXT"`,
		`{"text":"a","colour":1}`:      `(it takes count, id, pin, steps, text, way)`,
		`{"text":5}`:                   `"text" must be a string of 1 or more characters, not a number`,
		`{"text":"a","count":0}`:       `"count" must be an integer of 1 to 2000000`,
		`{"text":"a","id":1.5}`:        `"id" must be an integer, not a decimal number`,
		`{"text":"a","id":1e999}`:      `m.go: `,
		`{"text":"a","way":"left"}`:    `"way" must be one of "up", "down"`,
		`{"text":"a","pin":"hunter2"}`: `"pin" must be a string that matches ^[0-9]+$`,
		`{"text":"a","steps":[{}]}`:    `"steps[0].name" is required`,
		`["a"]`:                        `expected a JSON object, not an array`,
		`{"text":"a"}}`:                `more follows`,
		`{"text":`:                     `expected a JSON object`,
		strings.Repeat(" ", 1<<20+1):   `the limit is 1048576`,
	} {
		_, err := entry.Validate(json.RawMessage(params))
		if !errors.Is(err, core.Invalid) || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%.40s gave %v, want %s", params, err, want)
		}
	}
}

func TestValidParametersSurviveUnchanged(t *testing.T) {
	entry := sendEntry(t)
	type params struct {
		Text string `json:"text"`
		ID   int64  `json:"id"`
	}
	rapid.Check(t, func(t *rapid.T) {
		sent, got := params{rapid.StringN(1, 40, -1).Draw(t, "text"), rapid.Int64().Draw(t, "id")}, params{}
		data, _ := json.Marshal(sent)
		once, err := entry.Validate(data)
		twice, again := entry.Validate(once)
		if err := errors.Join(err, again, json.Unmarshal(once, &got)); err != nil || got != sent || string(once) != string(twice) {
			t.Fatalf("%s became %s and then %s: %v", data, once, twice, err)
		}
	})
}

func catalogue(t *testing.T) *bench {
	messages, music := plugin("messages"), plugin("music")
	send, play := capability("send"), capability("play")
	send.Similes, send.Keywords, send.RequiresApproval = []string{"text someone"}, []string{"sms"}, true
	play.Description, play.Examples = "Send sound to the speaker", []core.Example{{Goal: "put on some jazz"}}
	messages.capabilities, music.capabilities = []core.Capability{capability("read"), send}, []core.Capability{play}
	return start(t, "", music, messages)
}

func TestLookupSuggests(t *testing.T) {
	b := catalogue(t)
	for name, want := range map[string]string{
		"messages.sned": "did you mean messages.send", "Messages_send": "did you mean messages.send", "play": "did you mean music.play?",
		"messages.archive": "messages has messages.read, messages.send", "": `there is no capability ""`,
	} {
		if _, err := b.Lookup(name); !errors.Is(err, core.NotFound) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %s", name, err, want)
		}
	}
	if e := must(b.Lookup("messages.send"))(t); e.Risk != core.Commit {
		t.Errorf("a capability that requires approval is a %s", e.Risk)
	}
}

func TestSkills(t *testing.T) {
	b := catalogue(t)
	found := func(toolbox door.Toolbox, query string) string {
		var names []string
		for _, p := range must(toolbox.Skills(t.Context(), query))(t) {
			for _, c := range p.Capabilities {
				names = append(names, c.Name)
			}
		}
		return fmt.Sprint(names)
	}
	for query, want := range map[string]string{
		"":                "[music.play messages.read messages.send]",
		"send a message":  "[messages.send messages.read music.play]",
		"SMS":             "[messages.send]",
		"texting":         "[messages.send]",
		"jazz":            "[music.play]",
		"mesages":         "[messages.read messages.send]",
		"order the pizza": "[]",
	} {
		if got := found(b.toolbox("a"), query); got != want {
			t.Errorf("%q found %s, want %s", query, got, want)
		}
	}
	wantText(t, found(b.Toolbox(door.Peer{}, func(e *registry.Entry) bool { return e.Name != "messages.read" }), ""), "[messages.read]")
}
