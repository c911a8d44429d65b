package android

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/printable"
	"github.com/tapgate/tapgate/internal/base/schema"
	"github.com/tapgate/tapgate/internal/plugins/runner"
)

func appTools() []core.Capability {
	return []core.Capability{{
		Name:        "app",
		Description: "Launch or force-stop an app, or read its status. android_device_info lists the packages.",
		Parameters:  schema.Of[appParams](),
		Risk:        core.Read,
		Tool:        tool(groupApps, core.Act),
		Similes:     words("open app, start app, close app, quit"),
		Keywords:    words("package, running, switch"),
		Examples:    []core.Example{{Goal: "open Settings", Params: []byte(`{"action":"launch","package":"com.android.settings","look":true}`)}},
		Prepare:     core.WithParams(prepareApp),
		Run:         core.WithParams(runApp),
	}, {
		Name:        "ensure_ready",
		Description: "Wake the phone, and bring an app to the front unless it is there. A locked phone waits for the person.",
		Parameters:  schema.Of[readyParams](),
		Tool:        tool(groupApps, core.Act),
		Similes:     words("wake up, turn screen on"),
		Keywords:    words("asleep, prepare, foreground"),
		Prepare:     core.WithParams(prepareReady),
		Run:         core.WithParams(ensureReady),
	}, {
		Name:        "open_link",
		Description: "Open a URL or deep link, in a given app if package is set.",
		Parameters:  schema.Of[linkParams](),
		Tool:        tool(groupApps, core.Commit),
		Similes:     words("open url, browse, deep link"),
		Keywords:    words("website, https, uri, intent"),
		Prepare:     core.WithParams(prepareLink),
		Run:         core.WithParams(open),
	}}
}

type appParams struct {
	Action  string `json:"action" enum:"launch stop status"`
	Package string `json:"package"`
	thenLook
}

func (p appParams) String() string {
	return map[string]string{"launch": "Open ", "stop": "Force-stop ", "status": "Read the status of "}[p.Action] + p.Package
}

func prepareApp(ctx context.Context, call *core.Call, p appParams) (core.Intent, error) {
	intent := core.Intent{Summary: p.String(), App: p.Package}
	if err := checkPackage(p.Package); err != nil || p.Action == "status" {
		return intent, err
	}
	if p.Action == "launch" {
		return core.Intent{Input: new(core.Launch(p.Package)), Risk: core.Act}, nil
	}
	intent.Risk = core.Act
	return intent, requireInstalled(ctx, call, p.Package)
}

// requireInstalled leaves a hidden app for the gate to refuse, by its rule.
func requireInstalled(ctx context.Context, call *core.Call, app string) error {
	if hiddenFrom(call).has(app) {
		return nil
	}
	found, err := call.Phone.Device().App(ctx, app)
	if err == nil && !found.Installed {
		return core.Errorf(core.NotFound, "%s; android_device_info with what=apps lists the apps", absence(found))
	}
	return err
}

func absence(app adb.App) string {
	return app.Package + " is not installed" + either(app.Profile == "", "", " outside the profile "+printable.Quote(app.Profile)+", where it opens by its icon")
}

func runApp(ctx context.Context, call *core.Call, p appParams) (result core.Result, err error) {
	switch p.Action {
	case "launch":
		return open(ctx, call, p.thenLook)
	case "stop":
		result, err = done(call, call.Phone.Device().Stop(ctx, p.Package))
	default:
		result, err = appStatus(ctx, call, p.Package)
	}
	if err != nil {
		return result, err
	}
	return p.after(ctx, call, result), nil
}

// open sends a launch or a link, and says so if its app is not what came to the front.
func open(ctx context.Context, call *core.Call, p thenLook) (core.Result, error) {
	result, err := done(call, call.Phone.Do(ctx, *call.Intent.Input))
	if err != nil {
		return result, err
	}
	if app := call.Request.App; app != "" {
		if state, err := awaitFront(ctx, call, app); err != nil {
			result.Text += fmt.Sprintf("\nWhat came to the front could not be read: %v", err)
		} else if state.App != app {
			result.Text = notInFront(call, app, state)
		}
	}
	return p.after(ctx, call, result), nil
}

// awaitFront gives the focus a moment to follow an app that has been started.
func awaitFront(ctx context.Context, call *core.Call, app string) (state adb.State, err error) {
	_, err = runner.Poll(ctx, 2*runner.PollInterval, func() (_ bool, err error) {
		state, err = call.Phone.Device().State(ctx)
		return state.App == app || slices.Contains(state.Beside, app), err
	})
	return state, err
}

func notInFront(call *core.Call, app string, state adb.State) string {
	front := printable.Line(cmp.Or(hiddenFrom(call).state(state).App, "an unknown app"))
	return fmt.Sprintf("%s was started, but %s is in front instead; look at the screen.", app, front)
}

func appStatus(ctx context.Context, call *core.Call, name string) (core.Result, error) {
	app, err := call.Phone.Device().App(ctx, name)
	if err != nil {
		return core.Result{}, err
	}
	state, err := call.Phone.Device().State(ctx)
	if err != nil {
		return core.Result{}, err
	}
	data := struct {
		adb.App
		Foreground bool `json:"foreground"`
	}{app, state.App == name}
	if !app.Installed {
		return report(data, absence(app)+"."), nil
	}
	return report(data, fmt.Sprintf("%s is installed, version %s (code %d), %s.", name, printable.Quote(app.VersionName), app.VersionCode,
		either(data.Foreground, "running in front", either(app.Running, "running in the background", "not running")))), nil
}

type readyParams struct {
	Package string `json:"package,omitempty"`
	thenLook
}

func prepareReady(ctx context.Context, call *core.Call, p readyParams) (core.Intent, error) {
	if p.Package == "" {
		return core.Intent{Summary: "Wake the screen"}, nil
	}
	if err := checkPackage(p.Package); err != nil {
		return core.Intent{}, err
	}
	if err := mayAlso(call, appCapability, p.Package, core.Act); err != nil {
		return core.Intent{}, err
	}
	return core.Intent{Summary: "Wake the screen and open " + p.Package, App: p.Package}, requireInstalled(ctx, call, p.Package)
}

func ensureReady(ctx context.Context, call *core.Call, p readyParams) (core.Result, error) {
	state, err := call.Phone.Device().State(ctx)
	if err == nil && !state.Awake {
		err = call.Phone.Wake(ctx)
	}
	launch := p.Package != "" && state.App != p.Package
	if err == nil && launch {
		err = call.Phone.Do(ctx, core.Launch(p.Package))
	}
	if err == nil && launch {
		state, err = awaitFront(ctx, call, p.Package)
	} else if err == nil {
		state, err = call.Phone.Device().State(ctx)
	}
	if err != nil {
		return core.Result{}, err
	}
	if state.Locked {
		return core.Result{}, errors.New("the phone is locked; ask the person to unlock it")
	}
	news := "Ready."
	if launch && state.App != p.Package {
		news = notInFront(call, p.Package, state)
	}
	result := report(struct {
		Launched bool `json:"launched"`
	}{launch}, news+" "+describeState(hiddenFrom(call).state(state)))
	return p.after(ctx, call, result), nil
}

type linkParams struct {
	URL     string `json:"url"`
	Package string `json:"package,omitempty"`
	thenLook
}

func (p linkParams) check() error {
	scheme, _, found := strings.Cut(p.URL, ":")
	if u, err := url.Parse(scheme + ":"); !found || err != nil || u.Scheme == "" || strings.ContainsFunc(p.URL, unicode.IsControl) {
		return invalid("%s is not a link; it starts with a scheme, such as https://, and is on one line", printable.Quote(p.URL))
	}
	if p.Package == "" {
		return nil
	}
	return checkPackage(p.Package)
}

// prepareLink pins the link to the app that takes it now: the policy then rules
// on that app, and no other can get the link instead.
func prepareLink(ctx context.Context, call *core.Call, p linkParams) (core.Intent, error) {
	if err := p.check(); err != nil {
		return core.Intent{}, err
	}
	const chooser = "android"
	scheme, rest, _ := strings.Cut(p.URL, ":")
	view := adb.Intent{Action: "android.intent.action.VIEW", Data: strings.ToLower(scheme) + ":" + rest, Package: p.Package}
	component, err := call.Phone.Device().Resolve(ctx, view)
	if errors.Is(err, adb.ErrNoActivity) {
		return core.Intent{}, core.Errorf(core.NotFound, "%s can open %s; check the link, or ask the person to install its app",
			either(p.Package == "", "no app on the phone", "nothing in "+p.Package), printable.Quote(p.URL))
	}
	if app, _, _ := strings.Cut(component, "/"); err == nil && app != chooser {
		view.Package = app
	}
	return core.Intent{Input: new(core.Start(view))}, err
}

func checkPackage(name string) error { return asInvalid(adb.CheckPackage(name)) }
