package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/app"
	"github.com/tapgate/tapgate/examples/notes"
	"github.com/tapgate/tapgate/internal/doors/daemon"
	"github.com/tapgate/tapgate/internal/testkit/testenv"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"tapgate":       main,
		"tapgate-notes": func() { app.Main(notes.New()) },
		"notify-send":   recordNotification,
	})
}

func recordNotification() {
	_ = os.WriteFile(filepath.Join(os.Getenv("WORK"), "notification"), fmt.Appendf(nil, "%q\n", os.Args[1:]), 0o600)
}

// TestScripts runs the real program through testdata/script. Each script has
// its own home, and an adb server with one small simulated phone, "pixel".
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join("testdata", "script"), RequireExplicitExec: true, Setup: setUpScript,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "eventually": eventually, "keep": keep, "phone": phoneCommand, "crash": crash,
		},
	})
}

type bench struct {
	t      testing.TB
	server *sim.Server
	phone  *sim.Phone
}

func setUpScript(env *testscript.Env) error {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	b := bench{t: env.T().(testing.TB), phone: sim.NewPhone(sim.Options{Serial: "pixel", Width: 360, Height: 800, Density: 140})}
	b.server = sim.NewServer(b.phone)
	go func() { _ = b.server.Serve(l) }()
	env.Values[bench{}] = b
	home := filepath.Join(env.WorkDir, "home")
	env.Setenv("TAPGATE_HOME", home)
	env.Setenv("ANDROID_ADB_SERVER_PORT", strconv.Itoa(l.Addr().(*net.TCPAddr).Port))
	env.Defer(func() {
		_ = daemon.Home(home).Stop(context.Background())
		_ = b.server.Close()
	})
	return nil
}

// exits CODE ARG... runs tapgate, and checks its exit code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code, err := 0, ts.Exec("tapgate", args[1:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code, err = exit.ExitCode(), nil
	}
	if ts.Check(err); strconv.Itoa(code) != args[0] {
		ts.Fatalf("the exit code is %d", code)
	}
}

// eventually PATTERN PROGRAM ARG... repeats a program until its output matches.
func eventually(ts *testscript.TestScript, _ bool, args []string) {
	pattern := regexp.MustCompile("(?m)" + args[0])
	testenv.Eventually(ts.Value(bench{}).(bench).t, func() string {
		_ = ts.Exec(args[1], args[2:]...)
		return testenv.Unless(pattern.MatchString(ts.ReadFile("stdout")), "the output of %q never matched %s", args[1:], args[0])
	})
}

// keep NAME PATTERN sets a variable to the pattern's group in the last output.
func keep(ts *testscript.TestScript, _ bool, args []string) {
	match := regexp.MustCompile("(?m)" + args[1]).FindStringSubmatch(ts.ReadFile("stdout"))
	if match == nil {
		ts.Fatalf("the output does not match")
	}
	ts.Setenv(args[0], match[1])
}

// crash kills the script's runtime.
func crash(ts *testscript.TestScript, _ bool, _ []string) {
	ts.Check(ts.Exec("tapgate", "status"))
	keep(ts, false, []string{"PID", `pid (\d+)`})
	pid, _ := strconv.Atoi(ts.Getenv("PID"))
	process, err := os.FindProcess(pid)
	ts.Check(err)
	ts.Check(process.Kill())
}

// phone inputs N | open PACKAGE | sms TO DRAFT | replace OLD NEW | plug SERIAL | unplug
func phoneCommand(ts *testscript.TestScript, _ bool, args []string) {
	b := ts.Value(bench{}).(bench)
	switch args[0] {
	case "inputs":
		if inputs := b.phone.Inputs(); strconv.Itoa(len(inputs)) != args[1] {
			ts.Fatalf("the phone got %v", inputs)
		}
	case "open":
		ts.Check(b.phone.Open(args[1]))
	case "sms":
		ts.Check(b.phone.Inside(sim.MessagesPackage, func(c *sim.Context) {
			c.Start(sim.Intent{Action: "android.intent.action.SENDTO", Data: "smsto:" + args[1], Extras: map[string]string{"sms_body": args[2]}})
		}))
	case "replace":
		b.phone.ReplaceText(args[1], args[2])
	case "plug":
		b.server.Plug(sim.NewPhone(sim.Options{Serial: args[1]}))
	case "unplug":
		b.server.Unplug(b.phone)
	default:
		ts.Fatalf("the phone cannot %s", args[0])
	}
}
