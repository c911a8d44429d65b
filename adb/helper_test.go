package adb

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/adb/sim/ui"
	"github.com/tapgate/tapgate/internal/testkit/testenv"
)

func helperAPKs() (apks []Upload) {
	for _, pkg := range []string{HelperApp, HelperTestApp} {
		apk := sim.APK(pkg, "10.6.6")
		apks = append(apks, Upload{Name: pkg, Content: bytes.NewReader(apk), Size: int64(len(apk))})
	}
	return apks
}

func (b *bench) fastest(t testing.TB) *bench {
	b.Rig = Fastest(b.Device)
	t.Cleanup(b.Close)
	return b
}

func helped(t testing.TB, faults ...sim.Fault) *bench {
	t.Helper()
	b := newBench(t, small, faults...).fastest(t)
	check(t, b.Device.InstallHelper(t.Context(), helperAPKs()...))
	return b
}

func (b *bench) helperRuns(t testing.TB) bool {
	return must(b.Device.App(t.Context(), HelperApp))(t).Running
}

func TestTheHelperReadsWhatStockCommandsRead(t *testing.T) {
	b := newBench(t, small).openChat(t)
	want := b.look(t)
	check(t, b.fastest(t).Device.InstallHelper(t.Context(), helperAPKs()...))
	b.phone.SetFault(sim.NeverIdle, true)
	b.phone.SetFault(sim.TalkBack, true)
	b.look(t)
	b.phone.Forget()

	got := b.look(t)
	if got.Tree.Describe() != want.Tree.Describe() {
		t.Errorf("with the keyboard up, the helper reads\n%s\nwant\n%s", got.Tree.Describe(), want.Tree.Describe())
	}
	if got.Picture.Bounds() != want.Picture.Bounds() || got.Blank {
		t.Errorf("its picture is %v (blank: %t), want %v", got.Picture.Bounds(), got.Blank, want.Picture.Bounds())
	}
	if b.ran("uiautomator dump") > 0 || len(b.phone.Effects()) > 0 {
		t.Errorf("it ran %q, with the effects %v", b.phone.Commands(), b.phone.Effects())
	}
	var settings struct{ WakeLockTimeout int }
	s := b.Device.runningHelper()
	if check(t, s.request(t.Context(), http.MethodGet, s.path("/appium/settings"), nil, &settings)); settings.WakeLockTimeout != 0 {
		t.Errorf("it keeps the screen on for %d ms", settings.WakeLockTimeout)
	}
}

func TestTheHelperTypesExactly(t *testing.T) {
	for _, text := range []string{"grüß dich 😃 \"100%s\"", `C:\n`, strings.Repeat("<é>", 3300)} {
		b := helped(t).openChat(t)
		check(t, b.typeIn(t.Context(), "draft"))
		check(t, b.Send(t.Context(), Input{Kind: Type, Text: text, Clear: true}))
		if got := b.node(t, draft).Text; got != text || len(b.sent()) > 0 || b.ran("input ") > 0 {
			t.Errorf("typing %.20q left %.20q, sent %.20q and ran %d stock inputs", text, got, b.sent(), b.ran("input "))
		}
	}
}

func TestHelperRunsKeepTheTextAndPressNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Repeat("a", maxHelperRun-rapid.IntRange(0, 6).Draw(t, "short")) + rapid.StringMatching(`[\\né😃]{0,12}`).Draw(t, "end")
		runs := helperRuns(text)
		for _, run := range runs {
			if strings.HasSuffix(run, `\n`) || len(run) > maxHelperRun || strings.ToValidUTF8(run, "") != run {
				t.Fatalf("a run ends in %q", run[max(0, len(run)-8):])
			}
		}
		if strings.Join(runs, "") != text {
			t.Fatal("the runs are not the text")
		}
	})
}

func TestPasswordsGoPastTheHelper(t *testing.T) {
	b := helped(t)
	b.phone.Install(sim.App{Package: "com.example.vault", Screens: map[string]sim.Screen{
		"main": func(c *sim.Context) *ui.View {
			return ui.Column(c.Field("pin", "PIN").ID("pin").Password(), ui.Text(c.Get("pin")).ID("echo"))
		},
	}})
	check(t, b.phone.Open("com.example.vault"))
	b.tap(t, screen.Selector{ResourceID: "pin"})
	check(t, b.typeIn(t.Context(), "hunter"))
	check(t, b.Send(t.Context(), Input{Kind: Type, Text: "hunter2", Clear: true}))
	if got := b.node(t, screen.Selector{ResourceID: "echo"}).Text; got != "hunter2" {
		t.Errorf("the field holds %q", got)
	}
	if log := must(b.Device.Shell(t.Context(), "logcat -d"))(t).Stdout; strings.Contains(log, "hunter") {
		t.Errorf("the phone's log holds the password:\n%s", log)
	}
}

func TestAnInputIsNeverRepeatedWhenTheHelperFails(t *testing.T) {
	tap := Input{Kind: Tap, At: screen.Point{X: 5, Y: 400}}
	tests := []struct {
		name   string
		mishap func(*testing.T, *bench)
		want   error
	}{
		{"killed before it", func(t *testing.T, b *bench) { must(b.Device.Shell(t.Context(), helperStop))(t) }, nil},
		{"taken over before it", func(t *testing.T, b *bench) {
			check(t, b.Device.runningHelper().request(t.Context(), http.MethodPost, "/session", object{"capabilities": object{}}, nil))
		}, nil},
		{"cut off after it", func(_ *testing.T, b *bench) { b.phone.SetFault(sim.CutAfterInput, true) }, ErrCutOff},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			b := helped(t)
			b.look(t)
			tt.mishap(t, b)
			if err := b.Send(t.Context(), tap); !errors.Is(err, tt.want) || len(b.phone.Inputs()) != 1 {
				t.Fatalf("Send = %v after the inputs %v, want %v after one", err, b.phone.Inputs(), tt.want)
			}
			if look := b.look(t); look.TreeErr != nil || look.PictureErr != nil {
				t.Errorf("the next look failed: %v, %v", look.TreeErr, look.PictureErr)
			}
		})
	}
}

func TestTheHelperStaysOff(t *testing.T) {
	tests := map[string]func(*testing.T, *bench){
		"without consent":          func(t *testing.T, b *bench) { must(b.Device.Shell(t.Context(), "rm "+helperConsent))(t) },
		"once removed":             func(t *testing.T, b *bench) { b.look(t); check(t, b.Device.RemoveHelper(t.Context())) },
		"when uninstalled by hand": func(t *testing.T, b *bench) { check(t, b.phone.Uninstall(HelperTestApp)) },
		"while the screen is off":  func(_ *testing.T, b *bench) { b.phone.Sleep() },
		"when its port is taken": func(_ *testing.T, b *bench) {
			b.phone.Listen("tcp:6790", func(context.Context, io.ReadWriter) {})
		},
	}
	for name, prepare := range tests {
		t.Run(name, func(t *testing.T) {
			b := helped(t)
			prepare(t, b)
			b.phone.Forget()
			if b.look(t); b.ran("uiautomator dump") == 0 || b.Quick() || b.helperRuns(t) {
				t.Errorf("the helper was used; the phone ran %q", b.phone.Commands())
			}
		})
	}
}

func TestTheHelperStopsWhenIdleOrCutOff(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := helped(t)
		for _, leave := range []func(){func() { time.Sleep(HelperIdle + time.Second) }, b.Close, b.phone.Jolt} {
			if b.node(t, screen.Selector{Text: "Settings"}); !b.helperRuns(t) {
				t.Fatalf("reading the tree did not start it: %+v", must(b.Device.HelperStatus(t.Context()))(t))
			}
			leave()
			if synctest.Wait(); b.helperRuns(t) {
				t.Fatal("it still runs")
			}
		}
	})
}

// adbd sends SIGHUP to a command whose client has gone.
func TestRealMkshStopsTheHelperOnHangUp(t *testing.T) {
	dir := t.TempDir()
	am := "#!/bin/sh\necho \"$1\" >>" + filepath.Join(dir, "calls") + "\n[ \"$1\" = force-stop ] || { echo up; exec sleep 2; }\n"
	check(t, os.WriteFile(filepath.Join(dir, "am"), []byte(am), 0o700))
	shell := exec.CommandContext(t.Context(), testenv.Program(t, "mksh"), "-c", helperLine)
	shell.Env = []string{"PATH=" + dir + ":" + os.Getenv("PATH")}
	out := must(shell.StdoutPipe())(t)
	check(t, shell.Start())
	must(out.Read(make([]byte, 8)))(t)
	check(t, shell.Process.Signal(syscall.SIGHUP))
	_ = shell.Wait() // it exits with the signal's status
	if calls := string(must(os.ReadFile(filepath.Join(dir, "calls")))(t)); calls != "instrument\nforce-stop\n" {
		t.Errorf("am was called with %q", calls)
	}
}
