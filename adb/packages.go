package adb

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tapgate/tapgate/adb/internal/wm"
)

// The system itself is the one package without a dot.
var packageName = regexp.MustCompile(`^(android|[A-Za-z]\w*(\.\w+)+)$`)

// CheckPackage gives [ErrInvalid] unless pkg can be the name of a package.
func CheckPackage(pkg string) error {
	if !packageName.MatchString(pkg) {
		return invalid("%q is not a package name such as com.android.settings", pkg)
	}
	return nil
}

// Packages lists the current user's packages, sorted. See also [Device.Profiles].
func (d *Device) Packages(ctx context.Context) ([]string, error) {
	return get(ctx, d, reads("List the installed apps"), func(ctx context.Context) ([]string, error) {
		return d.packages(ctx)
	})
}

// Launchable lists those of [Device.Packages] that have an icon to open, sorted.
func (d *Device) Launchable(ctx context.Context) ([]string, error) {
	return get(ctx, d, reads("List the apps that have an icon"), func(ctx context.Context) (names []string, err error) {
		out, err := d.queryIcons(ctx, "")
		for line := range lines(out) {
			if pkg, _ := wm.Component(line); pkg != "" {
				names = append(names, pkg)
			}
		}
		slices.Sort(names)
		return slices.Compact(names), err
	})
}

// queryIcons lists the activities that a package's icons open or, with none, every package's.
func (d *Device) queryIcons(ctx context.Context, pkg string) (string, error) {
	return d.askAsUser(ctx, []string{"cmd", "package", "query-activities", "--brief"}, launcherIntent(pkg).arguments()...)
}

func (d *Device) packages(ctx context.Context, args ...string) ([]string, error) {
	out, err := d.askAsUser(ctx, []string{"pm", "list", "packages"}, args...)
	return parsePackages(out), err
}

func parsePackages(out string) []string {
	return append([]string{}, slices.Sorted(slices.Values(pmList(out)))...)
}

// pmList reads what "pm list packages" and "pm path" print, in its order.
func pmList(out string) (items []string) {
	for line := range lines(out) {
		if item, ok := strings.CutPrefix(line, "package:"); ok {
			items = append(items, item)
		}
	}
	return items
}

// Installed reports whether the current user has pkg.
func (d *Device) Installed(ctx context.Context, pkg string) (bool, error) {
	if err := CheckPackage(pkg); err != nil {
		return false, err
	}
	return get(ctx, d, reads("Check whether %s is installed", pkg).on(pkg), func(ctx context.Context) (bool, error) {
		return d.installed(ctx, pkg)
	})
}

func (d *Device) installed(ctx context.Context, pkg string) (bool, error) {
	names, err := d.packages(ctx, pkg)
	return slices.Contains(names, pkg), err
}

func (d *Device) requireInstalled(ctx context.Context, pkg string) error {
	if installed, err := d.installed(ctx, pkg); installed || err != nil {
		return err
	}
	if profile := d.profileWith(ctx, pkg); profile != "" {
		return fmt.Errorf("%s is %w outside the profile %q, where it opens by its icon", pkg, ErrNotInstalled, profile)
	}
	return fmt.Errorf("%s is %w", pkg, ErrNotInstalled)
}

// App is the state of one package.
type App struct {
	Package     string `json:"package"`
	Installed   bool   `json:"installed"`
	Running     bool   `json:"running"`
	VersionName string `json:"version_name,omitempty"`
	VersionCode int64  `json:"version_code,omitempty"`
	// Profile names a [Profile] that holds a package which the current user lacks.
	Profile string `json:"profile,omitempty"`
}

// App reads a package's version and whether it runs. One that is not installed is no error.
func (d *Device) App(ctx context.Context, pkg string) (App, error) {
	if err := CheckPackage(pkg); err != nil {
		return App{}, err
	}
	return get(ctx, d, reads("Read the version of %s", pkg).on(pkg), func(ctx context.Context) (App, error) {
		if installed, err := d.installed(ctx, pkg); err != nil {
			return App{}, err
		} else if !installed {
			return App{Package: pkg, Profile: d.profileWith(ctx, pkg)}, nil
		}
		parts, out, err := d.askEach(ctx, command("pidof", pkg), command("dumpsys", "package", pkg))
		if err != nil {
			return App{}, err
		}
		app := App{Package: pkg, Installed: true, Running: strings.TrimSpace(parts[0]) != ""}
		app.VersionName, app.VersionCode = parseVersion(parts[1])
		return app, judge("dumpsys", out)
	})
}

var (
	versionName = regexp.MustCompile(`(?m)^\s*versionName=(.*)`)
	versionCode = regexp.MustCompile(`(?m)^\s*versionCode=(\d+)`)
)

// parseVersion takes the first of each: an updated system app lists the factory's version after.
func parseVersion(dump string) (name string, code int64) {
	code, _ = strconv.ParseInt(find(versionCode, dump), 10, 64)
	name = strings.TrimSpace(find(versionName, dump))
	if name == "null" {
		name = ""
	}
	return name, code
}

// Stop ends an app's processes, as "Force stop" in Settings does. It is an Act.
func (d *Device) Stop(ctx context.Context, pkg string) error {
	return d.changePackage(ctx, acts("Stop %s", pkg).on(pkg), "am", "force-stop")
}

// Reclaim ends an app's processes if it is in the background, as Android does when short of memory. It is an Act.
func (d *Device) Reclaim(ctx context.Context, pkg string) error {
	return d.changePackage(ctx, acts("End %s if it is in the background", pkg).on(pkg), "am", "kill")
}

// ClearData deletes all that an app has stored for the current user.
func (d *Device) ClearData(ctx context.Context, pkg string) error {
	return d.changePackage(ctx, commits("Delete the data of %s", pkg).on(pkg), "pm", "clear")
}

// Uninstall removes an app and its data for the current user.
func (d *Device) Uninstall(ctx context.Context, pkg string) error {
	return d.changePackage(ctx, commits("Uninstall %s and delete its data", pkg).on(pkg), "pm", "uninstall")
}

// changePackage looks for the package first: force-stop is silent about one that is absent.
func (d *Device) changePackage(ctx context.Context, e Effect, program ...string) error {
	if err := CheckPackage(e.App); err != nil {
		return err
	}
	return d.do(ctx, e, func(ctx context.Context) error {
		if err := d.requireInstalled(ctx, e.App); err != nil {
			return err
		}
		words, err := d.asUser(ctx, program, e.App)
		if err != nil {
			return err
		}
		return d.change(ctx, words...)
	})
}
