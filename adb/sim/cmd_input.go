package sim

import (
	"encoding/base64"
	"fmt"
	"image"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tapgate/tapgate/adb/sim/internal/shell"
)

func runInput(p *Phone, c *call) int {
	if !shell.Sleep(c, p.opts.Timing.Input+pick(p.since(android12), 0, p.opts.Timing.InputStart)) {
		return c.Killed()
	}
	var gesturing time.Duration
	code := p.hold(c, func(p *Phone, c *call) int {
		inputs, code := p.parseInput(c)
		for _, in := range inputs {
			p.receive(in)
			gesturing += in.Duration
		}
		return code
	})
	if p.opts.Timing.Input > 0 {
		shell.Sleep(c, gesturing)
	}
	return code
}

func (p *Phone) parseInput(c *call) ([]Input, int) {
	if slices.Contains([]string{"touchscreen", "keyboard", "mouse", "stylus", "touchpad", "dpad"}, c.Arg(0)) {
		c.Shift()
	}
	if c.Arg(0) == "-d" && p.since(android10) {
		c.Args = c.Args[min(2, len(c.Args)):]
	}
	verb := c.Shift()
	since, known := map[string]int{
		"tap": 0, "swipe": 0, "draganddrop": 0, "keyevent": 0, "text": 0, "motionevent": android10, "keycombination": android12,
	}[verb]
	switch {
	case (!known || !p.since(since)) && p.since(android12):
		return nil, c.Say("Unknown command: %s", verb)
	case !known || !p.since(since):
		return nil, c.Fail(0, "Error: Unknown command: %s\nUsage: input [<source>] <command> [<arg>...]", verb)
	case p.faults[InputDenied]:
		return nil, p.throw(c, verb, securityException, "%s", pick(p.since(android13),
			"Injecting input events requires the caller (or the source of the instrumentation, if any) to have the INJECT_EVENTS permission.",
			"Injecting to another application requires INJECT_EVENTS permission"))
	case verb == "text" && strings.ContainsFunc(c.Arg(0), untypable):
		return nil, p.throw(c, verb, "NullPointerException", "Attempt to get length of null array")
	}
	inputs, ok := p.inputsFor(verb, c)
	if !ok {
		return nil, c.Fail(pick(p.since(android12), 255, 0), "Error: Invalid arguments for command: %s", verb)
	}
	return inputs, 0
}

func untypable(r rune) bool {
	return (r < ' ' || r > '~') && !strings.ContainsRune("\t\nçÇß\u0300\u0301\u0302\u0303\u0308", r)
}

func (p *Phone) inputsFor(verb string, c *call) (inputs []Input, ok bool) {
	switch verb {
	case "text":
		ok = len(c.Args) == 1 || len(c.Args) > 1 && p.since(android12)
		return []Input{{Kind: Text, Text: p.mangle(strings.ReplaceAll(c.Arg(0), "%s", " "))}}, ok
	case "keyevent":
		_, _, _, _ = c.Flag("--longpress"), c.Flag("--async"), c.Option("--duration"), c.Option("--delay")
		presses := pick(c.Flag("--doubletap"), 2, 1)
		for _, key := range slices.Repeat(c.Args, presses) {
			inputs = append(inputs, Input{Kind: Key, Key: keyName(key)})
		}
		return inputs, len(inputs) > 0
	case "keycombination":
		c.Option("-t")
		for i, key := range c.Args {
			c.Args[i] = keyName(key)
		}
		return []Input{{Kind: Key, Key: strings.Join(c.Args, "+")}}, len(c.Args) > 1
	case "motionevent":
		action := strings.ToUpper(c.Shift())
		return p.motion(action, numbers(c.Args))
	}
	switch n := numbers(c.Args); {
	case verb == "tap" && len(n) == 2:
		return []Input{{Kind: Tap, X: n[0], Y: n[1]}}, true
	case verb != "tap" && (len(n) == 4 || len(n) == 5):
		d := time.Duration(append(n, 300)[4])*time.Millisecond + pick(verb == "draganddrop", longPressTime, 0)
		return []Input{gesture(image.Pt(n[0], n[1]), image.Pt(n[2], n[3]), d)}, true
	}
	return nil, false
}

// numbers returns nil unless every argument is one.
func numbers(args []string) (all []int) {
	for _, arg := range args {
		n, err := strconv.ParseFloat(arg, 32)
		if err != nil {
			return nil
		}
		all = append(all, int(n))
	}
	return all
}

func (p *Phone) motion(action string, at []int) (inputs []Input, ok bool) {
	if action == "CANCEL" {
		p.finger = nil
		return nil, p.since(android12)
	}
	if len(at) != 2 {
		return nil, false
	}
	switch point := image.Pt(at[0], at[1]); {
	case action == "DOWN":
		p.finger = &point
	case action == "UP" && p.finger != nil:
		inputs, p.finger = []Input{gesture(*p.finger, point, 0)}, nil
	}
	return inputs, action == "DOWN" || action == "MOVE" || action == "UP"
}

// mangle loses characters as a busy phone does.
func (p *Phone) mangle(text string) string {
	runes := []rune(text)
	if p.faults[CutText] && len(runes) > 16 {
		runes = runes[:len(runes)-1]
	}
	if p.faults[DroppedKeys] && len(runes) > 12 {
		runes = slices.Delete(slices.Delete(runes, 9, 12), 4, 5)
	}
	return string(runes)
}

func (p *Phone) imes() []string {
	all := []string{pick(p.faults[DollarIME], dollarIME, stockIME)}
	if p.app(adbKeyboardPackage) != nil {
		all = append(all, adbIME)
	}
	if p.app(helperKeyboardPackage) != nil {
		all = append(all, helperIME)
	}
	return all
}

func runIME(p *Phone, c *call) int {
	c.Option("--user")
	verb, id := c.Shift(), c.Arg(0)
	enabled := strings.Split(p.settings[enabledIMEs], ":")
	others := slices.DeleteFunc(slices.Clone(enabled), func(other string) bool { return other == id })
	user := pick(p.since(android10), " for user #0", "")
	switch {
	case p.faults[IMEDenied]:
		return p.throw(c, verb, securityException, "uid 2000 does not have android.permission.WRITE_SECURE_SETTINGS.")
	case verb == "list":
		short, all := c.Flag("-s"), c.Flag("-a")
		for _, id := range pick(all, p.imes(), enabled) {
			c.Say("%s", pick(short, id, fmt.Sprintf("%s:\n  mId=%[1]s mSettingsActivityName=null", id)))
		}
		return 0
	case verb != "set" && verb != "enable" && verb != "disable":
		return unknownCommand(c, verb)
	case !slices.Contains(p.imes(), id) || verb == "set" && !slices.Contains(enabled, id):
		return c.Fail(255, "Unknown input method %s cannot be %s%s", id, pick(verb == "set", "selected", verb+"d"), user)
	case verb == "set":
		p.settings[currentIME], p.keyboardStarts = id, time.Now().Add(p.opts.Timing.KeyboardStart)
		return c.Say("Input method %s selected%s", id, user)
	case verb == "disable" && p.settings[currentIME] == id:
		p.settings[currentIME] = p.imes()[0]
	}
	changed := pick(verb == "enable", append(others, id), others)
	p.settings[enabledIMEs] = strings.Join(changed, ":")
	return c.Say("Input method %s: %s %sd%s", id, pick(len(changed) == len(enabled), "already", "now"), verb, user)
}

func (p *Phone) keyboardBound() bool { return !time.Now().Before(p.keyboardStarts) }

// keyboardReceives hands a broadcast to the current keyboard, once that has started.
func (p *Phone) keyboardReceives(in Intent) {
	switch {
	case !p.keyboardBound() || in.Package != "" && in.Package != p.imePackage():
	case p.settings[currentIME] == adbIME:
		p.adbKeyboardReceives(in)
	case p.settings[currentIME] == helperIME:
		p.helperKeyboardReceives(in)
	}
}

func (p *Phone) commitBroadcast(text string) {
	record(p, &p.inputs, p.onInput, Input{Kind: Text, Text: text, App: p.top().app.Package})
	p.commit(text)
}

func (p *Phone) adbKeyboardReceives(in Intent) {
	text := in.Extra("msg")
	switch in.Action {
	case "ADB_INPUT_B64":
		decoded, _ := base64.StdEncoding.DecodeString(text) // the app types what it could decode
		text = string(decoded)
		fallthrough
	case "ADB_INPUT_TEXT":
		p.commitBroadcast(text)
	case "ADB_CLEAR_TEXT":
		p.editKey(selectAll)
		p.commit("")
	case "ADB_INPUT_CODE":
		p.receive(Input{Kind: Key, Key: keyName(in.Extra("code"))})
	case "ADB_EDITOR_CODE":
		p.receive(Input{Kind: Key, Key: "ENTER"})
	}
}
