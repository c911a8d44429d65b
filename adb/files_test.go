package adb

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"

	"github.com/tapgate/tapgate/adb/sim"
)

// binary holds every byte value, over several chunks.
var binary = func() string {
	var b []byte
	for i := range 200_000 {
		b = append(b, byte(i))
	}
	return string(b)
}()

func TestPushAndPull(t *testing.T) {
	const name = "/sdcard/new folder/it's, $a.bin"
	onReleases(t, func(t *testing.T, b *bench, _ int) {
		d, ctx := b.Device, t.Context()
		var last [2]int64
		progress := func(done, total int64) { last = [2]int64{done, total} }
		for _, content := range []string{"", binary} {
			u, size := upload(content), int64(len(content))
			u.Progress = progress
			check(t, d.Push(ctx, u, name, true))
			equal(t, last, [2]int64{size, size})

			var got bytes.Buffer
			last = [2]int64{}
			check(t, d.Pull(ctx, name, &got, progress))
			equal(t, got.String() == content, true)
			equal(t, last, [2]int64{size, size})
		}
		head, more, err := d.ReadFile(ctx, name, 3)
		equal(t, []any{string(head), more, err}, []any{binary[:3], true, nil})

		wantError(t, d.Push(ctx, upload("x"), name, false), fs.ErrExist)
		wantError(t, d.Push(ctx, upload("x"), "/sdcard", true), fs.ErrExist)
		wantError(t, d.Push(ctx, upload(binary), "/system/x", false), nil, "/system/x")
		wantError(t, d.Pull(ctx, "/sdcard/none", io.Discard, nil), fs.ErrNotExist)
		wantError(t, d.Pull(ctx, "/sdcard", io.Discard, nil), ErrInvalid, "folder")
		wantError(t, d.Pull(ctx, "/"+strings.Repeat("x", 1024), io.Discard, nil), ErrInvalid)
	})
}

func TestASpoiltUploadChangesNothing(t *testing.T) {
	apk := string(sim.APK("com.example.new", "1.0"))
	for name, content := range map[string]func() io.Reader{
		"shorter":                       func() io.Reader { return strings.NewReader(apk[1:]) },
		"longer":                        func() io.Reader { return strings.NewReader(apk + "x") },
		"a hash check fails at the end": func() io.Reader { return io.MultiReader(strings.NewReader(apk), iotest.ErrReader(errRefused)) },
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t, small)
			check(t, b.phone.WriteFile(aFile, []byte("old")))
			wantError(t, b.Device.Push(t.Context(), Upload{Content: content(), Size: int64(len(apk))}, aFile, true), nil, "read the file")
			equal(t, string(must(b.phone.ReadFile(aFile))(t)), "old")
			wantError(t, b.Device.Install(t.Context(), Upload{Content: content(), Size: int64(len(apk))}), nil, "read the file")
			equal(t, must(b.Device.Installed(t.Context(), "com.example.new"))(t), false)
		})
	}
}

func TestInstall(t *testing.T) {
	onReleases(t, func(t *testing.T, b *bench, _ int) {
		check(t, b.Device.Install(t.Context(), upload(string(sim.APK("com.example.new", "1.2")))))
		equal(t, must(b.Device.App(t.Context(), "com.example.new"))(t).VersionName, "1.2")
		wantError(t, b.Device.Install(t.Context(), upload(binary)), nil, "INSTALL_")

		b.phone.OnEffect(func(sim.Effect) { b.phone.Jolt() })
		wantError(t, b.Device.Install(t.Context(), upload(string(sim.APK("com.example.new", "1.3")))), ErrCutOff)
	})
}

func TestAStalledPullEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBench(t, small, sim.StalledTransfer)
		check(t, b.phone.WriteFile(aFile, []byte(binary)))
		wantError(t, b.Device.Pull(t.Context(), aFile, io.Discard, nil), context.DeadlineExceeded)
	})
}

func TestFileActions(t *testing.T) {
	const dir, odd = "/sdcard/work", "-a b\n'$c'.TXT"
	onReleases(t, func(t *testing.T, b *bench, _ int) {
		d, ctx := b.Device, t.Context()
		check(t, b.phone.WriteFile(dir+"/"+odd, []byte("text")))
		check(t, d.Copy(ctx, dir+"/"+odd, dir+"/sub/copy.txt"))
		check(t, d.Move(ctx, dir+"/sub", dir+"/moved"))
		check(t, d.Compress(ctx, dir+"/"+odd, dir+"/packed.tgz"))
		equal(t, must(d.Find(ctx, dir, "*.txt"))(t), []string{dir + "/" + odd, dir + "/moved/copy.txt"})
		var listed []string
		for _, file := range must(d.List(ctx, dir))(t) {
			listed = append(listed, fmt.Sprint(strings.TrimPrefix(file.Path, dir), " ", file.Dir))
		}
		equal(t, listed, []string{"/" + odd + " false", "/moved true", "/packed.tgz false"})
		equal(t, must(d.RealPath(ctx, dir+"/moved/.."))(t), "/storage/emulated/0/work")
		equal(t, must(d.Stat(ctx, "/sdcard"))(t).Dir, true)

		for _, action := range []func(context.Context, string, string) error{d.Copy, d.Move, d.Compress} {
			wantError(t, action(ctx, dir+"/packed.tgz", dir+"/"+odd), fs.ErrExist)
			wantError(t, action(ctx, dir+"/none", dir+"/other"), fs.ErrNotExist)
		}
		equal(t, string(must(b.phone.ReadFile(dir+"/"+odd))(t)), "text")

		wantError(t, d.Remove(ctx, dir, false), ErrInvalid, "folder")
		check(t, d.Remove(ctx, dir, true))
		_, err := d.List(ctx, dir)
		wantError(t, err, fs.ErrNotExist)
	})
}
