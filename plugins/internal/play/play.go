// Package play finds, installs and updates apps with Google Play. It never buys one.
package play

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/plugins/appkit"
	"github.com/tapgate/tapgate/plugins/internal/kit"
)

const instructions = `Apps are named by package, or by a play.google.com link. The store shows no packages, so search gives only names.
Run details first: install and update need the name that it gives, and tap nothing on a page with another.
A paid app is never bought: ask the person. Any prompt, such as for a payment method, is left to them.
install and update wait up to four minutes for the download. After "unknown", check with version before trying again.`

const downloadLimit = 4 * time.Minute

// New returns the plugin.
func New() core.Plugin {
	const timeout = downloadLimit + 2*time.Minute
	limit := core.RateLimit{Limit: 20, Per: time.Hour}
	return &appkit.App{
		Name: "play", Title: "Google Play", Description: "Find, install and update free apps.",
		Packages: []string{"com.android.vending"}, Instructions: instructions, Catalog: &known, Account: true,
		Actions: []appkit.Action{
			appkit.Act("search", "Search for apps.", search).Keywords("store"),
			appkit.Act("details", "Read an app's name, its developer and what the store offers.", details).Keywords("store price"),
			appkit.Read("version", "Say whether an app is installed, and which version.", version),
			appkit.Commit("install", "Install a free app.", limit, install).Timeout(timeout).
				Keywords("download get store").Example("Get WhatsApp", `{"package":"com.whatsapp","name":"WhatsApp Messenger"}`),
			appkit.Commit("update", "Update an app.", limit, update).Timeout(timeout).Keywords("upgrade store"),
		},
	}
}

func search(s *appkit.Session, p appkit.Search) (appkit.Plan, error) {
	type result struct {
		Name  string   `json:"name"`
		About []string `json:"about"`
	}
	return appkit.Plan{Summary: "Search Google Play for " + appkit.Quote(p.Query), Run: func() (core.Result, error) {
		s.Open(searchLink.With(p.Query))
		return appkit.Listing("Apps", kit.Map(s.Rows(results, p.Limit), func(row appkit.Item) result {
			lines := strings.Split(strings.TrimSpace(row.Text), "\n")
			return result{lines[0], slices.DeleteFunc(lines[1:], func(line string) bool { return line == "" })}
		}))
	}}, nil
}

type appParams struct {
	Package string `json:"package" jsonschema:"such as com.whatsapp, or a link to the app's page" range:"1 500"`
}

// app reads what the phone has of the app.
func (p appParams) app(s *appkit.Session) adb.App {
	pkg := strings.TrimSpace(p.Package)
	if _, query, ok := kit.LinkTo(pkg, "play.google.com"); ok {
		pkg = query.Get("id")
	}
	if err := adb.CheckPackage(pkg); err != nil {
		s.Fail(core.Errorf(core.Invalid, "%s is not a package such as com.whatsapp, or a link to an app's page", appkit.Quote(p.Package)))
	}
	app, err := s.Device().App(s.Context(), pkg)
	s.Fail(err)
	return app
}

func version(s *appkit.Session, p appParams) (appkit.Plan, error) {
	app := p.app(s)
	return appkit.Plan{Summary: "Read the installed version of " + app.Package, Run: func() (core.Result, error) { return appkit.Report(app) }}, nil
}

func openPage(s *appkit.Session, pkg, name string) (p page) {
	s.Open(pageLink.With(pkg))
	s.Await(func(s *appkit.Session) (err error) { p, err = readPage(s.Tree(), name); return err })
	s.Reaches(func(s *appkit.Session) (err error) { // the buttons load after the name, if there are any
		if p, err = readPage(s.Tree(), name); err == nil && p.Offer == "none" {
			return errors.New("the page has no button")
		}
		return err
	})
	return p
}

func details(s *appkit.Session, p appParams) (appkit.Plan, error) {
	app := p.app(s)
	return appkit.Plan{Summary: "Read the page of " + app.Package + " in Google Play", Run: func() (core.Result, error) {
		return appkit.Report(struct {
			page
			Package string `json:"package"`
			Version string `json:"installed_version,omitempty"`
		}{openPage(s, app.Package, ""), app.Package, app.VersionName})
	}}, nil
}

type fetchParams struct {
	appParams
	Name string `json:"name" jsonschema:"the app's name, as details gives it" range:"1 200"`
}

func install(s *appkit.Session, p fetchParams) (appkit.Plan, error) {
	app := p.app(s)
	if app.Installed {
		return appkit.Plan{}, core.Errorf(core.Conflict, "%s is installed already; use play.update", app.Package)
	}
	return appkit.Plan{
		Summary:  fmt.Sprintf("Install %s (%s) from Google Play, if it is free", appkit.Quote(p.Name), app.Package),
		Resolved: map[string][]string{"package": {app.Package}},
		Run:      func() (core.Result, error) { return fetch(s, app, p.Name, "install") },
	}, nil
}

func update(s *appkit.Session, p fetchParams) (appkit.Plan, error) {
	app := p.app(s)
	if !app.Installed {
		return appkit.Plan{}, core.Errorf(core.NotFound, "%s is not installed; use play.install", app.Package)
	}
	return appkit.Plan{
		Summary:  fmt.Sprintf("Update %s (%s) from Google Play", appkit.Quote(p.Name), app.Package),
		Resolved: map[string][]string{"package": {app.Package}},
		Details:  []string{"The installed version is " + appkit.Quote(app.VersionName)},
		Run:      func() (core.Result, error) { return fetch(s, app, p.Name, "update") },
	}, nil
}

func fetch(s *appkit.Session, before adb.App, name, offer string) (core.Result, error) {
	switch p := openPage(s, before.Package, name); {
	case p.Offer == "buy":
		return core.Result{}, core.Errorf(core.Forbidden, "%s costs %s, and tapgate never buys an app; ask the person", appkit.Quote(name), appkit.Quote(p.Price))
	case p.Offer == "installed" && offer == "update":
		return appkit.Say("Google Play has no update for %s.", appkit.Quote(name))
	}
	var shown page
	s.Await(func(s *appkit.Session) (err error) {
		if shown, err = readPage(s.Tree(), name); err == nil && shown.Offer != offer {
			return fmt.Errorf("the page has no button to %s the app (its offer is %q); look at the screen", offer, shown.Offer)
		}
		return err
	})
	s.CommitInput(core.Tap(core.Aim{Node: shown.button}))
	return appkit.Say("%s is installed, in version %s.", appkit.Quote(name), appkit.Quote(awaitDownload(s, before, name).VersionName))
}

// awaitDownload waits for another version of the app, for as long as the page shows a download.
func awaitDownload(s *appkit.Session, before adb.App, name string) (now adb.App) {
	arrived := func() (err error) {
		if now, err = s.Device().App(s.Context(), before.Package); err == nil && (!now.Installed || before.Installed && now.VersionCode == before.VersionCode) {
			return errors.New("the app has not arrived, and the store may be asking something or still downloading")
		}
		return err
	}
	downloading := func() bool {
		s.Look()
		if s.Tree() == nil { // a progress bar keeps the screen from resting
			return s.Err() == nil
		}
		p, _ := readPage(s.Tree(), name)
		return p.Offer == "downloading" && s.Err() == nil
	}
	for deadline := time.Now().Add(downloadLimit); s.Poll(arrived) != nil && downloading() && time.Now().Before(deadline); {
		s.Progress("Downloading " + appkit.Quote(name))
	}
	s.Confirm(arrived)
	return now
}
