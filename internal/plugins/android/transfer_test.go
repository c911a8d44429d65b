package android

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/core"
)

// quietGate is all of a gate that an upload uses.
type quietGate struct{ core.Gate }

func (quietGate) Progress(string) {}

// The gate's own check cannot see a change that comes after it.
func TestAFileChangedAfterDispatchDoesNotReachThePhone(t *testing.T) {
	phone := sim.NewPhone(sim.Pixel8())
	server := sim.NewServer(phone)
	defer server.Close()
	client := adb.NewClient(adb.Options{Dial: server.Dial})
	entries, err := client.Devices(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	p := &plugin{files: folders{{path: dir}}}
	set := func(content string) {
		if err := os.WriteFile(filepath.Join(dir, "f"), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	set("approved")
	intent, err := p.intendUpload("f")
	if err != nil {
		t.Fatal(err)
	}
	err = p.upload(&core.Call{Gate: quietGate{}, Intent: intent}, "f", func(u adb.Upload) error {
		set("replaced")
		return client.Device(entries[0]).Push(t.Context(), u, "/sdcard/f", false)
	})
	if _, missing := phone.ReadFile("/sdcard/f"); !errors.Is(err, core.ErrStale) || !errors.Is(missing, fs.ErrNotExist) {
		t.Errorf("the upload gave %v, and reading it back %v", err, missing)
	}
}
