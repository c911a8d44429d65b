package adb

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/adb/sim"
)

var tapInput = Input{Kind: Tap, At: screen.Point{X: 5, Y: 100}}

func TestInputCutMidwayIsUnknownAndNotRepeated(t *testing.T) {
	breaks := map[string]func(*bench){
		"unplugged":     func(b *bench) { b.server.Unplug(b.phone) },
		"server killed": func(b *bench) { b.server.Kill() },
		"loose cable":   func(b *bench) { b.phone.Jolt() },
	}
	inputs := []Input{tapInput, {Kind: Swipe, To: tapInput.At, Duration: time.Millisecond}, {Kind: Key, Key: "enter"}, {Kind: Type, Text: "more than one chunk\n"}}
	for name, cut := range breaks {
		for _, in := range inputs {
			t.Run(name+" during "+string(in.Kind), func(t *testing.T) {
				b := newBench(t, small).openChat(t)
				b.phone.OnInput(func(sim.Input) { cut(b) })
				wantError(t, b.Send(t.Context(), in), ErrCutOff)
				equal(t, len(b.phone.Inputs()), 1)
			})
		}
	}
	b := newBench(t, small, sim.LegacyShell, sim.CutAfterInput)
	wantError(t, b.Send(t.Context(), tapInput), ErrCutOff)
}

func TestAFailureBeforeSendingIsNotUnknown(t *testing.T) {
	b := newBench(t, small)
	b.server.SetState(b.phone, "unauthorized")
	wantError(t, b.Send(t.Context(), tapInput), ErrUnavailable, "accept the USB debugging prompt")
	b.server.Unplug(b.phone)
	wantError(t, b.Send(t.Context(), tapInput), ErrUnavailable, "disconnected")
	b.server.Kill()
	wantError(t, b.Send(t.Context(), tapInput), ErrNoServer)
	equal(t, len(b.phone.Inputs()), 0)

	b = newBench(t, small)
	b.phone.OnCommand(func(string) { b.phone.Jolt() })
	_, err := b.Device.Battery(t.Context())
	wantError(t, err, ErrUnavailable) // a read has no outcome to be unsure of
}

func TestAReusedTransportIDIsNotOurPhone(t *testing.T) {
	b := newBench(t, small)
	stale := b.Device.Entry()
	stale.Serial = "the phone that had this id before the server restarted"
	wantError(t, Stock(b.client.Device(stale)).Send(t.Context(), tapInput), ErrUnavailable)
	equal(t, len(b.phone.Inputs()), 0)
}

// report is one call from Track.
type report struct {
	entries []Entry
	err     error
}

// track returns a function that waits for a report of that many ready phones, or of an error for -1.
func track(t *testing.T, c *Client) func(ready int) report {
	t.Helper()
	reports, done := make(chan report, 100), make(chan struct{})
	go func() {
		defer close(done)
		c.Track(t.Context(), func(entries []Entry, err error) { reports <- report{entries, err} })
	}()
	t.Cleanup(func() { <-done })
	return func(ready int) report {
		for {
			r := receive(t, reports)
			r.entries = slices.DeleteFunc(r.entries, func(e Entry) bool { return !e.Ready() })
			if r.err == nil && len(r.entries) == ready || r.err != nil && ready < 0 {
				return r
			}
		}
	}
}

func TestTrackRecoversByItself(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBench(t, small)
		next := track(t, b.client)
		next(1)
		time.Sleep(time.Hour) // silence is no failure
		b.server.Unplug(b.phone)
		next(0)
		b.server.Plug(b.phone)
		next(1)
		b.server.Kill()
		wantError(t, next(-1).err, ErrNoServer)
		b.server.Restart()
		check(t, Stock(b.client.Device(next(1).entries[0])).Send(t.Context(), tapInput))
		equal(t, len(b.phone.Inputs()), 1)
	})
}

func TestOddListingsLeaveThePhoneUsable(t *testing.T) {
	for fault, listed := range map[sim.Fault]int{sim.SpacedSerial: 1, sim.OfflineGhost: 2, sim.ListedTwice: 2} {
		b := newBench(t, small, fault)
		equal(t, len(must(b.client.Devices(t.Context()))(t)), listed)
		check(t, b.Send(t.Context(), tapInput))
	}
	for fault, remedy := range map[sim.Fault]string{sim.NoPermissions: "udev", sim.Unauthorized: "accept the USB debugging prompt"} {
		_, err := newBench(t, small, fault).Device.State(t.Context())
		wantError(t, err, ErrUnavailable, remedy)
	}
}

func TestIdentity(t *testing.T) {
	identities := func(b *bench) [2]string {
		entries := must(b.client.Devices(t.Context()))(t)
		return [2]string{must(b.client.Device(entries[0]).Identity(t.Context()))(t), must(b.client.Device(entries[1]).Identity(t.Context()))(t)}
	}
	if ids := identities(newBench(t, small, sim.ListedTwice)); ids[0] != ids[1] {
		t.Errorf("one phone has the identities %v", ids)
	}

	b, twin := newBench(t, small, sim.SharedSerial), sim.NewPhone(small)
	twin.SetFault(sim.SharedSerial, true)
	b.server.Plug(twin)
	if ids := identities(b); ids[0] == ids[1] {
		t.Errorf("two phones have the identity %v", ids[0])
	}
	check(t, b.Send(t.Context(), tapInput))
	equal(t, [2]int{len(b.phone.Inputs()), len(twin.Inputs())}, [2]int{1, 0})
}

func TestShell(t *testing.T) {
	const line = "echo out; echo err >&2; cat; exit 3"
	equal(t, must(newBench(t, small).Device.Shell(t.Context(), line))(t), Output{Stdout: "out\n", Stderr: "err\n", ExitCode: 3})
	equal(t, must(newBench(t, small, sim.LegacyShell).Device.Shell(t.Context(), line))(t), Output{Stdout: "out\nerr\n", ExitCode: 3})

	b := newBench(t, small)
	check(t, b.phone.WriteSparseFile("/sdcard/big", 3*MaxOutput))
	if out := must(b.Device.Shell(t.Context(), "cat /sdcard/big; exit 4"))(t); len(out.Stdout) != MaxOutput || !out.Truncated || out.ExitCode != 4 {
		t.Errorf("kept %d bytes, truncated %v, exit %d", len(out.Stdout), out.Truncated, out.ExitCode)
	}
}

func TestShellHasADeadline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newBench(t, small).Device
		out, err := d.Shell(t.Context(), "echo begun; sleep 100")
		wantError(t, err, ErrCutOff, "no answer within 30s")
		equal(t, out.Stdout, "begun\n")

		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		must(d.Shell(ctx, "sleep 100"))(t)
	})
}

func TestLinesThatWouldHarmTheServerAreNotSent(t *testing.T) {
	modern, legacy := newBench(t, small), newBench(t, small, sim.LegacyShell)
	for line, b := range map[string]*bench{strings.Repeat("x", 1<<16): modern, strings.Repeat("x", 4096): legacy, "echo a\x00; reboot": modern, " ": modern} {
		_, err := b.Device.Shell(t.Context(), line)
		wantError(t, err, ErrInvalid)
		equal(t, len(b.phone.Commands()), 0)
	}
}

func TestWireless(t *testing.T) {
	b, ctx := newBench(t, small), t.Context()
	b.server.Advertise(sim.NewPhone(small), sim.Wireless{Address: "192.0.2.7:5555", PairAddress: "192.0.2.7:4000", PairCode: "123456"})
	services := must(b.client.MDNS(ctx))(t)
	equal(t, services[0], Service{services[0].Name, "192.0.2.7:4000", true})

	_, err := b.client.Connect(ctx, "192.0.2.8")
	wantError(t, err, nil, "Connection refused")
	wantError(t, b.client.Pair(ctx, "192.0.2.7:4000", "654321"), nil, "Wrong password")
	check(t, b.client.Pair(ctx, "192.0.2.7:4000", "123 456"))
	for range 2 {
		equal(t, must(b.client.Connect(ctx, " 192.0.2.7 "))(t), "192.0.2.7:5555")
	}
	wantError(t, b.client.Disconnect(ctx, ""), ErrInvalid)
	equal(t, must(b.client.Devices(ctx))(t)[1].Wireless(), true)
	check(t, b.client.Disconnect(ctx, "192.0.2.7:5555"))
	equal(t, len(must(b.client.Devices(ctx))(t)), 1)
}

func TestAddressFollowsADBsVariables(t *testing.T) {
	for variables, want := range map[[3]string]string{
		{"", "", ""}:                           "tcp:127.0.0.1:5037",
		{"", "", "5999"}:                       "tcp:127.0.0.1:5999",
		{"", "::1", "5999"}:                    "tcp:[::1]:5999",
		{"tcp:6000", "ignored", "5999"}:        "tcp:127.0.0.1:6000",
		{"tcp:lab.example:6000", "", ""}:       "tcp:lab.example:6000",
		{"localfilesystem:/run/adb", "", "99"}: "localfilesystem:/run/adb",
	} {
		for i, name := range []string{"ADB_SERVER_SOCKET", "ANDROID_ADB_SERVER_ADDRESS", "ANDROID_ADB_SERVER_PORT"} {
			t.Setenv(name, variables[i])
		}
		equal(t, NewClient(Options{}).Address(), want)
	}
	_, err := NewClient(Options{Address: "tcp:70000"}).Devices(t.Context())
	wantError(t, err, ErrInvalid, "1 to 65535")
}

func TestMissingProgramSaysWhereItLooked(t *testing.T) {
	path, sdk := t.TempDir(), t.TempDir()
	t.Setenv("PATH", path)
	t.Setenv("ANDROID_HOME", sdk)
	folders := programFolders()[:1]
	_, err := findProgram(folders)
	wantError(t, err, ErrNoProgram, path, filepath.Join(sdk, "platform-tools"))

	check(t, os.Mkdir(folders[0], 0o700))
	for _, name := range []string{"adb", "adb.exe"} {
		check(t, os.WriteFile(filepath.Join(folders[0], name), nil, 0o700))
	}
	equal(t, filepath.Dir(must(findProgram(folders))(t)), folders[0])
}
