package sim

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tapgate/tapgate/adb/sim/internal/shell"
)

func stockProps(o Options) map[string]string {
	release := cmp.Or(map[int]string{26: "8.0.0", 27: "8.1.0", 28: "9", 29: "10", 30: "11", 31: "12"}[o.SDK], strconv.Itoa(o.SDK-20))
	brand := strings.ToLower(o.Manufacturer)
	return map[string]string{
		"ro.serialno": o.Serial, "ro.product.model": o.Model, "ro.product.manufacturer": o.Manufacturer, "ro.product.brand": brand,
		"ro.product.name": o.Product, "ro.product.device": o.Product, "ro.hardware": o.Product,
		"ro.product.cpu.abi": "arm64-v8a", "ro.product.cpu.abilist": "arm64-v8a", "ro.product.locale": "en-US",
		"ro.build.version.release": release, "ro.build.version.sdk": strconv.Itoa(o.SDK), "ro.build.version.security_patch": "2024-01-05",
		"ro.build.id": "SIM1", "ro.build.display.id": "SIM1", "ro.build.type": "user", "ro.build.characteristics": "nosdcard",
		"ro.build.fingerprint": fmt.Sprintf("%s/%s/%[2]s:%s/SIM1/1:user/release-keys", brand, o.Product, release),
		"ro.sf.lcd_density":    strconv.Itoa(o.Density), "persist.sys.locale": "en-US", "persist.sys.timezone": "UTC", "sys.boot_completed": "1",
	}
}

func (p *Phone) prop(name string) string {
	return pick(name == "ro.serialno" && p.faults[SharedSerial], sharedSerial, p.props[name])
}

// SetProp sets a system property, such as persist.sys.locale.
func (p *Phone) SetProp(name, value string) { p.with(func() { p.props[name] = value }) }

func runGetprop(p *Phone, c *call) int {
	if c.Arg(0) != "" {
		return c.Say("%s", cmp.Or(p.prop(c.Arg(0)), c.Arg(1)))
	}
	for _, name := range slices.Sorted(maps.Keys(p.props)) {
		c.Say("[%s]: [%s]", name, p.prop(name))
	}
	return 0
}

func runDate(p *Phone, c *call) int {
	now := p.opts.Now().UTC()
	c.Flag("-u")
	pairs := []string{"%%", "%", "%s", fmt.Sprint(now.Unix()), "%3N", now.Format(".000")[1:], "%N", now.Format(".000000000")[1:]}
	for code, layout := range map[string]string{
		"%Y": "2006", "%m": "01", "%d": "02", "%e": "_2", "%H": "15", "%M": "04", "%S": "05", "%a": "Mon", "%b": "Jan",
		"%F": "2006-01-02", "%T": "15:04:05", "%Z": "MST", "%z": "-0700",
	} {
		pairs = append(pairs, code, now.Format(layout))
	}
	return c.Say("%s", strings.NewReplacer(pairs...).Replace(cmp.Or(c.Arg(0), "+%a %b %e %T %Z %Y")[1:]))
}

func runDF(_ *Phone, c *call) int {
	if c.Flag("-h") {
		return c.Say("Filesystem       Size Used Avail Use%% Mounted on\n/dev/block/dm-31 110G  21G   89G  19%% /data")
	}
	return c.Say("Filesystem       1K-blocks     Used Available Use%% Mounted on\n/dev/block/dm-31 115249236 21897355  93351881  19%% /data")
}

const (
	totalRAM = 7_755_420 // kB
	freeRAM  = 3_187_044
)

var procMeminfo = fmt.Sprintf("MemTotal:       %8d kB\nMemFree:        %8d kB\nMemAvailable:   %8d kB\n", totalRAM, freeRAM/8, freeRAM)

type process struct {
	user, name, line string
	pid, rss         int
}

func (p *Phone) processes() []process {
	all := []process{{"root", "init", "init", 1, 3360}, {"system", "system_server", "system_server", systemServerPID, 312_480}}
	for _, app := range p.apps {
		if always := app.Package == systemUIPackage || app.Package == launcherPackage; always && app.pid == 0 {
			app.pid = 2000 + p.nextID()
		}
		if app.pid != 0 {
			all = append(all, process{fmt.Sprint("u0_a", app.uid-10000), app.Package, app.Package, app.pid, 80_000 + app.uid%100*1000})
		}
	}
	for _, running := range p.system.Running() {
		all = append(all, process{"shell", running.Name, running.Line, running.PID, 3200})
	}
	return all
}

func runPS(p *Phone, c *call) int {
	columns := strings.Split(strings.ToUpper(cmp.Or(c.Option("-o"), "USER,PID,PPID,VSZ,RSS,WCHAN,ADDR,S,NAME")), ",")
	widths := map[string]int{"USER": -12, "PID": 5, "PPID": 5, "VSZ": 10, "RSS": 6, "WCHAN": -10, "ADDR": 10, "S": 1}
	printRow := func(value func(column string) string) {
		cells := make([]string, len(columns))
		for i, column := range columns {
			cells[i] = fmt.Sprintf("%*s", widths[column], value(column))
		}
		c.Say("%s", strings.Join(cells, " "))
	}
	printRow(func(column string) string { return column })
	all := c.Flag("-A") || c.Flag("-e") || c.Flag("-ef")
	for _, proc := range p.processes() {
		values := map[string]any{"USER": proc.user, "PID": proc.pid, "PPID": min(proc.pid-1, 1), "VSZ": 10_862_516, "RSS": proc.rss, "S": "S", "NAME": proc.name, "ARGS": proc.line}
		if all || proc.user == "shell" {
			printRow(func(column string) string { return fmt.Sprint(cmp.Or(values[column], any(0))) })
		}
	}
	return 0
}

// matching returns the processes that pidof, pgrep or pkill selects.
func (p *Phone) matching(c *call) (pids []string) {
	wholeLine := c.Flag("-f")
	last := c.Arg(len(c.Args) - 1)
	expr, err := regexp.Compile(pick(c.Name == "pidof", "^"+regexp.QuoteMeta(last)+"$", last))
	for _, proc := range p.processes() {
		if err == nil && proc.pid != c.PID && expr.MatchString(pick(wholeLine, proc.line, proc.name)) {
			pids = append(pids, strconv.Itoa(proc.pid))
		}
	}
	return pids
}

func runPidof(p *Phone, c *call) int {
	pids := p.matching(c)
	if pids == nil {
		return 1
	}
	return c.Say("%s", strings.Join(pids, pick(c.Name == "pidof", " ", "\n")))
}

func signalOption(c *call) shell.Signal {
	if name := cmp.Or(c.Option("-s"), c.Option("-l")); name != "" {
		return shell.ParseSignal(name)
	}
	if name, ok := strings.CutPrefix(c.Arg(0), "-"); ok && name != "f" {
		c.Shift()
		return shell.ParseSignal(name)
	}
	return shell.Terminate
}

func runKill(p *Phone, c *call) int {
	signal := signalOption(c)
	return p.signal(c, signal, c.Args)
}

func runPkill(p *Phone, c *call) int {
	signal := signalOption(c)
	pids := p.matching(c)
	return pick(pids == nil, 1, p.signal(c, signal, pids))
}

// signal reaches only the shell user's own processes.
func (p *Phone) signal(c *call, signal shell.Signal, pids []string) (code int) {
	for _, text := range pids {
		pid, _ := strconv.Atoi(text)
		if !p.system.Signal(pid, signal) {
			exists := slices.ContainsFunc(p.processes(), func(proc process) bool { return proc.pid == pid })
			code = c.Fail(1, "%s: %s: %s", c.Name, text, pick(exists, "Operation not permitted", "No such process"))
		}
	}
	return code
}
