package sim

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"image"
	"io"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/tapgate/tapgate/adb/sim/internal/shell"
	"github.com/tapgate/tapgate/adb/sim/internal/view"
)

// agent-device's two apps, as the bytecode of version 0.21.36 behaves.
const (
	helperVersion         = "0.21.36"
	snapshotPackage       = "com.callstack.agentdevice.snapshothelper"
	snapshotRunner        = snapshotPackage + "/.SnapshotInstrumentation"
	helperKeyboardPackage = "com.callstack.agentdevice.imehelper"
	helperIME             = helperKeyboardPackage + "/.TestInputMethodService"
)

// helperPackage recognises the real APKs by a name in their manifest.
func helperPackage(apk []byte) (App, bool) {
	archive, err := zip.NewReader(bytes.NewReader(apk), int64(len(apk)))
	if err != nil {
		return App{}, false
	}
	manifest, _ := fs.ReadFile(archive, "AndroidManifest.xml") // without one it is no package of theirs
	for _, pkg := range []string{snapshotPackage, helperKeyboardPackage} {
		if name, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune(pkg+"\x00"))); bytes.Contains(manifest, name) {
			return App{Package: pkg, Version: helperVersion}, true
		}
	}
	return App{}, false
}

// bundle is what an instrumentation is given, and what it reports.
type bundle map[string]string

func (b bundle) print(c *call, kind string) {
	b["agentDeviceProtocol"], b["helperApiVersion"], b["outputFormat"] = "android-snapshot-helper-v1", "2", "uiautomator-xml"
	for _, key := range slices.Sorted(maps.Keys(b)) {
		c.Say("INSTRUMENTATION_%s: %s=%s", kind, key, b[key])
	}
}

// runActivityManager lets an instrumentation run without holding the phone.
func runActivityManager(p *Phone, c *call) int {
	if c.Arg(0) != "instrument" {
		return held(runAM)(p, c)
	}
	component := c.Arg(len(c.Args) - 1)
	if component != snapshotRunner || read(p, func() bool { return p.app(snapshotPackage) == nil }) {
		c.Say("INSTRUMENTATION_STATUS: Error=Unable to find instrumentation info for: ComponentInfo{%s}\nINSTRUMENTATION_STATUS_CODE: -1", component)
		return c.Fail(1, "android.util.AndroidException: INSTRUMENTATION_FAILED: %s", component)
	}
	args := bundle{"maxNodes": "5000"}
	for i, arg := range c.Args {
		if arg == "-e" {
			args[c.Arg(i+1)] = c.Arg(i + 2)
		}
	}
	if port, _ := strconv.Atoi(args["sessionPort"]); port > 0 { // the session's own commands are not served
		defer p.Listen(fmt.Sprint("tcp:", port), func(context.Context, io.ReadWriter) {})()
		<-c.Done()
		return c.Killed()
	}
	result := p.snapshot(c, args)
	result.print(c, "RESULT")
	return c.Say("INSTRUMENTATION_CODE: %d", pick(result["ok"] == "true", 0, 1))
}

// snapshot prints the screen in chunks, and returns the result.
func (p *Phone) snapshot(c *call, args bundle) bundle {
	release, ok := p.claimAutomation()
	if !ok {
		return bundle{"ok": "false", "errorType": "java.lang.IllegalStateException", "message": automationRefusal}
	}
	defer release()
	shell.Sleep(c, p.opts.Timing.HelperTree)
	xml := read(p, func() string {
		if p.faults[TalkBack] {
			p.effect(talkBackPackage, "suspended")
		}
		return pick(p.asleep || p.faults[EmptyDump], "", p.snapshotXML())
	})
	if xml == "" {
		return bundle{
			"ok": "false", "errorType": snapshotPackage + ".AccessibilityCaptureStabilizer$IncompleteCaptureException",
			"message": "Android accessibility capture remained incomplete after 500 ms",
		}
	}
	chunks := slices.Collect(slices.Chunk([]byte(xml), 2048))
	for i, chunk := range chunks {
		bundle{"chunkIndex": strconv.Itoa(i), "chunkCount": strconv.Itoa(len(chunks)), "payloadBase64": base64.StdEncoding.EncodeToString(chunk)}.print(c, "STATUS")
		c.Say("INSTRUMENTATION_STATUS_CODE: 1")
	}
	nodes := strings.Count(xml, "<node")
	limit, _ := strconv.Atoi(args["maxNodes"])
	return bundle{"ok": "true", "rootPresent": "true", "captureMode": "interactive-windows", "nodeCount": strconv.Itoa(nodes), "truncated": strconv.FormatBool(nodes > limit)}
}

var (
	nodeTag = regexp.MustCompile(`<node [^>]*>|</node>`)
	// unwritten are the attributes of a stock dump that the helper leaves out.
	unwritten = strings.NewReplacer(` NAF="true"`, "", ` resource-id=""`, "", ` content-desc=""`, "", ` clickable="false"`, "",
		` focusable="false"`, "", ` focused="false"`, "", ` scrollable="false"`, "", ` long-clickable="false"`, "", ` long-clickable="true"`, "",
		` checkable="false" checked="false"`, "", ` checkable="false" checked="true"`, "", ` checkable="true"`, "")
)

// snapshotXML puts the windows' roots side by side, topmost first. It always says that the rotation is 0.
func (p *Phone) snapshotXML() string {
	var b strings.Builder
	b.WriteString(xmlDeclaration + `<hierarchy rotation="0">`)
	s := p.scene()
	layers := s.accessible()
	for i, l := range slices.Backward(layers) {
		dump := l.Hierarchy(0, view.Dialect{Clip: image.Rectangle{Max: s.size}, Hints: true})
		if l.act != nil && l.act.recorded != nil {
			dump = l.act.recorded.current(p).xml
		}
		kind, _ := l.accessibleType()
		facts := fmt.Sprintf(`<node window-index="%d" window-type="%d" window-layer="%d" window-active="%t" window-focused="%[4]t" window-bounds="%s" `,
			len(layers)-1-i, kind, i, l.act != nil, view.Corners(l.Root.Bounds))
		for j, tag := range nodeTag.FindAllString(string(dump), -1) {
			b.WriteString(strings.Replace(unwritten.Replace(tag), "<node ", pick(j == 0, facts, "<node "), 1))
		}
	}
	return b.String() + "</hierarchy>"
}

// helperKeyboardReceives acts on a broadcast. The keyboard answers none, and drops what it cannot use.
func (p *Phone) helperKeyboardReceives(in Intent) {
	const longest = 64000
	if protocol, named := in.Extras["protocol"]; named && protocol != "android-ime-helper-v1" {
		return
	}
	switch text := in.Extra("text"); in.Action {
	case helperKeyboardPackage + ".ACTION_INPUT_TEXT":
		p.commitBroadcast(text)
	case helperKeyboardPackage + ".ACTION_INPUT_TEXT_B64":
		if decoded, err := base64.StdEncoding.DecodeString(text); err == nil && text != "" && len(text) <= longest {
			p.commitBroadcast(string(decoded))
		}
	case helperKeyboardPackage + ".ACTION_CLEAR_TEXT":
		p.editKey(selectAll)
		p.commit("")
	}
}
