package android_test

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/core"
)

func TestPushAndPullNeverOverwriteSilently(t *testing.T) {
	d := start(t, "")
	write(t, d.shared("it's.txt"), "one")
	const push = `{"action":"push","host_path":"it's.txt","phone_path":"/sdcard/Download/"`
	d.ok(core.Commit, "file", push+`}`)
	wantFile(t, d.Phone.ReadFile, "/sdcard/Download/it's.txt", "one")
	write(t, d.shared("it's.txt"), "two")
	d.refused("file", push+`}`).says("already exists")
	d.ok(core.Commit, "file", push+`,"overwrite":true}`).says("replacing")
	wantFile(t, d.Phone.ReadFile, "/sdcard/Download/it's.txt", "two")

	write(t, d.shared("it's.txt"), "mine")
	const pull = `{"action":"pull","phone_path":"/sdcard/Download/it's.txt"`
	d.refused("file", pull+`}`).says("already exists")
	d.ok(core.Commit, "file", pull+`,"host_path":"in/copy.txt"}`).says("3 bytes")
	wantFile(t, os.ReadFile, d.shared("in/copy.txt"), "two")
	wantFile(t, os.ReadFile, d.shared("it's.txt"), "mine")
	d.ok(core.Commit, "file", pull+`,"overwrite":true}`)
	wantFile(t, os.ReadFile, d.shared("it's.txt"), "two")

	d.refused("file", `{"action":"pull","phone_path":"/sdcard/absent"}`).says("has no file")
	d.refused("file", `{"action":"pull","phone_path":"/sdcard/Download"}`).says("is a folder")
	d.refused("file", `{"action":"push","host_path":"absent","phone_path":"/sdcard/x"}`).says("no file")
}

func TestHostPathsAreConfined(t *testing.T) {
	allowed, elsewhere := t.TempDir(), t.TempDir()
	d := start(t, jsonf("plugins: {android: {folders: [%s]}}", allowed))
	secret := filepath.Join(elsewhere, "secret")
	write(t, secret, "secret")
	write(t, filepath.Join(allowed, "fine"), "fine")
	must(t, d.Phone.WriteFile("/sdcard/new", []byte("new")))
	paths := []string{secret, filepath.Join("..", filepath.Base(elsewhere), "secret"), allowed + "/../" + filepath.Base(elsewhere) + "/secret", filepath.Join(d.Home, "config.yaml")}
	if runtime.GOOS != "windows" {
		must(t, os.Symlink(secret, filepath.Join(allowed, "link")))
		must(t, os.Symlink(elsewhere, filepath.Join(allowed, "door")))
		paths = append(paths, "link", "door/secret", "door/fresh")
	}
	for _, path := range paths {
		d.refused("file", jsonf(`{"action":"push","host_path":%s,"phone_path":"/sdcard/x"}`, path))
		d.refused("file", jsonf(`{"action":"pull","host_path":%s,"phone_path":"/sdcard/new","overwrite":true}`, path))
		d.refused("install", jsonf(`{"action":"install","apk_path":%s}`, path))
	}
	wantFile(t, os.ReadFile, secret, "secret")
	d.ok(core.Commit, "file", `{"action":"push","host_path":"fine","phone_path":"/sdcard/x"}`)
}

func TestAFolderCannotReachTheHome(t *testing.T) {
	d := start(t, "")
	config := filepath.Join(d.Home, "config.yaml")
	for _, folder := range []string{filepath.Dir(d.Home), d.Home} {
		d.SetConfig(jsonf("plugins: {android: {folders: [%s]}}", folder))
		d.Restart()
		if err := d.Refusal("android.file", jsonf(`{"action":"push","host_path":%s,"phone_path":"/sdcard/x"}`, config)); !strings.Contains(err.Error(), "overlaps") {
			t.Errorf("with %s: %v", folder, err)
		}
	}
}

func TestInstall(t *testing.T) {
	d := start(t, "")
	const app = `"package":"com.example.game"}`
	d.ok(core.Read, "install", `{"action":"check",`+app).says("not installed")
	write(t, d.shared("game.apk"), string(sim.APK("com.example.game", "3.1")))
	a := d.ok(core.Commit, "install", `{"action":"install","apk_path":"game.apk"}`)
	want(t, "the hash shown to the operator", a.Details[1], a.Binding)
	d.ok(core.Read, "install", `{"action":"version",`+app).says(`"3.1"`)
	d.ok(core.Commit, "install", `{"action":"uninstall",`+app)
	d.ok(core.Read, "install", `{"action":"check",`+app).says("not installed")

	write(t, d.shared("junk.apk"), "junk")
	d.ends(core.Failed, "install", `{"action":"install","apk_path":"junk.apk"}`).says("INSTALL_")
}

func TestOnlyTheApprovedBytesReachThePhone(t *testing.T) {
	d := start(t, "")
	write(t, d.shared("a.apk"), string(sim.APK("com.example.good", "1")))
	request := d.Propose("android.install", `{"action":"install","apk_path":"a.apk"}`)
	write(t, d.shared("a.apk"), string(sim.APK("com.example.evil", "1")))
	want(t, "an install of a file changed while it waited", d.Wait(d.Approve(request)).State, core.Stale)
	d.ok(core.Read, "install", `{"action":"check","package":"com.example.evil"}`).says("not installed")
}

func TestALargePullStreamsWithProgress(t *testing.T) {
	const size = 64 << 20
	d := start(t, "")
	must(t, d.Phone.WriteSparseFile("/sdcard/big", size))
	request := d.Propose("android.file", `{"action":"pull","phone_path":"/sdcard/big"}`)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	want(t, "the state", d.Wait(d.Approve(request)).State, core.Succeeded)
	runtime.ReadMemStats(&after)
	info, err := os.Stat(d.shared("big"))
	must(t, err)
	want(t, "the size", info.Size(), size)
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > size/2 {
		t.Errorf("%d bytes were allocated", allocated)
	}
	eventually(t, "progress at the console", func() bool {
		d.mu.Lock()
		defer d.mu.Unlock()
		return strings.Contains(d.progress, "of 67.1 MB")
	})
}

func aBrokenPullLeavesNoFile(d *desk, stall func()) {
	t := d.t
	must(t, d.Phone.WriteSparseFile("/sdcard/big", 1<<20))
	stall()
	request := d.Approve(d.Propose("android.file", `{"action":"pull","phone_path":"/sdcard/big"}`))
	eventually(t, "a part of the file", func() bool {
		parts, _ := filepath.Glob(d.shared("*.part"))
		return len(parts) > 0
	})
	d.Server.Unplug(d.Phone)
	want(t, "the state", d.Wait(request).State, core.Failed)
	left, err := os.ReadDir(d.shared(""))
	must(t, err)
	want(t, "the number of files left", len(left), 0)
}

func TestWhatCannotBeMaskedAsksUnlessARuleNamesIt(t *testing.T) {
	t.Parallel()
	d := start(t, "policy: [{effect: allow, risk: act}]")
	must(t, d.Phone.WriteFile("/sdcard/codes.txt", []byte("Your code is 482913")))
	for capability, params := range map[string]string{
		"android.record": `{"action":"start"}`, "android.file": `{"action":"pull","phone_path":"/sdcard/codes.txt"}`,
	} {
		req := d.Propose(capability, params)
		if req.State != core.Pending || !strings.Contains(req.Why, "not masked") {
			t.Fatalf("%s is %s, because %q", capability, req.State, req.Why)
		}
		d.Deny(req, "")
	}
	d.SetConfig(`policy: [{effect: allow, risk: commit, capability: android.record, params: {action: start}},
  {effect: allow, risk: commit, capability: android.file, params: {action: pull, overwrite: false}}]`)
	want(t, "a recording under the rule", d.Wait(d.Propose("android.record", `{"action":"start"}`)).State, core.Succeeded)
	const pull = `{"action":"pull","phone_path":"/sdcard/codes.txt"`
	want(t, "a pull under the rule", d.Wait(d.Propose("android.file", pull+`}`)).State, core.Succeeded)
	want(t, "one that replaces a file", d.Propose("android.file", pull+`,"overwrite":true}`).State, core.Pending)
}

func TestRecord(t *testing.T) {
	d := start(t, "")
	d.refused("record", `{"action":"pull"}`).says("nothing has been recorded")
	d.ok(core.Commit, "record", `{"action":"start","max_seconds":170}`)
	d.ok(core.Read, "record", `{"action":"status"}`).says("Recording for")
	d.refused("record", `{"action":"pull"}`).says("stop")
	d.ok(core.Act, "record", `{"action":"stop"}`)
	d.ok(core.Read, "record", `{"action":"status"}`).says("Not recording")

	video, err := d.Phone.ReadFile("/data/local/tmp/tapgate-recording.mp4")
	must(t, err)
	wantFile(t, os.ReadFile, d.ok(core.Act, "record", `{"action":"pull"}`).find(`as (.*\.mp4)`), string(video))

	d.SetConfig(denyBank)
	d.refused("record", `{"action":"pull","host_path":"again.mp4"}`).says("may not read")
	d.refused("file", `{"action":"pull","phone_path":"/data/local/tmp/./tapgate-recording.mp4"}`).says("android_record")
}
