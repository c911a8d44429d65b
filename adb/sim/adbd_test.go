package sim_test

import (
	"bytes"
	"fmt"
	"image/png"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/internal/testkit/testenv"
)

// serve runs a server on a free port of the loopback until the test ends.
func serve(t *testing.T, run func(net.Listener) error) string {
	l, done := must(net.Listen("tcp", "127.0.0.1:0")), make(chan error)
	go func() { done <- run(l) }()
	t.Cleanup(func() {
		l.Close()
		if err := <-done; err != nil {
			t.Error(err)
		}
	})
	return l.Addr().String()
}

// realADB returns a function that runs the adb program against the server at socket.
func realADB(t *testing.T, socket string) func(args ...string) string {
	program, home := testenv.Program(t, "adb"), t.TempDir()
	return func(args ...string) string {
		cmd := exec.Command(program, args...)
		// The last two keep the server from looking for emulators and for phones on the network.
		cmd.Env = []string{"HOME=" + home, "TMPDIR=" + home, "ADB_SERVER_SOCKET=" + socket, "ADB_LOCAL_TRANSPORT_MAX_PORT=0", "ADB_MDNS=0"}
		output, err := cmd.CombinedOutput()
		if err != nil {
			return fmt.Sprintf("%s%v", output, err)
		}
		return string(output)
	}
}

func TestThroughARealADBServer(t *testing.T) {
	adb := realADB(t, "localfilesystem:"+filepath.Join(testenv.ShortTempDir(t), "adb"))
	t.Cleanup(func() { adb("kill-server") })
	for _, sdk := range []int{26, 34} {
		t.Run(fmt.Sprint(sdk), func(t *testing.T) {
			phone := sim.NewPhone(sim.Options{SDK: sdk})
			address := serve(t, phone.ServeADBD)
			wantIn(t, adb("connect", address), "connected to "+address)
			defer adb("disconnect", address)
			exercise(t, phone, func(args ...string) string { return adb(append([]string{"-s", address}, args...)...) })
		})
	}
}

func TestWithTheRealADBClient(t *testing.T) {
	b := start(t, sim.Options{})
	exercise(t, b.Phone, realADB(t, "tcp:"+serve(t, b.server.Serve)))
}

func exercise(t *testing.T, phone *sim.Phone, adb func(args ...string) string) {
	wantIn(t, adb("devices", "-l"), "model:Pixel_8")
	wantIn(t, adb("shell", "input tap 5 6; echo out; exit 3"), "out\nexit status 3")
	if got := fmt.Sprint(phone.Inputs()); got != "[tap 5,6]" {
		t.Errorf("inputs = %s", got)
	}
	wantIn(t, adb("exec-out", "uiautomator", "dump", "/dev/tty"), "</hierarchy>UI hierchary")
	must(png.Decode(strings.NewReader(adb("exec-out", "screencap", "-p"))))

	content := make([]byte, 3<<20)
	must(rand.NewChaCha8([32]byte{}).Read(content))
	content = append(sim.APK("org.notes", "1"), content...)
	sent, received := filepath.Join(t.TempDir(), "notes.apk"), filepath.Join(t.TempDir(), "back")
	must(0, os.WriteFile(sent, content, 0o600))
	wantIn(t, adb("push", sent, "/sdcard/Download/"), "1 file pushed")
	wantIn(t, adb("pull", "/sdcard/Download", received), "1 file pulled")
	if !bytes.Equal(must(os.ReadFile(filepath.Join(received, "notes.apk"))), content) {
		t.Error("the file came back changed")
	}
	wantIn(t, adb("install", sent), "Success")
	wantIn(t, adb("uninstall", "org.notes"), "Success")
}
