package explore

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"image/jpeg"
	"image/png"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/image/draw"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/tui/internal/page"
	"github.com/tapgate/tapgate/tui/internal/phoneview"
	"github.com/tapgate/tapgate/tui/internal/widget"
)

// maxPixels bounds a saved picture, far above any phone's.
const maxPixels = 32 << 20

// Saved is a screen from a file: NAME.xml, and perhaps NAME.png or NAME.jpg beside it.
type Saved struct {
	name    string
	picture *phoneview.Picture
}

// ReadSaved reads a dump and its picture. The path may name either, or the folder of a capture.
func ReadSaved(path string) (*Saved, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, "screen.xml")
	}
	stem := strings.TrimSuffix(path, filepath.Ext(path))
	switch strings.ToLower(filepath.Ext(path)) {
	case ".png", ".jpg":
		path = stem + ".xml"
	}
	tree, err := readTree(path)
	if err != nil {
		return nil, err
	}
	size := screen.Size{Width: tree.Bounds().Right, Height: tree.Bounds().Bottom}
	look := core.Snapshot{Tree: tree.Redacted(), State: adb.State{App: tree.Package(), Awake: true, Size: size, Rotation: tree.Rotation}}
	for _, file := range []string{stem + ".png", stem + ".jpg"} {
		if err := addPicture(&look, file); err == nil {
			break
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("%s: %w; move it away to open the tree alone", file, err)
		}
	}
	return &Saved{filepath.Base(path), phoneview.Load(look)}, nil
}

func readTree(path string) (*screen.Tree, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	dump, err := io.ReadAll(io.LimitReader(f, screen.MaxDumpBytes+1))
	if err != nil {
		return nil, err
	}
	tree, err := screen.ParseSaved(dump)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return tree, nil
}

// addPicture takes the screen's size from the picture, since a dump may hold only a dialog.
func addPicture(look *core.Snapshot, path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	var head bytes.Buffer
	size, _, err := image.DecodeConfig(io.TeeReader(f, &head))
	if err != nil {
		return err
	}
	if size.Width == 0 || size.Width*size.Height > maxPixels {
		return fmt.Errorf("a picture of %dx%d is no phone's screen", size.Width, size.Height)
	}
	img, _, err := image.Decode(io.MultiReader(&head, f))
	if err != nil {
		return err
	}
	small, err := screen.Reduce(img).Compress(nil)
	width := max(size.Width, look.State.Size.Width) // one that is narrower than its tree was scaled down
	look.JPEG, look.Blank, look.State.Size = small.JPEG, screen.Blank(img), screen.Size{Width: width, Height: size.Height * width / size.Width}
	return err
}

// write saves a screen as STEM.xml and STEM.png, with the picture at the phone's own size. It replaces nothing.
func write(stem string, p *phoneview.Picture) error {
	if err := create(stem+".xml", p.Snapshot.Tree.Redacted().XML()); err != nil || len(p.Snapshot.JPEG) == 0 {
		return err
	}
	picture, err := fullSize(p)
	if err == nil {
		err = create(stem+".png", picture)
	}
	if err != nil {
		return errors.Join(err, os.Remove(stem+".xml")) // or it would pair with another's picture
	}
	return nil
}

func fullSize(p *phoneview.Picture) ([]byte, error) {
	small, err := jpeg.Decode(bytes.NewReader(p.Snapshot.JPEG))
	if err != nil {
		return nil, err
	}
	full := image.NewRGBA(image.Rect(0, 0, p.Size.Width, p.Size.Height))
	draw.ApproxBiLinear.Scale(full, full.Rect, small, small.Bounds(), draw.Src, nil)
	var encoded bytes.Buffer
	err = png.Encode(&encoded, full)
	return encoded.Bytes(), err
}

// create writes a new file, and the folders above it. It replaces nothing.
func create(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s is there already; choose another name", path)
	} else if err != nil {
		return err
	}
	_, err = f.Write(data)
	return errors.Join(err, f.Close())
}

func savedFolder(env *page.Env) string { return filepath.Join(env.Home, "screens") }

// expand reads a path as a shell would have.
func expand(typed string) string {
	typed = strings.TrimSpace(typed)
	if rest, ok := strings.CutPrefix(typed, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	return typed
}

func askSave(env *page.Env, picture *phoneview.Picture) {
	usual := "screen"
	if look := picture.Snapshot; !look.At.IsZero() {
		usual = strings.ReplaceAll(appName(filepath.Base(cmp.Or(look.State.App, usual)), nil), " ", "-") + look.At.Local().Format("-20060102-150405")
	}
	env.Open(&widget.Prompt{Title: "Save the screen as", Placeholder: usual, OnSubmit: func(typed string) {
		stem := strings.TrimSuffix(cmp.Or(expand(typed), usual), ".xml")
		if stem == filepath.Base(stem) {
			stem = filepath.Join(savedFolder(env), stem)
		}
		env.Tell("Saved "+stem+".xml", func(context.Context) error { return write(stem, picture) })
	}})
}

// chooseSaved asks for a saved screen, and reads it.
func chooseSaved(env *page.Env, show func(*Saved)) {
	open := func(path string) {
		if path != "" {
			page.Try(env, func(context.Context) (*Saved, error) { return ReadSaved(path) }, show)
		}
	}
	ask := func() {
		env.Open(&widget.Prompt{Title: "Open", Placeholder: "the path of a dump", OnSubmit: func(typed string) { open(expand(typed)) }})
	}
	folder := savedFolder(env)
	page.Do(env, func(context.Context) ([]string, error) { return fs.Glob(os.DirFS(folder), "*.xml") }, func(names []string, _ error) {
		if len(names) == 0 {
			ask()
			return
		}
		picker := &widget.Picker{Title: "Open a saved screen"}
		for _, name := range names {
			picker.Add(name, "", func() { open(filepath.Join(folder, name)) })
		}
		picker.Add("Another file…", "", ask)
		env.Open(picker)
	})
}

// showSaved keeps the screen before it, to compare with.
func (s *Screen) showSaved(saved *Saved) {
	s.saved, s.reading, s.problem, s.driver.queued = saved.name, nil, nil, nil
	s.wheel.hold("")
	s.take(saved.picture, s.following)
}

func (s *Screen) leaveSaved() {
	s.clear()
	s.read()
}
