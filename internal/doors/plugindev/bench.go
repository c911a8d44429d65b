package plugindev

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/gate"
	"github.com/tapgate/tapgate/internal/core/config"
	"github.com/tapgate/tapgate/internal/plugins/external"
)

// Verdict is the outcome of one test.
type Verdict struct {
	Name     string   `json:"name"`
	Passed   bool     `json:"passed"`
	Problems []string `json:"problems,omitempty"`
}

// Bench runs a plugin's own tests. Whatever they start finds a simulated phone
// in place of the user's adb server.
type Bench struct {
	Dir  string
	Apps []sim.App
	// Output takes the plugin's log, and what `go test` and `npm test` print.
	Output io.Writer
}

// IsGo reports whether dir holds a plugin that is compiled in.
func IsGo(dir string) bool {
	return exists(dir, "go.mod") && !exists(dir, "manifest.json") && !exists(dir, "package.json")
}

func exists(elem ...string) bool {
	_, err := os.Stat(filepath.Join(elem...))
	return err == nil
}

// Run reports each test as it ends. It is an error to have none.
func (b Bench) Run(ctx context.Context, report func(Verdict)) error {
	if IsGo(b.Dir) {
		if !exists(b.Dir, "go.sum") {
			return errors.New("it has no go.sum yet; run `go mod tidy` in its folder")
		}
		report(b.command(ctx, "go", "test", "./..."))
		return nil
	}
	pkg, err := external.Loader{}.Open(b.Dir)
	if err != nil {
		return err
	}
	if pkg.HasNPMTest() {
		report(b.command(ctx, "npm", "test"))
		if !exists(b.Dir, casesFile) {
			return nil
		}
	}
	cases, err := readCases(filepath.Join(b.Dir, casesFile))
	if err != nil {
		return err
	}
	offered, err := pkg.Inspect(ctx)
	if err != nil {
		return err
	}
	if pkg.RunsFlows() {
		b.Apps = withStandIns(b.Apps, offered.TargetApps)
	}
	for _, c := range cases {
		problems, err := b.try(ctx, pkg.Dir, offered.Info, c)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		report(verdict(cmp.Or(c.Name, c.Run), problems, err))
	}
	return nil
}

// withStandIns adds an app with no screens for each one that is not simulated, so that its actions can be proposed.
func withStandIns(apps []sim.App, wanted []string) []sim.App {
	opts := sim.Pixel8()
	opts.Apps = apps
	phone := sim.NewPhone(opts)
	for _, pkg := range wanted {
		if absent := phone.Inside(pkg, func(*sim.Context) {}); absent != nil {
			apps = append(slices.Clip(apps), sim.App{Package: pkg, Label: pkg})
		}
	}
	return apps
}

func verdict(name string, problems []string, err error) Verdict {
	if err != nil {
		problems = append(problems, err.Error())
	}
	return Verdict{name, len(problems) == 0, problems}
}

// testPhone is a simulated phone behind an adb server on loopback.
type testPhone struct {
	phone  *sim.Phone
	server *sim.Server
	home   string
	env    []string
}

func (b Bench) newTestPhone() (*testPhone, error) {
	opts := sim.Pixel8()
	opts.Apps = b.Apps
	r := &testPhone{phone: sim.NewPhone(opts)}
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	if r.home, err = os.MkdirTemp("", "tapgate-test"); err != nil {
		return nil, errors.Join(err, l.Close())
	}
	r.server = sim.NewServer(r.phone)
	go r.server.Serve(l) //nolint:errcheck // it ends when the server is closed
	r.env = []string{
		"ADB_SERVER_SOCKET=tcp:" + l.Addr().String(), "ANDROID_ADB_SERVER_ADDRESS=127.0.0.1",
		"ANDROID_ADB_SERVER_PORT=" + strconv.Itoa(l.Addr().(*net.TCPAddr).Port),
		"ANDROID_SERIAL=" + r.phone.Serial(), "TAPGATE_HOME=" + r.home,
	}
	return r, nil
}

func (r *testPhone) close() {
	_ = r.server.Close()
	_ = os.RemoveAll(r.home)
}

func (b Bench) command(ctx context.Context, argv ...string) Verdict {
	r, err := b.newTestPhone()
	if err == nil {
		defer r.close()
		cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
		cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = b.Dir, append(os.Environ(), r.env...), b.Output, b.Output
		err = cmd.Run()
	}
	return verdict(strings.Join(argv, " "), nil, err)
}

func (b Bench) try(ctx context.Context, dir string, plugin core.Info, c testCase) (problems []string, err error) {
	r, err := b.newTestPhone()
	if err != nil {
		return nil, err
	}
	defer r.close()
	if c.Screen != "" {
		dump, err := os.ReadFile(filepath.Join(dir, c.Screen))
		if err := cmp.Or(err, r.phone.ShowDump(dump, nil)); err != nil {
			return nil, fmt.Errorf("screen: %w", err)
		}
	}
	entry := values{}
	maps.Copy(entry, c.Settings)
	entry["package"] = "file:" + dir
	path := filepath.Join(r.home, "config.yaml")
	if err := os.WriteFile(path, asJSON(values{"plugins": values{plugin.Name: entry}}), 0o600); err != nil {
		return nil, err
	}
	live, err := config.Watch(path)
	if err != nil {
		return nil, err
	}
	runtime, err := gate.Open(ctx, gate.Options{
		Home: r.home, Config: live, Load: external.Loader{Env: r.env}.Load,
		ADB: adb.NewClient(adb.Options{Dial: r.server.Dial}), Log: slog.New(slog.NewTextHandler(b.Output, nil)),
	})
	if err != nil {
		return nil, err
	}
	defer runtime.Close()
	req, problems, err := play(ctx, runtime, c)
	if err != nil {
		return problems, err
	}
	return append(problems, c.Want.differences(req, texts(r.phone.Effects()), texts(r.phone.Inputs()))...), nil
}

// play is the agent and the person of one test. A refusal counts as a failed request.
func play(ctx context.Context, runtime *gate.Runtime, c testCase) (req core.Request, problems []string, err error) {
	agent := runtime.Agent(door.Peer{Name: "test", Channel: core.CLI, Connection: "test"})
	person := runtime.Operator(door.Person{Name: "test", Role: core.Owner})
	if req, err = agent.Propose(ctx, door.Proposal{Capability: c.Run, Params: asJSON(c.Params), Detached: true}); err != nil {
		req = core.Request{State: core.Failed, Error: err.Error()}
	}
	left := c.Decisions
	for !req.State.Settled() {
		asking, err := person.Requests(ctx, core.Query{States: []core.State{core.Pending}})
		if err != nil {
			return req, problems, err
		}
		for _, q := range asking {
			v := door.Verdict{ID: q.ID, Revision: q.Revision}
			if len(left) == 0 {
				problems = append(problems, fmt.Sprintf("a person was asked, and the test has no decision left: %s (%s)", q.Summary, q.Why))
			} else {
				v.Approve, left = left[0] == "approve", left[1:]
			}
			if _, err := person.Decide(ctx, v); err != nil {
				return req, problems, err
			}
		}
		outcome, err := agent.Wait(ctx, door.Waiting{ID: req.ID, Hold: 50 * time.Millisecond}, nil)
		req = outcome.Request
		if err != nil {
			return req, problems, err
		}
	}
	if len(left) > 0 {
		problems = append(problems, fmt.Sprintf("a person was asked %d times; want %d", len(c.Decisions)-len(left), len(c.Decisions)))
	}
	return req, problems, nil
}

func texts[T fmt.Stringer](items []T) (list []string) {
	for _, item := range items {
		list = append(list, item.String())
	}
	return list
}

// Vet checks that a Go plugin compiles, and passes `go vet`.
func (b Bench) Vet(ctx context.Context) Verdict { return b.command(ctx, "go", "vet", "./...") }
