package adb

import (
	"io"
	"testing"

	"github.com/tapgate/tapgate/adb/sim"
)

// The figures include the simulator's own work.

func BenchmarkObserve(b *testing.B) {
	for name, o := range map[string]ObserveOptions{"tree": {Tree: true}, "tree and picture": {Tree: true, Picture: true}} {
		b.Run(name, func(b *testing.B) {
			rig := newBench(b, sim.Pixel8())
			b.ReportAllocs()
			for b.Loop() {
				must(rig.Observe(b.Context(), o))(b)
			}
			b.ReportMetric(float64(rig.phone.Streams().Peak), "streams-at-once")
		})
	}
}

func BenchmarkPull(b *testing.B) {
	for name, size := range map[string]int64{"1 KB": 1 << 10, "1 GB": 1 << 30} {
		b.Run(name, func(b *testing.B) {
			rig := newBench(b, small)
			check(b, rig.phone.WriteSparseFile(aFile, size))
			b.SetBytes(size)
			b.ReportAllocs()
			for b.Loop() {
				check(b, rig.Device.Pull(b.Context(), aFile, io.Discard, nil))
			}
		})
	}
}
