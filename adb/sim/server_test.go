package sim_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tapgate/tapgate/adb/sim"
)

func TestHostRequests(t *testing.T) {
	b := start(t, sim.Options{Serial: "ONE"})
	second := sim.NewPhone(sim.Options{Serial: "TWO", SDK: 26})
	b.server.Advertise(second, sim.Wireless{Address: "192.0.2.7:5555", PairAddress: "192.0.2.7:37000", PairCode: "123456"})
	for _, step := range [][2]string{
		{"host:version", "0029"},
		{"host:devices-l", "ONE                    device usb:1-1 product:shiba model:Pixel_8 device:shiba transport_id:1\n"},
		{"host:nonsense", "FAIL unknown host service 'nonsense'"},
		{"host:transport:NONE", "FAIL device 'NONE' not found"},
		{"host:transport-id:9", "FAIL no device with transport id '9'"},
		{"host:connect:192.0.2.8", "failed to connect to '192.0.2.8:5555': Connection refused"},
		{"host:connect:192.0.2.7", "failed to authenticate to 192.0.2.7:5555"},
		{"host:pair:000000:192.0.2.7:37000", "Failed: Wrong password or connection was dropped."},
		{"host:pair:123456:192.0.2.7:37000", "Successfully paired to 192.0.2.7:37000 [guid=adb-TWO-AbCdEf]"},
		{"host:mdns:services", "adb-TWO-AbCdEf\t_adb-tls-connect._tcp\t192.0.2.7:5555\n"},
		{"host:connect:192.0.2.7", "connected to 192.0.2.7:5555"},
		{"host:connect:192.0.2.7:5555", "already connected to 192.0.2.7:5555"},
		{"host-serial:192.0.2.7:5555:features", "shell_v2,cmd,stat_v2"},
		{"host-transport-id:2:get-state", "device"},
		{"host:transport-any", "FAIL more than one device/emulator"},
		{"host:disconnect:", "disconnected everything"},
		{"host:disconnect:192.0.2.7", "FAIL no such device '192.0.2.7:5555'"},
	} {
		if got := b.host(step[0]); got != step[1] {
			t.Errorf("%s = %q, want %q", step[0], got, step[1])
		}
	}
}

func TestTracking(t *testing.T) {
	b := start(t, sim.Options{Serial: "ONE"})
	tracker, _ := b.request("host:track-devices")
	for _, step := range []struct {
		change func()
		want   string
	}{
		{func() {}, "ONE\tdevice\n"},
		{func() { b.server.SetState(b.Phone, "offline") }, "ONE\toffline\n"},
		{func() { b.server.Unplug(b.Phone) }, ""},
		{func() { b.server.Plug(b.Phone) }, "ONE\tdevice\n"},
		{func() { b.SetFault(sim.Unauthorized, true) }, "ONE\tunauthorized\n"},
	} {
		if step.change(); takeString(tracker) != step.want {
			t.Fatalf("the tracker did not report %q", step.want)
		}
	}
	b.server.Kill()
	must(io.ReadAll(tracker))
	if _, err := b.server.Dial(t.Context()); err == nil {
		t.Error("a killed server took a connection")
	}
	b.server.Restart()
	wantIn(t, b.host("host:devices-l"), "transport_id:3")
}

func TestUnpluggingMidInputLosesTheReplyButNotTheInput(t *testing.T) {
	b := start(t, sim.Options{})
	b.OnInput(func(sim.Input) { b.server.Unplug(b.Phone) })
	if _, _, code := b.shell("input tap 5 6; input tap 7 8"); code != -1 || fmt.Sprint(b.Inputs()) != "[tap 5,6]" {
		t.Errorf("exit code %d after inputs %v", code, b.Inputs())
	}
}

func TestShellServices(t *testing.T) {
	b := start(t, sim.Options{})
	const line = "echo out; echo err >&2; echo tty >/dev/tty; exit 3"
	for service, want := range map[string]string{
		"exec:" + line:                     "out\nerr\ntty\n",
		"shell:" + line:                    "out\nerr\ntty\n",
		"shell,v2,pty:echo a >&2; exit 3":  "\x01\x03\x00\x00\x00a\r\n\x03\x01\x00\x00\x00\x03",
		"abb_exec:package\x00path\x00a b'": "",
	} {
		if got := string(must(io.ReadAll(b.open(service)))); got != want {
			t.Errorf("%q gave %q, want %q", service, got, want)
		}
	}
	stdout, stderr, code := b.shell(line)
	if stdout != "out\n" || !strings.HasPrefix(stderr, "err\n/system/bin/sh: can't create /dev/tty") || code != 3 {
		t.Errorf("shell v2 gave %q, %q, %d", stdout, stderr, code)
	}
	conn := b.open("shell,v2,raw:wc -c")
	fmt.Fprint(conn, "\x00\x02\x00\x00\x00hi\x04\x00\x00\x00\x00")
	wantIn(t, string(must(io.ReadAll(conn))), "2\n")
}

func TestHangingUpEndsTheCommand(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := start(t, sim.Options{})
		conn := b.open("shell,v2,raw:screenrecord /sdcard/a.mp4; touch /sdcard/after")
		synctest.Wait()
		conn.Close()
		synctest.Wait()
		if got, want := b.Streams(), (sim.Streams{Opened: 1, Peak: 1}); got != want {
			t.Errorf("streams = %+v, want %+v", got, want)
		}
		wantIn(t, b.exec("ls /sdcard; cat /sdcard/a.mp4"), "moov", "NOT after")
	})
}

func syncRequest(id, body string) string {
	return string(binary.LittleEndian.AppendUint32([]byte(id), uint32(len(body)))) + body
}

func TestSync(t *testing.T) {
	const done, zero = "DONE\x10\x00\x00\x00", "\x00\x00\x00\x00"
	const stat = "\xa4\x81\x00\x00\x02\x00\x00\x00\x10\x00\x00\x00" // 0100644, 2 bytes, at 16 s
	b := start(t, sim.Options{})
	for _, step := range [][2]string{
		{syncRequest("SEND", "/sdcard/new/a,b,420") + syncRequest("DATA", "hi") + done, "OKAY" + zero},
		{syncRequest("STAT", "/sdcard/new/a,b"), "STAT" + stat},
		{syncRequest("STAT", "/sdcard"), "STAT\xa4\xa1"},
		{syncRequest("STAT", "/none"), "STAT" + zero + zero + zero},
		{syncRequest("STA2", "/none"), "STA2\x02" + strings.Repeat("\x00", 67)},
		{syncRequest("LIST", "/sdcard/new"), "DENT" + stat + "\x03\x00\x00\x00a,bDONE" + strings.Repeat(zero, 4)},
		{syncRequest("LIS2", "/data/data"), "DONE" + strings.Repeat(zero, 18)},
		{syncRequest("RCV2", "/sdcard/new/a,b") + "RCV2" + zero, syncRequest("DATA", "hi") + "DONE" + zero},
		{syncRequest("RECV", "/none"), syncRequest("FAIL", "open failed: No such file or directory")},
		{syncRequest("SND2", "/system/a") + "SND2" + zero + zero + done, syncRequest("FAIL", "couldn't create file: Read-only file system")},
		{syncRequest("STAT", strings.Repeat("a", 1025)), syncRequest("FAIL", "path too long")},
	} {
		conn := b.open("sync:")
		sent := make(chan struct{})
		go func() { defer close(sent); fmt.Fprint(conn, step[0]+"QUIT"+zero) }()
		wantIn(t, string(must(io.ReadAll(conn))), step[1])
		<-sent
	}
}

func TestStreamedInstall(t *testing.T) {
	b := start(t, sim.Options{})
	install := func(apk []byte) string {
		conn := b.open(fmt.Sprint("exec:cmd package install -r -S ", len(apk)))
		must(conn.Write(apk))
		return string(must(io.ReadAll(conn)))
	}
	wantIn(t, install([]byte("text")), "Failure [INSTALL_PARSE_FAILED_NOT_APK")
	wantIn(t, install(append(sim.APK("org.notes", "2.1"), bytes.Repeat([]byte{1}, 1<<20)...)), "Success")
	wantIn(t, b.exec("pm list packages -3; dumpsys package org.notes"), "package:org.notes\n", "versionName=2.1\n")
	b.wantEffects(`android installed package="org.notes"`)
}

func TestAPortIsServed(t *testing.T) {
	b := start(t, sim.Options{})
	if _, refusal := b.request("host:transport-any", "tcp:9008"); refusal != "FAIL closed" {
		t.Errorf("a port that nobody serves gave %q", refusal)
	}
	b.Listen("tcp:9008", func(_ context.Context, stream io.ReadWriter) { must(stream.Write(b.Dump())) })
	wantIn(t, string(must(io.ReadAll(b.open("tcp:9008")))), "<hierarchy")
}

func TestPhoneTiming(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := start(t, sim.Options{Width: 200, Height: 400, Timing: sim.PhoneTiming()})
		for line, want := range map[string]time.Duration{
			"uiautomator dump": 2200, "screencap -p": 800, "screencap": 300, "input tap 1 1": 150, "input swipe 1 90 1 300 500": 650, "wm size": 30,
		} {
			before := time.Now() // the fake clock
			if b.exec(line); time.Since(before) != want*time.Millisecond {
				t.Errorf("%s took %v, want %d ms", line, time.Since(before), want)
			}
		}
		wantIn(t, b.exec("uiautomator dump & sleep 1; uiautomator dump; wait"), "Killed\nUI hierchary")
	})
}
