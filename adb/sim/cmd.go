package sim

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"strings"

	"github.com/tapgate/tapgate/adb/sim/internal/shell"
)

const (
	shellPackage = "com.android.shell"
	shellUID     = 2000
)

// call is a command being run.
type call = shell.Process

// command is one of Android's programs, or a system service's shell command.
type command func(p *Phone, c *call) int

// findProgram returns the program that runs a command on this release, or nil.
func (p *Phone) findProgram(args []string) shell.Program {
	if reply, ok := p.replyTo(strings.Join(args, " ")); ok {
		return func(c *call) int { return reply.play(c.IO) }
	}
	name := args[0]
	run := programs[name]
	if run == nil || name == "media" && p.since(android11) {
		return nil
	}
	return func(c *call) int { return run(p, c) }
}

var programs = map[string]command{
	"input": runInput, "screencap": runScreencap, "screenrecord": runScreenrecord, "uiautomator": runUIAutomator,
	"cmd": runCmd, "pm": runPM, "logcat": runLogcat, "getevent": runGetevent,
	"am": runActivityManager, "monkey": held(runMonkey), "wm": held(runWM), "dumpsys": runDumpsys, "ime": held(runIME),
	"settings": held(runSettings), "svc": held(runSvc), "media": held(runMedia), "content": held(runContent),
	"locksettings": held(runLockSettings), "getprop": held(runGetprop), "date": held(runDate), "df": held(runDF),
	"ps": held(runPS), "pidof": held(runPidof), "pgrep": held(runPidof), "kill": held(runKill), "pkill": held(runPkill),
	"log": held(runLog), "reboot": held(runReboot),
}

// services are what `cmd` reaches, each with the API level that gave it commands.
var services = map[string]struct {
	command command
	since   int
}{
	"activity": {held(runAM), 0}, "package": {runPM, 0}, "settings": {held(runSettings), 0}, "statusbar": {held(runStatusBar), 0},
	"window": {held(runWM), android9}, "input_method": {held(runIME), android9}, "connectivity": {held(runConnectivity), android9},
	"notification": {held(runNotification), android10}, "wifi": {held(runWifi), android11}, "media_session": {held(runMedia), android11},
	"display": {held(runDisplay), android9}, "input": {runInput, android12}, "bluetooth_manager": {held(runBluetooth), android13},
	"uimode": {held(runUIMode), android9},
}

// held makes a command that holds the phone while it runs. Its output is
// sent afterwards, so that a slow reader never holds the phone up.
func held(run command) command {
	return func(p *Phone, c *call) int {
		if !shell.Sleep(c, p.opts.Timing.Other) {
			return c.Killed()
		}
		return p.hold(c, run)
	}
}

func (p *Phone) hold(c *call, run command) int {
	var stdout, stderr bytes.Buffer
	streams := c.IO
	c.Stdout, c.Stderr = &stdout, &stderr
	code := read(p, func() int { return run(p, c) })
	c.IO = streams
	_, _ = stdout.WriteTo(c.Stdout) // a reader that has gone wants nothing
	_, _ = stderr.WriteTo(c.Stderr)
	return code
}

func runCmd(p *Phone, c *call) int {
	name := c.Shift()
	switch service, known := services[name]; {
	case !known:
		return c.Fail(20, "cmd: Can't find service: %s", name)
	case !p.since(service.since):
		return c.Fail(0, "No shell command implementation.")
	default:
		return service.command(p, c)
	}
}

func unknownCommand(c *call, name string) int {
	c.Say("Unknown command: %s", name)
	return 255
}

// throw reports an exception in a system service's shell command.
func (p *Phone) throw(c *call, verb, class, format string, args ...any) int {
	message := fmt.Sprintf(format, args...)
	heading := "Exception occurred while executing '" + verb + "':"
	if !p.since(android11) {
		heading = pick(class == securityException, "Security exception: "+message+"\n", "Exception occurred while executing:")
	}
	return c.Fail(255, "\n%s\njava.lang.%s: %s\n\tat android.os.ShellCommand.exec(ShellCommand.java:38)", heading, class, message)
}

const (
	securityException = "SecurityException"
	illegalArgument   = "IllegalArgumentException"
)

// identity stands in for the hash that Java prints for an object.
func identity(parts ...any) string {
	return fmt.Sprintf("%07x", crc32.ChecksumIEEE(fmt.Append(nil, parts...))>>4)
}
