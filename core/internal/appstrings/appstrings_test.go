package appstrings

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/internal/testkit/testenv"
)

const chat = "com.example.chat"

func chatApp(pkg, version, english string) sim.App {
	return sim.App{Package: pkg, Version: version, Languages: map[string]sim.Translations{"pt": {english: "Enviar"}}}
}

// rig is a running cache and a phone.
type rig struct {
	*Cache
	phone  *sim.Phone
	device *adb.Device
}

func inBubble(t *testing.T, test func(*testing.T, rig)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		phone := sim.NewPhone(sim.Options{Apps: []sim.App{chatApp(chat, "1", "Send")}})
		server := sim.NewServer(phone)
		defer server.Close()
		r := rig{New(slog.New(slog.DiscardHandler)), phone, adb.NewClient(adb.Options{Dial: server.Dial}).Device(adb.Entry{Serial: phone.Serial()})}
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		go r.Run(ctx)
		test(t, r)
	})
}

// wording is what "Enviar" stands for once the cache has done its work.
func (r rig) wording(device, pkg string) string {
	r.Want(device, r.device, pkg)
	synctest.Wait()
	return fmt.Sprint(r.Get(device, pkg).Lookup("Enviar"))
}

func (r rig) fetches() int {
	return len(slices.DeleteFunc(r.phone.Commands(), func(line string) bool { return !strings.HasPrefix(line, "dd ") }))
}

func TestReadsEachVersionOnce(t *testing.T) {
	inBubble(t, func(t *testing.T, r rig) {
		if got := r.wording("a", chat); got != "[{ Send}]" || r.fetches() != 2 {
			t.Fatalf("found %s in %d fetches", got, r.fetches())
		}
		time.Sleep(checkEvery)
		if got := r.wording("a", chat) + r.wording("b", chat); got != "[{ Send}][{ Send}]" || r.fetches() != 2 {
			t.Errorf("later, and on a second phone, found %s in %d fetches", got, r.fetches())
		}
		r.phone.Install(chatApp(chat, "2", "Post"))
		time.Sleep(checkEvery)
		if got := r.wording("a", chat); got != "[{ Post}]" {
			t.Errorf("after an update, found %s", got)
		}
	})
}

func TestOnlyAwaitWaits(t *testing.T) {
	inBubble(t, func(t *testing.T, r rig) {
		r.phone.OnCommand(func(string) { time.Sleep(time.Second) })
		began := time.Now()
		r.Want("a", r.device, chat)
		if r.Get("a", chat) != nil || time.Since(began) > 0 {
			t.Error("Want or Get waited")
		}
		if r.Await(t.Context(), "a", chat).Lookup("Enviar") == nil || r.Await(t.Context(), "a", "com.example.unwanted") != nil {
			t.Error("Await gave the wrong strings")
		}
	})
}

func TestABrokenFetchIsTriedAgain(t *testing.T) {
	inBubble(t, func(t *testing.T, r rig) {
		r.phone.OnCommand(func(line string) {
			if strings.HasPrefix(line, "dd ") {
				r.phone.Install(chatApp(chat, "1", "Send it, in a file of another size"))
			}
		})
		if got := r.wording("a", chat); got != "[]" {
			t.Errorf("from a file that changed, found %s", got)
		}
		r.phone.OnCommand(nil)
		r.phone.Install(chatApp(chat, "1", "Send"))
		time.Sleep(checkEvery)
		if got := r.wording("a", chat); got != "[{ Send}]" {
			t.Errorf("found %s", got)
		}
	})
}

func TestForgetsTheOldestBeyondItsBudget(t *testing.T) {
	inBubble(t, func(t *testing.T, r rig) {
		r.wording("a", chat)
		r.budget = 2 * r.Get("a", chat).Size()
		for _, pkg := range []string{"com.example.b", chat, "com.example.c"} {
			r.phone.Install(chatApp(pkg, "1", "Send"))
			r.wording("a", pkg)
		}
		if r.Get("a", "com.example.b") != nil || r.Get("a", chat) == nil || r.Get("a", "com.example.c") == nil {
			t.Error("it did not forget just the app that was wanted longest ago")
		}
	})
}

// large is a phone whose app has 300 MB before its resources, and splits that hold no strings.
type large struct{ *adb.Device }

func (large) APKs(context.Context, string) (adb.APKs, error) {
	return adb.APKs{Paths: []string{"/sdcard/base.apk", "/sdcard/split_config.arm64_v8a.apk", "/sdcard/split_config.xxhdpi.apk"}}, nil
}

func TestALargeAppIsNotFetchedWhole(t *testing.T) {
	inBubble(t, func(t *testing.T, r rig) {
		app := chatApp("com.example.large", "1", "Send")
		app.System = true
		r.phone.Install(app)
		out, err := r.device.Shell(t.Context(), "truncate -s 300000000 /sdcard/base.apk && cat /product/app/com.example.large/base.apk >> /sdcard/base.apk")
		if err != nil || out.ExitCode != 0 {
			t.Fatal(out, err)
		}
		r.Want("a", large{r.device}, app.Package)
		if got := r.Await(t.Context(), "a", app.Package).Lookup("Enviar"); got == nil || r.fetches() > 3 {
			t.Errorf("found %v in %d fetches", got, r.fetches())
		}
	})
}

func TestAapt2ReadsTheSimulatedPhonesFiles(t *testing.T) {
	aapt2, files := testenv.Program(t, "aapt2"), map[string][]byte{}
	inBubble(t, func(t *testing.T, r rig) {
		apks, err := r.device.APKs(t.Context(), chat)
		if err != nil || len(apks.Paths) != 2 {
			t.Fatal(apks, err)
		}
		for i, want := range []string{`() "Send"`, `(pt) "Enviar"`} {
			files[want], _ = r.phone.ReadFile(apks.Paths[i])
		}
	})
	for want, content := range files {
		path := filepath.Join(t.TempDir(), "app.apk")
		if err := os.WriteFile(path, content, 0o600); err != nil {
			t.Fatal(err)
		}
		if out, err := exec.CommandContext(t.Context(), aapt2, "dump", "resources", path).CombinedOutput(); !strings.Contains(string(out), want) {
			t.Errorf("aapt2 prints no %s: %v\n%s", want, err, out)
		}
	}
}
