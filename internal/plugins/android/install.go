package android

import (
	"context"
	"path/filepath"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/schema"
)

func (p *plugin) installTool() core.Capability {
	return core.Capability{
		Name:        "install",
		Description: "Install an APK from the shared folder, uninstall a package, or check that one is installed and its version.",
		Parameters:  schema.Of[installParams](),
		Risk:        core.Read,
		Headless:    true,
		Tool:        tool(groupApps, core.Commit),
		Similes:     words("sideload, remove app, app version"),
		Keywords:    words("apk, package, update"),
		Prepare:     core.WithParams(p.prepareInstall),
		Run:         core.WithParams(p.runInstall),
	}
}

type installParams struct {
	Action  string `json:"action" enum:"install uninstall version check"`
	Package string `json:"package,omitempty"`
	APKPath string `json:"apk_path,omitempty"`
}

func (p *plugin) prepareInstall(ctx context.Context, call *core.Call, params installParams) (core.Intent, error) {
	if params.Action == "install" {
		if params.APKPath == "" {
			return core.Intent{}, invalid("install needs an apk_path")
		}
		// The package parameter is only a claim here, so the operator is not shown it.
		intent, err := p.intendUpload(params.APKPath)
		intent.Summary, intent.Why = "Install the app in "+filepath.Base(params.APKPath), "it installs software"
		return intent, err
	}
	intent := core.Intent{Summary: "Read the version of " + params.Package, App: params.Package}
	if err := checkPackage(params.Package); err != nil || params.Action != "uninstall" {
		return intent, err
	}
	intent.Summary, intent.Risk, intent.Why = "Uninstall "+params.Package+" and delete its data", core.Commit, "it cannot be undone"
	return intent, requireInstalled(ctx, call, params.Package)
}

func (p *plugin) runInstall(ctx context.Context, call *core.Call, params installParams) (core.Result, error) {
	phone := call.Phone.Device()
	switch params.Action {
	case "install":
		return done(call, p.upload(call, params.APKPath, func(apk adb.Upload) error { return phone.Install(ctx, apk) }))
	case "uninstall":
		return done(call, phone.Uninstall(ctx, params.Package))
	}
	return appStatus(ctx, call, params.Package)
}
