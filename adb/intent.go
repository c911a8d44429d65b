package adb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tapgate/tapgate/adb/internal/wm"
)

// Intent asks Android to open something.
type Intent struct {
	Action  string `json:"action,omitempty"`
	Data    string `json:"data,omitempty"`
	MIME    string `json:"mime,omitempty"`
	Package string `json:"package,omitempty"`
	// Component is PACKAGE/CLASS.
	Component  string   `json:"component,omitempty"`
	Categories []string `json:"categories,omitempty"`
	Extras     []Extra  `json:"extras,omitempty"`
}

// Extra is a named value in an [Intent].
type Extra struct {
	Key   string    `json:"key"`
	Value string    `json:"value"`
	Type  ExtraType `json:"type,omitempty"`
}

// ExtraType says how the app reads an [Extra]'s value.
type ExtraType string

// The types of [Extra]. The zero value is a string.
const (
	ExtraString  ExtraType = ""
	ExtraInt     ExtraType = "int"
	ExtraLong    ExtraType = "long"
	ExtraFloat   ExtraType = "float"
	ExtraBool    ExtraType = "bool"
	ExtraURI     ExtraType = "uri"
	ExtraStrings ExtraType = "strings" // comma-separated; \, is a literal comma
)

var extraFlags = map[ExtraType]string{
	ExtraString: "--es", ExtraInt: "--ei", ExtraLong: "--el", ExtraFloat: "--ef", ExtraBool: "--ez", ExtraURI: "--eu", ExtraStrings: "--esa",
}

// App returns the package that the intent is confined to, or "" if any app may take it.
func (in Intent) App() string {
	pkg, _ := wm.Component(in.Component)
	return cmp.Or(pkg, in.Package)
}

func (in Intent) validate() error {
	if in.Action == "" && in.Component == "" && in.Data == "" {
		return invalid("an intent needs an action, data or a component")
	}
	if pkg, class := wm.Component(in.Component); in.Component != "" && (class == "" || CheckPackage(pkg) != nil) {
		return invalid("%q is not a component such as com.android.settings/.Settings", in.Component)
	}
	if in.Package != "" {
		if err := CheckPackage(in.Package); err != nil {
			return err
		}
	}
	for _, extra := range in.Extras {
		if err := extra.validate(); err != nil {
			return invalid("extra %q: %w", extra.Key, err)
		}
	}
	return nil
}

func (e Extra) validate() (err error) {
	switch e.Type {
	case ExtraInt:
		_, err = strconv.ParseInt(e.Value, 10, 32)
	case ExtraLong:
		_, err = strconv.ParseInt(e.Value, 10, 64)
	case ExtraFloat:
		_, err = strconv.ParseFloat(e.Value, 32)
	case ExtraBool:
		_, err = strconv.ParseBool(e.Value)
	case ExtraString, ExtraURI, ExtraStrings:
	default:
		err = fmt.Errorf("unknown type %q", e.Type)
	}
	return err
}

// arguments are those that am and pm read as an intent.
func (in Intent) arguments() []string {
	var args []string
	option := func(flag, value string) {
		if value != "" {
			args = append(args, flag, value)
		}
	}
	option("-a", in.Action)
	option("-d", in.Data)
	option("-t", in.MIME)
	for _, category := range in.Categories {
		option("-c", category)
	}
	for _, extra := range in.Extras {
		args = append(args, extraFlags[extra.Type], extra.Key, extra.Value)
	}
	option("-p", in.Package)
	option("-n", in.Component)
	return args
}

func launcherIntent(pkg string) Intent {
	return Intent{Action: "android.intent.action.MAIN", Categories: []string{"android.intent.category.LAUNCHER"}, Package: pkg}
}

// Resolve returns the PACKAGE/CLASS that would take in, or [ErrNoActivity].
// Where the phone would ask which app to use, the package is "android".
func (d *Device) Resolve(ctx context.Context, in Intent) (string, error) {
	if err := in.validate(); err != nil {
		return "", err
	}
	return get(ctx, d, reads("Find which app opens an intent").on(in.App()), func(ctx context.Context) (string, error) {
		return d.resolve(ctx, in)
	})
}

func (d *Device) resolve(ctx context.Context, in Intent) (string, error) {
	out, err := d.askAsUser(ctx, []string{"cmd", "package", "resolve-activity", "--brief"}, in.arguments()...)
	if err != nil {
		return "", err
	}
	return parseResolved(out)
}

func parseResolved(out string) (string, error) {
	for line := range lines(out) {
		if pkg, _ := wm.Component(line); pkg != "" {
			return line, nil
		}
	}
	if strings.Contains(out, "No activity found") {
		return "", ErrNoActivity
	}
	return "", unexpectedOutput("resolve-activity", out)
}

// findLauncher returns the PACKAGE/CLASS that an app's icon opens.
func (d *Device) findLauncher(ctx context.Context, pkg string) (string, error) {
	return get(ctx, d, reads("Find how %s is launched", pkg).on(pkg), func(ctx context.Context) (string, error) {
		return d.launcherActivity(ctx, pkg)
	})
}

func (d *Device) launcherActivity(ctx context.Context, pkg string) (string, error) {
	component, err := d.resolve(ctx, launcherIntent(pkg))
	if err == nil && strings.HasPrefix(component, pkg+"/") && !toolIcon.MatchString(strings.TrimPrefix(component, pkg)) {
		return component, nil
	}
	if err == nil { // the app has several icons
		return d.ownLauncherActivity(ctx, pkg)
	}
	if !errors.Is(err, ErrNoActivity) {
		return "", err
	}
	if err := d.requireInstalled(ctx, pkg); err != nil {
		return "", err
	}
	return "", fmt.Errorf("%w: %s has no icon to launch, or is disabled", ErrNoActivity, pkg)
}

func (d *Device) ownLauncherActivity(ctx context.Context, pkg string) (string, error) {
	out, err := d.queryIcons(ctx, pkg)
	if err != nil {
		return "", err
	}
	icons := slices.DeleteFunc(slices.Collect(lines(out)), func(line string) bool { return !strings.HasPrefix(line, pkg+"/") })
	if len(icons) == 0 {
		return "", fmt.Errorf("%w: %s has no icon to launch", ErrNoActivity, pkg)
	}
	return slices.MaxFunc(icons, func(a, b string) int { return cmp.Compare(kinship(a), kinship(b)) }), nil
}

// toolIcon names the icons that libraries and developers add to a debug build.
var toolIcon = regexp.MustCompile(`(?i)leakcanary|chucker|\.chuck\.|(debug|devtools|devsettings)\w*$`)

// kinship says how surely an activity is its app's own, by how much of their names
// they share. A class often lies beside its package, as when that ends in .beta.
func kinship(component string) int {
	pkg, class := wm.Component(component)
	if toolIcon.MatchString(strings.TrimPrefix(class, pkg)) {
		return 0
	}
	ours, theirs, shared := strings.Split(pkg, "."), strings.Split(class, "."), 0
	for shared < min(len(ours), len(theirs)) && ours[shared] == theirs[shared] {
		shared++
	}
	return max(1, shared) // "com" alone says nothing
}

// launch does not use monkey, which turns auto-rotate on and fails without hardware keys.
func (d *Device) launch(ctx context.Context, pkg string) error {
	component, err := d.findLauncher(ctx, pkg)
	if err != nil {
		return err
	}
	in := launcherIntent("")
	in.Component = component
	return d.startActivity(ctx, in)
}

func (d *Device) startActivity(ctx context.Context, in Intent) error {
	line := command(append([]string{"am", "start", "-W"}, in.arguments()...)...)
	return d.do(ctx, commits("Run %s", line).on(in.App()), func(ctx context.Context) error {
		out, err := d.checked(ctx, job{line: line, changes: true})
		if err != nil {
			return err
		}
		return judgeStart(out)
	})
}

// judgeStart looks past "Starting: Intent", which am prints before it tries.
func judgeStart(out string) error {
	if report := complaintIn(out); report != "" && !strings.Contains(out, "\nStatus: ") {
		return failure("am", report)
	}
	return nil
}
