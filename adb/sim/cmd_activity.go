package sim

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

const categoryLauncher = "android.intent.category.LAUNCHER"

// parseIntent reads the options that am and pm share. It returns the option
// that it could not read, if any.
func parseIntent(c *call) (in Intent, bad string) {
	in.Extras = map[string]string{}
	fields := map[string]*string{"-a": &in.Action, "-d": &in.Data, "-t": &in.MIME, "-p": &in.Package, "-n": &in.Component, "-f": new(string), "--user": new(string)}
	for len(c.Args) > 0 {
		switch option := c.Shift(); {
		case fields[option] != nil:
			*fields[option] = c.Shift()
		case option == "-c":
			in.Categories = append(in.Categories, c.Shift())
		case option == "--esn":
			in.Extras[c.Shift()] = ""
		case option == "-e" || strings.HasPrefix(option, "--e") && len(option) <= len("--esal"):
			name := c.Shift()
			in.Extras[name] = c.Shift()
		case strings.HasPrefix(option, "--activity-") || strings.HasPrefix(option, "--grant-") || strings.HasPrefix(option, "--receiver-"):
		case strings.HasPrefix(option, "-"):
			return in, option
		case strings.Contains(option, ":"):
			in.Data, in.Action = option, cmp.Or(in.Action, actionPrefix+"VIEW")
		case strings.Contains(option, "/"):
			in.Component, in.Action = option, cmp.Or(in.Action, actionMain)
		default:
			in.Package, in.Action = option, cmp.Or(in.Action, actionMain)
		}
	}
	return in, ""
}

func (in Intent) describe(flags string) string {
	text := "Intent { "
	categories := pick(in.Categories == nil, "", "["+strings.Join(in.Categories, ",")+"]")
	for pair := range slices.Chunk([]string{"act", in.Action, "cat", categories, "dat", in.Data, "typ", in.MIME, "flg", flags, "pkg", in.Package, "cmp", in.Component}, 2) {
		text += pick(pair[1] == "", "", pair[0]+"="+pair[1]+" ")
	}
	return text + pick(len(in.Extras) > 0, "(has extras) }", "}")
}

// leadingFlags removes am's own flags, which come before the intent.
func leadingFlags(c *call) (wait, stop bool) {
	for i := 0; i < len(c.Args) && strings.HasPrefix(c.Args[i], "-"); {
		switch flag := c.Args[i]; {
		case flag == "-W" || flag == "-S":
			wait, stop = wait || flag == "-W", stop || flag == "-S"
			c.Args = slices.Delete(c.Args, i, i+1)
		case strings.HasPrefix(flag, "--e") && flag != "--esn":
			i += 3
		default:
			i += 2
		}
	}
	return wait, stop
}

func runAM(p *Phone, c *call) int {
	switch verb := c.Shift(); verb {
	case "start", "start-activity", "broadcast":
		wait, stop := leadingFlags(c)
		in, bad := parseIntent(c)
		if bad != "" {
			return p.throw(c, verb, illegalArgument, "Unknown option: %s", bad)
		}
		if verb != "broadcast" {
			return p.amStart(c, in, wait, stop)
		}
		p.keyboardReceives(in)
		return c.Say("Broadcasting: %s\nBroadcast completed: result=0", in.describe("0x400000"))
	case "force-stop", "kill":
		c.Option("--user")
		if app := p.app(c.Arg(0)); app != nil && (verb == "force-stop" || app != p.top().app) {
			p.stop(app)
		}
		return 0
	case "get-current-user":
		return c.Say("0")
	default:
		return unknownCommand(c, verb)
	}
}

func (p *Phone) amStart(c *call, in Intent, wait, stop bool) int {
	app, filter := p.resolve(in)
	if stop && app != nil {
		c.Say("Stopping: %s", app.Package)
		p.stop(app)
	}
	c.Say("Starting: %s", in.describe(""))
	if wait {
		c.Stderr = c.Stdout
	}
	failure := pick(p.since(android15), 1, 0)
	pkg, class, explicit := strings.Cut(in.Component, "/")
	switch {
	case app == nil && p.declares(pkg, class):
		return p.throw(c, "start", securityException, "Permission Denial: starting %s from null (pid=%d, uid=2000) not exported from uid %d",
			in.describe("0x10000000"), c.PID, p.app(pkg).uid)
	case app == nil && explicit:
		return c.Fail(failure, "Error type 3\nError: Activity class {%s/%s} does not exist.", pkg, fullClass(pkg, class))
	case app == nil || filter == nil && !explicit && in.Package != "" && !app.system:
		// Without a component, only an activity with category DEFAULT is found, and few launcher activities have it.
		return c.Fail(failure, "Error: Activity not started, unable to resolve %s", in.describe("0x10000000"))
	}
	resumed := p.start(app, filter, in)
	if resumed {
		c.Fail(0, "Warning: Activity not started, its current task has been brought to the front")
	}
	if wait {
		state := pick(p.since(android10), "LaunchState: "+pick(resumed, "HOT", "COLD"), "ThisTime: 120")
		c.Say("Status: ok\n%s\nActivity: %s\nTotalTime: 120\nWaitTime: 124\nComplete", state, app.component(p.top().screen))
	}
	return 0
}

// declares reports whether an app has a screen in that activity.
func (p *Phone) declares(pkg, class string) bool {
	app := p.app(pkg)
	return app != nil && !app.disabled && slices.ContainsFunc(slices.Collect(maps.Keys(app.Activities)), func(screen string) bool {
		return app.class(screen) == fullClass(pkg, class)
	})
}

func runMonkey(p *Phone, c *call) int {
	for _, arg := range c.Args {
		c.Say("  bash arg: %s", arg)
	}
	c.Fail(0, "args: [%s]", strings.Join(c.Args, ", "))
	rotateToggle.set(p, true)
	app := p.app(c.Option("-p"))
	switch {
	case app == nil || !app.launchable():
		c.Say("** No activities found to run, monkey aborted.")
		return 252
	case p.faults[NoSystemKeys] && c.Option("--pct-syskeys") != "0":
		return c.Fail(251, "** SYS_KEYS has no physical keys but with factor 2.0%%.")
	}
	p.launch(app)
	return c.Say("Events injected: 1")
}

func runReboot(p *Phone, _ *call) int {
	p.effect("android", "rebooted")
	for _, app := range p.apps {
		p.stop(app)
	}
	p.lock()
	p.deferred = append(p.deferred, p.Jolt)
	return 0
}
