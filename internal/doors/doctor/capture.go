package doctor

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"image/png"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/screen"
)

var packageLike = regexp.MustCompile(`[A-Za-z]\w*(?:\.[A-Za-z]\w*)+`)

// Captured describes a saved capture.
type Captured struct {
	Dir   string   `json:"dir"`
	Files []string `json:"files"`
	// Notes say what is missing from it, and why.
	Notes []string `json:"notes"`
}

// Capture saves a phone's screen and its diagnostic outputs in an empty or new
// folder, as sim.LoadCapture reads them.
func Capture(ctx context.Context, o Options, serial, dir string) (Captured, error) {
	if entries, err := os.ReadDir(dir); len(entries) > 0 {
		return Captured{}, fmt.Errorf("%s is not empty; name a new folder", dir)
	} else if err != nil && !os.IsNotExist(err) {
		return Captured{}, fmt.Errorf("%w; name a new folder", err)
	}
	phone, err := o.phone(ctx, serial)
	if err != nil {
		return Captured{}, err
	}
	look, err := o.look(ctx, adb.Fastest(phone), adb.ObserveOptions{Tree: true, Picture: true})
	if err != nil {
		return Captured{}, err
	}
	files, notes, err := screenFiles(look)
	if err != nil {
		return Captured{}, err
	}
	outputs, withheld, err := o.outputs(ctx, phone)
	if err != nil {
		return Captured{}, err
	}
	if files["commands.json"], err = json.MarshalIndent(outputs, "", "  "); err != nil {
		return Captured{}, err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return Captured{}, err
	}
	for name, data := range files {
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o600); err != nil {
			return Captured{}, err
		}
	}
	return Captured{Dir: dir, Files: slices.Sorted(maps.Keys(files)), Notes: append(notes, withheld...)}, nil
}

func screenFiles(look *adb.Observation) (files map[string][]byte, notes []string, err error) {
	tree, notes := look.Tree, []string{}
	if tree == nil {
		window := screen.Rect{Right: look.State.Size.Width, Bottom: look.State.Size.Height}
		tree = &screen.Tree{Rotation: look.State.Rotation, Roots: []*screen.Node{{Package: look.State.App, Bounds: window, Enabled: true}}}
		notes = append(notes, fmt.Sprintf("screen.xml holds only an empty window: %v", look.TreeErr))
	}
	files = map[string][]byte{"screen.xml": tree.Redacted().XML()}
	if look.Picture == nil {
		return files, append(notes, fmt.Sprintf("there is no screen.png: %v", look.PictureErr)), nil
	}
	var picture bytes.Buffer
	err = png.Encode(&picture, look.Picture)
	files["screen.png"] = picture.Bytes()
	return files, notes, err
}

// outputs leaves out whole any output that names a denied app, since the lines
// around the name are about that app too.
func (o Options) outputs(ctx context.Context, phone *adb.Device) (outputs []Output, notes []string, err error) {
	diagnostics, err := phone.Diagnose(ctx)
	for _, d := range diagnostics {
		out := outputOf(d)
		names := packageLike.FindAllString(out.Stdout+"\n"+out.Stderr, -1)
		slices.Sort(names)
		if slices.ContainsFunc(slices.Compact(names), func(app string) bool { return o.denies(phone.Entry().Serial, app) }) {
			notes = append(notes, fmt.Sprintf("the output of %q is left out: it names a denied app", d.Command))
		} else {
			outputs = append(outputs, out)
		}
	}
	return outputs, notes, err
}
