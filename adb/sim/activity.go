package sim

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/adb/sim/ui"
)

const (
	mainScreen   = "main"
	actionPrefix = "android.intent.action."
	actionMain   = actionPrefix + "MAIN"
	categoryHome = "android.intent.category.HOME"
)

// installed is an App with its data on one phone.
type installed struct {
	App
	uid, pid                    int // pid is 0 while the app is not running
	system, disabled, signedOut bool
	saved                       map[string]string
	tables                      map[string][]Row
	granted                     map[string]bool
}

func (p *Phone) install(app App) *installed {
	app.Label, app.Version, app.Activity = cmp.Or(app.Label, app.Package), cmp.Or(app.Version, "1.0"), cmp.Or(app.Activity, ".MainActivity")
	a := p.app(app.Package)
	if a == nil {
		a = &installed{uid: 10100 + p.nextID()}
		p.apps = append(p.apps, a)
	} else if len(p.stack) > 0 {
		defer p.stop(a)
	}
	a.App, a.system, a.signedOut = app, a.system || app.System, false
	a.clear()
	if len(p.stack) > 0 { // a new phone places them once it knows which are system apps
		p.placeAPKs(a)
	}
	return a
}

func (a *installed) clear() {
	a.saved, a.tables, a.granted = map[string]string{}, map[string][]Row{}, map[string]bool{}
	for name, rows := range a.Tables {
		a.tables[name] = []Row{}
		for _, row := range rows {
			insert(a.tables, name, row)
		}
	}
}

func (p *Phone) uninstall(app *installed) {
	if app.Package == launcherPackage || app.Package == systemUIPackage {
		return
	}
	p.stop(app)
	p.apps = slices.DeleteFunc(p.apps, func(a *installed) bool { return a == app })
}

func (a *installed) launchable() bool {
	return a.Screens[mainScreen] != nil && !a.disabled && a.Package != launcherPackage
}

// class returns the full name of the activity that shows a screen.
func (a *installed) class(screen string) string {
	return fullClass(a.Package, cmp.Or(a.Activities[screen], a.Activity))
}

func fullClass(pkg, class string) string { return pick(strings.HasPrefix(class, "."), pkg, "") + class }

// component names a screen's activity in short: PKG/.Class.
func (a *installed) component(screen string) string {
	return a.Package + "/" + strings.Replace(a.class(screen), a.Package+".", ".", 1)
}

// activity is an open screen.
type activity struct {
	id       int
	app      *installed
	task     string // the package whose task holds it
	screen   string
	build    Screen
	floating bool
	recorded *recording
	context  *Context
	vars     map[string]*string
	scroll   map[int]int
	editing
}

func (p *Phone) newActivity(app *installed, screen string, in Intent) *activity {
	a := &activity{
		id: p.nextID(), app: app, task: app.Package, screen: screen, build: app.Screens[screen],
		vars: map[string]*string{}, scroll: map[int]int{},
	}
	a.context = &Context{Intent: in, phone: p, act: a}
	return a
}

func (p *Phone) top() *activity { return p.stack[len(p.stack)-1] }

// raise moves a task to the front, and reports whether it exists.
func (p *Phone) raise(task string) bool {
	var others, raised []*activity
	for _, a := range p.stack {
		switch {
		case a.task == task:
			raised = append(raised, a)
		case a.recorded == nil: // a recording shows only until something replaces it
			a.keyboard = false
			others = append(others, a)
		}
	}
	p.stack = append(others, raised...)
	if !p.locked {
		p.overlay = nil
	}
	return len(raised) > 0
}

func (p *Phone) push(a *activity) {
	if a.build == nil && a.recorded == nil {
		panic(fmt.Sprintf("the simulated app %s has no screen %q", a.app.Package, a.screen))
	}
	p.raise(a.task)
	p.stack = append(p.stack, a)
	if a.app.pid == 0 {
		a.app.pid = 2000 + p.nextID()
	}
	p.logf('I', "ActivityTaskManager", "START u0 {cmp=%s}", a.app.component(a.screen))
}

// finish closes activities. The launcher comes back if it was among them.
func (p *Phone) finish(closing func(*activity) bool) {
	p.stack = slices.DeleteFunc(p.stack, closing)
	if !slices.ContainsFunc(p.stack, func(a *activity) bool { return a.task == launcherPackage && !a.floating }) {
		p.stack = slices.Insert(p.stack, 0, p.newActivity(p.app(launcherPackage), mainScreen, Intent{}))
	}
}

func (p *Phone) stop(app *installed) {
	p.finish(func(a *activity) bool { return a.task == app.Package })
	app.pid = 0
	if p.media.app == app.Package {
		p.media = playback{}
	}
}

// launch resumes an app where it was left, or else opens it. It reports whether it resumed.
func (p *Phone) launch(app *installed) bool {
	p.finish(func(a *activity) bool { return a.recorded != nil && a.app != app })
	resumed := p.raise(app.Package)
	if !resumed && app.Screens[mainScreen] != nil {
		p.push(p.newActivity(app, mainScreen, Intent{Action: actionMain}))
	}
	return resumed
}

func (p *Phone) goHome() {
	p.finish(func(a *activity) bool { return a.task == launcherPackage && a.floating || a.recorded != nil })
	p.raise(launcherPackage)
}

// resolve finds the app for an intent, and its filter unless the intent only launches it.
func (p *Phone) resolve(in Intent) (*installed, *Filter) {
	pkg, class, explicit := strings.Cut(in.Component, "/")
	pkg = cmp.Or(pkg, in.Package)
	if in.Action == actionMain && slices.Contains(in.Categories, categoryHome) {
		return p.app(launcherPackage), nil
	}
	for _, app := range p.apps {
		if app.disabled || pkg != "" && app.Package != pkg {
			continue
		}
		named := func(screen string) bool { return !explicit || app.class(screen) == fullClass(pkg, class) }
		if i := slices.IndexFunc(app.Filters, func(f Filter) bool { return f.takes(in) && named(f.Screen) }); i >= 0 {
			return app, &app.Filters[i]
		}
		if app.Screens[mainScreen] != nil && named(mainScreen) && (explicit || pkg != "" && in.Action == actionMain) {
			return app, nil
		}
	}
	return nil, nil
}

func (f Filter) takes(in Intent) bool {
	action := pick(strings.Contains(f.Action, "."), f.Action, actionPrefix+f.Action)
	typed, _ := path.Match(f.MIME, in.MIME)
	anyLink := f.Prefix == "" && f.MIME == "" && action == actionPrefix+"VIEW"
	return action == in.Action && strings.HasPrefix(in.Data, f.Prefix) && (f.MIME == "" || typed) && !anyLink
}

// start acts on a resolved intent, and reports whether it only resumed a task.
func (p *Phone) start(app *installed, filter *Filter, in Intent) bool {
	if filter == nil {
		return p.launch(app)
	}
	a := p.newActivity(app, cmp.Or(filter.Screen, mainScreen), in)
	p.push(a)
	if filter.Open != nil && !app.signedOut {
		filter.Open(a.context)
	}
	return false
}

func (p *Phone) ask(app *installed, d Dialog) {
	if d.Package != "" {
		app = &installed{App: App{Package: d.Package, Activity: ".DialogActivity"}}
	}
	if len(d.Buttons) == 0 {
		d.Buttons = []string{"OK"}
	}
	under := p.top()
	under.keyboard = false
	a := p.newActivity(app, under.screen, Intent{})
	a.task, a.floating, a.build = under.task, true, d.view
	p.stack = append(p.stack, a)
}

func (d Dialog) view(c *Context) *ui.View {
	buttons := ui.Row(ui.Space())
	for i, text := range d.Buttons {
		buttons.Add(ui.Button(text, func() {
			c.Back()
			if d.OnButton != nil {
				d.OnButton(text)
			}
		}).ID(fmt.Sprintf("android:id/button%d", len(d.Buttons)-i)))
	}
	return ui.Column(
		ui.If(d.Title != "", ui.Title(d.Title).ID("android:id/alertTitle")),
		ui.If(d.Message != "", ui.Text(d.Message).ID("android:id/message")),
		buttons,
	).Pad(24, 24).Gap(16)
}

func signInScreen(c *Context) *ui.View {
	email, password := c.Var("sign-in email"), c.Var("sign-in password")
	return ui.Column(
		ui.Title("Sign in to "+c.act.app.Label),
		ui.Field(email, "Email or phone"),
		ui.Field(password, "Password").Password(),
		ui.Button("Sign in", func() { c.act.app.signedOut = false }).Enabled(*email != "" && *password != ""),
	).Pad(24, 48).Gap(16)
}
