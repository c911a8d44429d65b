package android_test

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/gate/gatetest"
)

// offered and exercised hold the names of the tools that were listed, and of
// those that some test called with success.
var offered, exercised sync.Map

// TestMain fails a whole run that leaves a tool untested.
func TestMain(m *testing.M) {
	code := m.Run()
	if flag.Lookup("test.run").Value.String()+flag.Lookup("test.skip").Value.String() == "" {
		for name := range offered.Range {
			if _, ok := exercised.Load(name); !ok {
				fmt.Println("FAIL: no test calls", name, "through MCP with success")
				code = 1
			}
		}
	}
	os.Exit(code)
}

func (d *desk) tools() []*mcp.Tool {
	d.t.Helper()
	list, err := d.session.ListTools(d.t.Context(), nil)
	must(d.t, err)
	for _, tool := range list.Tools {
		offered.Store(tool.Name, true)
	}
	return list.Tools
}

func schemaOf(t *testing.T, tool *mcp.Tool) (schema *jsonschema.Schema, text string) {
	t.Helper()
	data, err := json.Marshal(tool.InputSchema)
	must(t, err)
	must(t, json.Unmarshal(data, &schema))
	return schema, string(data)
}

// piDroid lists the parameters that prompts written for pi-droid use. A star
// marks the required ones, = gives a default, and : the values.
var piDroid = map[string]string{
	"screenshot": "include_base64", "look": "include_image all_elements", "observe": "include_image",
	"ocr": "screenshot_path confidence_threshold=50", "ui_dump": "", "preflight": "", "lock_status": "", "plugin_status": "",
	"screen_state":     "include_stack",
	"tap":              "text resource_id x y long_press_ms",
	"type":             "text* clear_first",
	"swipe":            "x1* y1* x2* y2* duration_ms=300",
	"scroll":           "direction*:up/down",
	"key":              "key*",
	"app":              "action*:launch/stop/status package*",
	"wait":             "text resource_id timeout_ms=10000",
	"wait_activity":    "package* activity timeout_ms=10000",
	"ensure_ready":     "package",
	"find_and_tap":     "text resource_id description retries=3",
	"scroll_find":      "text resource_id direction=down max_scrolls=10",
	"macro":            "action*:run/list/save name macro dir",
	"device_info":      "what:all/battery/network/device",
	"devices":          "action*:list/discover/switch/register/unregister/refresh alias serial",
	"wifi":             "action*:connect/disconnect/auto host port=5555",
	"record":           "action*:start/stop/pull/status max_seconds=180",
	"settings":         "action*:get/set setting* value stream=music",
	"logcat":           "action*:capture/search/clear filter pattern lines duration_ms=5000",
	"install":          "action*:install/uninstall/version/check package apk_path",
	"shell":            "command* timeout_ms=30000",
	"processes":        "action*:list/kill/memory pid filter",
	"lock_clear":       "credential*",
	"lock_set_pattern": "pattern*",
	"lock_set_pin":     "pin*",
	"skills":           "format:json/markdown",
	"plugin_action":    "plugin* action* params",
	"plugin_cycle":     "plugin*",
}

func TestPromptsForPiDroidCarryOver(t *testing.T) {
	tools := start(t, "").tools()
	want(t, "the number of pi-droid's tools", len(piDroid), 36)
	for name, parameters := range piDroid {
		i := slices.IndexFunc(tools, func(tool *mcp.Tool) bool { return tool.Name == "android_"+name })
		if i < 0 {
			t.Errorf("there is no android_%s", name)
			continue
		}
		schema, _ := schemaOf(t, tools[i])
		want(t, "the number of required parameters of "+name, len(schema.Required), strings.Count(parameters, "*"))
		for parameter := range strings.FieldsSeq(parameters + " device") {
			parameter, values, _ := strings.Cut(parameter, ":")
			parameter, byDefault, _ := strings.Cut(parameter, "=")
			parameter, required := strings.CutSuffix(parameter, "*")
			p := schema.Properties[parameter]
			if p == nil || required != slices.Contains(schema.Required, parameter) ||
				byDefault != "" && strings.Trim(string(p.Default), `"`) != byDefault ||
				values != "" && slices.ContainsFunc(strings.Split(values, "/"), func(v string) bool { return !slices.Contains(p.Enum, any(v)) }) {
				t.Errorf("%s of %s is %+v", parameter, name, p)
			}
		}
	}
}

func TestTheListIsSmallAndPlain(t *testing.T) {
	tools := start(t, "").tools()
	data, err := json.Marshal(tools)
	must(t, err)
	t.Logf("%d tools in %d bytes", len(tools), len(data))
	if len(tools) > 40 || len(data) > 24_000 {
		t.Error("the limit is 40 tools and 24 KB")
	}
	for _, tool := range tools {
		_, text := schemaOf(t, tool)
		for _, fancy := range []string{`"type":[`, `"$ref"`, `Of":`, `"additionalProperties"`, `"items":true`, `":{}`} {
			if strings.Contains(text, fancy) {
				t.Errorf("the schema of %s has %s, which some model APIs refuse", tool.Name, fancy)
			}
		}
	}
}

func TestSkillsOfferASubset(t *testing.T) {
	var names []string
	for _, tool := range startWith(t, gatetest.Options{}, "screen", "interact").tools() {
		names = append(names, tool.Name)
	}
	for name, listed := range map[string]bool{"android_look": true, "android_tap": true, "android_request": true, "android_shell": false} {
		want(t, name+" in the list", slices.Contains(names, name), listed)
	}
}

// rounds is a plugin whose heartbeat reads the battery.
type rounds struct{}

func (rounds) Info() core.Info                 { return core.Info{Name: "rounds"} }
func (rounds) Capabilities() []core.Capability { return nil }

func (rounds) Heartbeat() core.Heartbeat {
	return core.Heartbeat{Risk: core.Read, Run: func(ctx context.Context, call *core.Call) (core.Result, error) {
		battery, err := call.Phone.Device().Battery(ctx)
		return core.Result{Text: fmt.Sprint("charge ", battery.Percent)}, err
	}}
}

func TestPluginTools(t *testing.T) {
	d := startWith(t, gatetest.Options{Plugins: []core.Plugin{rounds{}}})
	d.Phone.SetBattery(41, false)
	d.call("skills", `{}`).says(`"name":"android"`, `"flow(`)
	d.call("skills", `{"query":"tap"}`).says(`"android.tap"`, `"tool":"android_tap"`)
	d.call("skills", `{"format":"markdown","query":"sideload"}`).says("android.install")
	d.call("plugin_status", `{}`).says(`"rounds"`)
	d.ok(core.Read, "plugin_cycle", `{"plugin":"rounds"}`).says("charge 41")
	launch := d.ok(core.Act, "plugin_action", `{"plugin":"android","action":"app","params":{"action":"launch","package":"`+notes+`"}}`)
	want(t, "the app in front", d.Phone.Foreground(), notes)
	d.call("request", jsonf(`{"id":%s,"action":"read"}`, launch.ID)).says("succeeded")
}

func TestTheActiveDeviceBelongsToOneAgent(t *testing.T) {
	d := start(t, "", newPhone("A1"), newPhone("B2"))
	d.ok(core.Read, "devices", `{"action":"switch","serial":"B2"}`)
	if _, err := d.Agent.Propose(t.Context(), door.Proposal{Capability: "android.screen_state"}); err == nil {
		t.Error("another agent's call went to a phone that it had not chosen")
	}
}
