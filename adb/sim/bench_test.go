package sim_test

import (
	"io"
	"testing"

	"github.com/tapgate/tapgate/adb/sim"
)

func BenchmarkNewPhone(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		sim.NewPhone(sim.Options{})
	}
}

func BenchmarkCommand(b *testing.B) {
	const newScreen = "input keyevent BACK; am start -a android.intent.action.SENDTO -d smsto:$$ >/dev/null; "
	for name, line := range map[string]string{
		"dump": "uiautomator dump /dev/tty", "raw": "screencap", "raw of a new screen": newScreen + "screencap",
		"png": "screencap -p", "png of a new screen": newScreen + "screencap -p", "1 GB": "cat /sdcard/big",
	} {
		b.Run(name, func(b *testing.B) {
			phone := start(b, sim.Options{})
			must(0, phone.Open(sim.SettingsPackage))
			must(0, phone.WriteSparseFile("/sdcard/big", 1<<30))
			b.ReportAllocs()
			for b.Loop() {
				must(io.Copy(io.Discard, phone.open("exec:"+line)))
			}
		})
	}
}
