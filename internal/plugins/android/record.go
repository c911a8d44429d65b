package android

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/schema"
)

func (p *plugin) recordTool() core.Capability {
	return core.Capability{
		Name:        "record",
		Description: "Record the screen, without sound. pull saves the video in the shared folder.",
		Parameters:  schema.Of[recordParams](),
		Risk:        core.Read,
		Headless:    true,
		Includes:    []string{lookCapability, observeCapability, screenshotCapability},
		Tool:        tool(groupFiles, core.Commit),
		Similes:     words("screen recording, capture video"),
		Keywords:    words("screenrecord, mp4, movie"),
		Prepare:     core.WithParams(p.prepareRecord),
		Run:         core.WithParams(p.runRecord),
	}
}

type recordParams struct {
	Action     string `json:"action" enum:"start stop pull status"`
	MaxSeconds int    `json:"max_seconds,omitempty" default:"180" range:"1 180"`
	HostPath   string `json:"host_path,omitempty"`
}

func (p recordParams) pulledTo(r adb.Recording) string {
	return cmp.Or(p.HostPath, "recording-"+r.Started.UTC().Format("20060102-150405.000")+".mp4")
}

func (p *plugin) prepareRecord(ctx context.Context, call *core.Call, params recordParams) (core.Intent, error) {
	if params.Action == "status" {
		return core.Intent{Summary: "Check the screen recorder"}, nil
	}
	r, err := call.Phone.Device().Recording(ctx)
	switch {
	case err != nil:
		return core.Intent{}, err
	case params.Action != "start" && r.Started.IsZero():
		return core.Intent{}, core.Errorf(core.NotFound, "nothing has been recorded; use action=start")
	case params.Action == "stop":
		return core.Intent{Summary: "Stop recording the screen", Risk: core.Act}, nil
	case r.Running:
		return core.Intent{}, core.Errorf(core.Conflict, "the screen is being recorded; use action=stop first")
	}
	// Whatever comes to the front is filmed, even if the person opens it.
	if some, err := hiddenFrom(call).anyInstalled(ctx); err != nil {
		return core.Intent{}, err
	} else if some {
		return core.Intent{}, core.Errorf(core.Forbidden, "this phone has an app that you may not read, and a recording could show it; take screenshots instead")
	}
	if params.Action == "pull" {
		return p.intendDownload("the screen recording", params.pulledTo(r), false)
	}
	return core.Intent{
		Summary: "Record the screen for up to " + count(params.MaxSeconds, "second"),
		Risk:    core.Commit, Why: "the video shows whatever comes on the screen, and one-time codes in it are not masked",
	}, nil
}

func (p *plugin) runRecord(ctx context.Context, call *core.Call, params recordParams) (core.Result, error) {
	phone := call.Phone.Device()
	switch params.Action {
	case "start":
		return done(call, phone.StartRecording(ctx, time.Duration(params.MaxSeconds)*time.Second))
	case "stop":
		return done(call, phone.StopRecording(ctx))
	}
	r, err := phone.Recording(ctx)
	switch {
	case err != nil:
		return core.Result{}, err
	case params.Action == "pull":
		return p.download(ctx, call, adb.RecordingPath, params.pulledTo(r))
	case r.Running:
		return report(r, fmt.Sprintf("Recording for %v so far.", time.Since(r.Started).Round(time.Second))), nil
	}
	return report(r, "Not recording."+either(r.Started.IsZero(), "", " The last recording can be pulled.")), nil
}
