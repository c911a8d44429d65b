package sim

import (
	"bytes"
	"cmp"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/tapgate/tapgate/adb/sim/ui"
)

// APK returns a file that the phone installs as an app with one plain screen.
// Bytes may be appended to it. Any other zip file installs as com.example.app.
func APK(pkg, version string) []byte { return fmt.Appendf(nil, apkFormat, pkg, version) }

const (
	zipSignature = "PK\x03\x04"
	apkFormat    = zipSignature + "package %s version %s\n"
)

// runPM reads any APK before it holds the phone.
func runPM(p *Phone, c *call) int {
	user := c.Option("--user")
	verb := c.Shift()
	var apk []byte
	if verb == "install" || verb == "install-write" {
		var err error
		if apk, err = p.readAPK(c); err != nil {
			return c.Fail(255, "Error: Unable to open file: %s\nConsider using a file under /data/local/tmp/", c.Arg(len(c.Args)-1))
		}
	}
	return held(func(p *Phone, c *call) int {
		switch {
		case strings.HasPrefix(verb, "install") && verb != "install-existing":
			return p.pmInstall(c, verb, apk)
		case verb == "list" && p.faults[WorkProfile] && c.Arg(0) == "packages" && user != "0" && user != "current":
			return p.pmListProfile(c, user)
		case verb == "list":
			return p.pmList(c)
		case verb == "resolve-activity" || verb == "query-activities":
			return p.pmResolve(c, verb == "query-activities")
		}
		return p.pmChange(c, verb)
	})(p, c)
}

// readAPK consumes the file, or -S bytes of input, and returns how it starts.
// A small one is returned whole, so that its manifest can be read.
func (p *Phone) readAPK(c *call) ([]byte, error) {
	size, err := strconv.ParseInt(c.Option("-S"), 10, 64)
	source := io.LimitReader(c.Stdin, size)
	if err != nil {
		if source, err = p.system.FS.Open(c.Path(c.Arg(len(c.Args) - 1))); err != nil {
			return nil, err
		}
	}
	start, _ := io.ReadAll(io.LimitReader(source, pick(size > 0 && size < 20<<20, size, 512)))
	if rest, _ := io.Copy(io.Discard, source); int64(len(start))+rest < size {
		return nil, io.ErrUnexpectedEOF
	}
	return start, nil
}

func (p *Phone) pmInstall(c *call, verb string, apk []byte) int {
	session := c.Arg(0)
	first, open := p.sessions[session]
	switch {
	case verb == "install":
		return p.installAPK(c, apk)
	case verb == "install-create":
		session = strconv.Itoa(p.nextID())
		p.sessions[session] = nil
		return c.Say("Success: created install session [%s]", session)
	case !open:
		return p.throw(c, verb, securityException, "Caller has no access to session %s", session)
	case verb == "install-write":
		p.sessions[session] = pick(first == nil, apk, first)
		return c.Say("Success: streamed")
	}
	delete(p.sessions, session)
	if verb == "install-commit" {
		return p.installAPK(c, first)
	}
	return c.Say("Success")
}

func (p *Phone) installAPK(c *call, apk []byte) int {
	if p.faults[InstallRestricted] {
		c.Say("Failure [INSTALL_FAILED_USER_RESTRICTED: Install canceled by user]")
		return 1
	}
	if !bytes.HasPrefix(apk, []byte(zipSignature)) {
		c.Say("Failure [INSTALL_PARSE_FAILED_NOT_APK: Failed to parse /data/app/vmdl%d.tmp/base.apk]", p.nextID())
		return 1
	}
	app := App{Package: "com.example.app", Screens: map[string]Screen{
		mainScreen: func(c *Context) *ui.View { return ui.Column(ui.Title(c.act.app.Label)).Pad(24, 24) },
	}}
	_, _ = fmt.Fscanf(bytes.NewReader(apk), apkFormat, &app.Package, &app.Version) // another zip keeps the defaults
	if helper, ok := helperPackage(apk); ok {
		app = helper
	}
	isHelper := app.Package == snapshotPackage || app.Package == helperKeyboardPackage
	if isHelper {
		app.Screens = nil // they have no activity
	}
	if old := p.app(app.Package); old != nil {
		old.Version = cmp.Or(app.Version, old.Version)
	} else {
		p.install(app)
	}
	if isHelper { // Android keeps the file as it came; other apps need the resources that the simulator builds
		p.system.FS.Place(p.app(app.Package).apkPath(), apk)
	}
	p.effect("android", "installed", "package", app.Package)
	return c.Say("Success")
}

func (a *installed) apkPath() string {
	return pick(a.system, "/product/app/"+a.Package, "/data/app/~~c2lt==/"+a.Package+"-c2lt==") + "/base.apk"
}

func (a *installed) versionCode() uint32 { return crc32.ChecksumIEEE([]byte(a.Version)) % 1_000_000 }

const profileUsers = "\n\tUserInfo{10:Work profile:1030} running\n\tUserInfo{150:Secure Folder:10061030} running"

// pmListProfile lists the work profile. Secure Folder refuses, also where no user is named.
func (p *Phone) pmListProfile(c *call, user string) int {
	const refusal = "Shell does not have permission to access user 150"
	switch {
	case user == "10":
		return c.Say("package:com.example.work\npackage:%s", SettingsPackage)
	case p.since(android15):
		return c.Fail(0, "Error: java.lang.%s: %s", securityException, refusal)
	}
	return p.throw(c, "list", securityException, refusal)
}

func (p *Phone) pmList(c *call) int {
	switch what := c.Shift(); what {
	case "users":
		return c.Say("Users:\n\tUserInfo{0:Owner:c13} running%s", pick(p.faults[WorkProfile], profileUsers, ""))
	case "features":
		return c.Say("feature:android.hardware.touchscreen\nfeature:android.hardware.wifi\nfeature:android.hardware.telephony")
	case "packages", "package":
	default:
		return c.Fail(255, "Error: unknown list type '%s'", what)
	}
	added, system, disabled, enabled := c.Flag("-3"), c.Flag("-s"), c.Flag("-d"), c.Flag("-e")
	paths, versions := c.Flag("-f"), c.Flag("--show-versioncode")
	for _, app := range p.apps {
		if added && app.system || system && !app.system || disabled && !app.disabled || enabled && app.disabled || !strings.Contains(app.Package, c.Arg(0)) {
			continue
		}
		c.Say("package:%s%s%s", pick(paths, app.apkPath()+"=", ""), app.Package, pick(versions, fmt.Sprint(" versionCode:", app.versionCode()), ""))
	}
	return 0
}

func (p *Phone) pmResolve(c *call, all bool) int {
	const match = "priority=0 preferredOrder=0 match=0x108000 specificIndex=-1 isDefault="
	brief, bare := c.Flag("--brief"), c.Flag("--components")
	in, _ := parseIntent(c)
	var found []string
	for _, candidate := range p.apps {
		narrowed := in
		narrowed.Package = cmp.Or(in.Package, candidate.Package)
		if app, filter := p.resolve(narrowed); app == candidate && (app.launchable() || !slices.Contains(in.Categories, categoryLauncher)) {
			found = append(found, app.component(cmp.Or(filter, &Filter{}).Screen))
			if filter != nil && slices.Contains(in.Categories, categoryLauncher) { // a second icon
				found = append(found, app.component(mainScreen))
			}
		}
	}
	switch {
	case found == nil:
		return c.Say("No %s found", pick(all, "activities", "activity"))
	case bare:
		return c.Say("%s", strings.Join(pick(all, found, found[:1]), "\n"))
	case !all && len(found) > 1 && in.Package != "":
		return c.Say("priority=0 preferredOrder=0 match=0x0 specificIndex=-1 isDefault=false\nandroid/com.android.internal.app.ResolverActivity")
	case !all:
		return c.Say("%strue\n%s", match, found[0])
	}
	c.Say("%d activities found:", len(found))
	for i, component := range found {
		pkg, class, _ := strings.Cut(component, "/")
		details := "ActivityInfo:\n      name=" + fullClass(pkg, class) + "\n      packageName=" + pkg
		c.Say("  Activity #%d:\n    %sfalse\n    %s", i, match, pick(brief, component, details))
	}
	return 0
}

func (p *Phone) pmChange(c *call, verb string) int {
	c.Flag("-k")
	app := p.app(c.Arg(0))
	switch verb {
	case "path":
		if app == nil {
			return 1
		}
		return c.Say("package:%s", strings.Join(app.apkPaths(), "\npackage:"))
	case "uninstall":
		if app == nil || app.system {
			c.Say("Failure [DELETE_FAILED_INTERNAL_ERROR]")
			return 1
		}
		p.uninstall(app)
		p.effect("android", "uninstalled", "package", app.Package)
		return c.Say("Success")
	case "clear":
		if app == nil {
			return c.Fail(1, "Failed")
		}
		p.stop(app)
		app.clear()
		p.effect("android", "cleared", "package", app.Package)
		return c.Say("Success")
	case "grant", "revoke", "enable", "disable-user":
		return p.pmPermit(c, verb, app)
	}
	return unknownCommand(c, verb)
}

func (p *Phone) pmPermit(c *call, verb string, app *installed) int {
	switch {
	case app == nil:
		return p.throw(c, verb, illegalArgument, "Unknown package: %s", c.Arg(0))
	case verb == "enable" || verb == "disable-user":
		app.disabled = verb != "enable"
		if app.disabled {
			p.stop(app)
		}
		return c.Say("Package %s new state: %s", app.Package, pick(app.disabled, "disabled-user", "enabled"))
	case p.faults[InputDenied]:
		return p.throw(c, verb, securityException, "Neither user 2000 nor current process has android.permission.GRANT_RUNTIME_PERMISSIONS.")
	}
	app.granted[c.Arg(1)] = verb == "grant"
	return 0
}
