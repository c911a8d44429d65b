package gate_test

import (
	"slices"
	"testing"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/gate/gatetest"
)

// BenchmarkAllowedRequest goes from a proposal to its recorded outcome, for an
// act that a rule allows and that takes the phone no time.
func BenchmarkAllowedRequest(b *testing.B) {
	nothing := core.Capability{Name: "nothing", Description: "nothing", Generic: true, Headless: true, Run: doing()}
	g := gatetest.Start(b, gatetest.Options{
		Config:  "policy: [{effect: deny, app: com.examplebank.*}, {effect: allow, risk: act}]",
		Plugins: []core.Plugin{plugin{core.Info{Name: "lab"}, []core.Capability{nothing}}},
	})
	var times []time.Duration
	for b.Loop() {
		start := time.Now()
		req := g.Wait(g.Propose("lab.nothing", ""))
		times = append(times, time.Since(start))
		if req.State != core.Succeeded || req.Decision.Kind != core.ByRule {
			b.Fatalf("the request is %s: %s", req.State, req.Error)
		}
	}
	slices.Sort(times)
	b.ReportMetric(times[len(times)/2].Seconds()*1000, "p50-ms")
	b.ReportMetric(times[len(times)*99/100].Seconds()*1000, "p99-ms")
}
