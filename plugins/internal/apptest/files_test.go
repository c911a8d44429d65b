package apptest

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
)

func wantSame(t *testing.T, what string, got, want []string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s are %q, want %q", what, got, want)
	}
}

func (l lab) write(name, text string) {
	l.t.Helper()
	l.check(l.Phone.WriteFile("/sdcard/"+name, []byte(text)))
}

// wantFile checks a file's text or, for "", that it is not there.
func (l lab) wantFile(name, want string) {
	l.t.Helper()
	if got, err := l.Phone.ReadFile("/sdcard/" + name); string(got) != want || errors.Is(err, fs.ErrNotExist) != (want == "") {
		l.t.Errorf("%s holds %q (%v), want %q", name, got, err, want)
	}
}

func TestFiles(t *testing.T) {
	onBothPhones(t, "files", func(t *testing.T, l lab) {
		const base = "-a b&#'\"$(id) [1] 🙂\n.txt"
		const odd, copied = "Download/" + base, "Documents/" + base
		l.write(odd, awkward)
		l.write("Download/photo.JPG", "\xff\xd8\x00")
		l.write("Android/data/com.example/key.jpg", "private")

		l.says(l.free("files.list", "path", "/sdcard/Download/"), `"path":"Download/photo.JPG","dir":false,"size":3`)
		l.says(l.free("files.list", "limit", 1), "(the first of 6)")
		wantSame(t, "the matches", data[[]string](t, l.free("files.find", "name", "*.jpg")), []string{"Download/photo.JPG"})
		wantSame(t, "the matches", data[[]string](t, l.free("files.find", "name", "[1]", "path", "Download")), []string{odd})
		if got := data[map[string]any](t, l.free("files.read", "path", odd))["text"]; got != awkward {
			t.Errorf("the text is %q", got)
		}
		l.write("Movies/cut.txt", "abc🙂")
		l.says(l.free("files.read", "path", "Movies/cut.txt", "max_bytes", 6), `"truncated":true,"text":"abc"`)
		l.ends(core.Failed, "not UTF-8 text", "files.read", "path", "Download/photo.JPG")

		l.approved("Copy "+strconv.Quote(odd)+" to "+strconv.Quote(copied), "files.copy", "path", odd, "to", "Documents")
		l.wantFile(odd, awkward)
		l.wantFile(copied, awkward)
		l.approved("Move "+strconv.Quote(copied)+` to "Trips/2026/plan.txt"`, "files.move", "path", copied, "to", "Trips/2026/plan.txt")
		l.wantFile(copied, "")
		l.wantFile("Trips/2026/plan.txt", awkward)

		l.approved(`Compress "Trips" into "Trips.tar.gz"`, "files.compress", "path", "Trips")
		packed, err := l.Phone.ReadFile("/sdcard/Trips.tar.gz")
		l.check(err)
		unzipped, err := gzip.NewReader(bytes.NewReader(packed))
		l.check(err)
		for archive, name := tar.NewReader(unzipped), ""; name != "Trips/2026/plan.txt"; {
			header, err := archive.Next()
			l.check(err)
			name = header.Name
		}

		l.refused("set recursive", "files.delete", "path", "Trips")
		req := l.approved(`Delete the folder "Trips" and everything in it`, "files.delete", "path", "Trips", "recursive", true)
		wantSame(t, "the details", req.Details, []string{"A folder; files and folders in it: 2"})
		l.wantFile("Trips/2026/plan.txt", "")
		l.approved("Delete "+strconv.Quote(odd), "files.delete", "path", odd)
		l.wantFile(odd, "")
		l.wantFile("Download/photo.JPG", "\xff\xd8\x00")
	})
}

func TestRulesAboutFiles(t *testing.T) {
	t.Parallel()
	l := start(t, "files", sim.Options{})
	for _, name := range []string{"Download/a*.txt", "Download/ab.txt", "Documents/Tax/2026.txt"} {
		l.write(name, "text")
	}
	req := l.Propose("files.copy", params("path", "/sdcard/Download/a*.txt", "to", "Backup/"))
	_, err := l.Operator.AllowAlways(t.Context(), door.Allowing{ID: req.ID, Revision: req.Revision})
	l.check(err)
	l.Wait(req)
	l.approved(`Delete "Backup/a*.txt"`, "files.delete", "path", "Backup/a*.txt")
	if again := l.Wait(l.Propose("files.copy", params("path", "Download/x/../a*.txt", "to", "Backup"))); again.State != core.Succeeded {
		t.Errorf("the same copy is %s: %s", again.State, again.Error)
	}
	for _, other := range [][2]string{{"Download/ab.txt", "Backup"}, {"Download/a*.txt", "Movies"}} {
		if req := l.Propose("files.copy", params("path", other[0], "to", other[1])); req.State != core.Pending {
			t.Errorf("%s is %s", req.Summary, req.State)
		}
	}
	if why := l.asks("files.move", "path", "Download/ab.txt", "to", "Movies").Why; !strings.Contains(why, "something of yours") {
		t.Errorf("a move asks because %s", why)
	}
	folder := l.Propose("files.copy", params("path", "Documents/Tax", "to", "Backup"))
	if offered, err := l.Operator.SuggestRule(t.Context(), folder.ID); err == nil {
		t.Errorf("a folder was offered %s", offered.Text)
	}

	for _, pattern := range []string{"Documents/Tax/*", "/sdcard/Documents/Tax/*"} {
		l.SetConfig(`policy: [{effect: deny, capability: "files.*", params: {path: "` + pattern + `"}}]`)
		for capability, written := range map[string]string{
			"files.read":   params("path", "Download/../Documents/Tax/2026.txt"),
			"files.delete": params("path", "Documents", "recursive", true),
		} {
			if req := l.Propose(capability, written); req.State != core.Denied {
				t.Errorf("under %s, %s is %s", pattern, req.Summary, req.State)
			}
		}
		if !strings.HasPrefix(pattern, "/") {
			l.free("files.read", "path", "Download/ab.txt")
		}
	}
}

func TestFilesStayInSharedStorage(t *testing.T) {
	t.Parallel()
	l := start(t, "files", sim.Pixel8())
	l.write("a.txt", "a")
	l.write("Android/data/com.example/key", "private")
	l.write("link/file", "elsewhere")
	for _, name := range []string{"link", "link/file"} {
		l.Phone.Replay(sim.Reply{Command: "realpath /storage/emulated/0/" + name, Stdout: "/data/local/tmp/" + name + "\n"})
	}
	for name, cause := range map[string]string{
		"/data/local/tmp/x": "outside", "../10/x": "outside", "/sdcard/../data": "outside", "/sdcard2/x": "outside", "/storage/emulated/01": "outside",
		"Android/data/com.example/key": "apps' own", "android/DATA": "apps' own", "Android/\u200bdata/x": "apps' own", "Download/../Android/obb": "apps' own",
		"link/file": "a link", "link/new/file": "a link",
	} {
		l.refused(cause, "files.read", "path", name)
		l.refused(cause, "files.delete", "path", name, "recursive", true)
		l.refused(cause, "files.move", "path", "a.txt", "to", name)
	}
	for _, name := range []string{".", "/sdcard/", "Download/..", "Android"} {
		l.refused("apps' own", "files.delete", "path", name, "recursive", true)
		l.refused("apps' own", "files.copy", "path", name, "to", "Download/all")
	}
	for _, to := range []string{"sdcard/Documents/", "~/b.txt", "file:///sdcard/b.txt"} {
		l.refused("would make a folder", "files.move", "path", "a.txt", "to", to)
	}
	l.refused("give the folder as path", "files.find", "name", "Download/*.txt")
	l.refused("is inside", "files.copy", "path", "DCIM", "to", "DCIM/Camera")
	l.refused(".tar.gz", "files.compress", "path", "DCIM", "to", "photos.zip")
}

func TestFilesAreNeverOverwrittenOrSwapped(t *testing.T) {
	t.Parallel()
	l := start(t, "files", sim.Pixel8())
	l.write("a.txt", "a")
	l.write("Download/a.txt", "old")
	l.write("a.txt.tar.gz", "old")
	l.refused("nothing is overwritten", "files.copy", "path", "a.txt", "to", "Download")
	l.refused("nothing is overwritten", "files.move", "path", "a.txt", "to", "Download/a.txt")
	l.refused("nothing is overwritten", "files.compress", "path", "a.txt")

	l.check(l.Phone.WriteSparseFile("/sdcard/big.mp4", 900<<20))
	if details := l.Propose("files.delete", params("path", "big.mp4")).Details; !strings.HasPrefix(details[0], "A file of 944 MB (943,718,400 bytes)") {
		t.Errorf("the details are %q", details)
	}

	for name, req := range map[string]core.Request{
		"b.txt":      l.Propose("files.move", params("path", "a.txt", "to", "b.txt")),
		"Movies/new": l.Propose("files.delete", params("path", "Movies", "recursive", true)),
	} {
		l.write(name, "since the proposal")
		if req = l.Wait(l.Approve(req)); req.State != core.Stale && req.State != core.Failed {
			t.Errorf("%s is %s", req.Summary, req.State)
		}
		l.wantFile(name, "since the proposal")
	}
}

func TestADeniedAppsMediaIsWithheld(t *testing.T) {
	t.Parallel()
	l := start(t, "files", sim.Pixel8())
	l.SetConfig(`policy: [{effect: deny, app: "com.whatsapp.*"}]`)
	l.write("Android/media/com.whatsapp/Media/private.txt", "private")
	l.write("Android/media/org.example/open.txt", "open")
	for _, name := range []string{"Android/media/com.whatsapp/Media/private.txt", "/sdcard/ANDROID/media/./COM.what\u200bsapp/Media/private.txt"} {
		l.refused("may not read", "files.read", "path", name)
		l.refused("may not read", "files.copy", "path", name, "to", "Download/")
	}
	l.refused("may not read", "files.list", "path", "Android/media/com.whatsapp")
	l.refused("may not read", "files.move", "path", "Android/media/org.example/open.txt", "to", "Android/media/com.whatsapp/")
	l.refused("apps' own files", "files.compress", "path", "Android/media", "to", "Download/")
	for _, req := range []core.Request{l.free("files.find", "name", "*"), l.free("files.list", "path", "Android/media")} {
		if got := params("data", req.Result.Data); strings.Contains(got, "whatsapp") || !strings.Contains(got, "org.example") {
			t.Errorf("%s gives %s", req.Summary, got)
		}
	}
	l.free("files.read", "path", "Android/media/org.example/open.txt")
}
