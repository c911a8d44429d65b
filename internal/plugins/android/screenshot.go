package android

import (
	"context"
	"fmt"
	"image"
	"image/png"
	"io"
	"io/fs"
	"path/filepath"
	"time"

	"github.com/tapgate/tapgate/core"
)

// keptScreenshots bounds the disk that a read, which never asks, can fill.
const keptScreenshots = 50

type screenshotParams struct {
	IncludeBase64 bool `json:"include_base64,omitempty" jsonschema:"false saves a full-size PNG instead" default:"true"`
}

func (p *plugin) screenshot(ctx context.Context, call *core.Call, params screenshotParams) (core.Result, error) {
	o, err := lookAtPicture(ctx, call)
	if err != nil {
		return core.Result{}, err
	}
	if params.IncludeBase64 {
		return present(ctx, call, o, "")
	}
	path, err := p.saveScreenshot(o.Picture)
	if err != nil {
		return core.Result{}, err
	}
	lines := []string{describeState(o.State), "Saved as " + path}
	if o.Blank {
		lines = append(lines, blankNote)
	}
	return report(savedFile{Path: path}, lines...), nil
}

func (p *plugin) saveScreenshot(picture image.Image) (string, error) {
	const dir, prefix = "screenshots", "tapgate-"
	name := fmt.Sprintf("%s%s.png", prefix, time.Now().UTC().Format("20060102-150405.000000"))
	place, err := p.files.locate(filepath.Join(dir, name))
	if err != nil {
		return "", err
	}
	defer place.root.Close()
	err = place.write(false, func(w io.Writer) error {
		return (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(w, picture)
	})
	all, _ := fs.Glob(place.root.FS(), dir+"/"+prefix+"*.png") // the pattern is well formed
	for _, old := range all[:max(0, len(all)-keptScreenshots)] {
		_ = place.root.Remove(old) // the next screenshot tries again
	}
	return place.String(), err
}
