package android

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/printable"
	"github.com/tapgate/tapgate/internal/base/schema"
)

func (p *plugin) fileTool() core.Capability {
	return core.Capability{
		Name:        "file",
		Description: "push copies a file to the phone; pull copies one from it. A relative host_path lies in the shared folder.",
		Parameters:  schema.Of[fileParams](),
		Risk:        core.Commit,
		Headless:    true,
		Tool:        tool(groupFiles, core.Commit),
		Similes:     words("upload, download, transfer file"),
		Keywords:    words("sdcard, copy, photo, document"),
		Prepare:     core.WithParams(p.prepareFile),
		Run:         core.WithParams(p.runFile),
	}
}

type fileParams struct {
	Action    string `json:"action" enum:"push pull"`
	PhonePath string `json:"phone_path"`
	HostPath  string `json:"host_path,omitempty"`
	Overwrite bool   `json:"overwrite,omitempty"`
}

func (p fileParams) pulledTo() string { return cmp.Or(p.HostPath, path.Base(p.PhonePath)) }

func (p *plugin) prepareFile(ctx context.Context, call *core.Call, params fileParams) (core.Intent, error) {
	if !path.IsAbs(params.PhonePath) {
		return core.Intent{}, invalid("phone_path must be absolute, such as /sdcard/Download/report.pdf")
	}
	// An app's folders are named after it, and shared storage ignores letter case.
	hidden := hiddenFrom(call)
	owner := hidden.mentioned(params.PhonePath)
	if real, err := call.Phone.Device().RealPath(ctx, params.PhonePath); err == nil {
		owner = cmp.Or(owner, hidden.mentioned(real))
		if real == adb.RecordingPath {
			return core.Intent{}, invalid("that is the screen recording; use android_record")
		}
	}
	if owner != "" {
		return core.Intent{}, core.Errorf(core.Forbidden, "that path belongs to %s, which you may not read; ask the person", owner)
	}
	if params.Action == "push" {
		return p.preparePush(ctx, call, params)
	}
	file, err := call.Phone.Device().Stat(ctx, params.PhonePath)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return core.Intent{}, core.Errorf(core.NotFound, "the phone has no file %s", printable.Quote(params.PhonePath))
	case err != nil:
		return core.Intent{}, err
	case file.Dir:
		return core.Intent{}, invalid("%s is a folder; name one file", printable.Quote(params.PhonePath))
	}
	intent, err := p.intendDownload(fmt.Sprintf("%s (%s)", params.PhonePath, byteSize(file.Size)), params.pulledTo(), params.Overwrite)
	intent.Private = true
	intent.Why = cmp.Or(intent.Why, "the file leaves the phone as it is, and one-time codes in it are not masked")
	return intent, err
}

// pushedTo keeps the file's name where phone_path ends in a slash.
func (p fileParams) pushedTo() string {
	if strings.HasSuffix(p.PhonePath, "/") {
		return p.PhonePath + filepath.Base(p.HostPath)
	}
	return p.PhonePath
}

func (p *plugin) preparePush(ctx context.Context, call *core.Call, params fileParams) (core.Intent, error) {
	if params.HostPath == "" {
		return core.Intent{}, invalid("push needs a host_path")
	}
	intent, err := p.intendUpload(params.HostPath)
	if err != nil {
		return intent, err
	}
	to := params.pushedTo()
	intent.Summary, intent.Why = fmt.Sprintf("Copy %s to %s on the phone", filepath.Base(params.HostPath), to), "it puts a file on the phone"
	if params.Overwrite {
		intent.Summary += ", replacing any file there"
	}
	there, err := call.Phone.Device().Stat(ctx, to)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return intent, nil
	case err == nil && there.Dir:
		return intent, invalid("%s is a folder; end it with a slash to copy into it", printable.Quote(to))
	case err == nil && !params.Overwrite:
		return intent, taken(to)
	}
	return intent, err
}

func (p *plugin) runFile(ctx context.Context, call *core.Call, params fileParams) (core.Result, error) {
	if params.Action == "pull" {
		return p.download(ctx, call, params.PhonePath, params.pulledTo())
	}
	return done(call, p.upload(call, params.HostPath, func(u adb.Upload) error {
		return call.Phone.Device().Push(ctx, u, params.pushedTo(), params.Overwrite)
	}))
}
