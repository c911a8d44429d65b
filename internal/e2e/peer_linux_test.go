package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"text/tabwriter"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/internal/testkit/testenv"
)

const peerPackage = "@mobilenext/mobile-mcp@1.0.4"

// contest is tapgate and its peer, on one simulated phone behind a real adb server.
type contest struct {
	*machine
	built, peerScript string
	phone             *sim.Phone
	serial            string
}

// built returns the program as a release builds it; the test binary is larger.
func built(b *testing.B) string {
	program := filepath.Join(b.TempDir(), "tapgate")
	(&machine{t: b, env: append(os.Environ(), "CGO_ENABLED=0")}).run("go", "build", "-ldflags=-s -w", "-o", program, testenv.Root())
	return program
}

func (c contest) on(b *testing.B, timing sim.Timing) *contest {
	opts, program := sim.Pixel8(), testenv.Program(b, "adb")
	opts.Timing = timing
	c.machine, c.phone = newMachine(b, freePort(b), ""), sim.NewPhone(opts)
	c.program = c.built
	c.env = append(c.env, "MOBILEMCP_LEGACY_ROBOT=1", "MOBILEMCP_DISABLE_TELEMETRY=1")
	adbd := listen(b)
	go c.phone.ServeADBD(adbd) //nolint:errcheck // it ends with the listener
	c.serial = adbd.Addr().String()
	c.run(program, "connect", c.serial)
	c.run(program, "wait-for-device")
	b.Cleanup(func() {
		c.tapgate("stop")
		c.run(program, "kill-server")
	})
	check(b, c.phone.Open("com.android.settings"))
	return &c
}

// server is one MCP server over stdio.
type server struct {
	t       testing.TB
	session *mcp.ClientSession
	pid     int
}

func (c *contest) serve(program string, args ...string) server {
	cmd := c.command(program, args...)
	session := must(mcp.NewClient(&mcp.Implementation{Name: "bench"}, nil).Connect(c.t.Context(), &mcp.CommandTransport{Command: cmd, TerminateDuration: time.Second}, nil))(c.t)
	c.t.Cleanup(func() { _ = session.Close() })
	return server{c.t, session, cmd.Process.Pid}
}

func (c *contest) ours() server   { return c.serve(c.program, "mcp") }
func (c *contest) theirs() server { return c.serve("node", c.peerScript) }

func (s server) call(tool, format string, args ...any) (text string) {
	s.t.Helper()
	result := must(s.session.CallTool(s.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(fmt.Sprintf(format, args...))}))(s.t)
	for _, part := range result.Content {
		if part, ok := part.(*mcp.TextContent); ok {
			text += part.Text
		}
	}
	if result.IsError {
		s.t.Fatalf("%s: %s", tool, text)
	}
	return text
}

func (c *contest) theirList(s server) string {
	return s.call("mobile_list_elements_on_screen", `{"device":%q}`, c.serial)
}

func (c *contest) theirLook(s server) {
	s.call("mobile_take_screenshot", `{"device":%q}`, c.serial)
	c.theirList(s)
}

func ourLook(s server) { s.call("android_look", `{"include_image":true}`) }

// median is in milliseconds, after one run to warm up.
func median(runs int, f func()) float64 {
	f()
	times := make([]time.Duration, runs)
	for i := range times {
		began := time.Now()
		f()
		times[i] = time.Since(began)
	}
	slices.Sort(times)
	return times[runs/2].Seconds() * 1000
}

var residentKB = regexp.MustCompile(`VmRSS:\s*(\d+)`)

func residentMB(t testing.TB, pids ...int) (total float64) {
	for _, pid := range pids {
		status := must(os.ReadFile(fmt.Sprintf("/proc/%d/status", pid)))(t)
		total += must(strconv.ParseFloat(string(residentKB.FindSubmatch(status)[1]), 64))(t) * 1024 / 1e6
	}
	return total
}

// tenSteps goes back and forth between two screens of Settings, and checks that each tap landed.
func (c *contest) tenSteps(look func(), tap func(x, y int)) float64 {
	var points [2][2]int
	for i, selector := range []string{"Display", "Navigate up"} {
		type element struct {
			Text   string
			Bounds struct{ Left, Top, Right, Bottom int }
		}
		elements := decode[[]element](c.t, c.tapgate("inspect", "--json"))
		at := elements[slices.IndexFunc(elements, func(e element) bool { return strings.HasPrefix(e.Text, selector) })].Bounds
		points[i] = [2]int{(at.Left + at.Right) / 2, (at.Top + at.Bottom) / 2}
		c.phone.Touch(points[i][0], points[i][1])
	}
	look()
	c.phone.Forget()
	began := time.Now()
	for step := range 10 {
		look()
		tap(points[step%2][0], points[step%2][1])
	}
	elapsed := time.Since(began)
	if inputs := c.phone.Inputs(); len(inputs) != 10 {
		c.t.Fatalf("the phone received %v, want ten taps", inputs)
	}
	return elapsed.Seconds() * 1000
}

func (c *contest) ourSteps() float64 {
	s, o := c.ours(), c.operator()
	c.tapgate("devices")
	granted := make(chan error)
	go func() {
		for ctx := c.t.Context(); ctx.Err() == nil; pause(ctx) {
			if waiting, _ := o.Requests(ctx, core.Query{States: []core.State{core.Pending}}); len(waiting) > 0 {
				_, err := o.Decide(ctx, door.Verdict{ID: waiting[0].ID, Revision: 1, Approve: true, Grant: time.Hour})
				granted <- err
				return
			}
		}
	}()
	s.call("android_key", `{"key":"volume_up"}`)
	check(c.t, <-granted)
	return c.tenSteps(func() { ourLook(s) }, func(x, y int) { s.call("android_tap", `{"x":%d,"y":%d}`, x, y) })
}

// BenchmarkAgainstThePeer prints the table of docs/performance.md. Run it with -benchtime 1x.
//
// Both servers run over stdio, on one phone behind a real adb server. The peer's look with picture
// is its screenshot and its element list, and tapgate's taps run under a grant. Memory is read
// between looks, since one in progress takes more, and counts the program's file in each process.
func BenchmarkAgainstThePeer(b *testing.B) {
	dir := b.TempDir()
	(&machine{t: b}).run(testenv.Program(b, "npm"), "install", "--prefix", dir, "--ignore-scripts", "--no-audit", "--no-fund", peerPackage)
	rivals := contest{built: built(b), peerScript: filepath.Join(dir, "node_modules", "@mobilenext", "mobile-mcp", "lib", "index.js")}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	defer table.Flush()
	fmt.Fprintln(table, "\nWork\ttapgate\tpeer\tratio\ttarget")
	row := func(work, unit string, ours, theirs, target float64) {
		fmt.Fprintf(table, "%s\t%.1f %s\t%.1f %[3]s\t%.3[5]f\t%[6]v\n", work, ours, unit, theirs, ours/theirs, target)
	}

	b.Run("instant", func(b *testing.B) {
		c := rivals.on(b, sim.Timing{})
		ours, theirs := c.ours(), c.theirs()
		for range 100 {
			ourLook(ours)
			c.theirLook(theirs)
		}
		runtime := must(c.operator().Status(b.Context()))(b).PID
		row("memory after 100 looks", "MB", residentMB(b, runtime, ours.pid), residentMB(b, theirs.pid), 0.75)
		row("look without picture", "ms", median(50, func() { ours.call("android_look", `{}`) }), median(50, func() { c.theirList(theirs) }), 1)
		start := func(serve func() server) float64 {
			var times []float64
			for range 15 {
				began := time.Now()
				started := serve()
				times = append(times, time.Since(began).Seconds()*1000)
				_ = started.session.Close()
			}
			slices.Sort(times)
			return times[len(times)/2]
		}
		row("start to first reply", "ms", start(c.ours), start(c.theirs), 0.1)

		var ourBytes, theirBytes int
		screens := must(filepath.Glob(testenv.Corpus(b, "screens", "*", "*.xml")))(b)
		for _, path := range screens {
			check(b, c.phone.ShowDump(must(os.ReadFile(path))(b), nil))
			ourBytes, theirBytes = ourBytes+len(ours.call("android_look", `{}`)), theirBytes+len(c.theirList(theirs))
		}
		row(fmt.Sprintf("text of %d recorded screens", len(screens)), "KB", float64(ourBytes)/1000, float64(theirBytes)/1000, 1)
	})

	b.Run("phone", func(b *testing.B) {
		c := rivals.on(b, sim.PhoneTiming())
		ours, theirs := c.ours(), c.theirs()
		look := median(5, func() { ourLook(ours) })
		row("look with picture", "ms", look, median(5, func() { c.theirLook(theirs) }), 0.8)
		row("  against the slowest command", "ms", look, sim.PhoneTiming().Tree.Seconds()*1000, 1.05)
		theirSteps := c.tenSteps(func() { c.theirLook(theirs) }, func(x, y int) {
			theirs.call("mobile_click_on_screen_at_coordinates", `{"device":%q,"x":%d,"y":%d}`, c.serial, x, y)
		})
		row("ten steps", "ms", c.ourSteps(), theirSteps, 0.85)

		c.configure(fmt.Sprintf("plugins: {helper: {apks: %q}}", filepath.Join(testenv.NodeTools(b), "node_modules", "agent-device")))
		c.tapgate("stop")
		if status := decode[adb.HelperStatus](b, c.tapgate("helper", "install", "--yes", "--json")); !status.Enabled {
			b.Fatalf("the helper %s", status)
		}
		row("ten steps with the helper", "ms", c.ourSteps(), theirSteps, 0.25)
		sockets := c.phone.Listened()
		if fmt.Fprintf(table, "sockets that listened on the phone\t%d\t\t\t0\n", len(sockets)); len(sockets) > 0 {
			b.Errorf("the phone listened on %q", sockets)
		}
		if slices.ContainsFunc(c.phone.Commands(), func(line string) bool { return strings.Contains(line, "uiautomator") }) {
			b.Error("a screen was read without the helper")
		}
	})
}
