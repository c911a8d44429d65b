package adb

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/internal/testkit/testenv"
)

func TestTheHelperTypesExactly(t *testing.T) {
	for _, text := range []string{"grüß dich 😃 \"100%s\"", `é C:\n`, strings.Repeat("😃", maxText), strings.Repeat("plain ", 40)} {
		synctest.Test(t, func(t *testing.T) {
			b := newBench(t, slow(), sim.DollarIME).helped(t).openChat(t)
			before := b.keyboards()
			check(t, b.typeIn(t.Context(), "draft"))
			check(t, b.Send(t.Context(), Input{Kind: Type, Text: text, Clear: true}))
			if got := b.node(t, draft).Text; got != text || len(b.sent()) > 0 || b.ran("input text") != 1 {
				t.Errorf("typing %.20q left %.20q, sent %.20q and ran input text %d times", text, got, b.sent(), b.ran("input text"))
			}
			equal(t, b.keyboards(), before)
			equal(t, b.phone.Listened(), nil)
		})
	}
}

func TestTheKeyboardComesBackWhateverCutsTypingOff(t *testing.T) {
	mishaps := map[string]func(*bench, context.CancelFunc){
		"a cancel":       func(_ *bench, cancel context.CancelFunc) { cancel() },
		"a broken link":  func(b *bench, _ context.CancelFunc) { b.phone.Jolt() },
		"a pulled cable": func(b *bench, _ context.CancelFunc) { b.server.Unplug(b.phone) },
	}
	for name, mishap := range mishaps {
		for after := time.Duration(0); after < 900*time.Millisecond; after += 29 * time.Millisecond {
			t.Run(fmt.Sprint(name, " after ", after), func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					b := newBench(t, slow()).helped(t).openChat(t)
					before := b.keyboards()
					ctx, cancel := context.WithCancel(t.Context())
					defer cancel()
					time.AfterFunc(after, func() { mishap(b, cancel) })
					err := b.typeRun(ctx, "é")
					time.Sleep(time.Second)
					equal(t, b.keyboards(), before)
					if err != nil && len(b.phone.Inputs()) > 0 {
						wantError(t, err, ErrCutOff)
					}
				})
			})
		}
	}
}

// strand leaves the phone as a restart in the middle of typing does.
func (b *bench) strand(t *testing.T) {
	line := swap{own: b.keyboards()[0], borrowed: helperKeyboard.id()}.typingLine(helperKeyboard, "é")
	_, untrapped, _ := strings.Cut(line, "HUP; ")
	must(b.Device.Shell(t.Context(), untrapped))(t)
	equal(t, b.keyboards()[0], helperKeyboard.id())
}

func TestAStrandedKeyboardIsRestored(t *testing.T) {
	for name, next := range map[string]func(*bench) error{
		"when asked":      func(b *bench) error { return b.Device.RestoreKeyboard(t.Context()) },
		"by typing":       func(b *bench) error { return b.typeIn(t.Context(), "ü") },
		"by uninstalling": func(b *bench) error { return b.Device.RemoveHelper(t.Context()) },
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t, small).helped(t).openChat(t)
			before := b.keyboards()
			b.strand(t)
			check(t, next(b))
			equal(t, b.keyboards(), before)
		})
	}

	b := newBench(t, small).helped(t)
	b.phone.Install(sim.ADBKeyboard())
	b.strand(t)
	must(b.Device.Shell(t.Context(), "ime enable "+adbKeyboard.id()+"; ime set "+adbKeyboard.id()))(t)
	check(t, b.Device.RestoreKeyboard(t.Context()))
	equal(t, b.keyboards()[0], adbKeyboard.id()) // the person's later choice
}

// adbd sends SIGHUP to a command whose client has gone.
func TestRealMkshSwitchesBack(t *testing.T) {
	for _, hangUp := range []bool{false, true} {
		dir := t.TempDir()
		for name, script := range map[string]string{
			"ime": `echo "$*" >>calls`, "dumpsys": "echo mBoundToMethod=true", "am": "echo typed >>calls; echo up; read -r _; exit 3",
		} {
			check(t, os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"+script+"\n"), 0o700))
		}
		line := swap{own: "a/.B$C", borrowed: "x/.Y"}.typingLine(helperKeyboard, "é")
		shell := exec.CommandContext(t.Context(), testenv.Program(t, "mksh"), "-c", strings.ReplaceAll(line, keyboardNote, "note"))
		shell.Dir, shell.Env = dir, []string{"PATH=" + dir + ":" + os.Getenv("PATH")}
		in, out := must(shell.StdinPipe())(t), must(shell.StdoutPipe())(t)
		check(t, shell.Start())
		must(out.Read(make([]byte, 8)))(t)
		if hangUp {
			check(t, shell.Process.Signal(syscall.SIGHUP))
		}
		check(t, in.Close())
		if _ = shell.Wait(); !hangUp {
			equal(t, shell.ProcessState.ExitCode(), 3) // the trap hides no failure
		}
		equal(t, string(must(os.ReadFile(filepath.Join(dir, "calls")))(t)), "enable x/.Y\nset x/.Y\ntyped\nset a/.B$C\ndisable x/.Y\n")
		equal(t, string(must(os.ReadFile(filepath.Join(dir, "note")))(t)), "a/.B$C x/.Y false\n")
	}
}

func TestLongTextStartsOneProcessUpToAndroid11(t *testing.T) {
	text := strings.Repeat("0123456789abcdefghij", 10)
	for _, tt := range []struct {
		sdk    int
		faults []sim.Fault
		starts int
	}{{26, nil, 1}, {30, nil, 1}, {31, nil, 20}, {30, []sim.Fault{sim.DroppedKeys}, 21}, {28, []sim.Fault{sim.CutText}, 21}} {
		for _, earlier := range []string{"", "01 ab"} {
			b := newBench(t, on(tt.sdk), tt.faults...).openChat(t)
			if earlier != "" {
				check(t, b.typeIn(t.Context(), earlier))
				b.phone.Forget()
			}
			check(t, b.typeIn(t.Context(), text))
			equal(t, []any{b.node(t, draft).Text, b.ran("input text")}, []any{earlier + text, tt.starts})
		}
	}
}
